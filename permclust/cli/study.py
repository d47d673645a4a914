"""Reads a study file into an experiment."""

import dataclasses
import inspect
import sys
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from permclust import Problem, Stop, datasets
from permclust.cli import plug_ins, source
from permclust.cli.console import tell
from permclust.columns import Columns
from permclust.columns.places import latitude_first
from permclust.columns.selection import find
from permclust.experiment import Experiment, grid
from permclust.metrics import CheckedData
from permclust.model.fitting import standardisation_of
from permclust.problem.territories import with_defaults
from permclust.reduction.points import Points
from permclust.tables import ReadOptions, Table, read_table
from permclust.tables.grid import as_cell, written
from permclust.weights import Weights

VERSION = 1
_READING = [field.name for field in dataclasses.fields(ReadOptions) if field.name != "matrix"]
_PROBLEM = list(inspect.signature(Problem).parameters)[1:]
_PLUG_INS = ("metric", "objective", "decoder")
_GENERATORS = ("blobs", "moons", "rings", "spirals")


def load_study(path: Path) -> Experiment:
    """The experiment that ``path`` describes. Its files and modules are looked for beside it."""
    with _within(str(path)):
        study = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_keys(study, ["version", "repeats", "seed", "stop", "problems", "methods"])
        if isinstance(study.get("version"), str):
            raise ValueError(f"version must be a number: drop the quotes, as in version = {VERSION}")
        if study.get("version", VERSION) != VERSION:
            raise ValueError(f"this is version {study['version']!r}, and permclust reads version {VERSION}")
        sys.path.insert(0, str(path.resolve().parent))
        with _within("[stop]"):
            stop = _stop(study["stop"]) if "stop" in study else None
        methods: dict[str, Any] = {}
        for name, entry in _entries(study, "methods"):
            with _within(f"[methods.{name}]"):
                methods |= _methods(name, entry)
        problems, references, best_known = {}, {}, {}
        for name, entry in _entries(study, "problems"):
            with _within(f"[problems.{name}]"):
                problems[name], reference = _problem(entry, path.parent)
            if reference is not None:
                references[name] = reference
            if "best_known" in entry:
                best_known[name] = entry["best_known"]
        return Experiment(
            problems,
            methods,
            repeats=study.get("repeats", 10),
            stop=stop,
            seed=study.get("seed", 0),
            references=references,
            best_known=best_known,
        )


def _stop(entry: dict[str, Any]) -> Stop:
    _check_keys(entry, inspect.signature(Stop).parameters)
    return Stop(**entry)


def _methods(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """The entry's one method, or one for each combination in its grid."""
    algorithm = str(entry.pop("algorithm", "default"))
    forms = [form for form in plug_ins.FORMS if entry.pop(form, False)]
    if len(forms) > 1:
        raise ValueError(f"give only one of {' and '.join(forms)}")
    choices = entry.pop("grid", {})
    if not isinstance(choices, dict) or not all(isinstance(values, list) for values in choices.values()):
        raise ValueError('grid must give a list for each setting, as in grid.crossover = ["ox", "pmx"]')

    def make(**chosen: Any) -> Any:
        return plug_ins.algorithm(algorithm, entry | chosen, *forms)

    if not choices:
        return {name: make()}
    labelled = {key: {str(value): value for value in values} for key, values in choices.items()}
    return grid(make, name, **labelled)


def _problem(entry: dict[str, Any], folder: Path) -> tuple[Problem, Any]:
    """The problem, and its true labels if it has any."""
    of_the_source = [*_READING, "reference"] if "file" in entry else ["folder", "generate", "sha256"]
    _check_keys(
        entry, ["file", "dataset", "standardise", "best_known", "tolerance", *of_the_source, *_PROBLEM]
    )
    if ("file" in entry) == ("dataset" in entry):
        raise ValueError("give either file or dataset")
    settings = {key: _setting(key, entry[key]) for key in (*_PROBLEM, "tolerance") if key in entry}
    metric, standardise = settings.get("metric", "euclidean"), entry.get("standardise", False)
    if "file" in entry:
        table, reference = _from_file(entry, folder)
        if metric == "haversine":
            table = latitude_first(table)
        data = source.data_of(table, metric)
        if table.weights is not None:
            settings["sample_weight"] = table.weights
        if table.loads is not None:
            settings["loads"] = table.loads
        if "metric" in settings:
            settings["metric"] = data.metric
    else:
        values, reference = _from_dataset(entry, folder)
        data = CheckedData(values, Columns(values.shape[1]), metric)
    settings = with_defaults(settings)
    if not standardise:
        return Problem(data.values, **settings), reference
    points = Points.of(data, Weights.of(settings.get("sample_weight"), len(data.values)))
    return Problem(standardisation_of(points).transform(data.values), **settings), reference


def _setting(key: str, value: Any) -> Any:
    """What `Problem` takes for a key of the study."""
    if key in _PLUG_INS:
        return plug_ins.resolve(value)
    if key == "constraints":
        return plug_ins.constraints(value)
    return value


def _from_dataset(entry: dict[str, Any], folder: Path) -> tuple[Any, list[Any] | None]:
    name = entry["dataset"]
    if name in _GENERATORS:
        data = getattr(datasets, name)(**entry.get("generate", {}))
    elif "/" not in str(name):
        raise ValueError(
            f"there is no dataset {name!r}: use {', '.join(_GENERATORS)}, "
            'or a set of the suite, such as "sipu/flame"'
        )
    else:
        suite = folder / entry["folder"] if "folder" in entry else None
        data = datasets.load(name, suite, sha256=entry.get("sha256"))
    return data.X, list(data.labelings)


def _from_file(entry: dict[str, Any], folder: Path) -> tuple[Table, list[Any] | None]:
    reading = {key: entry[key] for key in _READING if key in entry}
    if not isinstance(reading.get("loads", ""), str):  # The numbers themselves.
        del reading["loads"]
    options = ReadOptions(**reading, matrix=entry.get("metric") == "precomputed")
    reference = [entry["reference"]] if "reference" in entry else []
    table = read_table(
        folder / entry["file"], dataclasses.replace(options, exclude=[*options.exclude, *reference])
    )
    for note in (*table.notes, *(f"Left out {name!r} ({why})." for name, why in table.left_out.items())):
        tell(f"{entry['file']}: {note}")
    if missing := np.isnan(table.points).sum():
        tell(f"{entry['file']}: Missing cells: {missing:,}.")
    if not reference:
        return table, None
    column = find(reference, table.layout.names)[0]
    numbers = {"-1": -1, "": -1}  # These mean noise. Every other text gets a number when it first appears.
    cells = [written(as_cell(value)) for value in table.source.values(column)]
    return table, [numbers.setdefault(cell, len(numbers)) for cell in cells]


def _entries(study: dict[str, Any], section: str) -> list[tuple[str, dict[str, Any]]]:
    entries = study.get(section)
    if not isinstance(entries, dict) or not entries or not all(isinstance(e, dict) for e in entries.values()):
        raise ValueError(f"a study needs one or more tables headed [{section}.NAME]")
    return list(entries.items())


def _check_keys(entry: dict[str, Any], known: Collection[str]) -> None:
    for key in entry:
        if key not in known:
            raise ValueError(f"there is no key {key!r}. The keys are {', '.join(known)}")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"{place}: {error}") from None
