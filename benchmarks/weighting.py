"""Fits the weights of the candidates' criteria, and cross-validates the whole estimator by table."""

from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.metrics import adjusted_rand_score

import permclust as pc
from benchmarks.harness import print_table, run, suite
from benchmarks.tables import ari, blobs, corpus, generated, tables
from permclust.automatic import choice, weighting
from permclust.automatic.ensemble import Ensemble
from permclust.datasets import Dataset

FOLDS = 5
KEPT = 0.9  # The share of the rows that a second fit gets.
#: Real tables are what the estimator is for, so each counts for more than a generated set.
IMPORTANCE = {"corpus": 1.0, "tables": 1.0, "suite": 0.5, "generated": 0.5, "blobs": 0.4}
SOFTNESS = 0.5  # The fit maximises the logarithm of the weighted mean of exp(ARI / SOFTNESS).
RIDGE = 0.002
SHARPENING = 1.3  # It makes up for the ridge, which flattens the weights.


class Case(NamedTuple):
    """A set, the criteria of its candidates, and their ARI."""

    group: str
    dataset: Dataset
    criteria: np.ndarray
    scores: np.ndarray


class _Enough(Exception):
    """Ends a fit once its candidates are known."""


def case_of(group: str, dataset: Dataset) -> Case:
    """Runs the estimator as far as its candidates."""
    original = choice.Choice.candidates

    def candidates(self, *arguments):
        views, found = original(self, *arguments)
        classes = [labeling[self._sample.rows] for labeling in dataset.labelings]
        scores = [pc.datasets.agreement(one.labels, classes)[0] for one in found]
        raise _Enough(Case(group, dataset, Ensemble(found, views).criteria, np.array(scores)))

    try:
        with patch.object(choice.Choice, "candidates", candidates):
            pc.PermutationClustering().fit(dataset.X)
    except _Enough as enough:
        return enough.args[0]
    raise ValueError(f"{dataset.name} has no candidates")


def fitted(cases: list[Case]) -> np.ndarray:
    """The weights that put most of the say on each case's best candidates."""
    spreads = np.vstack([case.criteria for case in cases]).std(axis=0).clip(0.15)
    importance = np.array([IMPORTANCE[case.group] for case in cases])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = RIDGE * weights @ weights / 2, RIDGE * weights
        for case, share in zip(cases, SOFTNESS * importance / importance.sum(), strict=True):
            criteria = case.criteria / spreads
            say = softmax(criteria @ weights)
            gains = say * np.exp(case.scores / SOFTNESS)
            value -= share * np.log(gains.sum())
            slope = slope + share * (say - gains / gains.sum()) @ criteria
        return value, slope

    return SHARPENING * minimize(loss, np.zeros(len(spreads)), jac=True).x / spreads


def held_out(case: Case, weights: np.ndarray) -> list[float]:
    """The estimator's ARI, the best with its alternatives, and its agreement with a fit to fewer rows."""
    X = case.dataset.X
    with patch.object(weighting, "WEIGHTS", weighting.Criteria(*weights)):
        model, steadiness = pc.PermutationClustering().fit(X), np.nan
        if case.group == "corpus":
            rows = np.random.default_rng(0).permutation(len(X))[: int(KEPT * len(X))]
            steadiness = adjusted_rand_score(
                model.labels_[rows], pc.PermutationClustering().fit_predict(X[rows])
            )
    scores = [ari(case.dataset, result.labels) for result in (model.result_, *model.alternatives_)]
    return [scores[0], max(scores), steadiness, case.scores.max()]


def groups_in(data: Path | None) -> dict[str, list[Dataset]]:
    """The sets of each group. Those that are both in the suite and among the tables are in one fold."""
    found = corpus(data), tables(data), suite(data), generated(), blobs()
    return {name: list(sets) for name, sets in zip(IMPORTANCE, found, strict=True)}


def folds_of(cases: list[Case]) -> np.ndarray:
    """A fold for each case, by the last part of its name."""
    names = [case.dataset.name.rpartition("/")[2] for case in cases]
    order = list(dict.fromkeys(names))
    return np.array([order.index(name) % FOLDS for name in names])


def main(data: Path | None) -> None:
    cases = [case_of(group, dataset) for group, sets in groups_in(data).items() for dataset in sets]
    print("Fitted to all:", weighting.Criteria(*fitted(cases).round(1).tolist()))
    folds = folds_of(cases)
    weights = [
        fitted([case for case, at in zip(cases, folds, strict=True) if at != fold]) for fold in range(FOLDS)
    ]
    figures = np.array([held_out(case, weights[fold]) for case, fold in zip(cases, folds, strict=True)])
    groups = np.array([case.group for case in cases])
    print_table(
        ["held out", "ARI", "with alternatives", f"agreement with {KEPT:.0%} of the rows", "best candidate"],
        ([group, *figures[groups == group].mean(axis=0)] for group in IMPORTANCE),
    )


if __name__ == "__main__":
    run(main)
