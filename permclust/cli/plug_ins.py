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
#: The class methods that make another form of an algorithm, and what messages call each.
FORMS = {"paper": "published", "pure": "pure"}
_BUILT_IN = ("permclust.operators", "permclust")


def algorithm(name: str, settings: Mapping[str, Any], form: str | None = None) -> Any:
    """The algorithm of that name, in one of the `FORMS` if given. None stands for the recommended search."""
    short_name = _OTHER_NAMES.get(name.lower(), name.lower())
    if short_name == "default":
        if settings or form:
            raise ValueError('the default search takes no settings; name an algorithm, such as "ga"')
        return None
    maker_name, *arguments = ALGORITHMS.get(short_name, (name,))
    maker = _named(maker_name)
    if isinstance(maker, str):
        raise ValueError(f"there is no algorithm {name!r}: use {', '.join(ALGORITHMS)}, or module:Class")
    if form is not None:
        if not hasattr(maker, form):
            raise ValueError(f"the algorithm {name!r} has no {FORMS[form]} form")
        maker = getattr(maker, form)
    elif hasattr(maker, "run") and not isinstance(maker, type):  # It is an algorithm already.
        if settings:
            raise ValueError(f"the algorithm {name!r} is an object, not a class, so it takes no settings")
        return maker
    return maker(*arguments, **{key: resolve(value) for key, value in settings.items()})


def constraints(value: Any) -> list[Any]:
    """The constraints that a name or a call stands for, or a list of them."""
    entries = value if isinstance(value, list) else [value]
    found: list[Any] = []
    for entry in entries:
        constraint = resolve(entry)
        if isinstance(constraint, str):
            raise ValueError(f"there is no constraint {entry!r}: name your own as module:name")
        if isinstance(constraint, list | tuple):  # A module may hold, or a function make, a whole list.
            found += constraint
        elif constraint is not None:
            found.append(constraint)
    return found


def resolve(value: Any) -> Any:
    """What a setting stands for.

    Text is ``module:function``, a built-in name or "none", and otherwise stays text. A class is made
    with its defaults. A table ``{call = "name", ...}`` is that class or function, called with the other keys.
    """
    if isinstance(value, list):
        return [resolve(item) for item in value]
    if isinstance(value, dict):
        maker = _named(str(value.get("call")))
        if not callable(maker):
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
