"""Reads the points in a user's file, and writes its rows back with their clusters.

`read` picks the format, whose module makes a `Grid` of cells. `assemble` takes every grid through
the same steps: `header`, `body`, `numbers`, `columns` and `totals`.
"""

from permclust.tables.read import read_table
from permclust.tables.table import Layout, ReadOptions, Table
from permclust.tables.write import check_output, write_table

__all__ = ["Layout", "ReadOptions", "Table", "check_output", "read_table", "write_table"]
