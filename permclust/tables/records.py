"""Finds where each row of delimited text starts, and how many cells it has, with no loop over the rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permclust import threads
from permclust._support import memory
from permclust._support.arrays import NO_ROWS, Ints
from permclust.tables import limits

_QUOTE, _LINE_BREAK = ord('"'), ord("\n")
_BYTES_A_LINE = 96  # In the arrays below.
_WINDOW = 2**20  # The bytes that are scanned at a time, in the processor's cache.


class Records(NamedTuple):
    """For each row: its first byte, the one after its last, its line, and its cells."""

    starts: Ints
    ends: Ints
    lines: Ints
    widths: Ints


def find_records(data: bytes, delimiter: int, first_line: int) -> Records:
    """The rows in ``data``. Delimiters and line breaks within quotes belong to their cell."""
    codes = np.frombuffer(data, np.uint8)
    edges = _edges_of_quotes(data, delimiter) if b'"' in data else NO_ROWS
    counts: list[int] = []

    def scan(start: int) -> tuple[Ints, Ints, int]:
        """A window's line breaks, its delimiters before each, and all of its delimiters."""
        window = codes[start : start + _WINDOW]
        breaks, is_delimiter = np.flatnonzero(window == _LINE_BREAK), window == delimiter
        counts.append(len(breaks))
        limits.check_shape(sum(counts), 1)
        first, last = edges.searchsorted([start, start + len(window)])
        if first < last or first % 2:
            lengths = np.diff(edges[first:last] - start, prepend=0, append=len(window))
            is_delimiter &= np.repeat(np.arange(first, last + 1) & 1 == 0, lengths)
        return start + breaks, *_counts_before(is_delimiter, breaks)

    breaks, before, n_delimiters = [], [], 0
    for found, within, count in threads.in_order(scan, range(0, len(data), _WINDOW)):
        breaks.append(found)
        before.append(n_delimiters + within)
        n_delimiters += count
    memory.require(_BYTES_A_LINE * sum(counts), f"finding the rows among {sum(counts):,} lines", "use fewer")
    ends, delimiters_before = (
        np.concatenate([*breaks, [len(data)]]),
        np.concatenate([*before, [n_delimiters]]),
    )

    edges_before = edges.searchsorted(ends)
    is_quoted = edges_before & 1 == 1
    # A cell of several lines must end at its quote, or two stray quotes could swallow the rows between.
    end_of_cell = re.compile(rb'"+ *(?![^\r\n%s])' % re.escape(bytes([delimiter])))
    for closing in np.unique(edges_before[is_quoted]).tolist():
        if closing == len(edges) or not end_of_cell.match(data, edges[closing]):
            line = first_line + ends.searchsorted(edges[closing - 1])
            raise ValueError(f"line {line} opens a quote that is not closed")
    lines = np.arange(first_line, first_line + len(ends))
    if is_quoted.any():
        lines = lines[np.append(True, ~is_quoted[:-1])]
        ends, delimiters_before = ends[~is_quoted], delimiters_before[~is_quoted]
    return Records(np.append(0, ends[:-1] + 1), ends, lines, 1 + np.diff(delimiters_before, prepend=0))


def _counts_before(marks: NDArray[np.bool_], places: Ints) -> tuple[Ints, int]:
    """How many ``marks`` are set before each place, and in all. As bits, they are counted 64 at a time."""
    bits = np.packbits(marks, bitorder="little")
    words = np.append(bits, np.zeros(-len(bits) % 8, dtype=np.uint8)).view("<u8")
    totals = np.bitwise_count(words).cumsum(dtype=np.int64)
    word, bit = places >> 6, (places & 63).view(np.uint64)
    return totals[word] - np.bitwise_count(words[word] >> bit), int(totals[-1])


def _edges_of_quotes(data: bytes, delimiter: int) -> Ints:
    """Where quoted text opens and closes, in turn, as the csv module and pandas read it.

    Only a run of an odd number of quotes counts. It closes what is open, and opens only at a cell's start.
    """
    codes = np.frombuffer(data, np.uint8)
    is_quote = codes == _QUOTE
    memory.require(64 * int(np.count_nonzero(is_quote)), "finding the quotes", "split the file")
    quotes = np.flatnonzero(is_quote)
    firsts = np.flatnonzero(np.diff(quotes, prepend=-2) > 1)
    runs = quotes[firsts[np.diff(firsts, append=len(quotes)) & 1 == 1]]
    previous = codes[runs - 1]
    starts_a_cell = (previous == delimiter) | (previous == _LINE_BREAK) | (runs == 0)
    if (previous == ord(" ")).any():
        starts_a_cell |= np.isin(runs, [match.end() for match in spaces_before_quotes(data, delimiter)])
    turns = np.cumsum(starts_a_cell)
    is_open = (turns - np.maximum.accumulate(np.where(starts_a_cell, 0, turns))) & 1 == 1
    return runs[np.diff(is_open, prepend=False)]


def spaces_before_quotes(data: bytes, delimiter: int) -> Iterator[re.Match[bytes]]:
    """The spaces at the start of a cell that come before a quote, as in ``1, "a, b"``."""
    return re.finditer(rb' (?<![^\n%s] ) *+(?=")' % re.escape(bytes([delimiter])), data)
