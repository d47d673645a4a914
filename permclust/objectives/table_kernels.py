"""Kernels that keep, score and improve the k-by-n table of summed distances.

``sums[c, j]`` is the total distance from point j to the points in slot c. A slot of size 0 is free,
and its row means nothing. Sums are float64, so adding and removing float32 rows is all but exact.
These kernels call each other, so they share a file: Numba's cache misses edits in other files.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust_operators.jit import kernel, vector_kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Matrix = NDArray[np.float32]

PLAIN, POOLED, MACRO = range(3)

# Rows of `work`, for each point: the sum over its own cluster, and that cluster's size; the mean
# distance to the nearest other cluster, and its slot; the same, leaving out the pair in focus; the
# sums of the points on trial; and scratch space.
OWN, SIZE, NEAR, NEAR_SLOT, OTHER, OTHER_SLOT, DELTA, SPARE = range(8)
WORK_ROWS = 8

FAR = 1e200  # The distance to no cluster: beyond every mean, yet finite when multiplied by a size.
ZERO: Any = np.int64(0)  # A literal 0 has a type of its own in Numba, so its callee would be compiled twice.
GAIN = 1e-10  # Smaller differences of score are rounding.
TINY = 5  # A cluster this small may, in the raw problem, gain from points that are nowhere near it.


# Filling the table


@vector_kernel
def add_rows(distances: Matrix, points: Ints, sign: float, target: Floats, low: int) -> None:
    """Add ``sign`` times the rows of ``points``, from column ``low`` on, into ``target``."""
    high = low + len(target)
    whole = len(points) - len(points) % 4
    for i in range(0, whole, 4):
        p, q = distances[points[i], low:high], distances[points[i + 1], low:high]
        r, s = distances[points[i + 2], low:high], distances[points[i + 3], low:high]
        for j in range(len(target)):
            target[j] += sign * (np.float64(p[j]) + np.float64(q[j]) + np.float64(r[j]) + np.float64(s[j]))
    for i in range(whole, len(points)):
        p = distances[points[i], low:high]
        for j in range(len(target)):
            target[j] += sign * np.float64(p[j])


@kernel
def clear(target: Floats) -> None:
    for j in range(len(target)):
        target[j] = 0.0


@kernel
def plan_update(sizes: Ints, labels: Ints, wanted: Ints, plan: Ints) -> int:
    """Relabel to the partition ``wanted``, and note in ``plan`` how `run_update` brings the sums along.

    Each new cluster takes the slot that most of its points are in. ``plan`` gets the points sorted into
    runs, three for each slot: those that stay, enter and leave. Returns the number of rows to be read.
    """
    n, slots = len(labels), len(sizes)
    bounds, points = plan[: 3 * slots + 2], plan[6 * slots + 2 :]
    choice, votes = plan[3 * slots + 2 : 4 * slots + 2], plan[4 * slots + 2 : 5 * slots + 2]
    holder = plan[5 * slots + 2 : 6 * slots + 2]
    for i in range(6 * slots + 2):
        plan[i] = 0
    for j in range(n):  # Boyer and Moore's majority vote.
        c = wanted[j]
        if votes[c] == 0:
            choice[c] = labels[j] + 1
        votes[c] += 1 if choice[c] == labels[j] + 1 else -1
    for c in range(slots):
        if choice[c] and (holder[choice[c] - 1] == 0 or votes[c] > votes[holder[choice[c] - 1] - 1]):
            holder[choice[c] - 1] = c + 1
    free = 0
    for c in range(slots):
        if choice[c] and holder[choice[c] - 1] != c + 1:
            while holder[free]:
                free += 1
            holder[free], choice[c] = c + 1, free + 1
    for j in range(n):
        old, new = labels[j], choice[wanted[j]] - 1
        bounds[3 * new + 2 + (old != new)] += 1
        if old != new:
            bounds[3 * old + 4] += 1
    for i in range(2, len(bounds)):
        bounds[i] += bounds[i - 1]
    for j in range(n):
        old, new = labels[j], choice[wanted[j]] - 1
        run = 3 * new + 1 + (old != new)
        points[bounds[run]] = j
        bounds[run] += 1
        if old != new:
            points[bounds[3 * old + 3]] = j
            bounds[3 * old + 3] += 1
        labels[j] = new
    total, dearest = 0, 0
    for c in range(slots):
        stay, enter = bounds[3 * c + 1] - bounds[3 * c], bounds[3 * c + 2] - bounds[3 * c + 1]
        leave = bounds[3 * c + 3] - bounds[3 * c + 2]
        holder[c] = sizes[c] == 0 or stay <= leave  # Cheaper to sum afresh than to update.
        votes[c] = enter + (stay if holder[c] else leave)
        sizes[c] = stay + enter
        total += votes[c]
        if votes[c] > votes[dearest]:
            dearest = c
    # The dearest slot is the totals less the others, if that is cheaper.
    choice[0] = dearest if votes[dearest] > 2 * slots else -1
    return total - (votes[dearest] if choice[0] >= 0 else 0)


@vector_kernel
def run_update(
    distances: Matrix,
    totals: Floats,
    sums: Floats,
    sizes: Ints,
    plan: Ints,
    work: Floats,
    low: int,
    high: int,
) -> None:
    """Carry out `plan_update` for the columns from ``low`` to ``high``."""
    slots = len(sizes)
    points, derived, total = plan[6 * slots + 2 :], plan[3 * slots + 2], totals[low:high]
    for turn in range(slots + 1):
        c = turn if turn < slots else derived
        if c < 0 or turn == derived or sizes[c] == 0:
            continue
        stay, enter, leave, end = plan[3 * c], plan[3 * c + 1], plan[3 * c + 2], plan[3 * c + 3]
        row = sums[c, low:high]
        if c == derived:
            for j in range(len(row)):
                row[j] = total[j]
            for other in range(slots):
                if other != c and sizes[other]:
                    less = sums[other, low:high]
                    for j in range(len(row)):
                        row[j] -= less[j]
        elif plan[5 * slots + 2 + c]:
            clear(row)
            add_rows(distances, points[stay:leave], 1.0, row, low)
            continue
        elif enter < end:
            add_rows(distances, points[enter:leave], 1.0, row, low)
            add_rows(distances, points[leave:end], -1.0, row, low)
        else:
            continue
        lost = 0  # Entries whose digits a subtraction cancelled are summed afresh.
        for j in range(len(row)):
            lost += row[j] < 1e-8 * total[j]
        if lost:
            fresh = work[SPARE, low:high]
            clear(fresh)
            add_rows(distances, points[stay:leave], 1.0, fresh, low)
            for j in range(len(row)):
                row[j] = fresh[j] if row[j] < 1e-8 * total[j] else row[j]


# Scoring


@vector_kernel
def share(kind: int, own: float, size: float, near: float, total: float, n: float) -> float:
    """One point's silhouette, divided by its cluster's size for MACRO. a and b share a denominator."""
    a = own * (n - size) if kind == POOLED else own
    b = (total - own if kind == POOLED else near) * (size - 1.0)
    a, b = a if a > 0.0 and size > 1.0 else 0.0, b if b > 1e-300 else 0.0
    return (b - a) / ((a if a > b else b) * (size if kind == MACRO else 1.0) + 1e-300)


@vector_kernel
def measure(totals: Floats, sums: Floats, sizes: Ints, labels: Ints, work: Floats, kind: int) -> float:
    """Fill ``work``, with each point's share of the score in its SPARE row, and return the score."""
    own, size, near, slot, shares = work[OWN], work[SIZE], work[NEAR], work[NEAR_SLOT], work[SPARE]
    for j in range(len(labels)):
        own[j], size[j], near[j], slot[j] = sums[labels[j], j], sizes[labels[j]], FAR, -1.0
    k, n = 0, 0
    for c in range(len(sizes)):
        if sizes[c]:
            k, n = k + 1, n + sizes[c]
            row, scale = sums[c], 1.0 / sizes[c]
            for j in range(len(labels)):
                mean, best, was = row[j] * scale, near[j], slot[j]
                closer = (mean < best) & (labels[j] != c)
                near[j], slot[j] = mean if closer else best, np.float64(c) if closer else was
    score = 0.0
    for j in range(len(labels)):
        value = share(kind, own[j], size[j], near[j], totals[j], np.float64(n))
        shares[j] = value
        score += value
    if k < 2:
        clear(shares)
        return 0.0
    return score / (k if kind == MACRO else n)


