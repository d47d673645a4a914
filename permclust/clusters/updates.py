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
    """``sums[c, j]`` is the weighted distance from point j to the points in slot c, and ``totals[j]`` to all.

    ``labels`` holds each point's slot. A slot's size is the sum of its points' ``counts``, and its mass that
    of their ``weights``. A slot of size 0 is free, and its row means nothing.
    """

    totals: Floats
    sums: Floats
    sizes: Ints
    masses: Floats
    labels: Ints
    counts: Ints
    weights: Floats

    def copy(self) -> "Sums":
        """A copy. That of a large table ends at the last slot in use, since thousands may be free."""
        used = slice(self.sizes.nonzero()[0][-1] + 1 if self.sums.size > _LARGE_TABLE else None)
        sums, sizes, masses = self.sums[used].copy(), self.sizes[used].copy(), self.masses[used].copy()
        return Sums(self.totals, sums, sizes, masses, self.labels.copy(), self.counts, self.weights)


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
def add_rows(distances: Matrix, weights: Floats, points: Ints, sign: float, target: Floats, low: int) -> None:
    """Add ``sign`` times the weighted rows of ``points``, from column ``low`` on, into ``target``."""
    high = low + len(target)
    in_eights = len(points) - len(points) % 8
    for i in range(0, in_eights, 8):  # Eight rows at a time keep more reads from memory in flight.
        a, b, c, d = points[i], points[i + 1], points[i + 2], points[i + 3]
        e, f, g, h = points[i + 4], points[i + 5], points[i + 6], points[i + 7]
        row_a, row_b = distances[a, low:high], distances[b, low:high]
        row_c, row_d = distances[c, low:high], distances[d, low:high]
        row_e, row_f = distances[e, low:high], distances[f, low:high]
        row_g, row_h = distances[g, low:high], distances[h, low:high]
        weight_a, weight_b, weight_c, weight_d = weights[a], weights[b], weights[c], weights[d]
        weight_e, weight_f, weight_g, weight_h = weights[e], weights[f], weights[g], weights[h]
        for j in range(len(target)):
            first = weight_a * row_a[j] + weight_b * row_b[j] + weight_c * row_c[j] + weight_d * row_d[j]
            second = weight_e * row_e[j] + weight_f * row_f[j] + weight_g * row_g[j] + weight_h * row_h[j]
            target[j] += sign * (first + second)
    for i in range(in_eights, len(points), 2):
        has_partner = i + 1 < len(points)
        a, b = points[i], points[i + has_partner]
        row_a, row_b = distances[a, low:high], distances[b, low:high]
        weight_a, weight_b = weights[a], weights[b] * has_partner
        for j in range(len(target)):
            target[j] += sign * (weight_a * row_a[j] + weight_b * row_b[j])


@lean_inner_kernel
def clear(target: Floats) -> None:
    """``target[:] = 0``, which compiles far sooner as a loop."""
    for j in range(len(target)):
        target[j] = 0.0


@lean_kernel
def join(table: Sums, merges: Ints) -> None:
    """Join the clusters of each pair of points in ``merges``, by adding their sums."""
    sums, sizes, masses, labels = table.sums, table.sizes, table.masses, table.labels
    for i in range(len(merges)):
        a, b = labels[merges[i, 0]], labels[merges[i, 1]]
        sizes[b] += sizes[a]
        masses[b] += masses[a]
        sizes[a], masses[a] = 0, 0.0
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
        size, mass = 0, 0.0
        for i in range(bounds[c * RUNS + _STAY], bounds[c * RUNS + _LEAVE]):
            member = np.uint64(points[i])
            size += table.counts[member]
            mass += table.weights[member]
        sizes[c], table.masses[c] = size, mass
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
                add_rows(distances, table.weights, points[stay:leave], 1.0, row, low)
                continue
            if methods[c] == _ADJUST:
                add_rows(distances, table.weights, points[enter:leave], 1.0, row, low)
                add_rows(distances, table.weights, points[leave:end], -1.0, row, low)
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
                add_rows(distances, table.weights, points[stay:leave], 1.0, fresh, low)
                for j in range(len(row)):
                    row[j] = fresh[j] if row[j] < _CANCELLED * totals[j] else row[j]


@lean_inner_kernel
def update(distances: Matrix, table: Sums, wanted: Ints, plan: Plan, most_rows: int) -> bool:
    """`plan_update`, and `run_update` too if that reads at most ``most_rows``. Returns whether it ran."""
    if plan_update(table, wanted, plan) > most_rows:
        return False
    run_update(distances, table, plan, ZERO, len(wanted))
    return True
