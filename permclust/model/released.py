"""Opens the estimators that earlier releases pickled, which name their classes by module.

Whatever has moved since is listed here, so the live code can move freely.
"""

import sys
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from permclust.automatic.completion import Completion
from permclust.columns import Columns, Layout
from permclust.metrics import CheckedData
from permclust.metrics.standardisation import Standardisation
from permclust.model.model import Model


class _Classifier:
    """Release 0.1.0 kept the fitted rows and the metric in one of these."""

    _points: Any
    _metric: Any


_MOVED: dict[str, dict[str, type]] = {
    "permclust._support.columns": {"Columns": Columns},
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
