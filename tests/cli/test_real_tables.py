import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import permclust as pc

LOW = "p,0,0.5,a\nq,1,NA,a\nr,0.5,0.75,a\ns,0.2,0.9,a\nt,0.8,1,a\nu,0.4,0.6,a\nv,0.6,0.75,a\n"
HIGH = "P,10,10.5,b\nQ,11,10,b\nR,10.5,11,\nS,10.2,10.4,b\nT,10.8,10.6,b\nU,10.4,10.2,b\nV,10.6,10.8,b\n"
GAPS = f"name,x,y,kind\n{LOW}empty,,?,\n{HIGH}"
PLACES = "name,Longitude,Latitude\na,179.5,1\nb,-179.5,0\nc,179.9,-1\nd,20,1\ne,21,0\nf,22,-1\ng,,3\n"


def as_json(command, line):
    return json.loads(command(line + " --json").stdout)


def test_the_summary_says_what_each_cluster_is(command):
    Path("gaps.csv").write_text(GAPS)
    text = command("cluster gaps.csv --standardise").stdout
    assert "7 points, such as line 4 (r, a)" in text
    assert "x: high, 10.5 (mostly 10 to 11; 5.5 overall)" in text
    assert "missing   3 cells, in 2 rows" in text


@pytest.mark.parametrize("options", ["", "--standardise", "--metric gower", "--objective medoids"])
def test_gaps_and_categories_through_to_a_saved_model(command, options):
    Path("gaps.csv").write_text(GAPS)
    found = as_json(command, f"cluster gaps.csv --columns x,y,kind -k 2 --save model --plot p.png {options}")
    low, high = found["labels"][0], found["labels"][-1]
    assert found["labels"] == [low] * 7 + [-1] + [high] * 7 and found["missing_cells"] == 5
    traits = {trait["column"]: trait["typical"] for trait in found["profiles"][low]["traits"]}
    assert traits == {"x": 0.5, "y": 0.75, "kind": "a"}
    if "gower" not in options:
        assert found["centroids"][low] == [pytest.approx(0.5), pytest.approx(0.75), "a"]

    Path("gaps.csv").unlink()
    Path("new.csv").write_text("kind,y,x,name\nc,9,9,v\na,,2,w\n,,,z\n")
    assigned = as_json(command, "assign model new.csv --output out.csv")
    assert assigned["labels"] == pd.read_csv("out.csv")["cluster"].tolist() == [high, low, -1]
    assert "not clustered: c" in assigned["notes"][-1]
    assert pc.PermutationClustering.load("model").predict(pd.read_csv("new.csv")).tolist() == [high, low, -1]


def test_a_metric_that_needs_every_cell_names_the_line(command):
    Path("gaps.csv").write_text(GAPS)
    assert "line 3 has no value for 'y'" in command("cluster gaps.csv --metric cosine").stderr
    assert "auto and gower" in command("cluster gaps.csv --metric cosine --columns x,kind").stderr


def test_the_model_is_of_the_chosen_alternative(command):
    np.savetxt("iris.csv", load_iris().data, delimiter=",")
    found = as_json(command, "cluster iris.csv --alternative 1 --save model")
    assert as_json(command, "assign model iris.csv")["labels"] == found["alternatives"][0]["labels"]


def test_the_command_reads_the_estimators_model(command):
    model = pc.PermutationClustering().fit(pd.read_csv("points.csv")[["y", "x"]])
    model.save("model", rows=True)
    assert as_json(command, "assign model points.csv")["labels"] == model.labels_.tolist()
    assert "is an input" in command("assign model points.csv -o model").stderr
    assert "is not a model" in command("assign points.csv model").stderr


