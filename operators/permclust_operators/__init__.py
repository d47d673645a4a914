"""Operators on permutations: crossovers, moves, swap sequences and constructions."""

from permclust_operators.clusters import (
    inherit_clusters,
    refound_cluster,
    shift_border,
    split_or_dissolve,
)
from permclust_operators.constructions import greedy_edge, nearest_neighbour, random_permutation
from permclust_operators.crossovers import cx, cx_at, graft, graft_at, no_crossover, ox, ox_at, pmx, pmx_at
from permclust_operators.edges import edge_recombination
from permclust_operators.insertions import (
    arbitrary_insertion,
    cheapest_insertion,
    farthest_insertion,
    nearest_insertion,
)
from permclust_operators.links import linked_clusters, regroup_links
from permclust_operators.moves import (
    insertion,
    neighbour_insertion,
    neighbour_or_opt,
    neighbour_two_opt,
    no_mutation,
    or_opt,
    swap,
    two_opt,
)
from permclust_operators.protocols import Constructor, Crossover, Labels, Mutation, Permutation, ProblemView
from permclust_operators.swap_sequences import apply_swaps, difference, fly, reduce_swaps, thin
from permclust_operators.traits import declare, on_labels
from permclust_operators.wasteful import trade_member, waste_clusters

__all__ = [
    "Constructor",
    "Crossover",
    "Labels",
    "Mutation",
    "Permutation",
    "ProblemView",
    "apply_swaps",
    "arbitrary_insertion",
    "cheapest_insertion",
    "cx",
    "cx_at",
    "declare",
    "difference",
    "edge_recombination",
    "farthest_insertion",
    "fly",
    "graft",
    "graft_at",
    "greedy_edge",
    "inherit_clusters",
    "insertion",
    "linked_clusters",
    "nearest_insertion",
    "nearest_neighbour",
    "neighbour_insertion",
    "neighbour_or_opt",
    "neighbour_two_opt",
    "no_crossover",
    "no_mutation",
    "on_labels",
    "or_opt",
    "ox",
    "ox_at",
    "pmx",
    "pmx_at",
    "random_permutation",
    "reduce_swaps",
    "refound_cluster",
    "regroup_links",
    "shift_border",
    "split_or_dissolve",
    "swap",
    "thin",
    "trade_member",
    "two_opt",
    "waste_clusters",
]
