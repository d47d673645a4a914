"""Tells installed libraries from the user's own code, and identifies the libraries."""

import hashlib
import importlib
import importlib.metadata
import platform
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import ModuleType

OURS = ("permclust", "permclust_operators")
# No run passes through these parts of permclust, so editing them keeps stored runs valid.
_INTERFACES = {"cli", "datasets", "estimator", "experiment", "plotting", "result_file", "tables"}


def library_of(module_name: object) -> str | None:
    """The library that a module is part of, with its version and source. None for the user's code."""
    top = str(module_name).partition(".")[0]
    if top in OURS:
        return our_code()
    package = sys.modules.get(top)
    if package is None or top == "__main__":
        return None
    places = _places(package)
    if {"site-packages", "dist-packages"} & set(Path(places[0]).parts):
        version = vars(package).get("__version__")
        return f"{top} {version} {_source(top, places)}"
    # A module of the user's may have the name of a standard one, so its place counts too.
    pythons_own = Path(sysconfig.get_path("stdlib")).parent
    comes_with_python = not places[0] or Path(places[0]).is_relative_to(pythons_own)
    return top if comes_with_python and top in sys.stdlib_module_names else None


def our_code() -> str:
    """The version of permclust, and a digest of the source that a run can pass through."""
    packages = [importlib.import_module(name) for name in OURS]
    sources = [_source(package.__name__, _places(package)) for package in packages]
    return " ".join([packages[0].__version__, *sources])


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that a run uses."""
    names = ("permclust", "numpy", "numba", "scipy", "scikit-learn", "deap")
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in names}


def _places(package: ModuleType) -> tuple[str, ...]:
    """The folders of a package, or the file of a module, which is "" for one built into Python."""
    folders = getattr(package, "__path__", None)
    if folders:
        return tuple(folders)
    return (getattr(package, "__file__", None) or "",)


@cache
def _source(name: str, places: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for place in map(Path, places):
        paths = sorted(place.rglob("*.py")) if place.is_dir() else [place]
        for path in paths:
            if name == "permclust" and Path(path.relative_to(place).parts[0]).stem in _INTERFACES:
                continue
            if path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()
