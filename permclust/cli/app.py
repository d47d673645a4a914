"""The subcommands, and how each of them ends."""

import functools
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any

import typer

from permclust.cli.assign import assign
from permclust.cli.balance import balance
from permclust.cli.cluster import cluster
from permclust.cli.console import INTERRUPTED, explain, tell
from permclust.cli.experiments import report, run

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("permclust", version("permclust"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Clustering by permutation search. Start with: permclust cluster FILE"""


def _with_one_message(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(**options: Any) -> None:
        try:
            command(**options)
        except KeyboardInterrupt as interrupt:
            tell(f"Interrupted: {interrupt}." if interrupt.args else "Interrupted.")
            raise typer.Exit(INTERRUPTED) from None
        except BrokenPipeError:
            raise  # Typer ends quietly, as a command in a pipeline should.
        except (ValueError, TypeError, OSError, MemoryError) as error:
            tell(f"Error: {explain(error)}")
            raise typer.Exit(1) from None

    return guarded


for _command in (cluster, assign, balance, run, report):
    app.command()(_with_one_message(_command))


def main() -> None:
    """Run the command on ``sys.argv``."""
    app(prog_name="permclust")
