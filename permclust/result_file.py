"""A `Result` as JSON, in a file of its own or within the record of an experiment.

Reading builds only the types named here, so a file from a stranger can run no code. What JSON lacks,
such as an array, a tuple or NaN, is written as an object whose ``"$type"`` says what it stands for.
"""

import dataclasses
import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from deap import tools
from numpy.typing import NDArray

from permclust._support import atomic
from permclust.deap_adapter import Logbook
from permclust.result import Counts, Improvement, OperatorCount, Result, Snapshot

#: A new field of `Result` that has a default needs no new format: older files get the default.
FORMAT = 1
_CONTENT = "permclust result"
_TYPE = "$type"
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_ARRAY_KINDS = "biufU"  # Booleans, numbers and text.
_MOST_BYTES_A_CHARACTER = 4096  # So text of any length may have a type of 1,024 characters.
DAMAGE = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)

#: Gives the text to keep in place of a value that cannot be stored.
StandIn = Callable[[object], str]


def save(result: Result, path: str | os.PathLike[str]) -> None:
    """Write ``result`` as JSON. A file that is there is replaced only once the new one is complete.

    Raises
    ------
    TypeError
        If ``result.details`` holds an object that only a pickle could store.
    """
    if not isinstance(result, Result):
        raise TypeError(f"only a Result can be saved, not {type(result).__name__}")
    document = {"content": _CONTENT, "format": FORMAT, "result": encode(result)}
    text = json.dumps(document, separators=(",", ":"), allow_nan=False)
    with atomic.replacing(Path(path).expanduser()) as file:
        file.write(text.encode())


def load(path: str | os.PathLike[str]) -> Result:
    """The result that `save` wrote to ``path``.

    Raises
    ------
    ValueError
        If the file is damaged, holds something else, or is from a newer permclust.
    """
    text = Path(path).expanduser().read_bytes()
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or is not a saved result: it is not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("content") != _CONTENT:
        raise ValueError(f"{path} is not a result that Result.save wrote")
    found = document.get("format")
    if not isinstance(found, int) or found < 1:
        raise ValueError(f"{path} is damaged: its format is {found!r}")
    if found > FORMAT:
        raise ValueError(f"{path} is in format {found}, from a newer permclust; this reads format {FORMAT}")
    try:
        return decode(document.get("result"))
    except ValueError as error:
        raise ValueError(f"{path} cannot be read: {error}") from None


def encode(result: Result, stand_in: StandIn | None = None) -> dict[str, Any]:
    """Every field of ``result`` as JSON's own types. Without ``stand_in``, other objects are refused."""
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    # `decode` knows the types of these fields, so they are bare lists and objects, easy for other software.
    fields["history"] = [vars(step) for step in result.history]
    fields["counts"] = vars(result.counts)
    fields["operators"] = {name: vars(count) for name, count in result.operators.items()}
    fields["log"] = [dataclasses.asdict(snapshot) for snapshot in result.log]
    if "order" in vars(result):
        fields["order"] = result.order.tolist()
    fields["notes"] = list(result.notes)
    for name in ("labels", "permutation", "centroids"):
        if fields[name] is not None:
            fields[name] = fields[name].tolist()
    return {name: _to_json(value, name, stand_in) for name, value in fields.items()}


def decode(stored: Any) -> Result:
    """The result that `encode` turned into ``stored``. Raises ValueError unless it is whole."""
    if not isinstance(stored, dict):
        raise ValueError("it is damaged, and holds no result")
    unknown = stored.keys() - {field.name for field in dataclasses.fields(Result)} - {"order"}
    if unknown:
        raise ValueError(f"it is from a newer permclust, whose results also have {sorted(unknown)}")
    try:
        return _result(_from_json(stored))
    except KeyError as error:
        raise ValueError(f"it is damaged, and lacks {error}") from None
    except DAMAGE as error:
        raise ValueError(f"it is damaged: {error}") from None


def _result(fields: dict[str, Any]) -> Result:
    fields["labels"] = _whole_numbers("labels", fields["labels"], least=-1)
    if fields["permutation"] is not None:
        fields["permutation"] = _each_once("permutation", fields["permutation"])
    if fields["centroids"] is not None:
        fields["centroids"] = np.array(fields["centroids"], dtype=np.float64)
    fields["history"] = tuple(Improvement(**step) for step in fields["history"])
    fields["counts"] = Counts(**fields["counts"])
    fields["operators"] = _counts(fields["operators"])
    fields["log"] = tuple(
        Snapshot(**step | {"operators": _counts(step["operators"])}) for step in fields.get("log", ())
    )
    fields["notes"] = tuple(fields["notes"])
    order = fields.pop("order", None)
    result = Result(**fields)
    _check_scalars(result)
    if order is not None:
        vars(result)["order"] = _each_once("order", order).reshape(result.labels.shape)
    return result


