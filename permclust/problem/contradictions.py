"""Finds the rules that plainly contradict each other. To find every contradiction is NP-hard."""

from collections.abc import Iterator

import numpy as np

from permclust._support.arrays import Ints
from permclust.constraints.links import adjacency
from permclust.constraints.rules import Rules
from permclust.problem.specification import Specification

_ROWS_SHOWN = 12


def first_contradiction(rules: Rules, asked: Specification) -> str | None:
    """Why no partition can keep the ``rules`` and the limits, or None if no reason is seen."""
    if not rules.constraints:
        return None
    for reasons in (_in_pairs(rules), _in_sizes(rules, asked), _in_k(rules, asked)):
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
        yield from _too_few_clusters(rules, asked.most, "n_clusters" if asked.n_clusters else "max_clusters")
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
    shown = ", ".join(map(str, rows[:_ROWS_SHOWN].tolist()))
    return shown if len(rows) <= _ROWS_SHOWN else f"{shown} and {len(rows) - _ROWS_SHOWN} more"
