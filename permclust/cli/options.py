"""The panels of ``--help``, and the options that the subcommands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer


def _panel(title: str) -> Any:
    def option(text: str, *names: str, **more: Any) -> Any:
        return typer.Option(*names, help=text, rich_help_panel=title, **more)

    return option


search = _panel("Search")
rules = _panel("Rules")
territory = _panel("Territories")
writing = _panel("Output")
reading = _panel("Reading the file")

File = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="CSV, TSV, whitespace, .xlsx, .npy, Parquet or ARFF; - for standard input."
    ),
]
Seed = Annotated[int, search("The same seed gives the same result.", min=0, metavar="N")]
MustLink = Annotated[
    str | None, rules("A file of pairs of FILE's line numbers that must share a cluster.", metavar="PAIRS")
]
CannotLink = Annotated[str | None, rules("The same, for pairs that must not.", metavar="PAIRS")]
Plot = Annotated[str | None, writing("Save a plot: .png, .svg or .pdf.", metavar="OUT")]
Chosen = Annotated[
    list[str] | None, reading("The columns to use: names or numbers. Text is a category.", metavar="A,B")
]
Excluded = Annotated[list[str] | None, reading("Columns to leave out.", metavar="A,B")]
Categories = Annotated[
    list[str] | None, reading("Columns to use as categories, even if they hold numbers.", metavar="A,B")
]
Output = Annotated[
    str | None,
    writing(
        "Write the rows with a cluster column: .csv, .tsv, .xlsx or .parquet.",
        "--output",
        "-o",
        metavar="OUT",
    ),
]
Confidence = Annotated[
    bool, writing("Add the chance that each label is right to the output.", "--confidence")
]
Json = Annotated[bool, writing("Print one JSON object instead of the summary.", "--json")]
_DIALECT = {
    "header": (
        bool | None,
        reading("Whether there is a row of names.", "--header/--no-header", show_default=False),
        None,
    ),
    "delimiter": (str | None, reading("One character, tab or space.", metavar="CHAR"), None),
    "decimal": (str | None, reading("The decimal mark: . or ,", metavar="CHAR"), None),
    "encoding": (str | None, reading("Such as cp1251 or shift_jis.", metavar="NAME"), None),
    "sheet": (str | None, reading("A workbook's sheet, by name or number.", metavar="NAME"), None),
    "skip_rows": (int, reading("Lines to pass over at the top.", min=0, metavar="N", show_default=False), 0),
    "skip_footer": (int | None, reading("Rows to pass over at the bottom.", min=0, metavar="N"), None),
}


def reads_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give ``command`` the options that say how a file is laid out. It takes them as ``**dialect``."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
        )
        for name, (kind, option, default) in _DIALECT.items()
    ]
    vars(command)["__signature__"] = inspect.Signature([*own, *shared])
    return command