@vector_kernel
def focus(sums: Floats, sizes: Ints, labels: Ints, work: Floats, spare: Ints, a: int, b: int) -> None:
    """Find each point's nearest cluster besides a and b, which no move between those two can change."""
    near, slot, other, other_slot = work[NEAR], work[NEAR_SLOT], work[OTHER], work[OTHER_SLOT]
    for j in range(len(labels)):
        other[j] = FAR if (slot[j] == a) | (slot[j] == b) else near[j]
        other_slot[j] = slot[j]
    count = 0
    for j in range(len(labels)):
        spare[count] = j
        count += other[j] == FAR
    for c in range(len(sizes)):
        if sizes[c] and c != a and c != b:
            row, scale = sums[c], 1.0 / sizes[c]
            for i in range(count):
                p = np.uint64(spare[i])
                if (row[p] * scale < other[p]) & (labels[p] != c):
                    other[p], other_slot[p] = row[p] * scale, c


@vector_kernel
def trial(
    totals: Floats,
    sums: Floats,
    sizes: Ints,
    labels: Ints,
    work: Floats,
    kind: int,
    a: int,
    b: int,
    moved: int,
) -> float:
    """The exact score, in O(n), after ``moved`` points go from a to b, the pair in focus.

    The points are already relabelled and their rows summed in DELTA, but the table is untouched.
    """
    own, size, other, delta, from_row, to_row = (
        work[OWN],
        work[SIZE],
        work[OTHER],
        work[DELTA],
        sums[a],
        sums[b],
    )
    size_a, size_b, n = np.float64(sizes[a] - moved), np.float64(sizes[b] + moved), np.float64(len(labels))
    scale_a, scale_b, gone = 1.0 / max(size_a, 1.0), 1.0 / size_b, size_a == 0.0
    score = 0.0
    for j in range(len(labels)):
        sum_a, sum_b, in_a, in_b = (
            from_row[j] - delta[j],
            to_row[j] + delta[j],
            labels[j] == a,
            labels[j] == b,
        )
        near, mine, many = other[j], own[j], size[j]
        mean_a, mean_b = FAR if in_a | gone else sum_a * scale_a, FAR if in_b else sum_b * scale_b
        near = mean_a if mean_a < near else near
        near = mean_b if mean_b < near else near
        mine = sum_a if in_a else sum_b if in_b else mine
        many = size_a if in_a else size_b if in_b else many
        score += share(kind, mine, many, near, totals[j], n)
    if kind != MACRO:
        return score / n
    k = -1 if gone else 0
    for c in range(len(sizes)):
        k += sizes[c] > 0
    return score / k


