"""The built-in constraints in a form that a kernel measures, on a table of sums that is already filled."""

from collections.abc import Sequence
from typing import NamedTuple

from permclust._support.arrays import Floats, Ints
from permclust.clusters.updates import Sums, join
from permclust.constraints.protocol import Constraint
from permclust.constraints.safeguards import NO_SAFEGUARDS, Guarded, Safeguards, safeguard_violation
from permclust.constraints.sizes import Limits, size_violation
from permclust_operators.jit import inner_kernel, kernel


class TableRules(NamedTuple):
    """The fields of `Limits`, and those of `Safeguards` if they are ``guarded``."""

    fewest: int
    most: int
    floor: int
    guarded: bool
    guards: Guarded


def table_rules(constraints: Sequence[Constraint]) -> TableRules | None:
    """``constraints`` for `table_violation`, or None if there is one that it cannot measure."""
    match constraints:
        case [Limits(fewest, most, floor)]:
            return TableRules(fewest, most, floor, False, NO_SAFEGUARDS)
        case [Limits(fewest, most, floor), Safeguards(guards)]:
            return TableRules(fewest, most, floor, True, guards)
    return None


@inner_kernel
def table_violation(table: Sums, rules: TableRules) -> float:
    """The summed violation of the partition in ``table``."""
    violation = size_violation(table.sizes, rules.fewest, rules.most, rules.floor)
    if rules.guarded:
        violation += safeguard_violation(table, rules.guards)
    return violation


@kernel
def level_violations(table: Sums, rules: TableRules, merges: Ints, violations: Floats) -> None:
    """Make the ``merges`` in ``table``, and measure each level on the way."""
    for level in range(len(merges) + 1):
        if level > 0:
            join(table, merges[level - 1 : level])
        violations[level] = table_violation(table, rules)
