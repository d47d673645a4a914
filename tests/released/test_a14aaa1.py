"""What commit a14aaa1 stored must open whole in every later release."""

import gzip
import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

import permclust as pc
from permclust import operators

HOME = Path(__file__).with_name("a14aaa1")
STORED = pickle.loads(gzip.decompress((HOME / "estimators.pickle.gz").read_bytes()))
READERS = {"frame": pd.DataFrame, "sparse": sparse.csr_array, "array": np.array}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def table(portable):
    ((kind, cells),) = portable.items()
    return READERS[kind](cells)


def check(model, stored):
    rows, new = table(stored["rows"]), table(stored["new"])
    assert model.labels_.tolist() == model.predict(rows).tolist() == stored["labels"]
    assert model.predict(new).tolist() == stored["predictions"]
    assert model.score(new) == pytest.approx(stored["score"])
    assert str(model.result_) == stored["summary"]
    assert list(map(str, model.alternatives_)) == stored["alternatives"]
    profiles = (pd.read_csv(io.StringIO(text)) for text in (model.profiles_.to_csv(), stored["profiles"]))
    pd.testing.assert_frame_equal(*profiles, rtol=1e-12)


@pytest.mark.parametrize("name", STORED)
def test_a_pickled_estimator_opens_and_fits_again(name):
    model = pickle.loads(STORED[name]["pickle"])
    check(model, STORED[name])
    check(pickle.loads(pickle.dumps(model)), STORED[name])
    assert clone(model).fit(table(STORED[name]["rows"])).n_clusters_ >= 1


@pytest.mark.parametrize("name", STORED)
def test_a_saved_model_opens(name, tmp_path):
    (tmp_path / "model").write_bytes(STORED[name]["file"])
    check(pc.PermutationClustering.load(tmp_path / "model"), STORED[name])


def test_the_commands_model_labels_its_own_rows(tmp_path):
    command = ["assign", HOME / "command.model", HOME / "labelled.csv", "-o", tmp_path / "again.csv"]
    subprocess.run([sys.executable, "-m", "permclust", *command], check=True)
    again = pd.read_csv(tmp_path / "again.csv")
    assert again.iloc[:, -1].equals(again["cluster"]) and again.shape[1] == 5


def test_a_result_opens_from_its_file_and_its_pickle():
    saved, pickled = pc.Result.load(HOME / "result.json"), pickle.loads((HOME / "result.pickle").read_bytes())
    assert str(saved) == str(pickled) and saved.history == pickled.history
    assert saved.labels[saved.medoids].tolist() == [0, 1, 2]
    assert list(saved.details["logbook"]) == list(pickled.details["logbook"])


def test_every_operator_is_found_by_its_pickled_name():
    found = pickle.loads((HOME / "operators.pickle").read_bytes())
    assert len(found) > 30 and all(getattr(operators, one.__name__, one) is one for one in found)


def test_an_experiment_folder_opens(tmp_path):
    results = pc.load_results(HOME / "experiment")
    assert results.missing == 0 and results.table["method"].tolist() == ["tabu", "ward"]
    assert results.result("blobs", "tabu", 0).value == pytest.approx(
        pc.Result.load(HOME / "result.json").value
    )
    results.report(tmp_path / "report.html")
    assert "blobs" in (tmp_path / "report.html").read_text(encoding="utf-8")
