"""One run, from start to result."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from permclust import progress as bars
from permclust._support import checks
from permclust.algorithms.genetic import GeneticAlgorithm
from permclust.algorithms.nsga2 import NSGA2
from permclust.algorithms.protocol import Algorithm
from permclust.algorithms.sample_first import SampleFirst
from permclust.objectives.several import Several, members_of
from permclust.polish import LocalSearch
from permclust.problem import Problem
from permclust.result import Interrupted, Result
from permclust.search import reporting
from permclust.search.budget import Stopped
from permclust.search.evaluator import Evaluator
from permclust.search.progress import Progress
from permclust.stop import PLAIN_STOP, Stop

_RECOMMENDED = GeneticAlgorithm()
_IMPROVE_WITH = LocalSearch()


def solve(
    problem: Problem,
    algorithm: Algorithm | None = None,
    stop: Stop | None = None,
    seed: int | None = None,
    callback: Callable[[Progress], Any] | None = None,
    progress: bool | None = None,
    *,
    start: ArrayLike | None = None,
    start_labels: ArrayLike | None = None,
) -> Result:
    """Search for the best clustering.

    Parameters
    ----------
    problem
        What to cluster, and how to score it.
    algorithm
        By default ``GeneticAlgorithm()``. If no ``stop`` or start is given either, and there are many points,
        it searches a sample of them and polishes that answer on all. For a list of objectives, ``NSGA2()``.
    stop
        Replaces the algorithm's ``default_stop`` entirely.
    seed
        Fixes the result, unless there is a time limit. With None one is drawn, and recorded in the result.
    callback
        Called with a `Progress` after each iteration. Returning True ends the run.
    progress
        Whether to show progress on standard error. By default a terminal shows it after two seconds, unless
        there is a ``callback``.
    start, start_labels
        One or more permutations, or labels for each row, to start from.

    Raises
    ------
    Interrupted
        On Ctrl-C. It is a `KeyboardInterrupt` whose ``result`` is the best so far.
    """
    wants_the_usual = all(given is None for given in (algorithm, stop, start, start_labels))
    has_several = isinstance(getattr(problem, "objective", None), Several)
    if algorithm is None:
        algorithm = NSGA2() if has_several else _RECOMMENDED
    stop = getattr(algorithm, "default_stop", PLAIN_STOP) if stop is None else stop
    _check(problem, algorithm, stop, seed, callback)
    if has_several and not getattr(algorithm, "takes_several_objectives", False):
        raise ValueError(
            f"{checks.name_of(algorithm)} takes one objective, but the problem has "
            f"{problem.objective_name}: use NSGA2()"
        )
    seed = secrets.randbits(48) if seed is None else int(seed)
    rng = np.random.default_rng(seed)
    starts = [problem.check(permutation) for permutation in _each(start)]
    starts += [problem.encode(labels) for labels in _each(start_labels)]
    name = checks.name_of(algorithm)
    with bars.shown(bool(progress) if callback else progress):
        with bars.bar("Searching") as advance:
            evaluator = Evaluator(
                problem,
                stop,
                _IMPROVE_WITH,
                rng,
                starts=starts,
                incremental=getattr(algorithm, "incremental", True),
                callback=callback,
                on_step=lambda stage: advance(0, _status(stage)),
            )
            if wants_the_usual and (coarse := problem.on_a_sample()) is not None:
                algorithm = SampleFirst(_RECOMMENDED, coarse)
            reason = _run(algorithm, evaluator, rng)
        if reason != "interrupted":
            with suppress(KeyboardInterrupt):  # Labelling many rows takes a while, and loses no search.
                return reporting.result(evaluator, name, seed, reason)
    raise Interrupted(lambda: reporting.result(evaluator, name, seed, "interrupted"))


def _run(algorithm: Algorithm, evaluator: Evaluator, rng: np.random.Generator) -> str:
    """Run the algorithm, and return the reason why it ended."""
    try:
        algorithm.run(evaluator, rng)
    except Stopped as stopped:
        return str(stopped)
    except KeyboardInterrupt:
        if evaluator.best is None:
            raise
        return "interrupted"
    return "finished"


def _status(evaluator: Evaluator) -> str:
    best, problem = evaluator.best, evaluator.problem
    if best is None:
        return "Searching"
    text = f"Searching: {best.n_clusters} clusters"
    if problem.sampled:  # The sample's score is only an estimate.
        return text
    value = -best.score if problem.objective.minimised else best.score
    return f"{text}, {members_of(problem.objective)[0].name} {value:.6g}"


def _each(given: Any) -> list[Any]:
    """One sequence or several, as a list of them."""
    if given is None or not len(given):
        return []
    return list(given) if np.ndim(next(iter(given))) else [given]


def _check(problem: object, algorithm: object, stop: object, seed: object, callback: object) -> None:
    if not isinstance(problem, Problem):
        raise TypeError(f"solve takes a Problem, not {type(problem).__name__}: try solve(Problem(X))")
    checks.plug_in("algorithm", algorithm, "run", "GeneticAlgorithm()")
    if not isinstance(stop, Stop):
        raise TypeError(f"stop must be a Stop, such as Stop(evaluations=1000), not {stop!r}")
    checks.whole("seed", seed, 0, optional=True)
    if callback is not None:
        checks.function("callback", callback)
