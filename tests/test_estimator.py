import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import permclust as pc
from permclust.estimator import PermutationClustering

BLOBS = pc.datasets.blobs(120, 3, seed=0)


UNLIKE_REPEATS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "sizes count rows, and the evidence counts a row once"
    for kind in ("dense", "sparse")
}


@parametrize_with_checks([PermutationClustering()], expected_failed_checks=lambda estimator: UNLIKE_REPEATS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_fit_is_a_solve():
    model = PermutationClustering(metric="euclidean", random_state=4).fit(BLOBS.X)
    result = pc.solve(pc.Problem(BLOBS.X), seed=4)
    assert model.labels_.tolist() == result.labels.tolist() == model.predict(BLOBS.X).tolist()
    assert model.result_.score == pytest.approx(result.score, rel=1e-12)
    assert pc.Problem(BLOBS.X).decode(model.result_.permutation).tolist() == result.labels.tolist()
    assert model.predict(model.cluster_centers_).tolist() == list(range(model.n_clusters_))
    assert model.score(BLOBS.X) == pytest.approx(result.score)


def test_a_grid_search_over_a_pipeline_finds_k():
    frame = pd.DataFrame(BLOBS.X, columns=["a", "b"]).sample(frac=1, random_state=0)
    pipeline = make_pipeline(StandardScaler(), PermutationClustering()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"permutationclustering__n_clusters": [1, 2, 3, 5]}, cv=2).fit(frame)
    assert search.best_estimator_[-1].n_clusters_ == 3
    assert search.best_estimator_[-1].feature_names_in_.tolist() == ["a", "b"]


def test_a_grid_search_splits_a_precomputed_matrix():
    X = np.random.default_rng(0).permutation(BLOBS.X)
    matrix = cdist(X, X)
    search = GridSearchCV(PermutationClustering(metric="precomputed"), {"n_clusters": [2, 3, 5]}, cv=2)
    model = search.fit(matrix).best_estimator_
    assert model.n_clusters_ == 3
    assert model.score(matrix) == pytest.approx(model.result_.score)


@pytest.mark.parametrize("metric", ["shape", "minimax"])
def test_a_new_point_on_a_spiral_arm_goes_to_that_arm(metric):
    old, new = pc.datasets.spirals(400, seed=0), pc.datasets.spirals(150, seed=1)
    model = PermutationClustering(int(old.labels.max()) + 1, metric=metric).fit(old.X)
    found = np.concatenate([model.labels_, model.predict(new.X)])
    assert adjusted_rand_score(np.concatenate([old.labels, new.labels]), found) == 1


def test_every_kind_of_random_state():
    def seed(state):
        return (
            PermutationClustering(stop=pc.Stop(evaluations=5), random_state=state).fit(BLOBS.X).result_.seed
        )

    assert seed(np.int32(3)) == 3
    assert seed(None) != seed(None)
    assert seed(np.random.RandomState(1)) == seed(np.random.RandomState(1)) != seed(np.random.RandomState(2))
    assert seed(np.random.default_rng(1)) == seed(np.random.default_rng(1))
    with pytest.raises(ValueError, match="random_state"):
        seed(-1)


@pytest.mark.parametrize("metric", ["auto", "euclidean", "shape", "precomputed"])
def test_a_fitted_estimator_holds_no_matrix(metric):
    X = pc.datasets.blobs(500, 3, seed=0).X
    model = PermutationClustering(metric=metric, stop=pc.Stop(evaluations=20))
    assert len(pickle.dumps(model.fit(cdist(X, X) if metric == "precomputed" else X))) < 500 * 500 // 4


def test_a_pickle_predicts_the_same_in_a_new_interpreter():
    model, new = PermutationClustering(metric="shape").fit(BLOBS.X), BLOBS.X[::7] + 0.1
    code = "import pickle, sys; model, X = pickle.load(sys.stdin.buffer); print(model.predict(X).tolist())"
    child = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps((model, new)), capture_output=True
    )
    assert child.stdout.decode().strip() == str(model.predict(new).tolist())


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(BLOBS.X, columns=["a", "b"])
    model = PermutationClustering().fit(frame)
    moved = (frame + 0.1).assign(other="x")[["other", "b", "a"]]
    assert model.predict(moved).tolist() == model.result_.classify(moved).tolist() == model.labels_.tolist()
    with pytest.raises(ValueError, match="no column named 'b'"):
        model.predict(frame[["a"]])


def test_masked_cells_are_missing():
    X = np.column_stack([BLOBS.X, BLOBS.X])
    X[::9, 0] = X[5] = -9999
    masked = np.ma.masked_equal(X, -9999)
    model = PermutationClustering().fit(masked)
    assert np.flatnonzero(model.labels_ < 0).tolist() == [5]
    assert adjusted_rand_score(np.delete(BLOBS.labels, 5), np.delete(model.labels_, 5)) == 1
    assert model.predict(masked + 0.1).tolist() == model.labels_.tolist()
    assert model.score(masked) > 0.5
    with pytest.raises(ValueError, match="missing value"):
        PermutationClustering(metric="euclidean").fit(masked)


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
def test_rules_are_kept(metric):
    first, second = (np.flatnonzero(BLOBS.labels == label) for label in np.unique(BLOBS.labels)[:2])
    rules = {"must_link": [(first[0], second[0])], "cannot_link": [first[1:3]], "max_cluster_size": 45}
    labels = PermutationClustering(3, metric=metric, **rules).fit(BLOBS.X).labels_
    assert labels[first[0]] == labels[second[0]] and labels[first[1]] != labels[first[2]]
    assert np.bincount(labels).max() <= 45


def test_profiles_are_a_frame_in_the_datas_units():
    frame = pd.DataFrame({"size": [1.0, 2, 3, 11, 12, 13], "colour": pd.Categorical([*"aaabbb"])})
    model = PermutationClustering(2, metric="gower").fit(frame)
    first = model.profiles_.query(f"cluster == {model.labels_[0]}").set_index("column")
    assert first["typical"].to_dict() == {"size": 2.0, "colour": "a"}
    assert first[["size", "typical_row"]].to_numpy().tolist() == [[3, 1]] * 2


def test_numbers_as_text_do_not_pass_for_a_category():
    frame = pd.DataFrame(BLOBS.X, columns=["a", "b"]).astype({"b": str})
    frame.loc[3, "b"] = "1.2x"
    with pytest.raises(ValueError, match="column 'b' holds numbers as text"):
        PermutationClustering().fit(frame)
    assert PermutationClustering(3).fit(frame.astype({"b": "category"})).n_clusters_ == 3
