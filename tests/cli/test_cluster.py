import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

import permclust as pc
from permclust.cli.plug_ins import ALGORITHMS


def groups(labels):
    return sorted(np.flatnonzero(np.equal(labels, label)).tolist() for label in set(labels))


def test_the_summary(command):
    Path("odd.csv").write_text(
        "[bold]x[/],name\n" + "".join(f"{x},p\n" for x in (0.5, 1, 2, 10, 11, 12, 100))
    )
    text = command("cluster odd.csv").stdout
    for part in ("clusters  2", "evidence  none", "3, 3", "line 8", "[bold]x[/]", "name (text)"):
        assert part in text
    assert "[bold]x[/]" in command("cluster odd.csv", env={"FORCE_COLOR": "1"}).stdout


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_json_from_standard_input(command, algorithm):
    line = f"cluster - --json --clusters 2 --algorithm {algorithm} --evaluations 200"
    found = json.loads(command(line, input=Path("points.csv").read_text()).stdout)
    assert groups(found["labels"]) == [[0, 1, 2], [3, 4, 5]]
    assert (found["n_clusters"], found["seed"], found["columns"]) == (2, 0, ["x", "y"])
    assert found["evaluations"] <= 200


def test_output_plot_and_new_points(command):
    Path("new.csv").write_text("y,x\n9,9\n")
    line = "cluster points.csv --standardise -o out.csv --plot out.png --classify new.csv --json"
    found = json.loads(command(line + " --classify-output new-out.csv").stdout)
    low, high = found["labels"][0], found["labels"][-1]
    assert Path("out.csv").read_text().splitlines()[:2] == ["id,x,y,cluster", f"'=1+1,0,0.5,{low}"]
    assert Path("new-out.csv").read_text() == f"y,x,cluster\n9,9,{high}\n"
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert found["new_labels"] == [high]
    assert found["centroids"][high] == pytest.approx([10.5, 10.5])


def test_rows_on_standard_output_move_the_summary_aside(command):
    done = command("cluster points.csv --output -")
    assert len(done.stdout.splitlines()) == 7
    assert "score" in done.stderr


def test_a_precomputed_matrix(command):
    X = [[0.0], [1], [2], [10], [11], [12]]
    np.savetxt("matrix.txt", cdist(X, X))
    found = json.loads(command("cluster matrix.txt --metric precomputed --json --plot m.svg").stdout)
    assert groups(found["labels"]) == [[0, 1, 2], [3, 4, 5]]


def test_a_dominant_column_is_pointed_out(command):
    Path("pay.csv").write_text("age,pay\n20,1000\n21,1100\n60,9000\n61,9100\n")
    assert "'pay' dominates" in command("cluster pay.csv --metric euclidean").stdout
    assert "dominates" not in command("cluster pay.csv --metric euclidean --standardise").stdout
    assert "dominates" not in command("cluster points.csv --metric euclidean").stdout
    assert "on one scale" in command("cluster pay.csv").stdout


def saved(X, header=""):
    np.savetxt("table.csv", X, delimiter=",", header=header, comments="", fmt="%.6g")
    return "cluster table.csv"


def test_only_clear_clusters_in_a_plain_metric_are_good(command):
    assert "(good)" in command(saved(pc.datasets.blobs(60, 3).X)).stdout
    curved = command(saved(pc.datasets.moons(300).X)).stdout
    assert "evidence  clear" in curved and "good" not in curved
    noise = saved(np.random.default_rng(0).lognormal(size=(500, 2)))
    for options in ("", " --metric euclidean", " --metric cityblock"):
        text = command(noise + options).stdout
        assert "one way to divide a single cloud" in text
        assert "good" not in text and "fair" not in text


def test_an_alternative_is_listed_and_written(command):
    line = saved(load_iris().data)
    assert "--alternative 1: 3 clusters" in command(line).stdout
    first = json.loads(command(line + " --json").stdout)
    other = json.loads(command(line + " --json --alternative 1 -o out.csv --classify table.csv").stdout)
    assert (first["n_clusters"], first["evidence"], other["n_clusters"]) == (2, "clear", 3)
    assert other["labels"] == first["alternatives"][0]["labels"] == other["new_labels"]
    assert np.loadtxt("out.csv", delimiter=",", skiprows=1)[:, -1].tolist() == other["labels"]
    assert "no alternative 4" in command(line + " --alternative 4").stderr


