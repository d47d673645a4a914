"""Reads the points in a user's file, and writes its rows back with their clusters."""

from permclust.tables.read import read_table
from permclust.tables.table import ReadOptions, Table
from permclust.tables.write import check_output, write_table

__all__ = ["ReadOptions", "Table", "check_output", "read_table", "write_table"]
