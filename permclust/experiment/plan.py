"""Which runs an experiment is made of, as plain data that needs none of the user's code."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

#: The format that is written. Every earlier one is still read.
FORMAT = 3
_KEY_DIGITS = 32
# 12 hexadecimal digits make at most 15 decimal ones, which a float64 and a spreadsheet both keep exactly.
_SEED_DIGITS = 12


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
    """Each problem, method and stop has an "identity"; a problem also has a digest of its "data".

    ``format`` is that of the folder which the plan belongs to. It is part of every key.
    ``measures`` has the identity of each by name. Like a method's "grid", it is part of none.
    """

    problems: dict[str, dict[str, Any]]
    methods: dict[str, dict[str, Any]]
    stop: dict[str, Any]
    code: str
    repeats: int
    seed: int
    references: dict[str, list[list[int]]]
    best_known: dict[str, float] | None = None
    format: int = 1
    measures: dict[str, str] | None = None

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
        key = _hash([self.format, self.code, *run, digests])[:_KEY_DIGITS]
        seed = int(_hash(run)[:_SEED_DIGITS], 16)
        return Task(key, problem, method, repeat, seed, self.seed, settings)


def _hash(parts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
