import numpy as np

from permclust.reduction import proximity


def test_the_hilbert_path_steps_from_cell_to_cell_of_a_grid():
    columns = np.indices((16, 16)).reshape(2, -1).astype(float)
    path = proximity.hilbert_path(columns)
    assert sorted(path) == list(range(256))
    assert (np.abs(np.diff(columns[:, path])).sum(axis=0) == 1).all()