def _counts(operators: dict[str, Any]) -> dict[str, OperatorCount]:
    return {name: OperatorCount(**count) for name, count in operators.items()}


def _each_once(name: str, items: Any) -> NDArray[np.int64]:
    numbers = _whole_numbers(name, items, least=0)
    if not np.array_equal(np.sort(numbers), np.arange(len(numbers))):
        raise ValueError(f"the {name} does not hold each {'row' if name == 'order' else 'gene'} once")
    return numbers


def _whole_numbers(name: str, items: Any, least: int) -> NDArray[np.int64]:
    if not isinstance(items, list) or set(map(type, items)) != {int} or min(items) < least:
        raise ValueError(f"{name} must be a list of whole numbers of at least {least}")
    return np.array(items, dtype=np.int64)


def _check_scalars(result: Result) -> None:
    accepted: dict[Any, Any] = {bool: bool, int: int, float: (int, float), str: str}
    for field in dataclasses.fields(result):
        value = getattr(result, field.name)
        if not isinstance(value, accepted.get(field.type, object)):
            raise ValueError(f"{field.name} cannot be {value!r}")


def _to_json(value: Any, place: str, stand_in: StandIn | None) -> Any:
    """``value`` as JSON's own types. ``place`` says where it is in the result, for messages."""
    if isinstance(value, np.generic) and value.dtype.kind in _ARRAY_KINDS:
        value = value.item()
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {_TYPE: "float", "text": str(value)}
    if type(value) is list:
        return [item if type(item) is int else _to_json(item, place, stand_in) for item in value]
    if isinstance(value, dict) and _TYPE not in value and all(isinstance(key, str) for key in value):
        return {key: _to_json(item, f"{place}[{key!r}]", stand_in) for key, item in value.items()}
    if isinstance(value, Result):
        return {_TYPE: "result", "fields": encode(value, stand_in)}
    parts = _taken_apart(value)
    if parts is not None:
        return {name: _to_json(part, place, stand_in) for name, part in parts.items()}
    if stand_in is None:
        raise TypeError(
            f"result.{place} holds a {type(value).__name__}, which JSON cannot store: "
            "remove it, or turn it into numbers, text, arrays, lists or dicts"
        )
    return stand_in(value)


def _taken_apart(value: Any) -> dict[str, Any] | None:
    """The type of ``value`` and the parts that rebuild it, or None if it is of no type that is stored."""
    if isinstance(value, tools.Logbook):
        chapters = dict(value.chapters)
        return {_TYPE: "logbook", "items": list(value), "header": value.header, "chapters": chapters}
    if isinstance(value, np.ndarray) and value.dtype.kind in _ARRAY_KINDS:
        items = value.ravel().tolist()
        return {_TYPE: "array", "dtype": value.dtype.str, "shape": list(value.shape), "items": items}
    if isinstance(value, dict):
        return {_TYPE: "dict", "items": [list(pair) for pair in value.items()]}
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {_TYPE: name, "items": list(value)}
    return None


def _from_json(value: Any) -> Any:
    if type(value) is list:
        return [_from_json(item) if type(item) in (list, dict) else item for item in value]
    if type(value) is not dict:
        return value
    if value.get(_TYPE) == "result":
        return decode(value["fields"])
    parts = {name: _from_json(part) if type(part) in (list, dict) else part for name, part in value.items()}
    return _rebuilt(parts) if _TYPE in parts else parts


def _rebuilt(parts: dict[str, Any]) -> Any:
    """The value that `_taken_apart` gave ``parts`` for."""
    kind = parts[_TYPE]
    if kind == "float":
        return float(parts["text"])
    if kind == "dict":
        return dict(parts["items"])
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](parts["items"])
    if kind == "array" and np.dtype(parts["dtype"]).kind in _ARRAY_KINDS:
        return _array(parts["items"], np.dtype(parts["dtype"])).reshape(parts["shape"])
    if kind == "logbook":
        logbook = Logbook(parts["items"])
        logbook.header = parts["header"]
        logbook.chapters.update(parts["chapters"])
        return logbook
    raise ValueError(f"it holds a value of the unknown type {kind!r}")


def _array(items: list[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """NumPy pads each text to the length of its type, which a file may state to be anything."""
    if dtype.kind == "U":
        n_characters = len("".join(items)) + len(items)
        if dtype.itemsize == 0 or dtype.itemsize * len(items) > _MOST_BYTES_A_CHARACTER * n_characters:
            raise ValueError(f"it holds an array of the type {dtype.str}, which is far wider than its text")
    return np.array(items, dtype=dtype)
