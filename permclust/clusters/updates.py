"""Kernels that bring a table of summed distances from one partition to the next, reading few rows.

Sums are float64, so adding and removing float32 rows is all but exact.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import ZERO, Floats, Ints, Matrix
from permclust_operators.jit import lean_inner_kernel, lean_kernel

NO_SLOT = -1
# Each slot has three runs of points: those that stay in it, enter it and leave it.
_STAY, _ENTER, _LEAVE, RUNS = range(4)
# How a slot's sums are brought up to date: not at all; by the points that moved; from all of its points;
# or as the totals less the other slots.
_KEEP, _ADJUST, _AFRESH, _REMAINDER = range(4)
_CANCELLED = 1e-8  # A difference below this share of the total has lost too many digits.
_LARGE_TABLE = 10**5  # Sums. Fewer are copied sooner than the last slot is found.


class Sums(NamedTuple):
    """``sums[c, j]`` is the total distance from point j to the points in slot c, and ``totals[j]`` to all.

    ``labels`` holds each point's slot. A slot of size 0 is free, and its row means nothing.
    """

    totals: Floats
    sums: Floats
    sizes: Ints
    labels: Ints

    def copy(self) -> "Sums":
        """A copy. That of a large table ends at the last slot in use, since thousands may be free."""
        used = slice(self.sizes.nonzero()[0][-1] + 1 if self.sums.size > _LARGE_TABLE else None)
        return Sums(self.totals, self.sums[used].copy(), self.sizes[used].copy(), self.labels.copy())


class Plan(NamedTuple):
    """Run r of slot c is ``points[bounds[i] : bounds[i + 1]]``, for i = c * RUNS + r."""

    points: Ints
    bounds: Ints
    methods: Ints
    slot_of: Ints
    votes: Ints
    scratch: Floats

    @classmethod
    def empty(cls, slots: int, n: int) -> "Plan":
        methods, slot_of, votes = np.empty((3, slots), dtype=np.int64)
        bounds = np.empty(RUNS * slots + 2, dtype=np.int64)
        return cls(np.empty(2 * n, dtype=np.int64), bounds, methods, slot_of, votes, np.empty(n))


@lean_kernel
def add_rows(distances: Matrix, points: Ints, sign: float, target: Floats, low: int) -> None:
    """Add ``sign`` times the rows of ``points``, from column ``low`` on, into ``target``."""
    high = low + len(target)
    in_eights, in_pairs = len(points) - len(points) % 8, len(points) - len(points) % 2
    for i in range(0, in_eights, 8):  # Eight rows at a time keep more reads from memory in flight.
        p, q = distances[points[i], low:high], distances[points[i + 1], low:high]
        r, s = distances[points[i + 2], low:high], distances[points[i + 3], low:high]
        t, u = distances[points[i + 4], low:high], distances[points[i + 5], low:high]
        v, w = distances[points[i + 6], low:high], distances[points[i + 7], low:high]
        for j in range(len(target)):
            first = np.float64(p[j]) + np.float64(q[j]) + np.float64(r[j]) + np.float64(s[j])
            second = np.float64(t[j]) + np.float64(u[j]) + np.float64(v[j]) + np.float64(w[j])
            target[j] += sign * (first + second)
    for i in range(in_eights, len(points), 2):
        has_partner = i < in_pairs
        p, q = distances[points[i], low:high], distances[points[i + has_partner], low:high]
        for j in range(len(target)):
            target[j] += sign * (np.float64(p[j]) + (np.float64(q[j]) if has_partner else 0.0))


@lean_inner_kernel
def clear(target: Floats) -> None:
    """``target[:] = 0``, which compiles far sooner as a loop."""
    for j in range(len(target)):
        target[j] = 0.0


@lean_kernel
def join(table: Sums, merges: Ints) -> None:
    """Join the clusters of each pair of points in ``merges``, by adding their sums."""
    sums, sizes, labels = table.sums, table.sizes, table.labels
    for i in range(len(merges)):
        a, b = labels[merges[i, 0]], labels[merges[i, 1]]
        sizes[b] += sizes[a]
        sizes[a] = 0
        source, target = sums[a], sums[b]
        for j in range(len(labels)):
            target[j] += source[j]
            labels[j] = b if labels[j] == a else labels[j]


@lean_kernel
def plan_update(table: Sums, wanted: Ints, plan: Plan) -> int:
    """Relabel to the partition ``wanted``, and plan `run_update`. Returns the number of rows to be read."""
    labels, sizes = table.labels, table.sizes
    points, bounds, methods, slot_of = plan.points, plan.bounds, plan.methods, plan.slot_of
    _match_slots(labels, wanted, slot_of, plan.votes, methods)

    # A counting sort of the points into runs. Each bound starts one run late, and is its own cursor.
    for i in range(len(bounds)):
        bounds[i] = 0
    for j in range(len(labels)):
        old, new = labels[j], slot_of[wanted[j]]
        bounds[new * RUNS + (_STAY if old == new else _ENTER) + 2] += 1
        if old != new:
            bounds[old * RUNS + _LEAVE + 2] += 1
    for i in range(2, len(bounds)):
        bounds[i] += bounds[i - 1]
    for j in range(len(labels)):
        old, new = labels[j], slot_of[wanted[j]]
        cursor = new * RUNS + (_STAY if old == new else _ENTER) + 1
        points[bounds[cursor]] = j
        bounds[cursor] += 1
        if old != new:
            cursor = old * RUNS + _LEAVE + 1
            points[bounds[cursor]] = j
            bounds[cursor] += 1
        labels[j] = new

    total_rows, most_rows, costliest, k = 0, 0, 0, 0
    for c in range(len(sizes)):
        stay = bounds[c * RUNS + _ENTER] - bounds[c * RUNS + _STAY]
        enter = bounds[c * RUNS + _LEAVE] - bounds[c * RUNS + _ENTER]
        leave = bounds[(c + 1) * RUNS] - bounds[c * RUNS + _LEAVE]
        afresh = sizes[c] == 0 or stay <= leave
        rows = enter + (stay if afresh else leave)
        methods[c] = _KEEP if rows == 0 else _AFRESH if afresh else _ADJUST
        sizes[c] = stay + enter
        k += sizes[c] > 0
        total_rows += rows
        if rows > most_rows:
            most_rows, costliest = rows, c
    if most_rows > 2 * k:  # Subtracting a slot's float64 sums costs about two rows of the matrix.
        methods[costliest] = _REMAINDER
        total_rows -= most_rows
    return total_rows


@lean_inner_kernel
def _match_slots(labels: Ints, wanted: Ints, slot_of: Ints, votes: Ints, holder: Ints) -> None:
    """Give each wanted cluster the slot that most of its points are in, or else a free one."""
    slots = len(slot_of)
    for c in range(slots):
        slot_of[c] = NO_SLOT
        holder[c] = NO_SLOT
        votes[c] = 0
    for j in range(len(labels)):  # Boyer and Moore's majority vote.
        c = wanted[j]
        if np.uint64(c) >= np.uint64(slots):
            raise ValueError("a label is beyond the problem's limit on the number of clusters")
        if votes[c] == 0:
            slot_of[c] = labels[j]
        votes[c] += 1 if slot_of[c] == labels[j] else -1
    for c in range(slots):
        slot = slot_of[c]
        if slot != NO_SLOT and (holder[slot] == NO_SLOT or votes[c] > votes[holder[slot]]):
            holder[slot] = c
    free = 0
    for c in range(slots):
        if slot_of[c] != NO_SLOT and holder[slot_of[c]] != c:
            while holder[free] != NO_SLOT:
                free += 1
            holder[free] = c
            slot_of[c] = free


@lean_kernel
def run_update(distances: Matrix, table: Sums, plan: Plan, low: int, high: int) -> None:
    """Carry out `plan_update` for the columns from ``low`` to ``high``."""
    sums, sizes, totals = table.sums, table.sizes, table.totals[low:high]
    points, bounds, methods = plan.points, plan.bounds, plan.methods
    for last in (False, True):  # The remainder needs every other slot to be done.
        for c in range(len(sizes)):
            if methods[c] == _KEEP or (methods[c] == _REMAINDER) != last:
                continue
            row = sums[c, low:high]
            stay, enter = bounds[c * RUNS + _STAY], bounds[c * RUNS + _ENTER]
            leave, end = bounds[c * RUNS + _LEAVE], bounds[(c + 1) * RUNS]
            if methods[c] == _AFRESH:
                clear(row)
                add_rows(distances, points[stay:leave], 1.0, row, low)
                continue
            if methods[c] == _ADJUST:
                add_rows(distances, points[enter:leave], 1.0, row, low)
                add_rows(distances, points[leave:end], -1.0, row, low)
            else:
                for j in range(len(row)):
                    row[j] = totals[j]
                for other in range(len(sizes)):
                    if other != c and sizes[other]:
                        part = sums[other, low:high]
                        for j in range(len(row)):
                            row[j] -= part[j]

            cancelled = 0
            for j in range(len(row)):
                cancelled += row[j] < _CANCELLED * totals[j]
            if cancelled:
                fresh = plan.scratch[low:high]
                clear(fresh)
                add_rows(distances, points[stay:leave], 1.0, fresh, low)
                for j in range(len(row)):
                    row[j] = fresh[j] if row[j] < _CANCELLED * totals[j] else row[j]


@lean_inner_kernel
def update(distances: Matrix, table: Sums, wanted: Ints, plan: Plan, most_rows: int) -> bool:
    """`plan_update`, and `run_update` too if that reads at most ``most_rows``. Returns whether it ran."""
    if plan_update(table, wanted, plan) > most_rows:
        return False
    run_update(distances, table, plan, ZERO, len(wanted))
    return True
