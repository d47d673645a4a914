"""The parts of the automatic choice that are our own, beside the libraries that could do their job."""

from pathlib import Path

import igraph
import numpy as np
from sklearn.datasets import load_digits
from sklearn.impute import KNNImputer
from sklearn.mixture import GaussianMixture

from benchmarks.data import mixture
from benchmarks.harness import best_time, peer_time, print_table, run
from permclust import threads
from permclust.automatic import filling, views
from permclust.automatic.communities import Graph
from permclust.automatic.scaling import Scales
from permclust.clusters.lloyd import means_of

LEVELS, RESOLUTIONS = range(2, 11), np.geomspace(0.03, 4, 15)


def main(data: Path | None) -> None:
    rows = load_digits().data[:1000]
    view, rng = views.principal(rows, Scales(rows).unchanged()), np.random.default_rng(0)
    points, starts, graph = view.points[:, :10], list(map(view.tree.cut, LEVELS)), Graph(view.neighbours)
    network = igraph.Graph.Weighted_Adjacency(graph.links.toarray(), mode="undirected")
    gappy = np.where(rng.random((50_000, 8)) < 0.05, np.nan, mixture(50_000)[0])

    def peer_mixture(start: np.ndarray) -> object:
        settings = {"means_init": means_of(points, start), "init_params": "random_from_data", "max_iter": 25}
        return GaussianMixture(start.max() + 1, random_state=0, **settings).fit_predict(points)

    jobs = {
        "mixtures, against scikit-learn": (
            lambda: [view.fitter.fit(start, shared=False) for start in starts],
            lambda: list(map(peer_mixture, starts)),
        ),
        "communities, against igraph's Leiden": (
            lambda: [graph.communities(one, rng) for one in RESOLUTIONS],
            lambda: [network.community_leiden("modularity", "weight", one) for one in RESOLUTIONS],
        ),
        "filling, against KNNImputer": (
            lambda: filling.of(gappy[:2000]).transform(gappy),
            lambda: KNNImputer().fit(gappy[:2000]).transform(gappy),
        ),
    }
    with threads.limit(1):
        times = {name: (best_time(ours), peer_time(peer)[0]) for name, (ours, peer) in jobs.items()}
    print_table(
        ["job", "seconds", "times as fast"],
        ([name, ours, peer / ours] for name, (ours, peer) in times.items()),
    )


if __name__ == "__main__":
    run(main)
