"""Generated data for the benchmarks of size and threads."""

import numpy as np

_ROWS_AT_ONCE = 2**16


def mixture(
    n: int, k: int = 10, columns: int = 8, spread: float = 1.0, seed: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian clusters with centres in a box of side 20, and their labels. It makes no second copy."""
    rng = np.random.default_rng(seed)
    centres, labels = rng.uniform(-10, 10, (k, columns)), rng.integers(0, k, n, dtype=np.int16)
    X = rng.normal(scale=spread, size=(n, columns))
    for start in range(0, n, _ROWS_AT_ONCE):
        X[start : start + _ROWS_AT_ONCE] += centres[labels[start : start + _ROWS_AT_ONCE]]
    return X, labels
