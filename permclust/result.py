"""What a run returns."""

import os
import textwrap
from collections.abc import Callable
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permclust._support import partitions
from permclust._support.words import listed
from permclust.columns import Columns, as_new_rows
from permclust.metrics import ALONG_THE_DATA
from permclust.reduction.assigner import Assigner
from permclust.reduction.points import Points

_MOST_LISTED = 40
SILHOUETTES = ("silhouette", "pooled_silhouette", "macro_silhouette")
#: Metrics that are fitted to show clusters, and in which any data therefore scores high.
LEARNED = ("shape", "centres", "covariance", "graph")
#: What each verdict of the estimator and the command means.
EVIDENCE = {
    "clear": "there are separate clusters, with a valley of density between them",
    "weak": "the clusters may be separate, but the valley between them could be chance",
    "none": "no sign of separate clusters, so these labels are one way to divide a single cloud",
}


@dataclass(frozen=True)
class Improvement:
    """A new best score, and when it was found. Times are left out of comparisons."""

    evaluations: int
    score: float
    n_clusters: int
    seconds: float = field(compare=False)


@dataclass(frozen=True)
class Counts:
    """Where the budget went: ``evaluations = computed + cached + ceil(trial_moves / n)``."""

    computed: int = 0
    cached: int = 0
    trial_moves: int = 0


@dataclass(frozen=True)
class OperatorCount:
    """How often an operator was called, and how often that led to a score above its parents'."""

    calls: int = 0
    improvements: int = 0


