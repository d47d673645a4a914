"""Methods for every combination of some settings."""

import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from permclust._support.checks import name_of
from permclust.experiment.storage.settings import describe


class _Choice(NamedTuple):
    setting: str
    label: str
    value: Any

    @property
    def cell(self) -> str | float:
        """What the table shows: a number or text as it is, and anything else by its label."""
        value = self.value.item() if isinstance(self.value, np.generic) else self.value
        return value if type(value) in (bool, int, float, str) else self.label


class GridName(str):
    """A method's name, which carries its ``settings`` through any merging of dicts to the table."""

    settings: dict[str, str | float]


def grid(algorithm: Any, name: str | None = None, /, **choices: Iterable[Any]) -> dict[str, Any]:
    """A method for each combination of ``choices``, ready to pass to `Experiment`.

    Parameters
    ----------
    algorithm
        An algorithm whose other settings are kept, or a class or function that makes one.
    name
        What the methods' names start with. By default, the name of the algorithm's class.
    **choices
        For each setting, a list of values, or a dict from a label to a value.

    Returns
    -------
    dict
        Methods under names such as ``"GeneticAlgorithm(mutation=two_opt, elites=2)"``. A name does
        not depend on the other values, so a grid can grow and keep its stored runs. Each setting
        becomes a column of the experiment's table.
    """
    if dataclasses.is_dataclass(algorithm) and not isinstance(algorithm, type):
        algorithm = functools.partial(dataclasses.replace, algorithm)
    if not callable(algorithm):
        raise TypeError(f"grid needs an algorithm, or a class or function that makes one, not {algorithm!r}")
    axes = [_labelled(setting, values) for setting, values in choices.items()]
    methods: dict[str, Any] = {}
    for combination in itertools.product(*axes):
        method = algorithm(**{choice.setting: choice.value for choice in combination})
        prefix = name_of(method) if name is None else name
        labels = ", ".join(f"{choice.setting}={choice.label}" for choice in combination)
        full_name = GridName(f"{prefix}({labels})")
        full_name.settings = {choice.setting: choice.cell for choice in combination}
        methods[full_name] = method
    return methods


def _labelled(setting: str, values: Iterable[Any]) -> list[_Choice]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"{setting} must be a list of values to try, not {values!r}")
    if isinstance(values, Mapping):
        choices = [_Choice(setting, str(label), value) for label, value in values.items()]
    else:
        choices = [_Choice(setting, describe(value), value) for value in values]
    if not choices:
        raise ValueError(f"{setting} has no values to try")
    label, uses = Counter(choice.label for choice in choices).most_common(1)[0]
    if uses > 1:
        raise ValueError(f"two values of {setting} are both called {label}; pass a dict to label them")
    return choices
