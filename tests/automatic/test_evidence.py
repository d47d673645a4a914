import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import power_divergence

import permclust as pc
from permclust.automatic import valleys


@pytest.mark.parametrize("width", [2, 8])
@pytest.mark.parametrize("kind", ["uniform", "normal", "lognormal"])
def test_one_cloud_has_no_evidence_and_no_praise(kind, width):
    X = getattr(np.random.default_rng(0), kind)(size=(500, width))
    model = pc.PermutationClustering().fit(X)
    assert (model.evidence_, model.result_.band) == ("none", None)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "minimax", "shape", "precomputed"])
def test_a_named_metric_has_evidence_too(metric):
    def evidence(X):
        data = cdist(X, X) if metric == "precomputed" else X
        return pc.PermutationClustering(metric=metric).fit(data).evidence_

    assert evidence(pc.datasets.blobs(90, 3).X) == "clear"
    assert evidence(np.random.default_rng(0).normal(size=(300, 2))) == "none"


def test_a_valley_counts_three_windows():
    low, high = [-4.0, -2, -1, 0, 1, 2, 4], [6.0, 9, 10, 11, 14]
    points, labels = np.array(low + high)[:, None], np.repeat([0, 1], [7, 5])
    (valley,) = valleys.between(points, labels, [(0, 1)])
    assert valley == (3, 2, 2.5)


def test_significance_is_the_root_of_the_likelihood_ratio():
    statistic = power_divergence([40, 10], [20, 30], lambda_="log-likelihood").statistic
    assert valleys.Valley(40, 10, 30).significance == pytest.approx(statistic**0.5)
    assert valleys.Valley(10, 40, 20).significance == pytest.approx(-(statistic**0.5))
