import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import permclust as pc

TOWNS = "cluster towns.csv --evaluations 300"
DEPOTS = [40, 7, 12]


@pytest.fixture
def towns(command):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "town": [f"T{number}" for number in range(60)],
            "county": ["north", "south"] * 30,
            "lat": rng.uniform(47, 50, 60).round(3),
            "lon": rng.uniform(16, 22, 60).round(3),
            "demand": rng.integers(10, 100, 60),
        }
    )
    frame.to_csv("towns.csv", index=False)
    return frame


def answer(done):
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def kilometres(towns, centre):
    lat, lon = np.radians(towns[["lat", "lon"]].to_numpy()).T
    across = np.cos(lat) * np.cos(lat[centre]) * np.sin((lon - lon[centre]) / 2) ** 2
    return 2 * 6371 * np.arcsin(np.sqrt(np.sin((lat - lat[centre]) / 2) ** 2 + across))


@pytest.mark.parametrize(("option", "share"), [("", 0.05), ("--tolerance 1", 0.01)])
def test_loads_are_within_the_tolerance(command, towns, option, share):
    found = answer(command(f"{TOWNS} -k 4 --loads demand {option} --json"))
    loads = np.bincount(found["labels"], towns["demand"])
    assert found["feasible"] and found["loads"] == loads.tolist()
    assert loads == pytest.approx(towns["demand"].sum() / 4, rel=share)
    assert (found["objective"], found["metric"], found["columns"]) == ("medoids", "haversine", ["lat", "lon"])


def test_the_distances_are_kilometres_from_the_centre(command, towns):
    found = answer(command(f"{TOWNS} -k 4 --loads demand --json"))
    for one in found["territories"]:
        distances = kilometres(towns, one["centre"])[np.equal(found["labels"], one["cluster"])]
        assert one["centre_line"] == one["centre"] + 2
        assert one["mean_distance"] == pytest.approx(distances.mean(), rel=1e-3)
        assert one["max_distance"] == pytest.approx(distances.max(), rel=1e-3)


def test_the_summary_and_the_map(command, towns):
    done = command(f"{TOWNS} -k 4 --loads demand --min-load 700 --max-load 1000 --plot map.svg")
    assert done.exit_code == 0
    assert "asked for at least 700 and at most 1,000" in done.stdout
    assert done.stdout.count("km from the centre") == 4 and "evidence" not in done.stdout
    assert "4 territories" in Path("map.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "columns", [["town"], ["town", "county"], ["lat", "lon"], ["town", "lat", "lon"], []]
)
def test_depots_by_name_place_or_line_have_their_own_limits(command, towns, columns):
    depots = towns.loc[DEPOTS, columns] if columns else pd.DataFrame({"line": np.add(DEPOTS, 2)})
    depots.assign(max_load=[400, 1200, 2500]).to_csv("depots.csv", index=False)
    found = answer(command(f"{TOWNS} --loads demand --centres depots.csv --json"))
    assert found["medoids"] == DEPOTS and np.take(found["labels"], DEPOTS).tolist() == [0, 1, 2]
    assert (np.bincount(found["labels"], towns["demand"]) <= [400, 1200, 2500]).all()


def test_without_loads_each_town_goes_to_its_nearest_depot(command, towns):
    Path("depots.csv").write_text("".join(f"{row + 2}\n" for row in DEPOTS))
    found = answer(command(f"{TOWNS} --centres depots.csv --json"))
    assert found["labels"] == np.argmin([kilometres(towns, row) for row in DEPOTS], axis=0).tolist()


@pytest.mark.parametrize(
    ("depots", "message"),
    [
        ("town\nT1\nAtlantis\n", "line 3: the table has no row called 'Atlantis'"),
        ("county\nnorth\n", "'north' is on lines 2, 4"),
        ("name\nT1\n", "a column of names that the table has too"),
        ("lat,lon\n1.5,2.5\n", "line 2: the table has no row at this place"),
        ("line\n5\n5\n", "line 5 twice"),
        ("line\n5\n99\n", "no point on line 99"),
    ],
)
def test_a_depot_that_is_not_one_row_is_refused(command, towns, depots, message):
    Path("depots.csv").write_text(depots)
    done = command(f"{TOWNS} --loads demand --centres depots.csv")
    assert done.exit_code == 1 and message in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-k 3 --loads demand --max-load 500", "--clusters=3 times --max-load=500 is only 1,500"),
        ("-k 50 --loads demand", "raise --tolerance, or ask for fewer clusters"),
        ("--loads demand", "give --clusters"),
        ("-k 3 --tolerance 2", "need --loads"),
        ("-k 3 --loads demand --tolerance 2 --max-load 5000", "give either --tolerance"),
        ("-k 3 --loads town", "must be numbers"),
        ("-k 3 --loads demand --noise", "every row is served"),
    ],
)
def test_an_impossible_request_is_explained_and_writes_nothing(command, towns, options, message):
    done = command(f"{TOWNS} {options} --output plan.csv")
    assert done.exit_code == 1 and message in done.stderr
    assert not done.stdout and not Path("plan.csv").exists()


@pytest.mark.parametrize(("load", "message"), [("", "missing"), ("-2", "negative")])
def test_a_bad_load_is_named_by_its_line(command, load, message):
    Path("few.csv").write_text(f"x,y,demand\n0,0,6\n1,0.5,{load}\n5,5,6\n")
    done = command("cluster few.csv -k 2 --loads demand")
    assert done.exit_code == 1 and message in done.stderr and "line 3" in done.stderr


def test_a_run_that_finds_nothing_feasible_writes_its_best_and_fails(command):
    Path("few.csv").write_text("x,y,demand\n0,0,6\n1,0.5,6\n5,5,6\n")
    done = command("cluster few.csv -k 2 --loads demand --max-load 10 --output plan.csv")
    assert done.exit_code == 1 and "no clustering was found that keeps --max-load" in done.stderr
    assert len(pd.read_csv("plan.csv")) == 3


def test_degrees_are_not_advised_to_be_standardised(command, towns):
    towns.assign(lon=towns["lon"] * 5).to_csv("towns.csv", index=False)
    done = command(f"{TOWNS} -k 3 --loads demand --objective sum_of_squares")
    assert done.exit_code == 0 and "--standardise" not in done.stdout


def test_saving_warns_of_a_small_territory_in_words_that_can_be_typed(command, towns):
    Path("depots.csv").write_text("town,max_load\nT1,60\nT2,9000\n")
    done = command(f"{TOWNS} --loads demand --centres depots.csv --save plan.model")
    assert done.exit_code == 0 and "never predicts cluster 0" in done.stdout and "rows=True" in done.stdout


def test_a_study_with_loads(command, towns):
    Path("study.toml").write_text(
        """
        repeats = 1
        stop.evaluations = 300
        [problems.towns]
        file = "towns.csv"
        loads = "demand"
        metric = "haversine"
        n_clusters = 4
        tolerance = 2
        centres = [40, 7]
        [methods.ga]
        """
    )
    assert command("run study.toml --output kept").exit_code == 0
    result = pc.load_results("kept").result("towns", "ga")
    assert result.feasible and result.medoids[:2].tolist() == [40, 7]
    assert result.loads.tolist() == np.bincount(result.labels, towns["demand"]).tolist()
    assert result.loads == pytest.approx(towns["demand"].sum() / 4, rel=0.02)
