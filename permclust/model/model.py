"""A clustering with all that it takes to describe its clusters and to label new rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints, Matrix, blocks
from permclust._support.sparse import as_sparse, is_sparse
from permclust.automatic import Geometry, profiles
from permclust.automatic.noise import Background
from permclust.automatic.profiles import Profile
from permclust.clusters.lloyd import means_of
from permclust.columns import Columns, Layout
from permclust.metrics import ALONG_THE_DATA, EUCLIDEAN, CheckedData, MetricSetting, can_be_placed
from permclust.metrics.catalogue import statistics_of
from permclust.metrics.data import checked_new_rows
from permclust.metrics.fitted import FittedMetric
from permclust.metrics.standardisation import Standardisation
from permclust.model import stability
from permclust.model.cells import Cells, some_of_each
from permclust.model.doubt import Doubt, in_a_matrix
from permclust.reduction.assigner import Assigner
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.reduction.near_copies import Copies, copies_of
from permclust.result import Result
from permclust.weights import Weights

_FOR_DOUBT, _CELLS_FOR_DOUBT = 2000, 200  # The rows on which it is calibrated, and about how many cells.
#: A row with less chance of belonging to any cluster is far from them all.
BELONGS = 0.5


@dataclass(frozen=True, eq=False)
class Summary:
    """What a model works out from its rows, kept where they are not. ``confidence`` is theirs."""

    assigner: Assigner
    doubt: Doubt
    profiles: tuple[Profile, ...]
    confidence: Matrix
    stability: Floats | None


@dataclass(frozen=True, eq=False)
class Model:
    """What the estimator and the command both fit, save and load. It never holds a matrix of distances.

    Attributes
    ----------
    data
        The rows in their own units, and the metric, which may be "auto". No values for "precomputed".
    result, geometry
        The clusters, and what "auto" found them in.
    alternatives
        The other results that "auto" offered.
    settings
        The arguments of `Problem` that it was fitted with.
    standardisation
        Applied to rows before anything else.
    layout
        How the command read its file.
    central_rows
        Each cluster's typical row, where the matrix that shows it is not kept.
    sample_weight
        The weight of each row, if any were given.
    background
        What tells noise from the rest, if any was found.
    summary
        It stands in for the rows, of which ``data`` then has none.
    """

    data: CheckedData
    result: Result
    geometry: Geometry | None = None
    alternatives: tuple[Result, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    standardisation: Standardisation | None = None
    layout: Layout | None = None
    central_rows: Ints | None = None
    sample_weight: Floats | None = None
    background: Background | None = None
    summary: Summary | None = None

    def read(self, X: Any, is_encoded: bool = False) -> Any:
        """New rows, checked and in the fitted columns: a user's table, or points that the layout made."""
        data = self.data
        columns = Columns(data.columns.width) if is_encoded else data.columns
        takes_gaps = "auto" in (data.metric, self.settings.get("metric"))
        new = checked_new_rows(X, columns, data.metric, takes_gaps)
        if is_sparse(data.values) and not is_sparse(new):
            return as_sparse(type(data.values)(new))
        return new.toarray() if is_sparse(new) and not is_sparse(data.values) else new

    def predict(self, new: Any) -> Ints:
        """A label for each row that `read` returned: that of a row which it copies, or else the assigner's.

        A row with no cell at all gets -1, and so does noise if that was asked for.
        """
        new = self.standardised(new)
        labels, is_placed = np.full(new.shape[0], -1), can_be_placed(new, self.data.metric)
        if is_placed.any():
            placed = new if is_placed.all() else new[is_placed]
            found = self.assigner(self.placed(placed))
            labels[is_placed] = np.where(self._are_noise(placed, found), -1, found)
        if self.has_rows or self.data.metric == "precomputed":
            self._copies.relabel(new, labels)
        return labels

    def judge(self, new: Any, labels: Ints) -> tuple[Floats, Floats]:
        """For rows that `read` returned: the chance that each label is right, and that the row has any
        cluster.

        Both are 0 for the label -1.
        """
        new, rows = self.standardised(new), np.flatnonzero(labels >= 0)
        confidence, belongs = np.zeros(len(labels)), np.zeros(len(labels))

        for part in blocks(len(rows)):
            some = rows[part]
            is_best, belongs[some] = self.doubt.judge(self.unlearned(new[some]), labels[some])
            if self.geometry is not None and self.geometry.model is not None:
                memberships = self.geometry.memberships(self.geometry.transform(new[some]))
                is_best = np.minimum((memberships * self._shares[labels[some]]).sum(axis=1), 1)
            confidence[some] = is_best * belongs[some]
        return confidence, belongs

    @cached_property
    def confidence(self) -> Floats:
        """That of each fitted row."""
        if self.summary is not None:
            return self.summary.confidence.astype(np.float64)
        return self.judge(self._rows(), self.result.labels)[0]

    @cached_property
    def stability(self) -> Floats | None:
        """For each cluster, from 0 to 1, how well it is found again. None where that cannot be said."""
        if self.result.stability is not None:
            return np.array(self.result.stability)
        if not self.has_rows:
            return None if self.summary is None else self.summary.stability
        seen = CheckedData(
            self.unlearned(self.standardised(self.data.values)), self.data.columns, self.metric
        )
        return stability.resampled(seen, self.result, self.weights, self.settings)

    @property
    def has_rows(self) -> bool:
        """Whether it holds the fitted rows."""
        return self.summary is None and self.data.values is not None

    @property
    def can_judge(self) -> bool:
        """False only for a precomputed matrix that an earlier release fitted."""
        return self.has_rows or self.summary is not None

    @property
    def metric(self) -> MetricSetting:
        """The one that applies after the geometry."""
        if self.geometry is not None:
            return self.geometry.metric
        return "euclidean" if self.data.metric == "auto" else self.data.metric

    def placed(self, rows: Any) -> Any:
        """Standardised ``rows`` in the geometry."""
        return rows if self.geometry is None else self.geometry.transform(rows)

    def unlearned(self, rows: Any) -> Any:
        """Standardised ``rows`` in the geometry, but for any step that was learned from the clusters."""
        return rows if self.geometry is None else self.geometry.scaled(rows)

    def standardised(self, rows: Any) -> Any:
        """``rows`` as the metric sees them."""
        return rows if self.standardisation is None else self.standardisation.transform(rows)

    @property
    def centroids(self) -> Floats | None:
        """The result's centroids in the data's own units."""
        centroids = self.result.centroids
        if centroids is None or self.standardisation is None:
            return centroids
        return self.standardisation.restore(centroids)

    def profiles(self) -> list[Profile]:
        """What each cluster is."""
        if self.summary is not None:
            return list(self.summary.profiles)
        return profiles.describe(self.data, self.result, self.weights, self.central_rows)

    def layout_of_files(self) -> Layout:
        """How to read a file of new rows, even if the model was fitted to an array or a frame."""
        return self.layout or self.data.columns.layout

    @property
    def weights(self) -> Floats:
        """How much each fitted row counts."""
        return Weights.of(self.sample_weight, len(self.result.labels)).frequencies

    @cached_property
    def _copies(self) -> Copies:
        seen = replace(self.data, values=self.standardised(self.data.values))
        return copies_of(seen, self.result.labels, self.weights)

    @cached_property
    def assigner(self) -> Assigner:
        """What labels rows that are in the geometry."""
        if self.summary is not None:
            return self.summary.assigner
        values, labels, medoids = self.standardised(self.data.values), self.result.labels, self.result.medoids
        if medoids is None and len(self.settings.get("centres", ())) == self.result.n_clusters:
            medoids = np.array(self.settings["centres"])
        if self.geometry is None:
            return Assigner.of(values, self.metric, labels, self.weights, medoids)
        kept = np.flatnonzero(labels >= 0)
        medoids = None if medoids is None else kept.searchsorted(medoids)
        return Assigner.of(
            self.geometry.transform(values[kept]), self.metric, labels[kept], self.weights[kept], medoids
        )

    @cached_property
    def doubt(self) -> Doubt:
        """What judges rows that are `unlearned`."""
        return self.doubt_of(self.some_rows(_FOR_DOUBT)) if self.summary is None else self.summary.doubt

    def some_rows(self, size: int) -> Ints:
        """About ``size`` of the fitted rows that have a say, from every cluster."""
        return some_of_each(np.where(self.weights > 0, self.result.labels, -1), size)

    def doubt_of(self, rows: Ints) -> Doubt:
        """A `Doubt` that is made from some fitted ``rows``."""
        values, labels, k = self._rows(), self.result.labels[rows], self.result.n_clusters
        if self.data.metric == "precomputed":
            return in_a_matrix(values, rows, labels, k)
        points = self.unlearned(self.standardised(values[rows]))
        metric = "euclidean" if self.metric in ALONG_THE_DATA else self.metric
        statistics = statistics_of(points, metric, np.ones(len(rows)))
        cells = Cells.of(points, metric, labels, max(FEWEST_ROWS, len(rows) // _CELLS_FOR_DOUBT))
        extent = Assigner(FittedMetric(metric, cells.means(points, metric), statistics), cells.labels)
        if self.metric not in EUCLIDEAN or is_sparse(points):
            return Doubt.of(extent, None, points, labels, k)
        clusters, numbers = np.unique(labels, return_inverse=True)
        centres = Assigner(FittedMetric(metric, means_of(points, numbers), {}), clusters)
        return Doubt.of(extent, centres, points, labels, k)

    def _rows(self) -> Any:
        if not self.has_rows:
            raise ValueError(
                "an earlier release fitted this model and kept no matrix: fit it again for confidence"
            )
        return self.data.values

    @cached_property
    def _shares(self) -> Floats:
        """For each cluster, which of a learned geometry's memberships are its own."""
        assert self.geometry is not None and isinstance(self.assigner.places, FittedMetric)
        shares = np.zeros(
            (self.result.n_clusters, self.geometry.memberships(self.assigner.places.places).shape[1])
        )
        shares[self.assigner.labels] = self.geometry.memberships(self.assigner.places.places)
        return (shares == shares.max(axis=0)) | (shares == shares.max(axis=1, keepdims=True))

    def _are_noise(self, rows: Any, labels: Ints) -> Any:
        """Standardised rows that are in the background or, if none was found, far from every cluster."""
        if not self.settings.get("noise"):
            return False
        if self.background is None:
            return self.doubt.judge(self.unlearned(rows), labels)[1] < BELONGS
        return self.background.marks(rows if self.geometry is None else self.geometry.prepared(rows))
