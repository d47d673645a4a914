"""A model that gives no one's row away: each of its numbers is a summary of at least five rows.

Medoids and fixed centres are rows by their nature, and are the one exception.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from permclust._support.arrays import Floats, Ints
from permclust._support.sparse import is_sparse
from permclust._support.words import listed
from permclust.automatic import filling
from permclust.automatic.completion import Completion
from permclust.automatic.geometry import Geometry
from permclust.automatic.learning import Learned
from permclust.automatic.profiles import Profile, Trait
from permclust.columns import Columns, Layout
from permclust.columns.levels import WITHHELD
from permclust.metrics import Gower
from permclust.metrics.fitted import FittedMetric
from permclust.metrics.standardisation import Standardisation
from permclust.model.cells import Cells
from permclust.model.model import Model, Summary
from permclust.reduction.assigner import Assigner
from permclust.reduction.isolation import FEWEST_ROWS
from permclust.result import Result

_FOR_CELLS, _FOR_DONORS = 20_000, 2000  # Rows.


def without_rows(model: Model) -> Model:
    """``model`` with summaries in place of its rows, and without their weights, loads and rare levels."""
    model = replace(
        model, settings={name: value for name, value in model.settings.items() if name != "loads"}
    )
    if not model.has_rows:
        return replace(model, sample_weight=None)
    shown = _clusters_to_show(model)
    geometry, learned = model.geometry, model.geometry and model.geometry.model
    if (
        geometry and learned and not (isinstance(learned, Learned) and shown.all())
    ):  # It would hold single rows.
        model = replace(model, geometry=replace(geometry, model=None, components=None))

    def rows(size: int) -> Ints:
        some = model.some_rows(size)
        return some[shown[model.result.labels[some]]]

    doubt = model.doubt_of(rows(_FOR_DONORS))
    summary = Summary(
        _assigner(model, rows(_FOR_CELLS), shown),
        replace(doubt, cells=_with_no_extremes(doubt.cells)),
        tuple(_profile(model, one, shown[one.cluster]) for one in model.profiles()),
        model.confidence.astype(np.float32),
        model.stability,
    )
    data, rare = model.data, _rare_levels(model)
    return replace(
        model,
        data=replace(data, values=data.values[:0], columns=_withheld_columns(data.columns, rare)),
        result=_result(model, model.result),
        alternatives=tuple(_result(model, other) for other in model.alternatives),
        geometry=model.geometry and _geometry(model, model.geometry, rows(_FOR_DONORS)),
        standardisation=model.standardisation and _by_means(model.standardisation),
        layout=model.layout and _withheld(model.layout, rare),
        sample_weight=None,
        summary=summary,
    )


def _clusters_to_show(model: Model) -> Any:
    """Marks those that have enough rows. A user is told of any others."""
    labels = model.result.labels
    shown = np.bincount(labels[(labels >= 0) & (model.weights > 0)]) >= FEWEST_ROWS
    advice = "To keep the rows in the file, save with rows=True or --save-rows"
    if not shown.any():
        raise ValueError(
            f"no cluster has {FEWEST_ROWS} rows, so a saved model would give rows away. {advice}"
        )
    if not shown.all():
        small = listed([str(cluster) for cluster in np.flatnonzero(~shown)])
        warnings.warn(
            f"the saved model never predicts cluster {small}, whose few rows it would give away. {advice}",
            stacklevel=5,
        )
    return shown


def _assigner(model: Model, rows: Ints, shown: Any) -> Assigner:
    """Its centroids or medoids, if it has those, and otherwise the cells of some ``rows``."""
    assigner = model.assigner
    fitted = assigner.places
    assert isinstance(fitted, FittedMetric)
    if len(assigner.labels) == len(shown):
        kept = np.flatnonzero(shown[assigner.labels])
        return _with_no_extremes(Assigner(replace(fitted, places=fitted.places[kept]), assigner.labels[kept]))
    points = model.unlearned(model.standardised(model.data.values[rows]))
    cells = Cells.of(points, fitted.metric, model.result.labels[rows])
    return _with_no_extremes(
        Assigner(replace(fitted, places=cells.means(points, fitted.metric)), cells.labels)
    )


def _with_no_extremes(assigner: Assigner) -> Assigner:
    """Gower's distance needs only each column's range, and not its least and greatest values."""
    fitted = assigner.places
    if not isinstance(fitted, FittedMetric) or not isinstance(fitted.metric, Gower):
        return assigner
    lows, highs = fitted.statistics["lows"], fitted.statistics["highs"]
    middles = np.nan_to_num(np.fmin.reduce(fitted.places) / 2 + np.fmax.reduce(fitted.places) / 2)
    statistics = {"lows": middles, "highs": middles + (highs - lows)}
    return replace(assigner, places=replace(fitted, statistics=statistics))


def _geometry(model: Model, geometry: Geometry, rows: Ints) -> Geometry:
    """With cells in place of the rows from which gaps are filled."""
    step = geometry.preparation
    if not isinstance(step, Completion):
        return geometry
    values = model.standardised(model.data.values[rows])
    cells = Cells.of(geometry.scaled(values), "euclidean", model.result.labels[rows])
    donors = cells.means(geometry.prepared(values), "euclidean")
    return replace(geometry, preparation=replace(step, filling=replace(filling.of(donors), asked=1)))


def _result(model: Model, result: Result) -> Result:
    """With NaN in a centroid wherever too few rows have a value."""
    if result.centroids is None:
        return result
    values, has_say = model.data.values, model.weights > 0
    centroids = result.centroids.copy()
    for cluster, rows in enumerate(result.members):
        rows = rows[has_say[rows]]
        counts = len(rows) if is_sparse(values) else (~np.isnan(values[rows])).sum(axis=0)
        centroids[cluster] = np.where(counts >= FEWEST_ROWS, centroids[cluster], np.nan)
    return replace(result, centroids=centroids)


def _by_means(scales: Standardisation) -> Standardisation:
    """The same map, stated without the columns' least values."""
    means, deviations = scales.lows + scales.means * scales.ranges, scales.deviations * scales.ranges
    return Standardisation(means, deviations, 0 * means, np.ones(len(means)))


