"""Each cluster's profile, in words and as JSON."""

import math
from dataclasses import asdict
from typing import Any

from permclust.automatic.profiles import Profile, Trait
from permclust.tables import Table
from permclust.tables.cells import MISSING
from permclust.tables.grid import as_cell, written

_MOST_DESCRIBED = 12  # With more clusters, the summary describes the largest.
_MOST_TEXTS = 3
_LONGEST_TEXT = 40
_DIGITS = 4


def as_rows(profiles: list[Profile], table: Table) -> list[tuple[str, str]]:
    """A few labelled lines for each cluster."""
    largest = sorted(profiles, key=lambda profile: -profile.size)[:_MOST_DESCRIBED]
    rows = []
    for profile in sorted(largest, key=lambda profile: profile.cluster):
        size = f"{profile.size:,} point{'s' * (profile.size > 1)}"
        rows.append((f"cluster {profile.cluster}", f"{size}{_example(profile, table)}"))
        rows += [("", f"  {_name(trait, table)}: {_in_words(trait)}") for trait in profile.traits]
    if len(profiles) > len(largest):
        rows.append(("", f"--json describes the {len(profiles) - len(largest):,} smaller clusters too"))
    return rows


def as_dicts(profiles: list[Profile], table: Table) -> list[dict[str, Any]]:
    """Every profile as plain values."""
    return [
        {
            "cluster": profile.cluster,
            "size": profile.size,
            "typical_row": profile.typical_row,
            "typical_line": None if profile.typical_row is None else int(table.lines[profile.typical_row]),
            "traits": [asdict(trait) | {"column": _name(trait, table)} for trait in profile.traits],
        }
        for profile in profiles
    ]


def _name(trait: Trait, table: Table) -> str:
    return trait.column if isinstance(trait.column, str) else table.columns[trait.column]


def _example(profile: Profile, table: Table) -> str:
    return "" if profile.typical_row is None else f", such as {row_in_words(profile.typical_row, table)}"


def row_in_words(row: int, table: Table) -> str:
    """A row's line, and its first cells of text, which often say what it is."""
    shown = texts_of(row, table)
    return f"line {table.lines[row]}" + (f" ({', '.join(shown)})" if shown else "")


def texts_of(row: int, table: Table) -> list[str]:
    """A row's first cells of text."""
    columns = [column for column, name in enumerate(table.layout.names) if table.left_out.get(name) == "text"]
    cells = [table.source.values(column, slice(row, row + 1))[0] for column in columns[:_MOST_TEXTS]]
    texts = [" ".join(written(as_cell(cell)).split())[:_LONGEST_TEXT] for cell in cells]
    return [text for text in texts if text not in MISSING]


def _in_words(trait: Trait) -> str:
    shares = f"in {trait.share:.0%}, against {trait.share_elsewhere:.0%} of the others"
    if trait.low is None or trait.high is None:
        return f"{trait.typical} {shares}"
    typical, overall = float(trait.typical), float(trait.overall)
    detail = (trait.high - trait.low) or abs(typical - overall)
    low, high = _number(trait.low, detail), _number(trait.high, detail)
    if typical == overall:
        return f"{low} {shares}" if low == high else f"{low} to {high} {shares}"
    usual = "" if low == high else f"mostly {low} to {high}; "
    return f"{trait.kind}, {_number(typical, detail)} ({usual}{_number(overall, detail)} overall)"


def _number(value: float, detail: float) -> str:
    """A few digits of ``value``, and more where they are needed to show a difference of ``detail``."""
    if not value:
        return "0"
    whole_digits = math.floor(math.log10(abs(value))) + 1
    for_detail = whole_digits - math.floor(math.log10(detail)) + 1 if 0 < detail < math.inf else 0
    return f"{value:.{min(max(_DIGITS, whole_digits, for_detail), 15)}g}"
