"""Finds the rules that plainly contradict each other. To find every contradiction is NP-hard."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from permclust._support.arrays import Ints
from permclust._support.words import listed
from permclust.constraints.capacity import ROUNDING
from permclust.constraints.links import adjacency
from permclust.constraints.rules import Rules
from permclust.problem.specification import Specification

_ROWS_SHOWN = 12


def first_contradiction(rules: Rules, asked: Specification) -> str | None:
    """Why no partition can keep the ``rules`` and the limits, or None if no reason is seen."""
    if not rules.constraints:
        return None
    for reasons in (
        _in_pairs(rules),
        _in_centres(rules, asked),
        _in_loads(rules, asked),
        _in_sizes(rules, asked),
        _in_k(rules, asked),
    ):
        if (reason := next(reasons, None)) is not None:
            return reason
    return None


def _in_pairs(rules: Rules) -> Iterator[str]:
    groups = rules.links.group_of[rules.cannot_link]
    for first, second in rules.cannot_link[groups[:, 0] == groups[:, 1]].tolist():
        if first == second:
            yield f"cannot_link parts row {first} from itself"
        else:
            chain = _listed(_chain(rules, first, second))
            yield f"cannot_link parts rows {first} and {second}, but must_link joins them, by rows {chain}"


def _in_centres(rules: Rules, asked: Specification) -> Iterator[str]:
    if len(rules.centres) > (asked.most or rules.n):
        yield f"there are {len(rules.centres)} centres, but {_limit_on_k(asked)}={asked.most}"
    groups = rules.links.group_of[rules.centres]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        first, second = rules.centres[groups == group][:2].tolist()
        chain = _listed(_chain(rules, first, second))
        yield f"rows {first} and {second} are centres, but must_link joins them, by rows {chain}"


def _in_loads(rules: Rules, asked: Specification) -> Iterator[str]:
    if (capacity := rules.bounded_loads) is None:
        return
    for low, high in np.broadcast(capacity.least, capacity.most):
        if low > high:
            yield f"min_load={_amount(low)} is more than max_load={_amount(high)}"
    group_of, total = rules.links.group_of, f"the loads add up to {_amount(capacity.loads.sum())}"
    rooms = np.full(group_of.max() + 1, np.max(capacity.most), float)
    rooms[group_of[rules.centres]] = capacity.most
    loads = np.bincount(group_of, capacity.loads)
    if (loads > rooms * (1 + ROUNDING)).any():
        group = (loads - rooms).argmax()
        rows = np.flatnonzero(group_of == group)
        subject = (
            f"row {rows[0]} has" if len(rows) == 1 else f"must_link joins rows {_listed(rows)}, which have"
        )
        load, limit = _amount(loads[group]), _amount(rooms[group])
        yield f"{subject} a load of {load}, which is more than max_load={limit}"
    if asked.most is not None:
        room = np.broadcast_to(capacity.most, asked.most).sum()
        if capacity.loads.sum() > room * (1 + ROUNDING):
            in_all = _in_all(_limit_on_k(asked), asked.most, "max_load", capacity.most)
            yield f"{total}, but {in_all} only {_amount(room)}"
    fewest = max(asked.fewest, rules.fewest_clusters)
    needed = np.sum(capacity.least) if np.ndim(capacity.least) else fewest * capacity.least
    if capacity.loads.sum() < needed * (1 - ROUNDING):
        yield f"{total}, but {_in_all('k', fewest, 'min_load', capacity.least)} {_amount(needed)}"


def _in_all(k_name: str, k: int, name: str, limit: Any) -> str:
    return (
        f"the entries of {name} add up to"
        if np.ndim(limit)
        else f"{k_name}={k} times {name}={_amount(limit)} is"
    )


def _amount(load: Any) -> str:
    return f"{float(load):,.10g}"


def _limit_on_k(asked: Specification) -> str:
    return "n_clusters" if asked.n_clusters else "max_clusters"


def _in_sizes(rules: Rules, asked: Specification) -> Iterator[str]:
    links, floor = rules.links, asked.min_cluster_size or 1
    if rules.max_size is not None and floor > rules.max_size:
        yield f"min_cluster_size={floor} is more than max_cluster_size={rules.max_size}"
    heaviest = links.weights.argmax()
    if links.weights[heaviest] > rules.ceiling:
        rows = np.flatnonzero(links.group_of == heaviest)
        yield (
            f"must_link joins {len(rows)} rows, which is more than max_cluster_size={rules.max_size}: "
            f"rows {_listed(rows)}"
        )


def _in_k(rules: Rules, asked: Specification) -> Iterator[str]:
    weights, floor = rules.links.weights, asked.min_cluster_size or 1
    fewest = asked.n_clusters or asked.min_clusters or 1
    at_least = f"{'n_clusters' if asked.n_clusters else 'min_clusters'}={fewest}"
    if len(weights) < fewest <= rules.n:
        yield f"{at_least}, but must_link joins the rows into fewer groups: {len(weights)}"
    fillable = int(np.minimum(weights, floor).sum()) // floor  # A group's other rows fill no second cluster.
    if fillable < fewest <= rules.n // floor:
        yield f"{at_least}, but must_link leaves rows for only {fillable} of min_cluster_size={floor}"

    if asked.most is not None:
        yield from _too_few_clusters(rules, asked.most, _limit_on_k(asked))
    if 0 < fillable < rules.fewest_clusters:
        names = " and ".join(rule.name for rule in rules.constraints)
        yield (
            f"at least {rules.fewest_clusters} clusters are needed for {names}, "
            f"but the {rules.n} rows can fill only {fillable} of min_cluster_size={floor}"
        )


def _too_few_clusters(rules: Rules, most: int, name: str) -> Iterator[str]:
    if most * rules.ceiling < rules.n:
        yield f"{name}={most} times max_cluster_size={rules.max_size} is less than the {rules.n} rows"
    if len(rules.clique) > most:
        yield (
            f"{name}={most}, but cannot_link needs {len(rules.clique)} clusters: "
            f"no two of rows {_listed(rules.clique)} may share one"
        )
    if rules.n_large_groups > most:
        yield (
            f"{name}={most}, but must_link makes {rules.n_large_groups} groups, "
            f"no two of which fit in max_cluster_size={rules.max_size}"
        )


def _chain(rules: Rules, first: int, last: int) -> Ints:
    """A shortest chain of must-links between two rows."""
    from scipy.sparse import csgraph

    _, towards_last = csgraph.breadth_first_order(adjacency(rules.n, rules.must_link), last, directed=False)
    chain = [first]
    while chain[-1] != last:
        chain.append(towards_last[chain[-1]])
    return np.array(chain)


def _listed(rows: Ints) -> str:
    return listed(list(map(str, rows.tolist())), _ROWS_SHOWN)
