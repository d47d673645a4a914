"""The progress bar of an experiment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


@contextmanager
def progress_bar(done: int, total: int, shown: bool | None) -> Iterator[Callable[[bool], None]]:
    """A function to call after each run, with whether it failed. It draws on standard error."""
    console = Console(stderr=True)
    if shown is None:
        shown = console.is_terminal or console.is_jupyter
    if not shown:
        yield lambda failed: None
        return
    columns = (
        progress.BarColumn(),
        progress.TextColumn("{task.completed}/{task.total} runs, {task.fields[failures]} failed"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console, refresh_per_second=2, redirect_stdout=False) as bar:
        row = bar.add_task("", total=total, completed=done, failures=0)

        def advance(failed: bool) -> None:
            failures = bar.tasks[0].fields["failures"] + failed
            bar.update(row, advance=1, failures=failures)

        yield advance
