"""Remembers where climbs and repairs ended."""

from permclust.search.solution import Solution

_REMEMBERED_LABELS = 500_000  # In all: 4 MB. When it is full, it starts again.


class Memo:
    """The solution that each partition led to."""

    def __init__(self, n_points: int) -> None:
        self._capacity = _REMEMBERED_LABELS // n_points
        self._ends: dict[int | None, Solution] = {}

    def end_of(self, start: Solution) -> Solution | None:
        return self._ends.get(start.partition)

    def remember(self, start: Solution, end: Solution) -> None:
        if len(self._ends) > 2 * self._capacity:
            self._ends.clear()
        self._ends[start.partition] = end
        self._ends[end.partition] = end