def _profile(model: Model, profile: Profile, is_shown: bool) -> Profile:
    """A percentile is some row's value, so each becomes the mean of the five values nearest to it."""
    values, columns, labels = model.data.values, model.data.columns, model.result.labels

    def blurred(trait: Trait) -> Trait | None:
        position = trait.column if columns.names is None else columns.names.index(str(trait.column))
        if is_sparse(values):
            return trait if trait.share * profile.size >= FEWEST_ROWS else None
        cells = values[:, position]
        own = cells[labels == profile.cluster]
        if trait.kind == "level":
            code = columns.levels[int(position)].index(str(trait.typical))
            return trait if np.count_nonzero(cells == code) >= FEWEST_ROWS else None
        if np.count_nonzero(~np.isnan(own)) < FEWEST_ROWS:
            return None
        ends = {name: _mean_near(own, getattr(trait, name)) for name in ("typical", "low", "high")}
        return replace(trait, **ends, overall=_mean_near(cells, float(trait.overall)))

    return replace(profile, traits=tuple(filter(None, map(blurred, profile.traits))) if is_shown else ())


def _mean_near(cells: Floats, value: float) -> Any:
    offsets = cells - value
    return value + float(offsets[np.argpartition(np.abs(offsets), FEWEST_ROWS - 1)[:FEWEST_ROWS]].mean())


def _rare_levels(model: Model) -> dict[str, Any]:
    """By the name of each category, ordered or not, marks for its levels that too few rows have."""
    layout, rare = model.layout_of_files(), {}
    for position, name in enumerate(layout.columns):
        if (levels := layout.categories.get(name, layout.orders.get(name))) is not None:
            codes = model.data.values[:, position]
            rare[name] = (
                np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(levels)) < FEWEST_ROWS
            )
    return rare


def _withheld(layout: Layout, rare: dict[str, Any]) -> Layout:
    def without_rare(by_name: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: np.where(rare[name], WITHHELD, levels).tolist() for name, levels in by_name.items()}

    return replace(layout, categories=without_rare(layout.categories), orders=without_rare(layout.orders))


def _withheld_columns(columns: Columns, rare: dict[str, Any]) -> Columns:
    layout = _withheld(columns.layout, rare)
    return replace(columns, levels=Columns.of(layout).levels, source=columns.source and layout)