@vector_kernel
def commit(sums: Floats, sizes: Ints, labels: Ints, work: Floats, a: int, b: int, moved: int) -> None:
    """Make the move that `trial` scored. The pair stays in focus."""
    own, size, near, slot = work[OWN], work[SIZE], work[NEAR], work[NEAR_SLOT]
    other, other_slot, delta = work[OTHER], work[OTHER_SLOT], work[DELTA]
    for j in range(len(labels)):
        near[j], slot[j] = other[j], other_slot[j]
    for side in range(2):
        c, sign = (a, -1) if side == 0 else (b, 1)
        sizes[c] += sign * moved
        if sizes[c]:
            row, many, scale = sums[c], np.float64(sizes[c]), 1.0 / sizes[c]
            for j in range(len(labels)):
                value, inside, mine, was = row[j] + sign * delta[j], labels[j] == c, own[j], size[j]
                row[j], own[j], size[j] = value, value if inside else mine, many if inside else was
            for j in range(len(labels)):
                mean, best, was = row[j] * scale, near[j], slot[j]
                closer = (mean < best) & (labels[j] != c)
                near[j], slot[j] = mean if closer else best, np.float64(c) if closer else was


@kernel
def stage_merge(sums: Floats, labels: Ints, work: Floats, a: int, b: int) -> None:
    """Put all of a on trial in b."""
    row, delta = sums[a], work[DELTA]
    for j in range(len(labels)):
        delta[j] = row[j]
        labels[j] = b if labels[j] == a else labels[j]


