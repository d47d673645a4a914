"""Small files that stand for huge contents, or whose parts do not fit, are refused as they are opened."""

import gzip
import io
import json
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import permclust as pc
from permclust import model as models
from permclust.tables import read_table

X = pc.datasets.blobs(60, 3, seed=0).X


@pytest.fixture(scope="module")
def fitted():
    return pc.PermutationClustering().fit(np.column_stack([X, 1000 * X[:, 0] + X[:, 1]]))


@pytest.mark.parametrize("encoding", ["dictionary", "nested", "delta"])
def test_repeated_text_in_parquet_counts_in_full(tmp_path, monkeypatch, encoding):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    texts = [["a" * 10_000] if encoding == "nested" else "a" * 10_000] * 300
    options = (
        {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}}
        if encoding == "delta"
        else {}
    )
    parquet.write_table(arrow.table({"x": np.arange(300) / 7, "text": texts}), tmp_path / "in", **options)
    assert len(read_table(tmp_path / "in").points) == 300
    monkeypatch.setattr("permclust.tables.limits.MAX_EXPANDED_BYTES", 10**6)
    with pytest.raises(ValueError, match="expands to more than the limit"):
        read_table(tmp_path / "in")


def test_gzipped_lines_are_counted_before_they_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("permclust.tables.limits.MAX_ROWS", 10**6)
    monkeypatch.setattr("permclust.tables.formats._CHUNK_BYTES", 600_000)
    (tmp_path / "in").write_bytes(gzip.compress(b"\n" * 10**7))
    with pytest.raises(ValueError, match="1,200,000 rows, and the limit"):
        read_table(tmp_path / "in")


@pytest.mark.parametrize(
    ("method", "cause"), [(zipfile.ZIP_DEFLATED, "500 times"), (zipfile.ZIP_BZIP2, "deflate")]
)
def test_a_model_that_unpacks_too_far_is_refused(tmp_path, monkeypatch, method, cause):
    monkeypatch.setattr("permclust.model.file._ALWAYS_UNPACKED", 10**6)
    np.save(array := io.BytesIO(), np.zeros(10**7, dtype=np.uint8))
    with zipfile.ZipFile(tmp_path / "model", "w", method) as archive:
        archive.writestr("document.npy", array.getvalue())
    with pytest.raises(ValueError, match=cause):
        models.load(tmp_path / "model")


def test_what_is_saved_is_never_too_tightly_packed_to_load(fitted, tmp_path, monkeypatch):
    monkeypatch.setattr("permclust.model.file._ALWAYS_UNPACKED", 0)
    monkeypatch.setattr("permclust.model.file._MOST_PACKING", 1)
    fitted.save(tmp_path / "model")
    np.testing.assert_array_equal(models.load(tmp_path / "model").result.labels, fitted.labels_)


@pytest.mark.parametrize("has_gaps", [False, True])
def test_an_array_of_another_shape_is_refused_on_loading_or_does_no_harm(tmp_path, has_gaps):
    rows = pc.datasets.blobs(90, 3, seed=0).X @ np.random.default_rng(0).normal(size=(2, 4)) * [1, 1, 50, 900]
    rows[::7, 1] = np.nan if has_gaps else rows[::7, 1]
    for model in models.fit(*pc.PermutationClustering()._posed(rows)[:2]):
        models.save(model, tmp_path / "model")
        arrays, expected = dict(np.load(tmp_path / "model")), model.predict(rows + 0.3)
        for name in [name for name, array in arrays.items() if name != "document" and len(array) > 1]:
            np.savez(tmp_path / "cut.npz", **arrays | {name: arrays[name][:-1]})
            try:
                loaded = models.load(tmp_path / "cut.npz")
            except ValueError as error:
                assert "damaged" in str(error)
            else:
                assert loaded.predict(rows + 0.3).shape == expected.shape


def test_a_result_that_declares_a_huge_type_of_text_is_refused(fitted, tmp_path):
    replace(fitted.result_, details={"names": np.array(["a", "b"])}).save(tmp_path / "result")
    document = json.loads((tmp_path / "result").read_text())
    assert pc.Result.load(tmp_path / "result").details["names"].tolist() == ["a", "b"]
    document["result"]["details"]["names"]["dtype"] = "<U500000000"
    (tmp_path / "result").write_text(json.dumps(document))
    with pytest.raises(ValueError, match="far wider than its text"):
        pc.Result.load(tmp_path / "result")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_leaves_no_draft(tmp_path):
    script = """
import signal
from permclust._support.atomic import replacing
with replacing("out") as file:
    file.write(b"private")
    signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []
