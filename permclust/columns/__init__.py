"""Says what each column of a table is, and turns those that are used into rows of numbers.

A frame, an array or a file becomes a `TypedTable`. `selection` chooses its columns, and describes them in a
`Layout`, by which `points` reads those rows and any later ones.
"""

from permclust.columns.layout import Columns, Layout
from permclust.columns.points import Selection, as_new_rows, as_points
from permclust.columns.table import Kind, TypedTable

__all__ = ["Columns", "Kind", "Layout", "Selection", "TypedTable", "as_new_rows", "as_points"]
