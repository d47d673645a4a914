"""Turns the names in options and study files into algorithms, operators and other plug-ins."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import Any

#: Each name's class in `permclust`, and what it is called with.
ALGORITHMS: dict[str, tuple[str, ...]] = {
    "default": (),
    "ga": ("GeneticAlgorithm",),
    "tabu": ("TabuSearch",),
    "pso": ("ParticleSwarm",),
    "random": ("RandomSearch",),
    "kmeans": ("KMeans",),
    **{name: ("Linkage", name) for name in ("ward", "average", "complete", "single")},
}
_OTHER_NAMES = {"genetic": "ga", "swarm": "pso", "k-means": "kmeans"}
_BUILT_IN = ("permclust.operators", "permclust")


def algorithm(name: str, settings: Mapping[str, Any], paper: bool = False) -> Any:
    """The algorithm of that name. None stands for the recommended search."""
    known = ALGORITHMS.get(_OTHER_NAMES.get(name.lower(), name.lower()))
    if known == ():
        if settings or paper:
            raise ValueError('the default search takes no settings; name an algorithm, such as "ga"')
        return None
    maker, *arguments = known or (name,)
    made = _named(maker)
    if isinstance(made, str):
        raise ValueError(f"there is no algorithm {name!r}: use {', '.join(ALGORITHMS)}, or module:Class")
    if paper and not hasattr(made, "paper"):
        raise ValueError(f"the algorithm {name!r} has no published form")
    if hasattr(made, "run") and not isinstance(made, type) and not settings:
        return made
    return (made.paper if paper else made)(*arguments, **{k: resolve(v) for k, v in settings.items()})


def resolve(value: Any) -> Any:
    """What a setting stands for.

    Text is ``module:function``, a built-in name or "none", and otherwise stays text. A class is made
    with its defaults. A table ``{call = "name", ...}`` is that class or function, called with the other keys.
    """
    if isinstance(value, list):
        return [resolve(item) for item in value]
    if isinstance(value, dict):
        if not callable(maker := _named(str(value.get("call")))):
            raise ValueError(f'{value} needs call = "name" or "module:name" of a class or function')
        return maker(**{key: resolve(item) for key, item in value.items() if key != "call"})
    if not isinstance(value, str):
        return value
    found = None if value == "none" else _named(value)
    return found() if isinstance(found, type) else found


def _named(name: str) -> Any:
    if ":" in name:
        try:
            return pkgutil.resolve_name(name)
        except (ImportError, AttributeError, SyntaxError, ValueError) as error:
            raise ValueError(f"cannot load {name!r}: {error}") from None
    for module in map(importlib.import_module, _BUILT_IN):
        if name in module.__all__:
            return getattr(module, name)
    return name
