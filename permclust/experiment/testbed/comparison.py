"""One call that sets an operator against the standard ones, and against doing nothing."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal

from permclust import operators
from permclust.algorithms.genetic import GeneticAlgorithm
from permclust.algorithms.operator_check import check_operator
from permclust.experiment.experiment import Experiment
from permclust.experiment.results import Results
from permclust.experiment.testbed.instances import BEST_KNOWN, FOR_OPERATORS, problems
from permclust.stop import Stop

#: For each setting of the genetic algorithm: the control, and then the standard operators.
_RIVALS: dict[str, tuple[Callable[..., Any], ...]] = {
    "crossover": (
        operators.no_crossover,
        operators.pmx,
        operators.ox,
        operators.cx,
        operators.edge_recombination,
        operators.graft,
    ),
    "mutation": (
        operators.no_mutation,
        operators.swap,
        operators.insertion,
        operators.two_opt,
        operators.neighbour_insertion,
        operators.neighbour_two_opt,
        operators.neighbour_or_opt,
    ),
}


def compare_operator(
    operator: Callable[..., Any],
    *,
    kind: Literal["mutation", "crossover"] | None = None,
    instances: Iterable[str] | None = None,
    repeats: int = 20,
    evaluations: int = 1500,
    seed: int | None = 0,
    folder: str | os.PathLike[str] | None = None,
    workers: int = 1,
    progress: bool | None = None,
) -> Results:
    """Compare a mutation or a crossover with the standard ones, and with doing nothing, on the testbed.

    Each takes its turn in ``GeneticAlgorithm.pure()``, with `Split`. Before any run, an operator that
    returns invalid permutations is refused, and too few repeats for a test against the control get a warning.

    Parameters
    ----------
    operator, kind
        As for `check_operator`.
    instances
        Names from ``testbed.BEST_KNOWN``; by default the ten of ``testbed.FOR_OPERATORS``.
    repeats, seed
        As for `Experiment`.
    evaluations
        The budget of each run.
    folder, workers, progress
        As for `Experiment.run`. A folder keeps the standard operators' runs for the next call.

    Returns
    -------
    Results
        With the column ``gap``. Methods have their operators' names, so the baseline to give to
        `Results.compare` or `Results.to_latex` is "no_crossover" or "no_mutation".
    """
    posed = problems(FOR_OPERATORS if instances is None else instances)
    if not posed:
        raise ValueError("instances is empty; leave it out to use the usual ten")
    report = check_operator(operator, next(iter(posed.values())), kind=kind)
    if report.kind not in _RIVALS:
        raise ValueError(f"{report.name} is a {report.kind}; compare_operator takes a mutation or crossover")
    if report.invalid:
        raise ValueError(f"{report.name} failed in {report.invalid} of {report.calls} calls: {report.error}")

    rivals = _RIVALS[report.kind]
    by_name = {rival.__name__: rival for rival in rivals}
    if operator not in rivals:
        name = f"{report.name} (yours)" if report.name in by_name else report.name
        by_name[name] = operator
    settings: dict[str, dict[str, Any]] = {name: {report.kind: each} for name, each in by_name.items()}
    experiment = Experiment(
        problems=posed,
        methods={name: GeneticAlgorithm.pure(**changes) for name, changes in settings.items()},
        repeats=repeats,
        stop=Stop(evaluations=evaluations),
        seed=seed,
        best_known=BEST_KNOWN,
    )
    return experiment.run(folder, workers, progress=progress)
