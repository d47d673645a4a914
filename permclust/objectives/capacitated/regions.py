"""Anneals a few neighbouring clusters at a time, and keeps what gains (Taillard and Voss, 2002).

Annealing seldom takes a centre far. So most regions begin with a relocation: one cluster is shared out, and
is founded again at a point that is badly served, which may be anywhere.
"""

from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.constraints.annealing import (
    NEVER,
    Costs,
    Loads,
    Region,
    anneal,
    cost_of,
    count,
    draw,
    total_cost,
    total_excess,
)
from permclust_operators.geometry import squared_distance
from permclust_operators.jit import lean_inner_kernel, lean_kernel
from permclust_operators.protocols import Labels

_ROUNDING = 1e-9


class Saved(NamedTuple):
    """The state before a region was annealed, and a number for each cluster to work with."""

    labels: Labels
    sites: Ints
    means: Floats
    by_cluster: Floats


@lean_kernel
def improve(
    costs: Costs, loads: Loads, labels: Labels, region: Region, saved: Saved, visits: int, P: Floats
) -> int:
    """Anneal regions until about so many ``visits`` to points have been made. Returns their number."""
    n, k, used = len(labels), len(costs.sites), 0
    while used < visits:
        site = int(draw(region) * n)
        victim = _victim(costs, labels, region, saved, site, P) if draw(region) < P[0] else -1
        if victim >= 0 and draw(region) < P[1]:
            site = _badly_served(costs, labels, region, P)
        victim = (
            -1
            if costs.is_pinned[site] or (len(costs.points) and _size(labels, labels[site]) == 1)
            else victim
        )
        size = int(P[2] + draw(region) * P[3] + P[9] * k / n)
        for c in range(k):
            saved.by_cluster[c] = cost_of(costs, site, c)
        region.counts[0] = 0
        _take(region, saved, labels[site])
        _take_nearest(region, saved, size)
        if victim >= 0:
            for c in range(k):
                saved.by_cluster[c] = _between(costs, victim, c) if saved.by_cluster[c] < NEVER else NEVER
            if saved.by_cluster[victim] < NEVER:
                _take(region, saved, victim)
                _take_nearest(region, saved, size)
        _gather(labels, region, saved)
        heat = P[4] * P[5] ** draw(region) * (k / n) ** 0.5
        used += n // 16 + region.counts[1] * _retry(
            costs, loads, labels, region, saved, victim, site, heat, int(P[6]), P[10]
        )
    return used


@lean_inner_kernel
def _size(labels: Labels, cluster: int) -> int:
    size = 0
    for label in labels:
        size += label == cluster
    return size


@lean_inner_kernel
def _retry(
    costs: Costs,
    loads: Loads,
    labels: Labels,
    region: Region,
    saved: Saved,
    victim: int,
    site: int,
    heat: float,
    n_passes: int,
    slack: float,
) -> int:
    count(costs, loads, labels, region)
    excess, cost = total_excess(loads, region), total_cost(costs, labels, region)
    _copy(region, labels, costs.sites, costs.means, saved.labels, saved.sites, saved.means)
    if victim >= 0:
        _relocate(costs, labels, region, victim, site)
    n_passes = anneal(costs, loads, labels, region, heat, n_passes)
    new_excess = total_excess(loads, region)
    if new_excess > excess or (
        new_excess == excess
        and total_cost(costs, labels, region) > cost - slack * cost / region.counts[1] * np.log(draw(region))
    ):
        _pin_sites(costs, region, 0)
        _copy(region, saved.labels, saved.sites, saved.means, labels, costs.sites, costs.means)
        _pin_sites(costs, region, 1)
    return n_passes


@lean_inner_kernel
def _victim(costs: Costs, labels: Labels, region: Region, saved: Saved, site: int, P: Floats) -> int:
    """A free cluster: one near ``site``, or the least useful of a few. -1 if none was drawn."""
    k, victim, least = len(costs.sites), -1, NEVER
    is_local = draw(region) < P[11]
    for _ in range(k // 4 + 1 if is_local else int(1 + draw(region) * P[7])):
        c = int(draw(region) * k)
        if costs.is_free[c] and k > 1:
            loss = cost_of(costs, site, c) if is_local else _usefulness(costs, labels, c)
            if loss < least:
                victim, least = c, loss
    return victim


@lean_inner_kernel
def _usefulness(costs: Costs, labels: Labels, cluster: int) -> float:
    """What a cluster's points would lose by going to their nearest others."""
    loss = 0.0
    for point in range(len(labels)):
        if labels[point] == cluster:
            least = NEVER
            for c in range(len(costs.sites)):
                least = min(least, cost_of(costs, point, c) if c != cluster else NEVER)
            loss += least - cost_of(costs, point, cluster)
    return loss


@lean_inner_kernel
def _badly_served(costs: Costs, labels: Labels, region: Region, P: Floats) -> int:
    """The dearest of a few points."""
    site, most = 0, -1.0
    for _ in range(int(1 + draw(region) * P[8])):
        point = int(draw(region) * len(labels))
        if cost_of(costs, point, labels[point]) > most:
            site, most = point, cost_of(costs, point, labels[point])
    return site


@lean_inner_kernel
def _between(costs: Costs, first: int, second: int) -> float:
    if len(costs.points):
        return squared_distance(costs.means[first], costs.means[second])
    return costs.matrix[costs.sites[first], costs.sites[second]]


@lean_inner_kernel
def _take(region: Region, saved: Saved, cluster: int) -> None:
    region.clusters[region.counts[0]] = cluster
    region.counts[0] += 1
    saved.by_cluster[cluster] = NEVER


@lean_inner_kernel
def _take_nearest(region: Region, saved: Saved, size: int) -> None:
    """Add to the region the clusters whose numbers in ``by_cluster`` are least."""
    remoteness = saved.by_cluster
    for _ in range(min(size, len(remoteness) - region.counts[0])):
        nearest = 0
        for c in range(len(remoteness)):
            nearest = c if remoteness[c] < remoteness[nearest] else nearest
        _take(region, saved, nearest)


@lean_inner_kernel
def _gather(labels: Labels, region: Region, saved: Saved) -> None:
    filled = 0
    for point in range(len(labels)):
        if saved.by_cluster[np.uint64(labels[point])] == NEVER:
            region.points[filled] = point
            filled += 1
    region.counts[1] = filled


@lean_inner_kernel
def _relocate(costs: Costs, labels: Labels, region: Region, victim: int, site: int) -> None:
    """Move a centre.

    Its old points go to their nearest clusters, and it takes those that it is nearest to.
    """
    if len(costs.points):
        for axis in range(costs.means.shape[1]):
            costs.means[victim, axis] = costs.points[site, axis]
    else:
        costs.is_pinned[costs.sites[victim]], costs.is_pinned[site] = 0, 1
        costs.sites[victim] = site
    for point in region.points[: region.counts[1]]:
        own = labels[point]
        if point == site:
            labels[point] = victim
        elif own == victim:
            for c in region.clusters[: region.counts[0]]:
                labels[point] = (
                    c if cost_of(costs, point, c) < cost_of(costs, point, labels[point]) else labels[point]
                )


@lean_inner_kernel
def _pin_sites(costs: Costs, region: Region, is_pinned: int) -> None:
    if not len(costs.points):
        for c in region.clusters[: region.counts[0]]:
            costs.is_pinned[costs.sites[c]] = is_pinned


@lean_inner_kernel
def _copy(
    region: Region,
    labels: Labels,
    sites: Ints,
    means: Floats,
    to_labels: Labels,
    to_sites: Ints,
    to_means: Floats,
) -> None:
    for point in region.points[: region.counts[1]]:
        to_labels[point] = labels[point]
    for c in region.clusters[: region.counts[0]]:
        to_sites[c] = sites[c]
        for axis in range(means.shape[1]):
            to_means[c, axis] = means[c, axis]
