"""Estimators that release 0.1.0 pickled, with every built-in setting, must open in every later release."""

import pickle
from pathlib import Path

import pytest
from sklearn.base import clone

STORED = Path(__file__).with_name("estimators-0.1.0.pickle")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("number", range(10))
def test_a_pickled_estimator_predicts_reports_and_fits_again(number):
    stored = pickle.loads(STORED.read_bytes())
    model = stored["models"][number]
    assert model.predict(stored["new"]).tolist() == stored["predictions"][number]
    assert model.predict(stored["X"]).tolist() == model.labels_.tolist()
    assert model.result_.value == stored["scores"][number] and model.result_.feasible
    assert f"clusters  {model.n_clusters_}" in str(model.result_) and "PermutationClustering" in repr(model)
    assert clone(model).fit(stored["X"]).n_clusters_ == 2
