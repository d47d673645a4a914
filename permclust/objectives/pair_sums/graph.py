"""A pair sum as a graph in which the pairs of a user's rules need no checks.

Points that must share a cluster are one node, and an edge that outweighs all others parts those that cannot.
"""

from typing import Any, NamedTuple

import numpy as np

from permclust._support.arrays import NO_ROWS, Ints, Matrix, frozen
from permclust._support.sparse import is_sparse
from permclust.view import ProblemView
from permclust_operators.jit import kernel
from permclust_operators.protocols import Labels

_NEAR_ONE = 1000
_MOST_DENSE_NODES = 4096  # A sparse matrix is filled in up to this size, if sizes bind: swaps need that.


class Graph(NamedTuple):
    """The ``matrix`` of edges or, if that is empty, their rows as in CSR; and the rows in each node."""

    matrix: Matrix
    starts: Ints
    neighbours: Ints
    edges: Matrix
    sizes: Ints


def graph_of(matrix: Any, problem: ProblemView) -> tuple[Graph, Ints]:
    """The graph, scaled so that its largest edge is near 1, and the node of each point."""
    rules, weights = problem.feasible_set.rules, problem.space.weights
    node_of = rules.links.group_of if len(rules.named) else np.arange(problem.n_points)
    largest = float(max(matrix.max(), -matrix.min()))
    if matrix.dtype != np.float32 or not 1 / _NEAR_ONE < largest < _NEAR_ONE:  # Distances are seldom copied.
        matrix = matrix / (largest or 1.0)
    if len(rules.named) or not weights.is_even:
        matrix = _contracted(
            matrix, node_of, weights.frequencies / weights.frequencies.max(), rules.cannot_link
        )
    sizes = np.bincount(node_of, problem.counts).astype(np.int64)
    if is_sparse(matrix) and sizes_bind(problem) and len(sizes) <= _MOST_DENSE_NODES:
        matrix = matrix.toarray()
    if not is_sparse(matrix):
        dense = frozen(np.ascontiguousarray(matrix, np.float32).view())
        return Graph(dense, NO_ROWS, NO_ROWS, np.empty(0, np.float32), sizes), node_of
    starts, neighbours = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    return Graph(
        frozen(np.empty((0, 0), np.float32)), starts, neighbours, matrix.data.astype(np.float32), sizes
    ), node_of


def sizes_bind(problem: ProblemView) -> bool:
    """Whether a point may be unable to move unless another takes its place."""
    return problem.limits.floor > 1 or problem.ceiling < problem.n_points


def _contracted(matrix: Any, node_of: Ints, weights: Any, cannot_link: Ints) -> Any:
    from scipy import sparse

    members = sparse.csr_array((weights, (node_of, np.arange(len(node_of)))))
    merged = members @ (members @ matrix).T
    first, second = node_of[cannot_link].T
    penalties = np.full(len(first), 1 + 4 * abs(merged).sum(axis=1).max())
    parted = sparse.csr_array((penalties, (first, second)), shape=merged.shape)
    merged = merged - (parted + parted.T + sparse.diags_array(merged.diagonal()))
    return merged.tocsr() if is_sparse(merged) else merged


@kernel
def connected_parts(graph: Graph, labels: Labels) -> Labels:
    """Each cluster split into the parts that positive edges hold together, which never lowers the sum."""
    n, is_dense = len(labels), len(graph.matrix) > 0
    parts, stack = np.full(n, -1), np.empty(n, np.int64)
    for root in range(n):
        if parts[root] >= 0:
            continue
        parts[root], stack[0], height = root, root, 1
        while height:
            height -= 1
            node = stack[height]
            first, last = (0, n) if is_dense else (graph.starts[node], graph.starts[node + 1])
            for edge in range(first, last):
                other = edge if is_dense else graph.neighbours[edge]
                if parts[other] >= 0 or labels[other] != labels[node]:
                    continue
                if (graph.matrix[node, other] if is_dense else graph.edges[edge]) > 0:
                    parts[other], stack[height] = root, other
                    height += 1
    return parts
