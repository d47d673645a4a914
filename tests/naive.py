"""Scores and decoders too simple to be wrong, and data to try them on."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

OBJECTIVES = ["silhouette", "pooled_silhouette", "macro_silhouette"]


def silhouettes(D, labels, pooled=False):
    values = []
    for i, own in enumerate(labels):
        mates, others = np.flatnonzero(labels == own), set(labels) - {own}
        if len(mates) == 1 or not others:
            values.append(0.0)
            continue
        a = D[i, mates].sum() / (len(mates) - 1)
        b = D[i, labels != own].mean() if pooled else min(D[i, labels == c].mean() for c in others)
        values.append((b - a) / max(a, b) if max(a, b) else 0.0)
    return np.array(values)


def score(X, labels, objective="silhouette", metric="euclidean"):
    X, labels = np.reshape(X, (len(X), -1)).astype(float), np.asarray(labels)
    X, labels = X[labels >= 0], labels[labels >= 0]
    values = silhouettes(cdist(X, X, metric), labels, objective == "pooled_silhouette")
    if objective == "macro_silhouette":
        return np.mean([values[labels == c].mean() for c in set(labels)])
    return values.mean()


def sum_of_squares(X, labels):
    X, labels = np.reshape(X, (len(X), -1)).astype(float), np.asarray(labels)
    return sum(((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels) - {-1})


def numbered(labels):
    first = {}
    return [first.setdefault(label, len(first)) for label in labels]


def labels_from_cuts(path, cuts):
    labels = np.empty(len(path), dtype=int)
    labels[path] = np.searchsorted(sorted(cuts), np.arange(len(path)), side="right")
    return np.array(numbered(labels))


def long_edge_cuts(D, path, fewest, most, floor, threshold=-1):
    cuts, n = [], len(path)
    for at in sorted(range(1, n), key=lambda i: -D[path[i - 1], path[i]]):
        sizes = [b - a for a, b in pairwise([0, *sorted([*cuts, at]), n])]
        allowed = min(sizes) >= floor and sum(size // floor for size in sizes) >= fewest
        if allowed and len(cuts) < most - 1 and D[path[at - 1], path[at]] > threshold:
            cuts.append(at)
    return cuts


def blobs(sizes, spacing=20.0, columns=2, seed=0):
    """Gaussian blobs along a line, and their labels."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(labels), columns))
    X[:, 0] += spacing * labels
    return X, labels


@st.composite
def points(draw, least=4, most=40):
    """Scattered points, or points on a small grid, which repeat and tie."""
    n, columns = draw(st.integers(least, most)), draw(st.integers(1, 5))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    return (
        rng.integers(0, 4, (n, columns)).astype(float)
        if draw(st.booleans())
        else rng.normal(size=(n, columns))
    )


seeds = st.integers(0, 2**32)
