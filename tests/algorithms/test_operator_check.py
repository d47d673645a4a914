import random
from functools import partial

import numpy as np
import pytest

import permclust as pc
from permclust import operators


@pytest.fixture(scope="module")
def problem():
    return pc.Problem(pc.datasets.blobs(30).X)


@pytest.mark.parametrize(
    ("operator", "kind"),
    [(operators.two_opt, "mutation"), (operators.ox, "crossover"), (operators.greedy_edge, "construction")],
)
def test_built_in_operators_pass(problem, operator, kind):
    report = pc.check_operator(operator, problem)
    assert report.ok and report.kind == kind and report.seconds > 0
    assert str(report).startswith(f"{operator.__name__}, a {kind}, passed")


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        (lambda p, problem, rng: p[1:], "<lambda>"),
        (lambda p, problem, rng: p // 2, "<lambda>"),
        (lambda p, problem, rng: p / 1, "<lambda>"),
        (lambda problem, rng: None, "<lambda>"),
        (lambda p, problem, rng: p[99], "IndexError"),
        (lambda a, b, problem, rng: a, "two children"),
        (lambda a, b, problem, rng: (a, b * 0), "<lambda>"),
    ],
)
def test_invalid_output_is_reported(problem, operator, message):
    report = pc.check_operator(operator, problem, calls=5)
    assert not report.ok and report.invalid == 5
    assert message in report.error and report.error in str(report)


def test_changed_inputs(problem):
    def in_place(permutation, problem, rng):
        rng.shuffle(permutation)
        return permutation

    report = pc.check_operator(in_place, problem, calls=9)
    assert (report.ok, report.changed_inputs, report.invalid, report.no_op_share) == (False, 9, 0, 0)


def test_a_generator_of_its_own_is_not_deterministic(problem):
    own = random.Random(0)
    report = pc.check_operator(lambda p, problem, rng: np.roll(p, own.randrange(30)), problem)
    assert not report.deterministic and not report.ok


def test_share_of_calls_that_do_nothing(problem):
    def sometimes(permutation, problem, rng, rate):
        return operators.swap(permutation, problem, rng) if rng.random() < rate else permutation

    report = pc.check_operator(partial(sometimes, rate=0.25), problem, calls=1000)
    assert report.name == "sometimes" and report.no_op_share == pytest.approx(0.75, abs=0.05)
    assert pc.check_operator(lambda a, b, problem, rng: (b, a), problem).no_op_share == 1
    assert pc.check_operator(operators.greedy_edge, problem, calls=10).no_op_share == 0.9


def test_kind_is_needed_when_the_signature_does_not_tell(problem):
    def wrapper(*arguments):
        return operators.swap(*arguments)

    with pytest.raises(TypeError, match="pass kind="):
        pc.check_operator(wrapper, problem)
    assert pc.check_operator(wrapper, problem, kind="mutation").ok
    with pytest.raises(ValueError, match="kind must be"):
        pc.check_operator(wrapper, problem, kind="move")
