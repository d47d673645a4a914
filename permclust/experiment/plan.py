"""Which runs an experiment is made of, as plain data that needs none of the user's code."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class Task:
    """One run to make. ``key`` names its record, and changes with anything that changes its result."""

    key: str
    problem: str
    method: str
    repeat: int
    seed: int
    experiment_seed: int
    settings: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """Each problem, method and stop has an "identity"; a problem also has a digest of its "data"."""

    problems: dict[str, dict[str, Any]]
    methods: dict[str, dict[str, Any]]
    stop: dict[str, Any]
    code: str
    repeats: int
    seed: int
    references: dict[str, list[list[int]]]

    def tasks(self) -> list[Task]:
        """Every run, by problem, then method, then repeat."""
        return [
            self._task(problem, method, repeat)
            for problem in self.problems
            for method in self.methods
            for repeat in range(self.repeats)
        ]

    def _task(self, problem: str, method: str, repeat: int) -> Task:
        run = [self.seed, problem, method, repeat]
        settings = {"problem": self.problems[problem], "method": self.methods[method], "stop": self.stop}
        digests = [(part["identity"], part.get("data")) for part in settings.values()]
        key = _hash([FORMAT, self.code, *run, digests])[:32]
        # 48 bits make at most 15 digits, which a float64 and a spreadsheet both keep exactly.
        return Task(key, problem, method, repeat, int(_hash(run)[:12], 16), self.seed, settings)


def _hash(parts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
