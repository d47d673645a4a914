"""Places any problem's rows in the plane."""

import numpy as np
from numpy.typing import NDArray

from permclust.problem import Problem

LANDMARKS = 400


def plane(problem: Problem, kept: NDArray[np.bool_]) -> tuple[NDArray[np.float64], str, str]:
    """Two coordinates for each row, and their names. Only ``kept`` rows choose a projection."""
    X = problem.X
    if problem.metric_name == "precomputed":
        return _scaling(X, np.flatnonzero(kept)), "classical scaling 1", "classical scaling 2"
    if X.shape[1] == 1:
        return np.column_stack([X, np.arange(len(X))]), "column 0", "row"
    if X.shape[1] == 2:
        return X, "column 0", "column 1"
    if (X[kept] == X[kept][0]).all():
        return X[:, :2], "column 0", "column 1"
    return _components(X, kept)


def _components(X: NDArray[np.float64], kept: NDArray[np.bool_]) -> tuple[NDArray[np.float64], str, str]:
    from sklearn.decomposition import PCA

    centred = X - X[kept][0]  # PCA may square the data first, which loses it if it is far from 0.
    unit = np.abs(centred[kept]).max()
    centred /= unit
    pca = PCA(2, random_state=0).fit(centred[kept])
    shares = pca.explained_variance_ratio_
    first = f"principal component 1 ({shares[0]:.0%} of variance)"
    second = f"principal component 2 ({shares[1]:.0%} of variance)"
    return unit * pca.transform(centred), first, second


def _scaling(distances: NDArray[np.float64], rows: NDArray[np.int64]) -> NDArray[np.float64]:
    """Classical scaling from a sample of landmarks (de Silva and Tenenbaum, 2004), in time linear in n."""
    from sklearn.decomposition import KernelPCA

    landmarks = np.random.default_rng(0).permutation(rows)[:LANDMARKS]
    block = distances[:, landmarks].astype(np.float64)
    unit = block[landmarks].max()
    if unit == 0:
        return np.column_stack([block[:, 0], np.zeros(len(block))])
    similarity = -0.5 * (block / unit) ** 2
    scaling = KernelPCA(2, kernel="precomputed", eigen_solver="dense").fit(similarity[landmarks])
    return unit * scaling.transform(similarity)