@kernel
def score_merges(
    totals: Floats, sums: Floats, sizes: Ints, labels: Ints, work: Floats, spare: Ints, kind: int,
    merges: Ints, scores: Floats,
) -> None:  # fmt: skip
    """Join the clusters of each pair of points in ``merges``; ``scores[i]`` is the score after i joins."""
    scores[0] = measure(totals, sums, sizes, labels, work, kind)
    for i in range(len(merges)):
        a, b = labels[merges[i, 0]], labels[merges[i, 1]]
        focus(sums, sizes, labels, work, spare, a, b)
        stage_merge(sums, labels, work, a, b)
        scores[i + 1] = trial(totals, sums, sizes, labels, work, kind, a, b, sizes[a])
        commit(sums, sizes, labels, work, a, b, sizes[a])


@kernel
def score_partitions(
    distances: Matrix, totals: Floats, sums: Floats, sizes: Ints, labels: Ints, work: Floats, plan: Ints,
    kind: int, partitions: Ints, chosen: Ints, scores: Floats,
) -> None:  # fmt: skip
    """Score the ``chosen`` rows of ``partitions``, updating the table from each to the next."""
    for i in range(len(chosen)):
        plan_update(sizes, labels, partitions[chosen[i]], plan)
        run_update(distances, totals, sums, sizes, plan, work, ZERO, len(labels))
        scores[i] = measure(totals, sums, sizes, labels, work, kind)


# Local search


@kernel
def sift(keys: Floats, points: Ints, at: int, count: int) -> None:
    """Restore the max-heap of the first ``count`` entries, below position ``at``."""
    while 2 * at + 1 < count:
        child = 2 * at + 1
        if child + 1 < count and keys[child + 1] > keys[child]:
            child += 1
        if keys[child] <= keys[at]:
            return
        keys[at], keys[child] = keys[child], keys[at]
        points[at], points[child] = points[child], points[at]
        at = child


