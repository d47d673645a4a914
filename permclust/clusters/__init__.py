"""Tables of a partition's clusters, and the spanning tree, which the layers above all read."""
