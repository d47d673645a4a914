"""What ``metric=`` can be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

from numpy.typing import NDArray

from permclust._support import checks

EUCLIDEAN = ("euclidean", "l2")
CITY_BLOCK = ("cityblock", "manhattan", "l1")
DIRECTIONS = ("cosine", "correlation")
#: Metrics in which the distance between two points depends on the points that lie between them.
ALONG_THE_DATA = ("shape", "minimax")
#: With these, the data is a square matrix with an entry for each pair of points.
OF_PAIRS = ("precomputed", "affinity")
#: Metrics that take a sparse matrix.
SPARSE = (*EUCLIDEAN, "cosine")


@dataclass(frozen=True)
class Gower:
    """The metric ``"gower"``, with columns that are categories although they hold numbers.

    Parameters
    ----------
    categories
        Their positions from 0, or their names in a frame. Columns of text, truth values or a category
        type need not be listed.
    """

    categories: Sequence[int | str] = ()

    def __post_init__(self) -> None:
        given: Any = self.categories
        listed = None if isinstance(given, str | Integral) else tuple(given)
        if listed is None or any(isinstance(c, bool) or not isinstance(c, str | Integral) for c in listed):
            raise TypeError(f"categories must be a list of columns' positions or names, not {given!r}")
        object.__setattr__(self, "categories", listed)


MetricSetting: TypeAlias = str | Gower | Callable[[NDArray[Any], NDArray[Any]], float]


def name_of(metric: MetricSetting) -> str:
    """The name by which results and messages refer to a metric."""
    if isinstance(metric, Gower):
        return "gower"
    if isinstance(metric, str):
        return metric
    if metric is Gower or not callable(metric):
        raise TypeError(f"metric must be a name, a Gower(...) or a function of two points, not {metric!r}")
    return checks.name_of(metric)
