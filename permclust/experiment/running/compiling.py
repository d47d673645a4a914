"""Keeps the time that Numba spends compiling, or loading its cache, out of a run's times."""

import time
from collections.abc import Callable
from dataclasses import replace

from numba.core import event

from permclust.result import Result

# A run with a time limit is made again if compiling took more than this share of its time.
_NEGLIGIBLE_SHARE = 0.01


class _Pauses(event.Listener):
    """The spans of time, from its own creation, in which the compiler was at work."""

    def __init__(self) -> None:
        self.spans: list[tuple[float, float]] = []
        self._origin = time.perf_counter()
        self._depth = 0
        self._since = 0.0

    def on_start(self, _: event.Event) -> None:
        if self._depth == 0:
            self._since = time.perf_counter() - self._origin
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        if self._depth == 1:
            self.spans.append((self._since, time.perf_counter() - self._origin))
        self._depth = max(self._depth - 1, 0)  # Another thread may have started before we listened.

    def net(self, seconds: float) -> float:
        """The first ``seconds``, less the compiling that fell within them."""
        compiling = sum(min(end, seconds) - start for start, end in self.spans if start < seconds)
        return seconds - compiling


def without_compiling(run: Callable[[], Result], tries: int = 3) -> Result:
    """The result of ``run``, less compile time. If that took part of a time limit, it runs again."""
    with event.install_listener("numba:compiler_lock", _Pauses()) as pauses:
        result = run()
    seconds = pauses.net(result.seconds)
    lost_time = result.seconds - seconds > _NEGLIGIBLE_SHARE * result.seconds
    if result.stop_reason == "seconds" and lost_time and tries > 1:
        return without_compiling(run, tries - 1)
    history = tuple(replace(step, seconds=pauses.net(step.seconds)) for step in result.history)
    return replace(result, seconds=seconds, history=history)
