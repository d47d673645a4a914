"""Anneals a few neighbouring clusters at a time, and keeps what gains (Taillard and Voss, 2002).

Annealing seldom takes a centre far. So most regions begin with a relocation: one cluster is shared out, and
is founded again at a point that is badly served, which may be anywhere.
"""

import math
from typing import NamedTuple

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust.constraints.annealing import (
    FINAL_PASSES,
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

_NONE = -1
_RELOCATING = 0.9  # The share of the regions that begin so.
_NEARBY = 0.6  # The share of those in which the cluster is from near its new site.
_VICTIMS, _SITES = 3, 12  # Each is the most promising of up to this many.
_FEWEST_CLUSTERS, _MORE_CLUSTERS = 3, 3  # Around each end of a relocation, at least, and at random.
_MORE_POINTS = 16  # Small clusters are taken until they add about so many points.
_COOLEST, _HOTTEST = 1.0, 4.0  # Times the mean cost over the root of the mean size, as borders are that thin.
_PASSES = 3  # Many quick tries do better than a few careful ones.
_POINTS_A_VISIT = 16  # Finding a region's points reads every label, which is so much cheaper than a visit.


class Saved(NamedTuple):
    """The state before a region was annealed, and a number for each cluster to work with."""

    labels: Labels
    sites: Ints
    means: Floats
    by_cluster: Floats


@lean_kernel
def improve(
    costs: Costs, loads: Loads, labels: Labels, region: Region, saved: Saved, leniency: float, visits: int
) -> int:
    """Anneal regions until about so many ``visits`` to points have been made, and return their number.

    A region's loss is accepted by Metropolis' rule, at a temperature of ``leniency`` times a point's mean
    cost.
    """
    n, k, used = len(labels), len(costs.sites), 0
    while used < visits:
        site = _badly_served(costs, labels, region)
        may_relocate = draw(region) < _RELOCATING and not costs.is_pinned[site]
        victim = _victim(costs, labels, region, site) if may_relocate else _NONE
        _choose_region(costs, labels, region, saved, site, victim)

        count(loads, labels, region)
        excess, cost = total_excess(loads, region), total_cost(costs, labels, region)
        tolerated = cost - leniency * cost / region.counts[1] * math.log(draw(region))
        _copy(region, labels, costs.sites, costs.means, saved.labels, saved.sites, saved.means)
        if victim != _NONE and region.sizes[labels[site]] > 1:
            _relocate(costs, labels, region, victim, site)
        heat = _COOLEST * (_HOTTEST / _COOLEST) ** draw(region) * math.sqrt(k / n)
        used += n // _POINTS_A_VISIT + region.counts[1] * anneal(
            costs, loads, labels, region, heat, _PASSES, FINAL_PASSES
        )

        new_excess = total_excess(loads, region)
        if new_excess > excess or (new_excess == excess and total_cost(costs, labels, region) > tolerated):
            _pin_sites(costs, region, False)
            _copy(region, saved.labels, saved.sites, saved.means, labels, costs.sites, costs.means)
            _pin_sites(costs, region, True)
    return used


@lean_inner_kernel
def _choose_region(
    costs: Costs, labels: Labels, region: Region, saved: Saved, site: int, victim: int
) -> None:
    """The clusters around ``site``, and those around the ``victim``, with their points."""
    k, remoteness = len(costs.sites), saved.by_cluster
    size = int(_FEWEST_CLUSTERS + draw(region) * _MORE_CLUSTERS + _MORE_POINTS * k / len(labels))
    for c in range(k):
        remoteness[c] = cost_of(costs, site, c)
    region.counts[0] = 0
    _take(region, saved, labels[site])
    _take_nearest(region, saved, size)
    if victim != _NONE and remoteness[victim] < NEVER:
        for c in range(k):
            remoteness[c] = _between(costs, victim, c) if remoteness[c] < NEVER else NEVER
        _take(region, saved, victim)
        _take_nearest(region, saved, size)
    filled = 0
    for point in range(len(labels)):
        if remoteness[np.uint64(labels[point])] == NEVER:
            region.points[filled] = point
            filled += 1
    region.counts[1] = filled


@lean_inner_kernel
def _victim(costs: Costs, labels: Labels, region: Region, site: int) -> int:
    """A cluster whose centre is free, if one is drawn: one near ``site``, or the least useful of a few."""
    k, victim, least = len(costs.sites), _NONE, NEVER
    is_nearby = draw(region) < _NEARBY
    for _ in range(1 + (k // 4 if is_nearby else int(draw(region) * _VICTIMS))):
        c = int(draw(region) * k)
        if costs.is_free[c] and k > 1:
            loss = cost_of(costs, site, c) if is_nearby else _usefulness(costs, labels, c)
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
def _badly_served(costs: Costs, labels: Labels, region: Region) -> int:
    """Any point or, half of the time, the dearest of a few."""
    site, most = 0, -1.0
    for _ in range(1 + int(max(0.0, 2 * draw(region) - 1) * _SITES)):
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
def _relocate(costs: Costs, labels: Labels, region: Region, victim: int, site: int) -> None:
    """Move a centre.

    Its old points go to their nearest clusters.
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
def _pin_sites(costs: Costs, region: Region, is_pinned: bool) -> None:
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
