from dataclasses import replace
from types import SimpleNamespace

import numba
import pytest

from permclust.experiment.running import compiling
from permclust.result import Improvement


@pytest.fixture
def compiling_once(scored, monkeypatch):
    """A run of 10 s on a mock clock, whose first call compiles from the second 2 to the second 8."""
    readings = iter([0, 2, 8, 100])
    monkeypatch.setattr(compiling, "time", SimpleNamespace(perf_counter=lambda: next(readings)))
    history = (Improvement(1, 0.1, 2, 1.0), Improvement(2, 0.5, 2, 9.0))
    result = replace(scored({"p": {"a": [0.5]}}).result("p", "a"), seconds=10.0, history=history)
    kernel = numba.njit(lambda: 1)
    return lambda reason: replace(result, stop_reason=reason, score=kernel())


def test_compile_time_is_taken_out(compiling_once):
    result = compiling.without_compiling(lambda: compiling_once("evaluations"))
    assert (result.seconds, [step.seconds for step in result.history]) == (4, [1, 3])


def test_a_time_limit_spent_compiling_is_given_again(compiling_once):
    assert compiling.without_compiling(lambda: compiling_once("seconds")).seconds == 10
