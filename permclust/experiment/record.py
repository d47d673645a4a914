"""One run as JSON. Every run passes through this text, so stored and fresh runs are alike."""

import json
import math
from dataclasses import dataclass

from permclust import result_file
from permclust.experiment.plan import FORMAT, Task
from permclust.experiment.storage.libraries import versions
from permclust.experiment.storage.paths import made_relative
from permclust.experiment.storage.settings import describe
from permclust.result import Result


@dataclass(frozen=True)
class Failure:
    """Why a run has no result: the exception in a line, and its traceback."""

    error: str
    traceback: str

    def __post_init__(self) -> None:
        # Records and reports are shared, and should not show where their author keeps things.
        object.__setattr__(self, "error", made_relative(self.error))
        object.__setattr__(self, "traceback", made_relative(self.traceback))


Outcome = Result | Failure
#: A run's value of each measure that was ever taken of it, by the measure's identity.
Measured = dict[str, float]


def encode(task: Task, outcome: Outcome) -> bytes:
    """The record of a run. A detail that JSON cannot hold is described, so that the run is not lost."""
    record = {"format": FORMAT, **vars(task), "versions": versions()}
    if isinstance(outcome, Failure):
        record["failure"] = vars(outcome)
    else:
        record["result"] = result_file.encode(outcome, stand_in=describe)
    return _text(record)


def with_measured(text: bytes, measured: Measured) -> bytes:
    """The record ``text`` with these values of measures. One that JSON lacks, such as NaN, is text."""
    values = {identity: value if math.isfinite(value) else str(value) for identity, value in measured.items()}
    return _text(json.loads(text) | {"measures": values})


def decode(text: bytes, key: str) -> tuple[Outcome, Measured]:
    """What a record holds. Raises ValueError unless it is a whole record of the run ``key``."""
    try:
        record = json.loads(text)
        if record["key"] != key:  # The key covers the format too.
            raise ValueError("it is the record of another run")
        if "failure" in record:
            return Failure(**record["failure"]), {}
        measured = {identity: float(value) for identity, value in record.get("measures", {}).items()}
        return result_file.decode(record["result"]), measured
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not a whole record ({error!r})") from None


def _text(record: dict[str, object]) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode()
