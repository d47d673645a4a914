"""Opens the models and pickles of earlier releases. The pickles name their classes by module.

Whatever has moved since is listed here, so the live code can move freely.
"""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from permclust._support.arrays import Floats, Ints
from permclust.automatic.completion import Completion
from permclust.columns import Columns, Layout
from permclust.metrics import CheckedData
from permclust.metrics.neighbours import Index
from permclust.metrics.standardisation import Standardisation
from permclust.model.model import Model


class _Classifier:
    """Release 0.1.0 kept the fitted rows and the metric in one of these."""

    _points: Any
    _metric: Any


@dataclass(frozen=True, eq=False)
class Centres:
    """A geometry's model in format 1: round clusters' ``means``, and their ``variance`` along any axis."""

    means: Floats
    variance: float

    def memberships(self, points: Floats) -> Floats:
        """A row for each point: the probability that it belongs to each cluster."""
        return softmax(cdist(points, self.means, "sqeuclidean") / (-2 * self.variance), axis=1)


@dataclass(frozen=True, eq=False)
class Communities:
    """A geometry's model in format 1: the ``points`` of a graph of 15 neighbours, and their ``labels``."""

    points: Floats
    labels: Ints

    def memberships(self, points: Floats) -> Floats:
        """A row for each point: where one lazy step from its nearest point of the graph may lead."""
        return self._lazy_step[Index(self.points).nearest(points)]

    @cached_property
    def _lazy_step(self) -> Floats:
        around = Index(self.points).neighbours(self.points, min(16, len(self.points)))
        members = np.eye(self.labels.max() + 1)[self.labels]
        return (members + members[around].mean(axis=1)) / 2


def upgraded(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The stored ``fields`` of a class, without those that only format 1 had."""
    return {name: value for name, value in fields.items() if (kind, name) != ("Scaling", "steps")}


_MOVED: dict[str, dict[str, type]] = {
    "permclust._support.columns": {"Columns": Columns},
    "permclust.automatic.centres": {"Centres": Centres},
    "permclust.automatic.communities": {"Communities": Communities},
    "permclust.classifier": {"Classifier": _Classifier},
    "permclust.tables.table": {"Layout": Layout},
    "permclust.model.standardisation": {"Standardisation": Standardisation},
    "permclust.automatic.preparation": {"Completion": Completion},
}
_SETTINGS_OF_0_1_0 = (
    "n_clusters",
    "metric",
    "min_cluster_size",
    "min_clusters",
    "max_clusters",
    "decoder",
    "objective",
    "memory_limit",
)


def let_old_names_resolve() -> None:
    """Put each moved class where a released pickle looks for it."""
    for name, classes in _MOVED.items():
        is_live = name not in sys.modules and find_spec(name) is not None
        module = import_module(name) if is_live else sys.modules.setdefault(name, ModuleType(name))
        vars(module).update(classes)


def model_in(state: dict[str, Any]) -> Model | None:
    """The model in the ``state`` of a released estimator, or None if that was not fitted."""
    if "_classifier" not in state:
        return state.get("_model")
    stored = state.pop("_classifier")
    names = tuple(state["feature_names_in_"]) if "feature_names_in_" in state else None
    data = CheckedData(stored._points, Columns(state["n_features_in_"], names), stored._metric)
    settings = {name: value for name, value in state.items() if name in _SETTINGS_OF_0_1_0}
    return Model(data, replace(state["result_"], columns=names), settings=settings)
