"""By default a saved model gives no one's row away."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_wine

import permclust as pc
from permclust import PermutationClustering

RNG = np.random.default_rng(0)
BLOBS = pc.datasets.blobs(600, 3, n_features=3).X
MIXED = pd.DataFrame(np.where(RNG.random(BLOBS.shape) < 0.03, np.nan, BLOBS), columns=list("xyz")).assign(
    side=[*(["Unique", "Twice", "Twice"]), *np.where(BLOBS[3:, 0] > BLOBS[:, 0].mean(), "right", "left")]
)
CASES = {
    **{name: (BLOBS, {"metric": name}) for name in ("auto", "euclidean", "cosine", "cityblock", "minimax")},
    "places": (BLOBS[:, :2], {"metric": "haversine"}),
    "spirals": (RNG.permutation(pc.datasets.spirals(900).X), {}),
    "wine": (RNG.permutation(load_wine().data + RNG.random((178, 13)) / 100), {}),
    "digits": (load_digits().data[:700] + RNG.random((700, 64)), {}),
    "mixed": (MIXED, {}),
    "gower": (MIXED, {"metric": "gower"}),
    "sparse": (sparse.csr_array(BLOBS), {"metric": "cosine"}),
    "noise": (RNG.permutation(np.vstack([BLOBS, RNG.uniform(-20, 20, (60, 3))])), {"noise": True}),
}


def contents(path):
    with np.load(path) as stored:
        text = stored["document"].tobytes().decode()
        arrays = [stored[name].ravel() for name in stored if name != "document"]
    return text, np.concatenate([*arrays, list(map(float, re.findall(r"-?\d+\.\d+", text)))])


@pytest.mark.parametrize("name", CASES)
def test_the_file_holds_no_cell_and_predicts_alike(name, tmp_path):
    X, settings = CASES[name]
    fitted = X[: X.shape[0] * 3 // 4]
    model = PermutationClustering(**settings).fit(fitted)
    model.save(tmp_path / "model")
    text, numbers = contents(tmp_path / "model")
    cells = fitted.data if name == "sparse" else pd.DataFrame(fitted).select_dtypes("number").to_numpy()
    assert not np.isin(cells, numbers).any() and "Unique" not in text and "Twice" not in text

    loaded = PermutationClustering.load(tmp_path / "model")
    assert np.mean(loaded.predict(X) == model.predict(X)) >= 0.98
    assert np.abs(loaded.confidence(X) - model.confidence(X)).mean() < 0.02
    assert loaded.confidence_ == pytest.approx(model.confidence_, abs=1e-6)
    assert loaded.profiles_["column"].equals(model.profiles_["column"])
    loaded.save(tmp_path / "again")
    assert PermutationClustering.load(tmp_path / "again").predict(X).tolist() == loaded.predict(X).tolist()


def test_medoids_are_the_only_rows_and_weights_are_not_kept(tmp_path):
    weights = 1 + RNG.random(600)
    model = PermutationClustering(3, objective="medoids").fit(BLOBS, sample_weight=weights)
    model.save(tmp_path / "model")
    _, numbers = contents(tmp_path / "model")
    assert np.flatnonzero(np.isin(BLOBS, numbers).any(axis=1)).tolist() == sorted(model.result_.medoids)
    assert not np.isin(weights, numbers).any()


def test_a_cluster_of_a_few_rows_is_left_out_with_a_warning(tmp_path):
    X = np.vstack([BLOBS, [[500.123, 500.456, 500.789]]])
    model = PermutationClustering(4, objective="sum_of_squares").fit(X)
    with pytest.warns(UserWarning, match="never predicts cluster 3"):
        model.save(tmp_path / "model")
    assert not np.isin(X[-1], contents(tmp_path / "model")[1]).any()
    assert PermutationClustering.load(tmp_path / "model").confidence(X[-1:]) < 0.01


def test_a_tiny_table_needs_its_rows(tmp_path):
    model = PermutationClustering(4, min_cluster_size=2).fit(BLOBS[:8])
    with pytest.raises(ValueError, match="rows=True"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_rare_ordered_level_is_withheld_and_then_counts_as_missing(tmp_path):
    grades = pd.Categorical(["Secret", *["low", "high"] * 50], ["low", "high", "Secret"], ordered=True)
    frame = pd.DataFrame({"x": BLOBS[:101, 0], "grade": grades})
    PermutationClustering(2).fit(frame).save(tmp_path / "model")
    assert "Secret" not in contents(tmp_path / "model")[0]
    assert PermutationClustering.load(tmp_path / "model").predict(frame).min() == 0