def test_places_are_measured_on_the_globe(command):
    Path("places.csv").write_text(PLACES)
    found = as_json(command, "cluster places.csv --save model --save-rows --plot p.png")
    east, west = found["labels"][0], found["labels"][3]
    assert (found["metric"], found["labels"]) == ("haversine", [east] * 3 + [west] * 3 + [-1])
    assert abs(found["centroids"][east][1]) > 179 and "standardise" not in str(found["notes"])
    traits = {trait["column"]: trait for trait in found["profiles"][east]["traits"]}
    assert (traits["Longitude"]["low"], traits["Longitude"]["high"]) == (179.5, 180.5)
    Path("new.csv").write_text("longitude,latitude\n-170,5\n")
    assert as_json(command, "assign model new.csv")["labels"] == [east]
    assert as_json(command, "cluster places.csv --algorithm kmeans -k 2")["metric"] != "haversine"


def test_pairs_are_line_numbers(command):
    Path("together.csv").write_text("2,7\n")
    Path("apart.csv").write_text("first,second\n5,7\n")
    line = "cluster points.csv -k 2 --must-link together.csv --cannot-link"
    labels = as_json(command, f"{line} apart.csv --max-cluster-size 4")["labels"]
    assert labels[0] == labels[5] != labels[3] and np.bincount(labels).max() <= 4
    assert "--cannot-link parts lines 2 and 7" in command(f"{line} together.csv").stderr
    Path("apart.csv").write_text("0,1\n2,3\n")
    assert "no point on line 0" in command(f"{line} apart.csv").stderr


def test_a_broken_rule_fails_the_command_but_loses_nothing(command):
    Path("ring.csv").write_text("2,3\n3,4\n4,5\n5,6\n6,2\n")  # An odd ring needs three clusters.
    done = command("cluster points.csv -k 2 --cannot-link ring.csv --json -o out.csv")
    assert (done.exit_code, json.loads(done.stdout)["feasible"]) == (1, False)
    assert "keeps --cannot-link" in done.stderr and Path("out.csv").exists()


def test_the_default_safeguards_never_fail_the_command(command):
    values = [*np.linspace(0, 1, 200), *np.linspace(1.5, 4, 5)]
    np.savetxt("tail.csv", values)
    assert command("cluster tail.csv --metric euclidean --algorithm single -k 3").exit_code == 0


@pytest.mark.parametrize(
    ("objective", "direction"),
    [("medoids", "lower"), ("calinski_harabasz", "higher"), ("davies_bouldin", "lower"), ("dunn", "higher")],
)
def test_each_objective_has_its_own_value_and_direction(command, objective, direction):
    line = f"cluster points.csv -k 2 --objective {objective}"
    found = as_json(command, line)
    problem = pc.Problem(pd.read_csv("points.csv")[["x", "y"]], 2, objective=objective)
    assert found["value"] == pytest.approx(problem.value(found["labels"]))
    text = command(line).stdout
    assert f"{direction} is better" in text
    assert ("medoids   lines" in text) == (found["medoids"] is not None) == (objective == "medoids")


STUDY = """repeats = 1
[stop]
evaluations = 20
[methods.ga]
[problems.one]
"""


def test_a_study_takes_gaps_categories_and_rules(command):
    from permclust.cli.study import load_study

    Path("gaps.csv").write_text(GAPS.replace("empty,,?,\n", ""))
    entry = 'file = "gaps.csv"\ncolumns = ["x", "y", "kind"]\nmetric = "gower"\nstandardise = true\n'
    Path("study.toml").write_text(STUDY + entry + "max_cluster_size = 8\ncannot_link = [[0, 1]]")
    problem = load_study(Path("study.toml")).problems["one"]
    assert (problem.settings["metric"], problem.max_cluster_size) == (pc.Gower((2,)), 8)
    assert "Missing cells: 2" in command("run study.toml").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [('version = "1"\n' + STUDY, "drop the quotes"), (STUDY + 'dataset = "moon"', "blobs, moons, rings")],
)
def test_slips_in_a_study_are_named(command, text, message):
    Path("study.toml").write_text(text)
    assert message in command("run study.toml").stderr
