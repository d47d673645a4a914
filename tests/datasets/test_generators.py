import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial.distance import pdist

from permclust.datasets import agreement, blobs, moons, rings, spirals

GENERATORS = [blobs, moons, rings, spirals]


@pytest.mark.parametrize("generate", GENERATORS)
def test_a_seed_fixes_the_data(generate):
    data = generate(101, seed=3)
    assert data.X.shape == (101, 2) and data.name == generate.__name__
    assert np.ptp(np.bincount(data.labels)) == 1
    assert np.array_equal(data.X, generate(101, seed=3).X)
    assert not np.array_equal(data.X, generate(101, seed=4).X)
    assert (np.diff(data.labels) < 0).any()


@pytest.mark.parametrize(
    "data", [*(generate() for generate in GENERATORS), rings(n_clusters=3), spirals(n_clusters=3)], ids=repr
)
def test_labels_are_the_connected_groups(data):
    found = fclusterdata(data.X, data.n_clusters, criterion="maxclust", method="single")
    assert agreement(found, data.labelings) == (1.0, True)


@pytest.mark.parametrize("n_features", [1, 2, 30])
def test_closest_centres_are_as_far_apart_as_documented(n_features):
    centres = blobs(12, 12, n_features, spread=0).X
    assert pdist(centres).min() == pytest.approx(6 * np.sqrt(n_features))


@pytest.mark.parametrize(
    "bad", [{"n": 2}, {"n": 9.5}, {"n_clusters": 0}, {"n_features": 0}, {"spread": -1}, {"seed": -1}]
)
def test_refusals_name_the_setting(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        blobs(**bad)


def test_import_is_light():
    code = "import sys, permclust.datasets; print({'sklearn', 'pandas', 'pooch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
