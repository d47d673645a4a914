"""Unrelated columns, ties and categories; the floor; and each answer's own evidence."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

import permclust as pc


def fit(X, **settings):
    return pc.PermutationClustering(**settings).fit(X)


@pytest.mark.parametrize("offsets", [[8, 8], [8, 0]], ids=["slanted", "along an axis"])
@pytest.mark.parametrize("kind", ["text", "whole", "large units"])
def test_unrelated_columns_do_no_harm_and_are_named(offsets, kind):
    rng, groups = np.random.default_rng(0), np.arange(300) % 3
    frame = pd.DataFrame(rng.normal(size=(300, 2)) + np.outer(groups, offsets), columns=["x", "y"])
    draws = {"text": rng.choice(list("abc"), (2, 300)), "whole": rng.integers(3, size=(2, 300))}
    frame["u"], frame["v"] = draws.get(kind, 1e4 * rng.random((2, 300)))
    model = fit(frame)
    assert adjusted_rand_score(groups, model.labels_) > 0.98 and model.evidence_ == "clear"
    # With the groups along x, y too is noise. It stays only where it is one of just two measurements.
    first = "'y', 'u'" if kind == "large units" and not offsets[1] else "'u'"
    assert f"unrelated to the others: {first}" in model.result_.notes[0]


def test_a_coin_flip_is_no_evidence():
    rng = np.random.default_rng(0)
    model = fit(pd.DataFrame(rng.normal(size=(400, 3))).assign(coin=rng.choice(["heads", "tails"], 400)))
    assert {result.evidence for result in (model.result_, *model.alternatives_)} == {"none"}


def test_categories_are_evidence_only_if_they_agree():
    rng, groups = np.random.default_rng(0), np.arange(400) % 2
    codes = np.where(rng.random((400, 8)) < 0.9, groups[:, None], rng.integers(3, size=(400, 8)))
    assert fit(pd.DataFrame(codes).astype("category")).evidence_ == "clear"
    assert fit(pd.DataFrame(rng.permuted(codes, axis=0)).astype("category")).evidence_ == "none"


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_shuffled_columns_have_no_evidence(load):
    assert fit(np.random.default_rng(0).permuted(load().data, axis=0)).evidence_ == "none"


def test_the_groups_of_a_dropped_column_are_an_answer():
    flags = np.arange(300) % 2
    model = fit(np.column_stack([np.random.default_rng(0).normal(size=(300, 2)), 1000 * flags]), n_clusters=2)
    assert model.result_.notes[0] == "The clusters are just the values of column 2."
    assert adjusted_rand_score(flags, model.labels_) == 1 and model.evidence_ == "none"


@pytest.mark.parametrize(
    ("X", "k"), [(load_iris().data, 10), (np.random.default_rng(0).standard_t(1.5, (600, 6)), None)]
)
def test_the_floor_holds_in_every_answer(X, k):
    model = fit(X, n_clusters=k)
    assert all(result.sizes.min() >= 5 for result in (model.result_, *model.alternatives_))


def test_each_answer_has_its_own_evidence():
    rings = pc.datasets.rings(120)
    model = fit(rings.X, n_clusters=2)
    assert adjusted_rand_score(rings.labels, model.labels_) == 1 and model.evidence_ != "none"
    assert {result.evidence for result in model.alternatives_} == {"none"}
