"""Tables of a partition's clusters, which objectives, constraints and starts all read."""
