import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import permclust as pc
from permclust import model as models
from permclust.automatic import Request
from permclust.estimator import PermutationClustering
from permclust.metrics import checked
from permclust.problem.specification import Specification

FORMAT_1 = Path(__file__).with_name("format-1.model")
RNG = np.random.default_rng(0)
X = pc.datasets.blobs(90, 3, seed=0).X
NEW = RNG.uniform(X.min(), X.max(), (40, 2))
PREDICT = """
import json, pickle, sys
from permclust import PermutationClustering
cases = pickle.load(sys.stdin.buffer)
print(json.dumps([PermutationClustering.load(path).predict(new).tolist() for path, new in cases]))
"""


def mixed(points):
    frame = pd.DataFrame(points, columns=["a", "b"]).assign(side=np.where(points[:, 0] > 0, "right", "left"))
    frame.loc[::11, "b"] = np.nan
    return frame


def cases():
    for metric in (
        "auto",
        "euclidean",
        "shape",
        "minimax",
        "cosine",
        "cityblock",
        "mahalanobis",
        "haversine",
    ):
        yield metric, X, NEW
    yield "precomputed", cdist(X, X), cdist(NEW, X)
    for metric in ("auto", "gower"):
        yield metric, mixed(X), mixed(NEW)
    words = sparse.csr_array(RNG.random((90, 60)) * (RNG.random((90, 60)) < 0.3))
    for metric in ("auto", "cosine", "euclidean"):
        yield metric, words[:60], words[50:]
    yield "auto", pc.datasets.moons(200).X, NEW / 10


def test_a_saved_model_predicts_the_same_in_a_new_process(tmp_path):
    saved, expected = [], []
    for number, (metric, data, new) in enumerate(cases()):
        model = PermutationClustering(metric=metric, stop=pc.Stop(evaluations=20)).fit(data)
        model.save(tmp_path / str(number), rows=True)
        loaded = PermutationClustering.load(tmp_path / str(number))
        assert loaded.predict(data).tolist() == model.labels_.tolist()
        assert loaded.profiles_.equals(model.profiles_) and loaded.metric == metric
        assert loaded.score(new) == model.score(new)
        saved.append((tmp_path / str(number), new))
        expected.append(model.predict(new).tolist())
    child = subprocess.run([sys.executable, "-c", PREDICT], input=pickle.dumps(saved), capture_output=True)
    assert json.loads(child.stdout) == expected


def test_every_geometry_is_stored_whole(tmp_path):
    from sklearn.datasets import load_digits, load_iris, load_wine

    stored = set()
    for rows in (load_iris().data, load_wine().data, load_digits().data[:300], pc.datasets.moons(200).X):
        data = checked(rows, "euclidean")
        new = rows + RNG.normal(size=rows.shape) * rows.std(axis=0)
        for model in models.fit(
            type(data)(data.values, data.columns, "auto"), Request(Specification.of(len(rows)), seed=0)
        ):
            models.save(model, tmp_path / "model", rows=True)
            assert models.load(tmp_path / "model").predict(new).tolist() == model.predict(new).tolist()
            stored.add(model.geometry.name)
    assert stored >= {"shape", "centres", "covariance", "graph"}


def test_format_1_opens():
    model = PermutationClustering.load(FORMAT_1)
    new = pd.DataFrame({"kind": ["a", "b", None], "y": [0.2, np.nan, 9.0], "x": [0.3, 10.2, 11.0]})
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]
    assert model.predict(new).tolist() == [0, 1, 1]
    assert model.cluster_centers_[:, :2] == pytest.approx(np.array([[0.5, 0.5], [10.5, 10.5]]))


def test_a_function_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "model").write_text("old")
    model = PermutationClustering(2, metric=lambda u, v: abs(u - v).sum()).fit(X[:12])
    with pytest.raises(ValueError, match="is a function"):
        model.save(tmp_path / "model")
    assert (tmp_path / "model").read_text() == "old"


def test_damage_never_passes_or_crashes(tmp_path):
    whole, path = FORMAT_1.read_bytes(), tmp_path / "model"
    for end in range(2, len(whole), 97):
        path.write_bytes(whole[:end])
        with pytest.raises(ValueError, match="is damaged"):
            models.load(path)
    original = models.load(FORMAT_1)
    for place in range(0, len(whole), 23):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            model = models.load(path)
        except ValueError as error:
            assert str(path) in str(error)
        else:  # The byte was of no account, such as a date.
            assert np.array_equal(model.data.values, original.data.values, equal_nan=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format":1', b'"format":3', "newer permclust: it is in format 3"),
        (b'"Geometry"', b'"Manifold"', "newer permclust: it holds a Manifold"),
        (b'"central_rows"', b'"weights"', "newer permclust: its Model also has weights"),
        (b"permclust model", b"other", "is not a model"),
    ],
)
def test_a_newer_or_foreign_file_is_named_as_such(tmp_path, old, new, message):
    with np.load(FORMAT_1) as stored:
        arrays = dict(stored)
    arrays["document"] = np.frombuffer(arrays["document"].tobytes().replace(old, new), dtype=np.uint8)
    np.savez(tmp_path / "model.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        models.load(tmp_path / "model.npz")
