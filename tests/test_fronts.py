import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

import permclust as pc
from permclust.operators import linked_clusters, regroup_links
from permclust.search import front

MOONS = pc.datasets.moons(200, noise=0.05)
BOTH = ["sum_of_squares", "connectivity"]
SHORT = pc.Stop(evaluations=800)


def connectivity(X, labels, metric="euclidean"):
    nearest = cdist(X, X, metric).argsort(axis=1)[:, 1:11]
    return ((labels[nearest] != labels[:, None]) / np.arange(1, nearest.shape[1] + 1)).sum()


def squares(X, labels):
    return sum(((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels))


@pytest.fixture(scope="module")
def result():
    return pc.solve(pc.Problem(MOONS.X, objective=BOTH), stop=pc.Stop(evaluations=3000), seed=0)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_connectivity_is_that_of_its_definition(metric):
    problem, labels = pc.Problem(MOONS.X, metric=metric, objective="connectivity"), np.arange(200) % 3
    assert problem.value(labels) == pytest.approx(connectivity(MOONS.X, labels, metric))
    found = pc.solve(problem, seed=0)
    assert (found.value, adjusted_rand_score(MOONS.labels, found.labels)) == (0, 1)


def test_each_member_has_its_true_values_and_permutation(result):
    problem = pc.Problem(MOONS.X, objective=BOTH)
    for member in result.front:
        assert member.values == pytest.approx(
            (squares(MOONS.X, member.labels), connectivity(MOONS.X, member.labels))
        )
        assert np.array_equal(problem.decode(member.permutation), member.labels)
    assert result.objectives == tuple(BOTH) and result.evaluations <= 3000


def test_the_front_runs_from_the_shapes_to_many_clusters_and_has_the_knee(result):
    values = np.array([member.values for member in result.front])
    assert (np.diff(values[:, 0]) > 0).all() and (np.diff(values[:, 1]) < 0).all()
    assert adjusted_rand_score(MOONS.labels, result.front[-1].labels) == 1
    assert result.front[0].n_clusters == 14
    scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    assert result.values == tuple(values[scaled.sum(axis=1).argmin()])


def test_a_tiny_front_is_that_of_every_partition():
    X = np.random.default_rng(1).random((12, 2))
    splits = [np.array([0, *rest]) for rest in itertools.product([0, 1], repeat=11) if any(rest)]
    values = np.array([(squares(X, labels), connectivity(X, labels)) for labels in splits]).round(9)
    best = {tuple(one) for one in values if not ((values <= one).all(1) & (values < one).any(1)).any()}
    search = pc.NSGA2(mutation=pc.operators.insertion)
    found = pc.solve(pc.Problem(X, 2, objective=BOTH), search, pc.Stop(evaluations=20_000), seed=0)
    assert {tuple(np.round(member.values, 9)) for member in found.front} == best


def test_it_is_saved_and_drawn(result, tmp_path):
    result.save(tmp_path / "r.json")
    loaded = pc.Result.load(tmp_path / "r.json")
    assert [member.values for member in loaded.front] == [member.values for member in result.front]
    ax = pc.plotting.front(loaded, ax=Figure().subplots())
    assert len(ax.collections[0].get_offsets()) == len(result.front)
    assert "knee" in str(loaded)


def test_three_objectives_keep_their_directions_and_a_full_front_its_ends(monkeypatch):
    monkeypatch.setattr(front, "MOST_MEMBERS", 10)

    def evenness(labels, problem):
        return -np.bincount(labels).std()

    problem = pc.Problem(MOONS.X, objective=["silhouette", "medoids", evenness], max_clusters=6)
    found = pc.solve(problem, pc.NSGA2(local_search=None), SHORT, seed=0)
    assert len(found.front) <= 10 and found.values[1] == -found.scores[1] > 0
    assert found.values[0] == pytest.approx(silhouette_score(MOONS.X, found.labels), abs=1e-5)
    assert found.values[2] == -found.sizes.std()


@pytest.mark.parametrize(
    "objectives", [BOTH, ["medoids", "silhouette"], ["dunn", "davies_bouldin", "diversity"]]
)
def test_every_member_keeps_the_rules(objectives):
    rules = {"max_cluster_size": 70, "min_cluster_size": 10, "cannot_link": [(0, 1)], "must_link": [(2, 3)]}
    found = pc.solve(pc.Problem(MOONS.X, objective=objectives, **rules), stop=SHORT, seed=0)
    for member in found.front:
        assert member.feasible and member.sizes.min() >= 10 and member.sizes.max() <= 70
        assert member.labels[0] != member.labels[1] and member.labels[2] == member.labels[3]


def test_a_seed_replays_the_front():
    first, second = (pc.solve(pc.Problem(MOONS.X, objective=BOTH), stop=SHORT, seed=3) for _ in range(2))
    assert [one.values for one in first.front] == [one.values for one in second.front]


@pytest.mark.parametrize("search", [pc.GeneticAlgorithm(), pc.TabuSearch(), pc.KMeans()])
def test_a_search_for_one_objective_refuses_a_list(search):
    with pytest.raises(ValueError, match=f"{type(search).__name__} takes one objective.*NSGA2"):
        pc.solve(pc.Problem(MOONS.X, objective=BOTH), search)


def test_nsga2_refuses_one_objective():
    with pytest.raises(ValueError, match="needs a list of objectives"):
        pc.solve(pc.Problem(MOONS.X), pc.NSGA2())


@pytest.mark.parametrize("operator", [linked_clusters, regroup_links])
@pytest.mark.parametrize("X", [MOONS.X, MOONS.X.round(), MOONS.X[:4]])
def test_the_operators_on_links_are_valid(operator, X):
    assert not pc.check_operator(operator, pc.Problem(X, objective=BOTH)).invalid
