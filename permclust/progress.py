"""Progress bars on standard error. Unless `shown` says otherwise, a terminal shows them once work is long."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from permclust._support import imports

_LONG = 2.0  # Seconds. Bars for shorter work would only flicker.


@dataclass(eq=False)
class _Bar:
    text: str
    total: float | None
    done: float = 0.0
    task: Any = None  # Its number in Rich's display, once it is drawn.


class _Display:
    """Keeps the open bars, and draws them from the first change after ``delay`` seconds."""

    def __init__(self, delay: float) -> None:
        self._due = time.monotonic() + delay
        self.is_silent = delay == math.inf
        self._bars: list[_Bar] = []
        self._rich: Any = None
        self._lock = threading.Lock()

    def open(self, bar: _Bar) -> None:
        with self._lock:
            self._bars.append(bar)
        self.advance(bar, 0)

    def advance(self, bar: _Bar, amount: float, text: str | None = None) -> None:
        with self._lock:
            bar.done += amount
            bar.text = text or bar.text
            if time.monotonic() >= self._due:
                self._draw()

    def close(self, bar: _Bar) -> None:
        with self._lock:
            self._bars.remove(bar)
            if bar.task is not None and self._rich.console.is_terminal:  # A log keeps its last state instead.
                self._rich.remove_task(bar.task)

    def stop(self) -> None:
        if self._rich is not None:
            self._rich.stop()

    def _draw(self) -> None:
        if self._rich is None:
            self._rich = _rich_display()
            self._rich.start()
        for bar in self._bars:
            if bar.task is None:
                bar.task = self._rich.add_task(bar.text, total=bar.total)
            self._rich.update(bar.task, completed=bar.done, description=bar.text)


def _rich_display() -> Any:
    progress, console = imports.quietly("rich.progress"), imports.quietly("rich.console").Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(20),
        progress.TimeElapsedColumn(),
        console=console,
        transient=console.is_terminal,
        redirect_stdout=False,
    )


_display: ContextVar[_Display | None] = ContextVar("progress_display", default=None)


@contextmanager
def shown(wanted: bool | None = True) -> Iterator[_Display]:
    """Draw the progress of the steps inside this block: building a problem, searching, scoring.

    False draws nothing. None draws on a terminal, after two seconds. The outermost block decides.
    """
    if (display := _display.get()) is not None:
        yield display
        return
    is_unasked = wanted is None and _is_watched()
    display = _Display(0.0 if wanted else _LONG if is_unasked else math.inf)
    token = _display.set(display)
    try:
        yield display
    finally:
        _display.reset(token)
        display.stop()


def _is_watched() -> bool:
    """Two displays would overwrite each other, so only the main thread starts one unasked."""
    return threading.current_thread() is threading.main_thread() and bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def bar(text: str | None, total: float | None = None) -> Iterator[Callable[..., None]]:
    """A function ``advance(amount, text=None)`` that any thread may call. No ``text``, no bar."""
    outer = _display.get()
    if text is None or (outer is not None and outer.is_silent):
        yield lambda amount, text=None: None
        return
    state = _Bar(text, total)
    with shown(None) as display:
        display.open(state)
        try:
            yield lambda amount, text=None: display.advance(state, amount, text)
        finally:
            display.close(state)
