"""Methods for every combination of some settings."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from permclust._support.checks import name_of
from permclust.experiment.settings import describe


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
        not depend on the other values, so a grid can grow and keep its stored runs.
    """
    if dataclasses.is_dataclass(algorithm) and not isinstance(algorithm, type):
        algorithm = functools.partial(dataclasses.replace, algorithm)
    if not callable(algorithm):
        raise TypeError(f"grid needs an algorithm, or a class or function that makes one, not {algorithm!r}")
    axes = [_labelled(setting, values).items() for setting, values in choices.items()]
    methods = {}
    for combination in itertools.product(*axes):
        chosen = dict(zip(choices, combination, strict=True))
        method = algorithm(**{setting: value for setting, (_, value) in chosen.items()})
        labels = ", ".join(f"{setting}={label}" for setting, (label, _) in chosen.items())
        methods[f"{name_of(method) if name is None else name}({labels})"] = method
    return methods


def _labelled(setting: str, values: Iterable[Any]) -> dict[str, Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"{setting} must be a list of values to try, not {values!r}")
    pairs = values.items() if isinstance(values, Mapping) else ((describe(value), value) for value in values)
    labelled = {}
    for label, value in pairs:
        if str(label) in labelled:
            raise ValueError(f"two values of {setting} are both called {label}; pass a dict to label them")
        labelled[str(label)] = value
    if not labelled:
        raise ValueError(f"{setting} has no values to try")
    return labelled
