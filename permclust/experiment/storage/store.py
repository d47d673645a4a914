"""The folder of an experiment: its latest plan, and a record for every run that was ever made."""

import json
import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from permclust._support import atomic
from permclust.experiment import record
from permclust.experiment.plan import FORMAT, Plan, Task


class DamagedPlan(ValueError):
    """The plan cannot be read. Running the experiment writes it afresh."""


class Store:
    """Reads and writes one folder. Each write is atomic, and nothing is ever deleted."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._plan = self.folder / "permclust-plan.json"
        self._records = self.folder / "records"

    def read_plan(self) -> Plan:
        """The plan of the latest call to `Experiment.run`."""
        if not self._plan.exists():
            raise FileNotFoundError(f"{self.folder} holds no experiment: it has no {self._plan.name}")
        try:
            fields = json.loads(self._plan.read_bytes())
            found = fields["format"]
            if found in range(1, FORMAT + 1):
                return Plan(**fields)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DamagedPlan(
                f"{self._plan} is damaged; run the experiment again, which keeps its finished runs"
            ) from None
        raise ValueError(
            f"{self.folder} is in format {found}, and this permclust reads formats 1 to {FORMAT}"
        )

    def write_plan(self, plan: Plan) -> None:
        """Make ``plan`` the latest. An unchanged plan needs no free space and no right to write."""
        text = json.dumps(vars(plan)).encode()
        if not self._plan.exists() or self._plan.read_bytes() != text:
            _write(self._plan, text)

    def last_seed(self) -> int | None:
        """The seed of the latest experiment here, if there was one. Refuses a newer format."""
        with suppress(FileNotFoundError, DamagedPlan):
            return self.read_plan().seed
        newest_first = sorted(self._records.glob("*.json"), key=os.path.getmtime, reverse=True)
        for path in newest_first:
            with suppress(ValueError, KeyError, TypeError):
                return int(json.loads(path.read_bytes())["experiment_seed"])
        return None

    def read(self, tasks: Iterable[Task]) -> tuple[dict[str, record.Outcome], dict[str, record.Measured]]:
        """The outcome and the measures of each task that has a whole record, by key."""
        outcomes, measured = {}, {}
        for task in tasks:
            path = self._path(task.key)
            try:
                outcomes[task.key], measured[task.key] = record.decode(path.read_bytes(), task.key)
            except FileNotFoundError:
                continue
            except ValueError as error:
                warnings.warn(f"{path} is damaged, so its run counts as missing: {error}", stacklevel=3)
        return outcomes, measured

    def write(self, key: str, text: bytes) -> None:
        """Store one record."""
        _write(self._path(key), text)

    def write_measured(self, key: str, measured: record.Measured) -> None:
        """Keep measures in their run's record, so that they go when the run is made again."""
        self.write(key, record.with_measured(self._path(key).read_bytes(), measured))

    def _path(self, key: str) -> Path:
        return self._records / f"{key}.json"


def _write(path: Path, text: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic.replacing(path) as file:
        file.write(text)
