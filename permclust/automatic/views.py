"""Several ways to look at one sample. No one scaling suits all data, so clusters are sought in each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from permclust import threads
from permclust._support.arrays import Floats, Ints
from permclust.automatic import components, ties
from permclust.automatic.centres import Tree
from permclust.automatic.components import Components
from permclust.automatic.mixtures import WIDTH, Fitter
from permclust.automatic.scaling import Scales, Scaling
from permclust.metrics.base import Block
from permclust.metrics.euclidean import Euclidean
from permclust.metrics.landmarks import FEW_DIMENSIONS
from permclust.metrics.neighbours import nearest_in
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.scores import silhouette_score

NEIGHBOURS = 15
_ROWS_AN_AXIS = 6  # Later components than that are mostly chance, which whitening would blow up.
_PLAIN, _SEVERAL = (
    0.75,
    4,
)  # One column that rules the distance seldom gives so many clusters such a silhouette.
_WHITENED = "on whitened components"
_MOST_ROUNDED = 100  # Among more columns, no component shows the steps of any one.


@dataclass(frozen=True, eq=False)
class View:
    """A sample's ``points`` after a ``scaling`` and on some ``components``.

    ``errors`` are a draw of what rounding may have done to the points, and ``words`` say what was done.
    """

    words: str
    scaling: Scaling
    components: Components
    points: Floats
    errors: Floats

    @property
    def suits_mixtures(self) -> bool:
        """Points on a sphere are not Gaussian, and the data's own units add little to their whitened view."""
        return self.words == _WHITENED or (self.scaling.rescaled and not self.components.by_direction)

    def distances(self) -> Block:
        """Between all the points. They are not kept."""
        return Euclidean(self.points).matrix(np.arange(len(self.points)))

    @cached_property
    def neighbours(self) -> Ints:
        """Each point's nearest others, nearest first."""
        distances = self.distances()
        np.fill_diagonal(distances, np.inf)
        return nearest_in(distances, min(NEIGHBOURS, len(distances) // 4))

    @cached_property
    def tree(self) -> Tree:
        """Ward's tree."""
        return Tree(self.points, self.distances())

    @cached_property
    def fitter(self) -> Fitter:
        """What fits and judges Gaussian clusters."""
        return Fitter(self.points, self.errors)


def principal(rows: Floats, scaling: Scaling, words: str = "") -> View:
    """The principal components of the scaled ``rows``."""
    scaled = scaling.transform(rows)
    axes = components.principal(scaled)
    points = errors = axes.transform(scaled)
    if rows.shape[1] <= _MOST_ROUNDED:
        errors = axes.transform(scaling.transform(ties.unrounded(rows, np.random.default_rng(0))))
    return View(words, scaling, axes, points, errors - points)


def whitened(view: View) -> View | None:
    """The leading components, each with one spread. It shows groups that differ along a minor axis."""
    return _reweighted(view, _WHITENED, 1 / view.points[:, :WIDTH].std(axis=0), False)


def directions(view: View) -> View | None:
    """Directions from the centre, with the components halfway to one spread. It suits images and spectra."""
    if view.points.shape[1] <= FEW_DIMENSIONS:
        return None
    width = max(WIDTH, len(view.points) // _ROWS_AN_AXIS)
    return _reweighted(view, "by direction from the centre", view.points[:, :width].std(axis=0) ** -0.5, True)


def _reweighted(view: View, words: str, factors: Floats, by_direction: bool) -> View:
    def weighed(columns: Floats) -> Floats:
        return columns[:, : len(factors)] * factors

    axes = replace(view.components, axes=weighed(view.components.axes), by_direction=by_direction)
    points = axes.finished(weighed(view.points))
    return View(words, view.scaling, axes, points, axes.finished(weighed(view.points + view.errors)) - points)


#: Each of these makes a view from the usual one, or None where it does not apply. Add yours here.
DERIVED: tuple[Callable[[View], View | None], ...] = (whitened, directions)


def views_of(rows: Floats, scales: Scales) -> list[View]:
    """Every view of ``rows``. The first is the usual one, in the data's own units if those will do."""
    scalings = [(scales.logged(), "")]
    if not scales.has_categories:
        scalings.append((scales.unchanged(), ""))
        if len(scalings[0][0].columns) > FEW_DIMENSIONS and _differ_in_shares(rows, scales):
            scalings.append((scales.shares(), "on the shares of each row's total"))
    views = list(threads.in_order(lambda one: principal(rows, *one), scalings))
    if not scales.has_categories and (scales.are_in_one_unit or _shows_plain_clusters(views[1])):
        views.insert(0, views.pop(1))
    return views + [view for derive in DERIVED if (view := derive(views[0])) is not None]


def _differ_in_shares(rows: Floats, scales: Scales) -> bool:
    some = scales.shares().transform(rows[:: 1 + len(rows) // 10])
    return not np.allclose(some, some[0])


def _shows_plain_clusters(view: View) -> bool:
    """Clusters that lie in a row make the spreads differ, though the units are the same."""
    if view.points.shape[1] > FEW_DIMENSIONS:
        return False
    labels = view.tree.cut(view.tree.sharpest_level(_SEVERAL, len(view.points) // FEWEST_ROWS))
    return silhouette_score(view.points, labels) >= _PLAIN
