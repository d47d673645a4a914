"""Prints text that may hold a user's names and cells, as it is and never as markup."""

import json
import re
import sys
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

INTERRUPTED = 130

_OPTIONS = {
    "n_clusters": "--clusters",
    "n_groups": "--groups",
    "min_clusters": "--min-clusters",
    "max_clusters": "--max-clusters",
    "min_cluster_size": "--min-cluster-size",
    "max_cluster_size": "--max-cluster-size",
    "min_load": "--min-load",
    "max_load": "--max-load",
    "must_link": "--must-link",
    "cannot_link": "--cannot-link",
    "sample_weight": "--weights",
    "memory_limit": "--memory-limit",
}


def tell(message: str) -> None:
    """Print ``message`` on standard error."""
    print(_printable(message, sys.stderr.encoding), file=sys.stderr)


def show(rows: list[tuple[str, str]], stderr: bool = False) -> None:
    """Print labelled rows. In a terminal they wrap; in a file each stays on one line."""
    console = Console(stderr=stderr)
    rows = [(label, _printable(text, console.encoding)) for label, text in rows]
    if not console.is_terminal:
        print(*(f"{label:<9} {text}" for label, text in rows), sep="\n", file=console.file)
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(Text(label), Text(text, style="yellow" if label == "note" else ""))
    console.print(table)


def print_json(document: dict[str, Any]) -> None:
    """Print ``document``, and its notes on standard error."""
    for note in document["notes"]:
        tell(f"Note: {note}")
    print(json.dumps(document, allow_nan=False))


def explain(error: BaseException) -> str:
    """The message for an error that a user can mend."""
    named = isinstance(error, OSError) and error.filename and error.strerror
    text = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and named else str(error)
    return " ".join([text or type(error).__name__, *getattr(error, "__notes__", ())])


def in_options(message: str) -> str:
    """A message of the library, with each setting spelt as the command's option."""
    message = re.sub(r'\bmetric="(\w+)"', r"--metric \1", message)
    return re.sub(rf"\b({'|'.join(_OPTIONS)})\b", lambda match: _OPTIONS[match[1]], message)


def _printable(text: str, encoding: str | None) -> str:
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")
