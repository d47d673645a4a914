"""Compares methods over problems and repeats, with stored runs, statistics and a report.

`Experiment` draws up a `plan` of runs. `running` makes them, each as a `record` that `storage` keeps,
and `Results` hands them to `analysis`. `testbed` holds instances on which to compare operators.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from permclust.experiment.analysis.ranking import Ranking
    from permclust.experiment.experiment import Experiment
    from permclust.experiment.grids import grid
    from permclust.experiment.results import Results, load_results
    from permclust.experiment.testbed.comparison import compare_operator

__all__ = ["Experiment", "Ranking", "Results", "compare_operator", "grid", "load_results"]
_HOMES = {
    "Experiment": "experiment",
    "Ranking": "analysis.ranking",
    "Results": "results",
    "compare_operator": "testbed.comparison",
    "grid": "grids",
    "load_results": "results",
}


def __getattr__(name: str) -> Any:
    # Every worker imports this package, and starts sooner without pandas and SciPy's statistics.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
