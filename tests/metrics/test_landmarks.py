import numpy as np
from scipy.spatial.distance import cdist

from permclust.metrics.landmarks import landmarks


def test_a_plane_in_many_columns_keeps_two_and_equal_rows_share_a_landmark():
    rng = np.random.default_rng(0)
    points = np.tile(rng.random((50, 2)) @ rng.normal(size=(2, 40)), (3, 1))
    found = landmarks(points, np.ones(150))
    assert found.points.shape == (50, 2)
    assert (found.counts == 3).all()
    kept, given = cdist(found.points[found.owners], found.points[found.owners]), cdist(points, points)
    np.testing.assert_allclose(kept / kept.max(), given / given.max(), atol=1e-8)
