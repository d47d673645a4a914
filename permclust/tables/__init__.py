"""Reads the points in a user's file, and writes its rows back with their clusters.

Each format's module makes a `TypedTable`, of which `columns/` chooses the columns. Text and workbooks get
there through a `Grid` of cells, in which `assemble` finds the header and the body.
"""

from permclust.columns import Layout
from permclust.tables.read import read_table
from permclust.tables.table import ReadOptions, Table
from permclust.tables.write import check_output, write_table

__all__ = ["Layout", "ReadOptions", "Table", "check_output", "read_table", "write_table"]
