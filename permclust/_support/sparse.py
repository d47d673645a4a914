"""Sparse matrices, which are never made dense. SciPy's module is imported only when one is met."""

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np

from permclust._support.arrays import Floats


def is_sparse(data: Any) -> bool:
    """Whether ``data`` is one of SciPy's sparse matrices or arrays."""
    return hasattr(type(data), "tocsr")


def as_sparse(data: Any) -> Any:
    """A new, finite float64 CSR array, whose rows hold sorted columns, each once, and no zeros."""
    from scipy.sparse import csr_array

    if data.ndim != 2:
        raise ValueError(f"X must be a table with one row a point, not {data.ndim}-dimensional")
    if data.dtype.kind not in "biuf":
        raise ValueError(f"X must hold real numbers, not {data.dtype}")
    if 0 in data.shape:
        raise ValueError("X has no rows" if data.shape[0] == 0 else "X has no columns")
    matrix = csr_array(data.astype(np.float64), copy=False)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        entry = np.isfinite(matrix.data).argmin()
        row = np.searchsorted(matrix.indptr, entry, side="right") - 1
        kind = "NaN" if np.isnan(matrix.data[entry]) else "infinity"
        raise ValueError(
            f"X holds {kind} at row {row}, column {matrix.indices[entry]}; a sparse matrix must be finite"
        )
    return matrix


def comparable_rows(data: Any) -> Floats:
    """Dense rows that are equal where those of checked ``data`` are: its own, or hashes of sparse ones."""
    if not is_sparse(data):
        return data
    columns = data.indices.astype(np.int64)
    digests = b"".join(
        hashlib.blake2b(
            columns[start:stop].tobytes() + data.data[start:stop].tobytes(), digest_size=16
        ).digest()
        for start, stop in pairwise(data.indptr)
    )
    return np.frombuffer(digests, dtype=np.uint32).reshape(data.shape[0], -1).astype(np.float64)