@dataclass(frozen=True)
class Snapshot:
    """The state of a search after one iteration.

    Attributes
    ----------
    diversity
        From 0 to 1: of the pairs of points that a member or the best member puts together, the share that
        the other parts. It is the mean over a few members, evenly spaced by rank.
    operators
        Calls and improvements so far, by the operator's name.
    """

    iteration: int
    evaluations: int
    diversity: float
    operators: dict[str, OperatorCount]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The best clustering that a run found.

    Attributes
    ----------
    labels
        A label for each row of the data: 0 to k-1, or -1 for an outlier.
    permutation
        A permutation that decodes to ``labels``; None for k-means and the linkages.
    score
        The objective for ``labels``. Higher is better, so it is minus `value` if ``minimised``.
    score_error
        0.0 when the score is exact, and otherwise its standard error.
    feasible
        Whether ``labels`` meet every constraint of the problem.
    evaluations, iterations, seconds
        What the run used. ``counts`` splits the evaluations by kind.
    history
        Each new best score, in order.
    seed
        The seed that replays the run.
    stop_reason
        The field of `Stop` that was met, or "callback", "finished" or "interrupted".
    algorithm, metric, objective
        Their names.
    operators
        Calls and improvements, by the operator's name.
    centroids
        The weighted mean of each cluster's rows; None where there is none, as for a precomputed matrix.
    notes
        Anything that a user should know about this answer.
    details
        Figures particular to the algorithm, such as the ``"sse"`` of k-means.
    evidence
        Whether the clusters are separate: "clear", "weak" or "none". None from `solve`, which does not ask.
    geometry
        What ``metric="auto"`` chose, in words.
    columns
        The names of the data's columns, if it had any.
    loads
        The total load of each cluster, if the problem has loads.
    stability
        With ``metric="auto"``, from 0 to 1: how well other methods, in other views, find each cluster again.
    log
        A `Snapshot` for each of a search's first iterations, and then for ever fewer.
    front
        With several objectives: the results that no other beats in all of them, best first in the first.
        This result is their knee, and its ``score`` is that of the first objective.
    other_objectives
        For each objective after the first: its name, its score, and whether it is minimised.
    """

    labels: NDArray[np.int64]
    permutation: NDArray[np.int64] | None
    score: float
    evaluations: int
    iterations: int
    seconds: float
    history: tuple[Improvement, ...]
    seed: int
    stop_reason: str
    algorithm: str
    metric: str
    objective: str
    counts: Counts = Counts()
    operators: dict[str, OperatorCount] = field(default_factory=dict)
    centroids: NDArray[np.float64] | None = None
    notes: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    feasible: bool = True
    minimised: bool = False
    evidence: str | None = None
    geometry: str | None = None
    columns: tuple[str, ...] | None = None
    score_error: float = 0.0
    loads: NDArray[np.float64] | None = None
    stability: tuple[float, ...] | None = None
    log: tuple[Snapshot, ...] = ()
    front: tuple["Result", ...] = ()
    other_objectives: tuple[tuple[str, float, bool], ...] = ()
    #: The user's data, for `order`. It is no field, so it is never saved, and pickles leave it out.
    measured: InitVar[Points | None] = None

    def __post_init__(self, measured: Points | None) -> None:
        vars(self)["measured"] = measured

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"measured": None}

    @cached_property
    def order(self) -> NDArray[np.int64]:
        """Each row once: the clusters in one piece each, along a short path, and then the outliers."""
        from permclust.reduction.seriation import order_of_rows

        measured = vars(self).get("measured")
        if measured is None:
            raise ValueError(
                "the order needs the data, which a loaded result lacks: read result.order before saving it"
            )
        return order_of_rows(measured, self.labels)

    @property
    def objectives(self) -> tuple[str, ...]:
        """The name of each objective."""
        return self.objective, *(name for name, _, _ in self.other_objectives)

    @property
    def scores(self) -> tuple[float, ...]:
        """`score`, for each objective."""
        return self.score, *(score for _, score, _ in self.other_objectives)

    @property
    def values(self) -> tuple[float, ...]:
        """`value`, for each objective."""
        return self.value, *(-score if minimised else score for _, score, minimised in self.other_objectives)

    @property
    def value(self) -> float:
        """The objective as the literature writes it."""
        return -self.score if self.minimised else self.score

    @property
    def value_text(self) -> str:
        """`value` as it is printed: with its standard error, if it is an estimate."""
        return f"{self.value:,.4f}" + (f" ± {max(self.score_error, 1e-4):.4f}" if self.score_error else "")

    @property
    def n_clusters(self) -> int:
        """The number of clusters, k."""
        return int(self.labels.max()) + 1

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of rows in each cluster."""
        return partitions.sizes(self.labels)

    @property
    def members(self) -> list[NDArray[np.int64]]:
        """The rows in each cluster."""
        return [np.flatnonzero(self.labels == cluster) for cluster in range(self.n_clusters)]

    @property
    def outliers(self) -> NDArray[np.int64]:
        """The rows that were set aside."""
        return np.flatnonzero(self.labels < 0)

    @property
    def medoids(self) -> NDArray[np.int64] | None:
        """The row at the centre of each cluster, if the objective names them."""
        return np.asarray(self.details["medoids"]) if "medoids" in self.details else None

    @property
    def is_flattered(self) -> bool:
        """Whether "auto" fitted the metric to show the clusters, so that any data would score high in it."""
        return self.geometry is not None and self.metric not in ("euclidean", "scaled")

    @property
    def band(self) -> str | None:
        """The paper's word for a silhouette: "good", "fair" or "poor".

        None for another objective, in a learned metric, and where the evidence is weak or none.
        """
        if self.objective not in SILHOUETTES or self.metric in LEARNED or self.evidence in ("weak", "none"):
            return None
        return "good" if self.score >= 0.5 else "fair" if self.score >= 0.25 else "poor"

    def classify(self, points: ArrayLike) -> Any:
        """The cluster with the nearest centroid: a number for one point, an array for rows of points.

        Columns are matched by name where both the data and ``points`` have names.
        """
        advice = "use PermutationClustering.predict"
        if self.centroids is None:
            raise ValueError(f"these clusters, in the {self.metric} metric, have no centroids; {advice}")
        if self.metric in (*ALONG_THE_DATA, *LEARNED, "scaled") or np.isnan(self.centroids).any():
            raise ValueError(f"centroids say little in the {self.metric} metric; {advice}")
        columns = Columns(self.centroids.shape[1], self.columns)
        new = as_new_rows([points] if np.ndim(points) == 0 else points, columns, sparse=True)
        metric = "haversine" if self.metric == "haversine" else "euclidean"
        nearest = Assigner.of_centroids(self.centroids, metric)(new)
        single = np.ndim(points) == 0 or (np.ndim(points) == 1 and columns.width > 1)
        return int(nearest[0]) if single else nearest

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole result as versioned JSON, with no pickle."""
        from permclust import result_file

        result_file.save(self, path)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Result":
        """The result that `save` wrote."""
        from permclust import result_file

        return result_file.load(path)

    def __str__(self) -> str:
        band = f" ({self.band})" if self.band else ""
        estimated = "estimated " if self.score_error else ""
        objective = f"{estimated}{self.objective} in the {self.metric} metric"
        others = zip(self.objectives[1:], self.values[1:], strict=True)
        rows = {
            "clusters": str(self.n_clusters),
            "evidence": f"{self.evidence}: {EVIDENCE[self.evidence]}" if self.evidence else "",
            "distance": self.geometry,
            "value" if self.minimised else "score": f"{self.value_text}{band}, {objective}",
            "also": ", ".join(f"{name} {value:,.4f}" for name, value in others),
            "front": f"{len(self.front)} results, of which this is the knee" if self.front else "",
            "feasible": "" if self.feasible else "no: these labels break a constraint of the problem",
            "sizes": _listed(self.sizes),
            "loads": ""
            if self.loads is None
            else listed([f"{load:.10g}" for load in self.loads], _MOST_LISTED),
            "medoids": "" if self.medoids is None else f"rows {_listed(self.medoids)}",
            "outliers": f"{len(self.outliers)}, rows {_listed(self.outliers)}" if len(self.outliers) else "",
            "search": f"{self.algorithm}, {self.evaluations:,} evaluations, {self.seconds:.2f} s, "
            f"seed {self.seed}",
            "details": ", ".join(
                f"{k} {v:,.10g}" for k, v in self.details.items() if isinstance(v, int | float)
            ),
        }
        lines = [*rows.items(), *(("note", note) for note in self.notes)]
        return "\n".join(
            textwrap.fill(text, 100, initial_indent=f"{name:<10}", subsequent_indent=" " * 10)
            for name, text in lines
            if text
        )

    def __repr__(self) -> str:
        name = "value" if self.minimised else "score"
        value = self.value_text.replace(",", "")
        return f"Result(n_clusters={self.n_clusters}, {name}={value}, seed={self.seed})"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a run."""

    def __init__(self, result: Result | Callable[[], Result]) -> None:
        super().__init__("its attribute result is the best so far")
        self._result = result

    @cached_property
    def result(self) -> Result:
        """The best that the run had found. A sample's clusters are extended only now, when it is read."""
        if not isinstance(self._result, Result):
            self._result = self._result()
        return self._result

    def __reduce__(self) -> tuple[Any, ...]:
        return Interrupted, (self.result,)


def _listed(values: NDArray[np.int64]) -> str:
    return ", ".join(map(str, values[:_MOST_LISTED])) + (", ..." if len(values) > _MOST_LISTED else "")
