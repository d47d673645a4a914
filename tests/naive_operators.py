"""Operators on lists, too simple to be wrong, and a problem with no more than operators need."""

from itertools import combinations, pairwise

import numpy as np
from scipy.spatial.distance import cdist


class BareProblem:
    def __init__(self, X, extra_genes=0):
        X = np.reshape(X, (len(X), -1))
        self.n_points, self.n_genes = len(X), len(X) + extra_genes
        self.distances = cdist(X, X).astype(np.float32)
        self.distances.flags.writeable = False
        others_first = self.distances + np.diag(np.full(len(X), np.inf))
        self.neighbours = others_first.argsort(axis=1, kind="stable")[:, : min(10, len(X) - 1)].copy()

    def complete(self, path):
        return np.concatenate([path, np.arange(self.n_points, self.n_genes)])


def scattered(n, extra_genes=0, seed=0, columns=2):
    return BareProblem(np.random.default_rng(seed).random((n, columns)), extra_genes)


def pmx(base, donor, start, stop):
    mapping = dict(zip(donor[start:stop], base[start:stop], strict=True))

    def mapped(gene):
        return mapped(mapping[gene]) if gene in mapping else gene

    return [donor[i] if start <= i < stop else mapped(gene) for i, gene in enumerate(base)]


def ox(kept, donor, start, stop):
    rest = [gene for gene in donor[stop:] + donor[:stop] if gene not in kept[start:stop]]
    after = len(kept) - stop
    return rest[after:] + kept[start:stop] + rest[:after]


def cx(kept, donor, start):
    cycle = [start]
    while (position := kept.index(donor[cycle[-1]])) != start:
        cycle.append(position)
    return [kept[i] if i in cycle else donor[i] for i in range(len(kept))]


def reversals(p):
    return {(*p[:i], *p[i : j + 1][::-1], *p[j + 1 :]) for i, j in combinations(range(len(p)), 2)}


def exchanges(p):
    return {tuple(apply_swaps(p, [pair])) for pair in combinations(range(len(p)), 2)}


def relocations(p, longest):
    found = set()
    for start, stop in combinations(range(len(p) + 1), 2):
        if stop - start <= longest:
            rest = p[:start] + p[stop:]
            found |= {(*rest[:i], *p[start:stop], *rest[i:]) for i in range(len(rest) + 1)}
    return found - {tuple(p)}


def apply_swaps(permutation, swaps):
    genes = list(permutation)
    for i, j in swaps:
        genes[i], genes[j] = genes[j], genes[i]
    return genes


def difference(target, source):
    swaps = []
    for i, gene in enumerate(target):
        if source[i] != gene:
            swaps.append([i, source.index(gene)])
            source = apply_swaps(source, swaps[-1:])
    return swaps


def edges(path):
    return {frozenset(edge) for edge in pairwise(path)}


def nearest_neighbour(d, first):
    path = [first]
    while rest := set(range(len(d))) - set(path):
        path.append(min(rest, key=lambda point: d[path[-1], point]))
    return path


def insertion(d, first, choose):
    """The edges of the opened tour. ``choose(rest, gap, cost)`` picks the next point."""
    tour = [first]

    def detours(point):
        return [d[a, point] + d[point, b] - d[a, b] for a, b in pairwise([*tour, first])]

    while rest := set(range(len(d))) - set(tour):
        point = choose(rest, lambda point: d[point, tour].min(), lambda point: min(detours(point)))
        tour.insert(int(np.argmin(detours(point))) + 1, point)
    closed = edges([*tour, first])
    return closed - {max(closed, key=lambda edge: d[tuple(edge)])}


def greedy_edge(d):
    piece, degree, taken = np.arange(len(d)), np.zeros(len(d)), set()
    for i, j in sorted(combinations(range(len(d)), 2), key=lambda edge: d[edge]):
        if piece[i] != piece[j] and degree[i] < 2 and degree[j] < 2:
            piece[piece == piece[j]] = piece[i]
            degree[[i, j]] += 1
            taken.add(frozenset((i, j)))
    return taken
