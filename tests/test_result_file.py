import dataclasses
import json
import os

import numpy as np
import pytest
from deap.tools import Logbook

import permclust as pc
from permclust import result_file


@pytest.fixture(scope="module")
def result():
    problem = pc.Problem(pc.datasets.blobs(24).X)
    return pc.solve(problem, pc.GeneticAlgorithm.paper(population_size=10), pc.Stop(evaluations=60), seed=0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.json"


def saved_and_loaded(result, path):
    result_file.save(result, path)
    json.loads(path.read_text(), parse_constant=pytest.fail)  # NaN and Infinity are not JSON.
    return result_file.load(path)


def test_every_field_comes_back(result, path):
    result = dataclasses.replace(result, feasible=False, minimised=True, notes=("é",))
    loaded = saved_and_loaded(result, path)
    for field in dataclasses.fields(result):
        ours, theirs = getattr(loaded, field.name), getattr(result, field.name)
        assert type(ours) is type(theirs)
        np.testing.assert_equal(ours, theirs)
    assert [step.seconds for step in loaded.history] == [step.seconds for step in result.history]
    assert loaded.details["logbook"].select("max") == result.details["logbook"].select("max") != []


@pytest.mark.parametrize(
    "detail",
    [
        [1, 2.5, None, True, "a", float("nan"), -float("inf"), 2**70],
        {1: (2, 3), (4, 5): {6}},
        {"$type": "tuple", "items": []},
        np.array([[1.1, np.nan]], dtype=np.float32),
        np.empty((0, 3), dtype=np.uint8),
        np.array(["a", "bc"]),
    ],
    ids=repr,
)
def test_details_keep_their_types(result, path, detail):
    loaded = saved_and_loaded(dataclasses.replace(result, details={"mine": detail}), path)
    assert repr(loaded.details["mine"]) == repr(detail)


def test_a_logbook_keeps_its_chapters_and_a_result_can_hold_another(result, path):
    logbook = Logbook()
    logbook.header = "generation", "size"
    logbook.record(generation=np.int64(0), size={"mean": np.float32(1.5)})
    details = {"logbook": logbook, "start": result}
    loaded = saved_and_loaded(dataclasses.replace(result, details=details), path).details
    assert str(loaded["logbook"]) == str(logbook)
    assert loaded["logbook"].chapters["size"].select("mean") == [1.5]
    assert loaded["start"].history == result.history


def test_a_failed_save_leaves_the_old_file(result, path):
    path.write_text("old")
    with pytest.raises(TypeError, match=r"result.details\['model'\] holds a Stop"):
        result_file.save(dataclasses.replace(result, details={"model": pc.Stop(5)}), path)
    assert path.read_text() == "old"
    assert os.listdir(path.parent) == [path.name]


def test_a_field_that_a_file_lacks_gets_its_default(result):
    stored = result_file.encode(result)
    del stored["minimised"]
    assert result_file.decode(stored).value == result.score


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.update(format=2), "format 2, from a newer permclust"),
        (lambda file: file["result"].update(colour=1), "newer permclust.*colour"),
        (lambda file: file.pop("content"), "not a result"),
        (lambda file: file.pop("format"), "damaged"),
        (lambda file: file.pop("result"), "damaged"),
        (lambda file: file["result"].pop("labels"), "damaged.*labels"),
        (lambda file: file["result"].pop("seed"), "damaged.*seed"),
        (lambda file: file["result"].update(labels=[0.5, 1]), "labels must be"),
        (lambda file: file["result"].update(permutation=[0, 0]), "each gene once"),
        (lambda file: file["result"].update(score="high"), "score cannot be"),
        (lambda file: file["result"].update(details={"$type": "os.system"}), "unknown type"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(result, path, change, message):
    result_file.save(result, path)
    file = json.loads(path.read_text())
    change(file)
    path.write_text(json.dumps(file))
    with pytest.raises(ValueError, match=f"result.json.*{message}"):
        result_file.load(path)


@pytest.mark.parametrize("text", [b"", b'{"content": "permcl', b"\x80\x04\x95", b"[1]"])
def test_other_files_are_refused(path, text):
    path.write_bytes(text)
    with pytest.raises(ValueError, match="result.json is"):
        result_file.load(path)
