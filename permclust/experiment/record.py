"""One run as JSON. Every run passes through this text, so stored and fresh runs are alike."""

import json
from dataclasses import dataclass

from permclust import result_file
from permclust.experiment.plan import FORMAT, Task
from permclust.experiment.storage.libraries import versions
from permclust.experiment.storage.settings import describe
from permclust.result import Result


@dataclass(frozen=True)
class Failure:
    """Why a run has no result: the exception in a line, and its traceback."""

    error: str
    traceback: str


Outcome = Result | Failure


def encode(task: Task, outcome: Outcome) -> bytes:
    """The record of a run. A detail that JSON cannot hold is described, so that the run is not lost."""
    record = {"format": FORMAT, **vars(task), "versions": versions()}
    if isinstance(outcome, Failure):
        record["failure"] = vars(outcome)
    else:
        record["result"] = result_file.encode(outcome, stand_in=describe)
    return json.dumps(record, separators=(",", ":")).encode()


def decode(text: bytes, key: str) -> Outcome:
    """The outcome in a record. Raises ValueError unless it is a whole record of the run ``key``."""
    try:
        record = json.loads(text)
        if record["key"] != key:  # The key covers the format too.
            raise ValueError("it is the record of another run")
        if "failure" in record:
            return Failure(**record["failure"])
        return result_file.decode(record["result"])
    except (KeyError, TypeError) as error:
        raise ValueError(f"it is not a whole record ({error!r})") from None
