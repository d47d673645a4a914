"""A `Model` in a file: a NumPy ``.npz`` archive of its arrays, and of a JSON document that refers to them.

Reading builds only the dataclasses that the fields of `Model` name, and no pickle, so it can run no code.
The archive's checksums show any damage.
"""

import dataclasses
import io
import json
import os
import typing
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust import result_file
from permclust._support import atomic
from permclust._support.archives import unpacked_size
from permclust._support.sparse import is_sparse
from permclust.automatic.learning import Learned
from permclust.metrics import Gower, name_of
from permclust.metrics.fitted import FittedMetric
from permclust.model import private, released
from permclust.model.consistency import check_parts
from permclust.model.model import Model
from permclust.result import Result

#: A new field that has a default needs no new format: older files get the default.
FORMAT = 2
_CONTENT = "permclust model"
_DOCUMENT = "document"
_CSR_PARTS = ("data", "indices", "indptr")
#: Deflate packs zeros 1,000 times, and labelled rows far less. `save` leaves any others unpacked.
_MOST_PACKING, _ALWAYS_UNPACKED = 500, 2**26
_DAMAGE = (
    zipfile.BadZipFile,
    IndexError,
    MemoryError,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    *result_file.DAMAGE,
)

Arrays = dict[str, NDArray[Any]]


class _Newer(Exception):
    """The file holds something that only a later permclust knows."""


def _dataclasses_in(annotation: Any) -> dict[str, Any]:
    """By name, the dataclasses that a value of this type may hold at any depth, except results."""
    found = {}
    parts = list(typing.get_args(annotation))
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation) and annotation is not Result:
        found[annotation.__name__] = annotation
        parts = [field.type for field in dataclasses.fields(annotation)]
    for part in parts:
        found |= _dataclasses_in(part)
    return found


_CLASSES = _dataclasses_in(Model | Gower | FittedMetric | Learned | released.Centres | released.Communities)


def save(model: Model, path: str | os.PathLike[str], rows: bool = False) -> None:
    """Write ``model``, with or without its ``rows``.

    A file that is there is replaced only once the new one is complete.

    Settings that are code, such as a decoder or a constraint, play no part in predictions and are left out.
    """
    if callable(model.data.metric):
        raise ValueError(
            f"the metric {name_of(model.data.metric)} is a function, and a saved model holds no code; "
            'use a named metric or "precomputed", or pickle the estimator'
        )
    model = model if rows else private.without_rows(model)
    arrays: Arrays = {}
    settings = {name: value for name, value in model.settings.items() if _is_plain(value)}
    stored = _encode(dataclasses.replace(model, settings=settings), arrays)
    text = json.dumps({"content": _CONTENT, "format": FORMAT, "model": stored}, separators=(",", ":"))
    arrays[_DOCUMENT] = np.frombuffer(text.encode(), dtype=np.uint8)
    packed = io.BytesIO()
    np.savez_compressed(packed, **typing.cast(Any, arrays))
    with atomic.replacing(Path(path).expanduser()) as file:
        if _unpacks_too_far(packed):
            np.savez(file, **typing.cast(Any, arrays))
        else:
            file.write(packed.getbuffer())


def load(path: str | os.PathLike[str]) -> Model:
    """The model that `save` wrote. Raises ValueError for a damaged, foreign or newer file."""
    with Path(path).expanduser().open("rb") as file:
        try:
            model = _read(file)
        except _Newer as error:
            raise ValueError(f"{path} is from a newer permclust: {error}. Upgrade to read it") from None
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged: {error}") from None
    if model is None:
        raise ValueError(f"{path} is not a model that --save or PermutationClustering.save wrote")
    return model


def _read(file: typing.BinaryIO) -> Model | None:
    """None if the file is of another kind."""
    if file.read(2) != b"PK":
        return None
    if _unpacks_too_far(file):
        raise ValueError(f"it unpacks to more than the limit of {_MOST_PACKING} times its size")
    file.seek(0)
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        document = json.loads(arrays[_DOCUMENT].tobytes()) if _DOCUMENT in arrays else {}
        if document.get("content") != _CONTENT:
            return None
        _check_format(document["format"])
        model = _decode(document["model"], arrays)
    check_parts(model)
    return model