@kernel
def shift_border(
    distances: Matrix, totals: Floats, sums: Floats, sizes: Ints, labels: Ints, work: Floats, spare: Ints,
    kind: int, a: int, b: int, floor: int, tiny: int, tries: int, score: float,
    allowance: int,
) -> tuple[float, int]:  # fmt: skip
    """Move points from a to b, worst fitting first, while that raises the score.

    Each success doubles the group that is moved at once, and ``tries`` single failures in a row end it.
    Returns the score and the allowance left.
    """
    if sizes[a] == floor:
        return score, allowance
    keys, slot, anywhere = work[SPARE], work[NEAR_SLOT], sizes[b] <= tiny
    count = 0
    for j in range(len(labels)):
        spare[count] = j
        count += (labels[j] == a) & ((slot[j] == b) | anywhere)
    for i in range(count):
        keys[i] = work[OWN, spare[i]] / (work[NEAR, spare[i]] + 1e-300)
    for i in range(count // 2 - 1, -1, -1):
        sift(keys, spare, i, count)
    # Points leave the heap for the end of `spare`. Those from `top` on are dealt with.
    heap, top, batch, failures = count, count, 1, 0
    while failures < tries:
        batch = min(batch, top, sizes[a] - floor, allowance)
        if batch < 1:
            break
        while heap > top - batch:
            heap -= 1
            keys[0], keys[heap] = keys[heap], keys[0]
            spare[0], spare[heap] = spare[heap], spare[0]
            sift(keys, spare, ZERO, heap)
        points = spare[top - batch : top]
        clear(work[DELTA])
        add_rows(distances, points, 1.0, work[DELTA], ZERO)
        for i in range(batch):
            labels[points[i]] = b
        allowance -= batch
        found = trial(totals, sums, sizes, labels, work, kind, a, b, batch)
        if found > score + GAIN:
            commit(sums, sizes, labels, work, a, b, batch)
            score, top, batch, failures = found, top - batch, 2 * batch, 0
            continue
        for i in range(batch):
            labels[points[i]] = a
        if batch > 1:
            batch = (batch + 2) // 4
        else:
            top, failures = top - 1, failures + 1
    return score, allowance


@kernel
def promising_borders(sizes: Ints, labels: Ints, work: Floats, most: int) -> Floats:
    """A flat table that marks with -1, for each cluster, the ``most`` others that its points are keenest on.

    In many dimensions every cluster borders on every other, and trying them all would cost O(nk²) a sweep.
    """
    slots = len(sizes)
    keenness = np.zeros(slots * slots)
    for j in range(len(labels)):
        at = labels[j] * slots + max(0, np.int64(work[NEAR_SLOT, j]))
        keenness[at] = max(keenness[at], (work[OWN, j] + 1e-300) / (work[NEAR, j] + 1e-300) + 1e-300)
    for a in range(slots):
        for _ in range(most if sizes[a] else 0):
            best = a * slots
            for at in range(a * slots, (a + 1) * slots):
                best = at if keenness[at] > keenness[best] else best
            if keenness[best] <= 0.0:
                break
            keenness[best] = -1.0
    return keenness


@kernel
def descend(
    distances: Matrix, totals: Floats, sums: Floats, sizes: Ints, labels: Ints, work: Floats, spare: Ints,
    kind: int, tags: Ints, settled: Ints, salt: int, floor: int, fewest: int, tries: int, allowance: int,
) -> tuple[float, int, bool]:  # fmt: skip
    """One sweep over the pairs of clusters that border on each other: shift the border, or merge them.

    ``settled`` remembers, by a hash of their points' ``tags`` and ``salt``, pairs in which nothing helped.
    Returns the score, the allowance of trial moves left, and whether the partition changed.
    """
    slots, score = len(sizes), measure(totals, sums, sizes, labels, work, kind)
    start, k = score, 0
    names, borders = np.zeros(slots, np.int64), promising_borders(sizes, labels, work, min(slots, 2 * tries))
    for j in range(len(labels)):
        names[labels[j]] += tags[j]
    for c in range(slots):
        k += sizes[c] > 0
    # Clusters up to this size are offered every point, and not only those that are nearest to them.
    tiny = len(labels) if tries >= len(labels) else min(TINY, len(labels) // (2 * k)) * (floor == 1)
    for a in range(slots):
        for b in range(a + 1, slots):
            if min(sizes[a], sizes[b]) == 0 or (max(sizes[a], sizes[b]) == floor and k == fewest):
                continue
            if min(borders[a * slots + b], borders[b * slots + a]) >= 0.0 and min(sizes[a], sizes[b]) > tiny:
                continue
            name = (names[a] ^ names[b]) + salt
            if settled[name & (len(settled) - 1)] == name:
                continue
            if allowance < 2:
                return score, 0, True
            before = score
            focus(sums, sizes, labels, work, spare, a, b)
            allowance -= 1
            for side in range(2):
                score, allowance = shift_border(
                    distances, totals, sums, sizes, labels, work, spare, kind,
                    b if side else a, a if side else b, floor, tiny, tries, score, allowance,
                )  # fmt: skip
            if k > fewest and allowance > 0:
                for j in range(len(labels)):
                    spare[j] = labels[j]
                stage_merge(sums, labels, work, b, a)
                allowance -= 1
                found = trial(totals, sums, sizes, labels, work, kind, b, a, sizes[b])
                if found > score + GAIN:
                    commit(sums, sizes, labels, work, b, a, sizes[b])
                    score, k = found, k - 1
                else:
                    for j in range(len(labels)):
                        labels[j] = spare[j]
            if score > before:
                both, first = names[a] + names[b], 0
                for j in range(len(labels)):
                    first += tags[j] * (labels[j] == a)
                names[a], names[b] = first, both - first
            elif allowance > 0:
                settled[name & (len(settled) - 1)] = name
    return score, allowance, score > start


@kernel
def has_loose_cluster(sizes: Ints, labels: Ints, work: Floats) -> bool:
    """Whether a cluster of under half the mean size has a mean silhouette below zero."""
    total, k = np.zeros(len(sizes)), 0
    for j in range(len(labels)):
        total[labels[j]] += share(ZERO, work[OWN, j], work[SIZE, j], work[NEAR, j], 0.0, 0.0)
    for c in range(len(sizes)):
        k += sizes[c] > 0
    for c in range(len(sizes)):  # noqa: SIM110
        if 2 * k * sizes[c] < len(labels) and total[c] < 0.0:
            return True
    return False
