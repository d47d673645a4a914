"""Progress bars on standard error, drawn only inside `shown`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from permclust._support import imports

_display: ContextVar[Any] = ContextVar("progress_display", default=None)


@contextmanager
def shown(wanted: bool = True) -> Iterator[None]:
    """Draw the progress of the long steps inside this block: building a problem, searching, scoring."""
    if not wanted or _display.get() is not None:
        yield
        return
    progress, console = imports.quietly("rich.progress"), imports.quietly("rich.console").Console(stderr=True)
    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn(20)
    with progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=console,
        transient=console.is_terminal,
        redirect_stdout=False,
    ) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


@contextmanager
def bar(text: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """A function ``advance(amount, text=None)`` that any thread may call."""
    display = _display.get()
    if display is None:
        yield lambda amount, text=None: None
        return
    task = display.add_task(text, total=total)
    try:
        yield lambda amount, text=None: display.update(task, advance=amount, description=text)
    finally:
        if display.console.is_terminal:  # A log keeps each bar's last state instead.
            display.remove_task(task)
