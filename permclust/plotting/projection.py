"""Places any problem's rows in the plane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.arrays import Floats
from permclust._support.longitudes import unbroken
from permclust._support.sparse import is_sparse
from permclust.metrics import CheckedData, Gower

LANDMARKS = 400
_MOST_NAMED = 3
_LONGEST_NAME = 22
_MINOR = 0.4  # A column with less than this share of the greatest weight on an axis is not named.
_MOST_LEVELS = 20  # The commonest levels of a category are drawn.

#: Two coordinates for each row, and their names.
Plane = tuple[Floats, str, str]


def plane(data: CheckedData, kept: NDArray[np.bool_]) -> Plane:
    """Only ``kept`` rows choose a projection. A row that has no place is at NaN."""
    X, columns = data.values, data.columns
    names = list(columns.names or (f"column {position}" for position in range(columns.width)))
    if data.metric == "precomputed":
        return _scaling(X, np.flatnonzero(kept)), "classical scaling 1", "classical scaling 2"
    if data.metric == "haversine":
        latitude, longitude = columns.names or ("latitude", "longitude")
        return unbroken(X)[:, ::-1], longitude, latitude
    if is_sparse(X) and columns.width > 2:
        return _sparse_components(X, kept, names, by_direction=data.metric == "cosine")
    X = X.toarray() if is_sparse(X) else X
    if columns.levels or (isinstance(data.metric, Gower) and columns.width > 2):
        X, names = _on_one_scale(X, kept, names, columns.levels)
    if X.shape[1] == 1:
        return np.column_stack([X, np.arange(len(X))]), names[0], "row"
    if X.shape[1] == 2 or not (np.fmax.reduce(X[kept]) > np.fmin.reduce(X[kept])).any():
        return X[:, :2], names[0], names[1]
    return _components(X, kept, names)


def _on_one_scale(
    X: Floats, kept: NDArray[np.bool_], names: list[str], levels: dict[int, tuple[str, ...]]
) -> tuple[Floats, list[str]]:
    """Each measurement as a share of its range, and a column for each level of a category."""
    lows = np.fmin.reduce(X[kept])
    ranges = np.fmax.reduce(X[kept]) - lows
    parts, labels = [], []
    for position, (name, cells) in enumerate(zip(names, X.T, strict=True)):
        if position not in levels:
            parts.append((cells - lows[position]) / (ranges[position] or 1.0))
            labels.append(name)
            continue
        gaps = np.isnan(cells)
        counts = np.bincount(cells[~gaps].astype(np.int64), minlength=len(levels[position]))
        for code in np.argsort(-counts, kind="stable")[:_MOST_LEVELS]:
            parts.append(np.where(gaps, np.nan, (cells == code) / np.sqrt(2)))  # Two levels are 1 apart.
            labels.append(f"{name}={levels[position][code]}")
    return np.column_stack(parts), labels


def _components(X: Floats, kept: NDArray[np.bool_], names: list[str]) -> Plane:
    """Principal components. A gap is drawn at its column's mean."""
    from sklearn.decomposition import PCA

    centred = X - np.fmin.reduce(
        X[kept]
    )  # PCA may square the data first, which loses it if it is far from 0.
    unit = np.nanmax(centred[kept])
    centred /= unit
    gaps = np.isnan(centred)
    means = np.nansum(centred[kept], axis=0) / (~gaps[kept]).sum(axis=0).clip(1)
    centred = np.where(gaps, means, centred)
    pca = PCA(2, random_state=0).fit(centred[kept])
    xy = unit * pca.transform(centred)
    xy[gaps.all(axis=1)] = np.nan
    return xy, _label(pca, 0, names), _label(pca, 1, names)


def _sparse_components(X: Any, kept: NDArray[np.bool_], names: list[str], by_direction: bool) -> Plane:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    X = normalize(X) if by_direction else X
    pca = PCA(2, svd_solver="arpack", random_state=0).fit(X[kept])
    return pca.transform(X), _label(pca, 0, names), _label(pca, 1, names)


def _label(pca: Any, axis: int, names: list[str]) -> str:
    """A component's share of the variance, and the columns that rise (+) or fall (−) most along it."""
    weights = pca.components_[axis]
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:_MOST_NAMED]
    named = heaviest[np.abs(weights[heaviest]) >= _MINOR * np.abs(weights).max()]
    terms = [f"{'+' if weights[column] > 0 else '−'} {_shortened(names[column])}" for column in named]
    share = pca.explained_variance_ratio_[axis]
    return f"principal component {axis + 1} ({share:.0%} of variance)\n{'   '.join(terms)}"


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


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
