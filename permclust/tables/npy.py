"""NumPy's .npy files."""

import io

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from permclust._support.points import as_numbers, as_points
from permclust.tables.columns import choose, distinct_names
from permclust.tables.grid import Row
from permclust.tables.table import ReadOptions, Table


def array_table(data: bytes, options: ReadOptions, like: Table | None) -> Table:
    """An array of one or two dimensions, or a structured array of numbers. Pickles are never loaded."""
    array = np.load(io.BytesIO(data), allow_pickle=False)
    header = list(array.dtype.names) if array.dtype.names else None
    array = as_numbers(structured_to_unstructured(array) if header else array)
    first = options.skip_rows
    array = array.reshape(len(array), -1)[first : max(0, len(array) - (options.skip_footer or 0))]
    if len(array) == 0:
        raise ValueError("there are no rows")
    names = distinct_names(header, array.shape[1])
    used, left_out = choose(names, header, ["numbers"] * len(names), lambda c: array[:, c], options, like)

    def rows() -> list[Row]:
        return [Row(line, cells) for line, cells in enumerate(array.astype(float).tolist(), first + 1)]

    return Table(as_points(array[:, used]), names, header, used, left_out, [], rows)
