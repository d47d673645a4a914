"""One run as JSON. Every run passes through this text, so stored and fresh runs are alike."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust.experiment.libraries import versions
from permclust.experiment.plan import FORMAT, Task
from permclust.experiment.settings import describe
from permclust.result import Counts, Improvement, OperatorCount, Result


@dataclass(frozen=True)
class Failure:
    """Why a run has no result: the exception in a line, and its traceback."""

    error: str
    traceback: str


Outcome = Result | Failure


def encode(task: Task, outcome: Outcome) -> bytes:
    """The record of a run."""
    kind = "failure" if isinstance(outcome, Failure) else "result"
    record = {"format": FORMAT, **vars(task), "versions": versions(), kind: outcome}
    return json.dumps(record, default=_plain, skipkeys=True, separators=(",", ":")).encode()


def decode(text: bytes, key: str) -> Outcome:
    """The outcome in a record. Raises ValueError unless it is a whole record of the run ``key``."""
    try:
        record = json.loads(text)
        if (record["format"], record["key"]) != (FORMAT, key):
            raise ValueError("it is the record of another run")
        return Failure(**record["failure"]) if "failure" in record else _result(record["result"])
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not a whole record ({error!r})") from None


def _result(fields: dict[str, Any]) -> Result:
    for name, dtype in (("labels", np.int64), ("permutation", np.int64), ("centroids", np.float64)):
        if fields[name] is not None:
            fields[name] = np.array(fields[name], dtype=dtype)
    fields["history"] = tuple(Improvement(**step) for step in fields["history"])
    fields["counts"] = Counts(**fields["counts"])
    fields["operators"] = {name: OperatorCount(**count) for name, count in fields["operators"].items()}
    fields["notes"] = tuple(fields["notes"])
    return Result(**fields)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Result | Failure | Improvement | Counts | OperatorCount):
        return vars(value)
    return describe(value)