def test_an_unrelated_year_is_listed_as_left_out(command):
    years = np.random.default_rng(0).integers(2007, 2010, 90)
    line = saved(np.column_stack([pc.datasets.blobs(90, 3).X, years]), "a,b,when")
    found = json.loads(command(line + " --json --plot out.png").stdout)
    assert (found["columns"], list(found["left_out"]), found["sizes"]) == (["a", "b"], ["when"], [30] * 3)
    assert np.shape(found["centroids"]) == (3, 2)


def test_a_named_objective_has_its_value_in_the_files_units(command):
    line = saved(load_iris().data) + " --objective sum_of_squares -k 3"
    found = json.loads(command(line + " --json").stdout)
    assert found["value"] == -found["score"] == pytest.approx(78.8514, abs=1e-4)
    assert (found["objective"], found["feasible"], found["band"]) == ("sum_of_squares", True, None)
    assert "value     78.8514, sum_of_squares in the euclidean metric" in command(line).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--output points.csv", "is an input"),
        ("--output soft.csv", "is an input"),
        ("--plot hard.png", "is an input"),
        ("--classify new.csv --output new.csv", "is an input"),
        ("--classify new.csv --output a.csv --classify-output ./a.csv", "two outputs"),
        ("--output missing/out.csv", "cannot write"),
        ("--output .", "a folder"),
        ("--plot out.docx", ".png"),
        ("--classify missing.csv", "missing.csv: No such file"),
        ("--classify new.csv", "no column named 'y'"),
        ("--classify-output a.csv", "needs --classify"),
        ("--output - --json", "standard output"),
        ("--clusters 9", "--clusters"),
        ("--metric nonsense", "nonsense"),
        ("--algorithm nonsense", "nonsense"),
        ("--objective nonsense", "nonsense"),
        ("--metric shape --alternative 1", "needs --metric auto"),
        ("--columns z", "no column 'z'"),
    ],
)
def test_bad_input_is_one_message_before_the_search(command, monkeypatch, options, message):
    monkeypatch.setattr("permclust.solver.solve", lambda *_, **__: pytest.fail("searched"))
    Path("new.csv").write_text("x\n1\n")
    os.symlink("points.csv", "soft.csv")
    os.link("points.csv", "hard.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = command(f"cluster points.csv {options}")
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_failed_write_still_prints_the_result(command, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    done = command("cluster points.csv --json --output out.csv")
    assert (done.exit_code, json.loads(done.stdout)["n_clusters"]) == (1, 2)
    assert os.listdir() == ["points.csv"]


WAITING = """
import sys, time
class Search:
    def run(self, evaluator, rng):
        evaluator.evaluate(rng.permutation(evaluator.problem.n_genes))
        print("searching", file=sys.stderr, flush=True)
        time.sleep(600)
"""


def test_ctrl_c_keeps_the_best_result(command):
    Path("waiting.py").write_text(WAITING)
    line = "-m permclust cluster points.csv --algorithm waiting:Search --json --output out.csv"
    with subprocess.Popen(
        [sys.executable, *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as child:
        assert child.stderr.readline() == b"searching\n"
        child.send_signal(signal.SIGINT)
        found = json.loads(child.communicate()[0])
    assert (child.returncode, found["stop_reason"]) == (130, "interrupted")
    assert [int(row.split(",")[-1]) for row in Path("out.csv").read_text().split()[1:]] == found["labels"]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", {"numba", "sklearn", "pandas"}), ("cluster points.csv", {"sklearn", "matplotlib"})],
)
def test_only_what_is_needed_is_imported(command, line, unwanted):
    words = [sys.executable, "-X", "importtime", "-m", "permclust", *line.split()]
    log = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    imported = {entry.split("|")[-1].strip() for entry in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("option", "words"), [("", "1 row far from every cluster: line 2"), ("--noise", "line 2 in no cluster")]
)
def test_assign_names_a_row_that_is_far_from_every_cluster(command, option, words):
    np.savetxt("blobs.csv", pc.datasets.blobs(90, 3).X, delimiter=",", header="x,y", comments="")
    Path("new.csv").write_text("x,y\n-999.5,-999.5\n")
    assert command(f"cluster blobs.csv --save blobs.model {option}").exit_code == 0
    assert words in command("assign blobs.model new.csv").stdout
