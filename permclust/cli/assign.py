"""``permclust assign``: labels new rows by a saved model."""

import json
from typing import Annotated

import typer

from permclust.cli import options


def assign(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="What permclust cluster --save wrote.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A table with the columns that were clustered.")],
    output: options.Output = None,
    as_json: options.Json = False,
    header: options.Header = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    skip_rows: options.SkipRows = 0,
    skip_footer: options.SkipFooter = None,
) -> None:
    """Assign the rows of a table to the clusters of a saved model."""
    from permclust.cli import outputs, source, summary
    from permclust.cli.console import show, tell
    from permclust.model import load
    from permclust.tables import ReadOptions, check_output

    if output == "-" and as_json:
        raise ValueError("only one of --json and --output - can have standard output")
    if output not in (None, "-"):
        check_output(str(output))
        outputs.check_paths([output], [model, new])
    saved = load(model)
    reading = ReadOptions(
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        header=header,
        sheet=sheet,
        skip_rows=skip_rows,
        skip_footer=skip_footer,
        matrix=saved.data.metric == "precomputed",
    )
    table = source.read(new, reading, like=saved.layout_of_files())
    found = summary.Assignments(table, source.labels_for(table, saved, new), saved)
    if output is not None:
        found.column = outputs.write_rows(output, table, found.labels)
    if as_json:
        for note in found.notes:
            tell(f"Note: {note}")
        print(json.dumps(found.as_dict(), allow_nan=False))
    else:
        show(found.as_rows(output), stderr=output == "-")
