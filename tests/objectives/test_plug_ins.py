import numpy as np
import pytest

import naive
import permclust as pc

X, TRUTH = naive.blobs([20, 15, 25])


class Squares(pc.Objective):
    minimised = True

    def value(self, labels, problem):
        return naive.sum_of_squares(problem.points, labels)


class Idle:
    """A climber that never moves a point, and reports what it is told to."""

    def __init__(self, score, trial_moves):
        self.report = pc.Sweep(score, trial_moves)

    def start(self, labels):
        self.labels = labels
        return self.report.score

    def sweep(self, effort, rng):
        return self.report


def with_climber(score, trial_moves):
    class Boastful(Squares):
        def climber(self, problem):
            return Idle(score, trial_moves)

    return pc.Problem(X, 3, objective=Boastful())


def test_an_objective_needs_only_a_value():
    result = pc.solve(pc.Problem(X, 3, objective=Squares()), stop=pc.Stop(300), seed=0)
    assert result.labels.tolist() == TRUTH.tolist() and result.objective == "Squares"
    assert result.value == -result.score == pytest.approx(naive.sum_of_squares(X, TRUTH))


def test_a_result_never_rests_on_what_a_climber_claims():
    result = pc.solve(with_climber(0.0, 1), stop=pc.Stop(100), seed=0)
    assert result.value == pytest.approx(naive.sum_of_squares(X, result.labels))


def test_a_climber_that_spends_less_than_nothing_is_named():
    with pytest.raises(ValueError, match="climber of Boastful made"):
        pc.solve(with_climber(0.0, -1), stop=pc.Stop(100), seed=0)


def test_an_objective_can_build_on_a_built_in_one():
    def fewer_is_better(labels, problem):
        return pc.Silhouette().value(labels, problem) - 0.01 * labels.max()

    result = pc.solve(pc.Problem(X, objective=fewer_is_better), stop=pc.Stop(200), seed=0)
    assert result.score == pytest.approx(naive.score(X, TRUTH) - 0.02, abs=1e-6)
    with pytest.raises(ValueError, match=r"pc.Silhouette\(\).value"):
        pc.solve(pc.Problem(X, objective=lambda labels, problem: problem.score(labels)))


def test_generations_run_under_the_default_stop_with_a_plain_function():
    points = np.random.default_rng(0).normal(size=(1500, 2))

    def tightness(labels, problem):
        sizes = np.bincount(labels)
        return sum(np.bincount(labels, column) ** 2 @ (1 / sizes) for column in problem.points.T)

    result = pc.solve(
        pc.Problem(points, 10, objective=tightness), callback=lambda p: p.iteration == 3, seed=0
    )
    assert result.iterations == 3
