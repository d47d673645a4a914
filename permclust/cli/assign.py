"""``permclust assign``: labels new rows by a saved model."""

from typing import Annotated, Any

import typer

from permclust.cli import options


@options.reads_a_table
def assign(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="What permclust cluster --save wrote.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A table with the columns that were clustered.")],
    output: options.Output = None,
    confidence: options.Confidence = False,
    as_json: options.Json = False,
    **dialect: Any,
) -> None:
    """Assign the rows of a table to the clusters of a saved model."""
    from permclust.cli import outputs, source
    from permclust.cli.assignments import Assignments
    from permclust.cli.console import print_json, show
    from permclust.model import load
    from permclust.tables import ReadOptions

    outputs.check_all([output], None, [], as_json, [model, new])
    saved = load(model)
    reading = ReadOptions(matrix=saved.data.metric == "precomputed", **dialect)
    found = Assignments(new, source.read(new, reading, saved.layout_of_files()), saved)
    wrote = "" if output is None else found.write(output, confidence)
    if as_json:
        print_json(found.as_dict())
    else:
        show(found.as_rows(wrote), stderr=output == "-")
