"""Turns finished runs into tables, tests, ranks, exports and the report."""
