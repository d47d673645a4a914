import numpy as np
import pytest

import permclust as pc
from permclust.experiment import testbed
from permclust.operators import nearest_neighbour, ox

QUICK = {"instances": ["squares-uniform"], "evaluations": 40, "repeats": 1}


def rotate(permutation, problem, rng):
    return np.roll(permutation, rng.integers(1, len(permutation)))


@pytest.mark.parametrize("name", testbed.BEST_KNOWN)
def test_a_short_search_ends_near_the_best_known_value_and_never_beyond(name):
    problem = testbed.problems([name], decoder=pc.Separators())[name]
    stop = pc.Stop(300 if name in testbed.FOR_OPERATORS else 10_000)
    value, known = pc.solve(problem, stop=stop, seed=0).value, testbed.BEST_KNOWN[name]
    gap = (value - known if problem.objective.minimised else known - value) / known
    assert -1e-6 < gap < 0.04


@pytest.mark.parametrize("decoder", [pc.Split(), pc.LongEdges(), pc.Separators(), None])
def test_every_instance_is_posed_with_any_decoder(decoder):
    assert list(testbed.problems(decoder=decoder)) == list(testbed.BEST_KNOWN)


def test_the_best_known_values_serve_for_a_part_of_the_testbed(small):
    part = testbed.problems(["squares-3d"])
    assert small(problems=part, best_known=testbed.BEST_KNOWN).best_known.keys() == {"squares-3d"}
    with pytest.raises(ValueError, match="'squares-3D', which is not one of the problems"):
        small(problems=part, best_known=testbed.BEST_KNOWN | {"squares-3D": 1})
    with pytest.raises(ValueError, match="not one of the problems"):
        small(best_known=testbed.BEST_KNOWN)


@pytest.mark.filterwarnings("ignore:Too few repeats")
def test_operators_are_compared_on_ten_instances():
    problems = pc.compare_operator(ox, repeats=1, evaluations=2).plan.problems
    assert list(problems) == list(testbed.BEST_KNOWN)[:10]


def test_a_mutation_meets_the_control_and_the_standard_ones():
    with pytest.warns(UserWarning, match="needs repeats=6"):
        table = pc.compare_operator(rotate, **QUICK).table
    methods = table["method"].tolist()
    assert (methods[0], methods[-1], len(methods)) == ("no_mutation", "rotate", 8)
    gaps = 100 * (table["value"] / testbed.BEST_KNOWN["squares-uniform"] - 1)
    assert table["gap"].tolist() == pytest.approx(gaps.tolist()) and gaps.min() > 0


@pytest.mark.filterwarnings("ignore:Too few repeats")
def test_a_standard_crossover_runs_once_and_a_namesake_is_told_apart():
    def mine(a, b, problem, rng):
        return b, a

    mine.__name__ = "ox"
    standard = ["no_crossover", "pmx", "ox", "cx", "edge_recombination", "graft"]
    assert pc.compare_operator(ox, **QUICK).table["method"].tolist() == standard
    results = pc.compare_operator(mine, **QUICK)
    assert results.table["method"].tolist() == [*standard, "ox (yours)"]
    assert results.failures.empty


@pytest.mark.parametrize(
    ("operator", "instances", "message"),
    [
        (lambda permutation, problem, rng: permutation[1:], ["squares-3d"], "failed in 200 of 200 calls"),
        (nearest_neighbour, ["squares-3d"], "is a construction"),
        (rotate, ["squares"], "no instance 'squares'; it has squares-uniform"),
        (rotate, [], "instances is empty"),
    ],
)
def test_what_cannot_be_compared_is_refused_before_any_run(operator, instances, message):
    with pytest.raises(ValueError, match=message):
        pc.compare_operator(operator, instances=instances)