def _unpacks_too_far(file: typing.BinaryIO) -> bool:
    return unpacked_size(zipfile.ZipFile(file)) > max(
        _ALWAYS_UNPACKED, _MOST_PACKING * file.seek(0, os.SEEK_END)
    )


def as_state(model: Model) -> dict[str, Any]:
    """``model`` for a pickle: versioned, and with its own classes by their stored names alone."""
    return {"format": FORMAT, "model": _taken_apart(model)}


def from_state(state: dict[str, Any]) -> Model:
    """The model that `as_state` was given."""
    try:
        _check_format(state["format"])
        return _put_together(state["model"])
    except _Newer as error:
        raise ValueError(f"this pickle is from a newer permclust: {error}. Upgrade to read it") from None


def _taken_apart(value: Any) -> tuple[str | None, Any]:
    if type(value) not in _CLASSES.values():
        return None, value
    return type(value).__name__, {name: _taken_apart(part) for name, part in _fields_of(value).items()}


def _put_together(stored: tuple[str | None, Any]) -> Any:
    kind, content = stored
    return (
        content
        if kind is None
        else _built(kind, {name: _put_together(part) for name, part in content.items()})
    )


def _fields_of(value: Any) -> dict[str, Any]:
    """Without those that are None by default and still are, which an older permclust may not know."""
    parts = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {field.name: part for field, part in parts if part is not None or field.default is not None}


def _built(kind: str, fields: dict[str, Any]) -> Any:
    if kind not in _CLASSES:
        raise _Newer(f"it holds a {kind}")
    fields = released.upgraded(kind, fields)
    _check_known(_CLASSES[kind], fields)
    return _CLASSES[kind](**fields)


def _check_format(found: int) -> None:
    if found > FORMAT:
        raise _Newer(f"it is in format {found}, and this reads format {FORMAT}")


def _is_plain(value: Any) -> bool:
    try:
        _encode(value, {})
    except TypeError:
        return False
    return True


def _encode(value: Any, arrays: Arrays) -> Any:
    """``value`` as JSON's own types, where each object has one key for its kind. It adds to ``arrays``."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": _encode([list(pair) for pair in value.items()], arrays)}
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        name = str(len(arrays))
        arrays[name] = value
        return {"array": name}
    if is_sparse(value):
        return {"sparse": _encode([value.shape, *(getattr(value, part) for part in _CSR_PARTS)], arrays)}
    if isinstance(value, Result):
        rest = dataclasses.replace(value, centroids=None)  # Those of a wide table are too many for text.
        return {"result": [result_file.encode(rest, stand_in=repr), _encode(value.centroids, arrays)]}
    if type(value) in _CLASSES.values():
        return {
            type(value).__name__: {name: _encode(part, arrays) for name, part in _fields_of(value).items()}
        }
    raise TypeError(f"a saved model cannot hold a {type(value).__name__}")


def _decode(stored: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(stored, list):
        return [_decode(item, arrays) for item in stored]
    if not isinstance(stored, dict):
        return stored
    ((kind, content),) = stored.items()
    if kind == "tuple":
        return tuple(_decode(content, arrays))
    if kind == "dict":
        return dict(_decode(content, arrays))
    if kind == "array":
        return arrays[content]
    if kind == "sparse":
        return _sparse(*_decode(content, arrays))
    if kind == "result":
        rest, centroids = content
        _check_known(Result, rest)
        return dataclasses.replace(result_file.decode(rest), centroids=_decode(centroids, arrays))
    return _built(kind, {name: _decode(part, arrays) for name, part in content.items()})


def _check_known(cls: Any, content: dict[str, Any]) -> None:
    if unknown := content.keys() - {field.name for field in dataclasses.fields(cls)}:
        raise _Newer(f"its {cls.__name__} also has {', '.join(sorted(unknown))}")


def _sparse(shape: tuple[int, int], *parts: NDArray[Any]) -> Any:
    from scipy.sparse import csr_array

    matrix = csr_array(parts, shape=shape)
    matrix.check_format()  # Kernels trust these indices.
    return matrix
