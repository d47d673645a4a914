"""A user's labels, as whole numbers."""

from typing import Any

import numpy as np

from permclust._support.arrays import Ints, is_missing


def as_labels(labels: Any, n_rows: int, *, allow_none: bool = False) -> tuple[Ints, int]:
    """Labels of any kind as 0 to k-1, in sorted order, and k. -1 stays -1, but not in every row."""
    array = np.asanyarray(labels)
    if array.dtype.kind in "US" and not isinstance(labels, np.ndarray):
        array = np.array(labels, dtype=object)  # Or a NaN or -1 among text would become text too.
    if array.shape != (n_rows,):
        raise ValueError(f"labels must have one entry for each of the {n_rows} rows, not shape {array.shape}")
    if (absent := is_missing(array)).any():
        raise ValueError(
            f"labels hold a missing value or NaN at row {absent.argmax()}; label a row -1 to leave it out"
        )
    array = np.asarray(array)
    kept = array != -1 if array.dtype.kind in "ifO" else np.ones(n_rows, dtype=bool)
    if not kept.any() and not allow_none:
        raise ValueError("every label is -1, so there is nothing to score")
    present = array[kept]
    if present.dtype.kind == "O" and any(isinstance(label, str) for label in present):
        present = present.astype(str)  # Text and numbers cannot be sorted together.
    numbered = np.full(n_rows, -1, dtype=np.int64)
    names, numbered[kept] = np.unique(present, return_inverse=True)
    return numbered, len(names)
