"""From a path to the points in its table."""

import gzip
import os
import sys
import zlib
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from permclust.columns import Layout, TypedTable
from permclust.columns.identifiers import are_whole
from permclust.columns.selection import amounts_in, find, select, select_like
from permclust.tables import formats, totals
from permclust.tables.spelt import Spelt
from permclust.tables.table import ReadOptions, Table

#: The days from 2000 to 2030, as a spreadsheet numbers them.
_FIRST_SERIAL_DATE, _LAST_SERIAL_DATE = 36526, 47848


def read_table(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, like: Layout | Table | None = None
) -> Table:
    """Read the points in a CSV, TSV, whitespace, .xlsx, .npy, Parquet or ARFF file, gzipped or not.

    Parameters
    ----------
    path
        The file, or "-" for standard input.
    options
        Overrides for what is otherwise worked out from the file.
    like
        A table, or its layout, whose columns the new one must have, as for points to classify.

    Raises
    ------
    ValueError
        For a bad cell or an ambiguous file. It names the file, the line, and the option that helps.
    """
    options = options or ReadOptions()
    layout = like.layout if isinstance(like, Table) else like
    if layout and not layout.has_header and len(layout.categories) == len(layout.used):
        options = replace(options, header=options.header or False)  # Text alone cannot show a header.
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else path
    notes: list[str] = []
    try:
        size = 0 if piped else os.path.getsize(path)
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as stream:
            source, for_excel = formats.typed(formats.content(stream, size), options, notes)
        return _chosen(source, options, layout, notes, for_excel)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{name}: {error}") from None
    except MemoryError as error:
        raise MemoryError(f"{name}: {str(error) or 'it is too large for the memory'}") from None


def _chosen(
    source: TypedTable, options: ReadOptions, like: Layout | None, notes: list[str], for_excel: bool
) -> Table:
    roles = {"weights": options.weights, "loads": options.loads}
    amounts = {role: amounts_in(source, name, role) for role, name in roles.items() if name is not None}
    excluded = dict.fromkeys(find(options.exclude, source.names), "excluded")
    excluded |= {column: f"the {role}" for role, column in amounts.items()}
    if like is None:
        chosen, declared = find(options.columns, source.names), find(options.categories, source.names)
        found = select(
            source,
            uses_text=False,
            chosen=chosen,
            declared=declared,
            excluded=excluded,
            is_matrix=options.matrix,
        )
    else:
        found = select_like(source, like)
    if like is None and isinstance(source, Spelt):
        measured = [column for column in found.layout.used if source.names[column] not in found.categories]
        if options.skip_footer is None and not options.matrix:
            totals.refuse_bare_totals(source, measured)
        notes = notes + ([] if options.columns else _date_notes(source, measured))

    numbers = {role: source.matrix([column])[:, 0] for role, column in amounts.items()}
    notes = [
        *notes,
        *found.notes,
        *(note for column in set(amounts.values()) for note in source.notes.get(column, ())),
    ]
    assert source.lines is not None
    return Table(
        found.points,
        found.layout,
        found.left_out,
        notes,
        source=source,
        lines=source.lines,
        weights=numbers.get("weights"),
        loads=numbers.get("loads"),
        for_excel=for_excel,
    )


def _date_notes(source: TypedTable, columns: list[int]) -> list[str]:
    """A note for each column of whole numbers that a spreadsheet would show as recent days."""
    notes = []
    for column in columns:
        values = source.numbers(column)
        if values[0] < _FIRST_SERIAL_DATE or not are_whole(values):
            continue
        if _FIRST_SERIAL_DATE <= np.nanmin(values) <= np.nanmax(values) <= _LAST_SERIAL_DATE:
            notes.append(
                f"Column {source.names[column]!r} may hold dates as a spreadsheet's serial numbers; "
                "if so, use --exclude."
            )
    return notes
