"""Lists and counts, for messages."""

from collections.abc import Sequence


def listed(items: Sequence[str], most: int = 30) -> str:
    """The first ``most`` items with commas, and how many more there are."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str) -> str:
    """As in "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
