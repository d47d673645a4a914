"""The panels of ``--help``, and the options that ``cluster`` and ``assign`` share."""

from typing import Annotated, Any

import typer


def _panel(title: str) -> Any:
    def option(text: str, *names: str, **more: Any) -> Any:
        return typer.Option(*names, help=text, rich_help_panel=title, **more)

    return option


search = _panel("Search")
rules = _panel("Rules")
writing = _panel("Output")
reading = _panel("Reading the file")

Output = Annotated[
    str | None,
    writing(
        "Write the rows with a cluster column: .csv, .tsv, .xlsx or .parquet.",
        "--output",
        "-o",
        metavar="OUT",
    ),
]
Json = Annotated[bool, writing("Print one JSON object instead of the summary.", "--json")]
Header = Annotated[
    bool | None, reading("Whether there is a row of names.", "--header/--no-header", show_default=False)
]
Delimiter = Annotated[str | None, reading("One character, tab or space.", metavar="CHAR")]
Decimal = Annotated[str | None, reading("The decimal mark: . or ,", metavar="CHAR")]
Encoding = Annotated[str | None, reading("Such as cp1251 or shift_jis.", metavar="NAME")]
Sheet = Annotated[str | None, reading("A workbook's sheet, by name or number.", metavar="NAME")]
SkipRows = Annotated[int, reading("Lines to pass over at the top.", min=0, metavar="N", show_default=False)]
SkipFooter = Annotated[int | None, reading("Rows to pass over at the bottom.", min=0, metavar="N")]
