"""Tells installed libraries from the user's own code, and identifies the libraries."""

import hashlib
import importlib
import importlib.metadata
import platform
import sys
import sysconfig
from functools import cache
from pathlib import Path

OURS = ("permclust", "permclust_operators")
# No run passes through these parts of permclust, so editing them keeps stored runs valid.
_INTERFACES = {"cli", "datasets", "estimator", "experiment", "plotting", "tables"}


def library_of(module_name: object) -> str | None:
    """The library that a module is part of, with its version and source. None for the user's code."""
    top = str(module_name).partition(".")[0]
    if top in OURS:
        return our_code()
    package = sys.modules.get(top)
    if package is None or top == "__main__":
        return None
    places = tuple(getattr(package, "__path__", None) or [getattr(package, "__file__", None) or ""])
    if {"site-packages", "dist-packages"} & set(Path(places[0]).parts):
        return f"{top} {vars(package).get('__version__')} {_source(top, places)}"
    standard = not places[0] or Path(places[0]).is_relative_to(Path(sysconfig.get_path("stdlib")).parent)
    return top if standard and top in sys.stdlib_module_names else None


def our_code() -> str:
    """The version of permclust, and a digest of the source that a run can pass through."""
    packages = [importlib.import_module(name) for name in OURS]
    version = packages[0].__version__
    return " ".join([version, *(_source(package.__name__, tuple(package.__path__)) for package in packages)])


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that a run uses."""
    names = ("permclust", "numpy", "numba", "scipy", "scikit-learn", "deap")
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in names}


@cache
def _source(name: str, places: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for place in map(Path, places):
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            if name != "permclust" or Path(path.relative_to(place).parts[0]).stem not in _INTERFACES:
                digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()
