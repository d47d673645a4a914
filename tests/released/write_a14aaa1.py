"""How the fixtures in ``a14aaa1/`` were written, by that commit's code. They are never written again."""

import gzip
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist

import permclust as pc
from permclust import operators

HOME = Path(__file__).with_name("a14aaa1")
RNG = np.random.default_rng(0)
X = pc.datasets.blobs(48, 3, seed=0).X.round(3)
X[5] = 400  # An outlier,
X[6] = X[7]  # and a copy.
NEW = RNG.uniform(-12, 12, (20, 2)).round(3)


def mixed(points):
    frame = pd.DataFrame(points, columns=["a", "b"]).assign(side=np.where(points[:, 0] > 0, "right", "left"))
    frame.loc[::11, "b"] = np.nan
    return frame


def cases():
    """A name, the estimator's settings, the rows to fit and the rows to predict."""
    for metric in (
        "auto",
        "euclidean",
        "shape",
        "minimax",
        "cosine",
        "mahalanobis",
        "seuclidean",
        "chebyshev",
    ):
        yield metric, {"metric": metric}, X, NEW
    yield "haversine", {"metric": "haversine"}, X.clip(-80, 80), NEW
    yield "precomputed", {"metric": "precomputed"}, cdist(X, X), cdist(NEW, X)
    yield "mixed", {}, mixed(X), mixed(NEW)
    yield "gower", {"metric": pc.Gower(["side"])}, mixed(X), mixed(NEW)
    words = sparse.csr_array((RNG.random((60, 56)) * (RNG.random((60, 56)) < 0.2)).round(2))
    yield "sparse", {}, words[:40], words[30:]
    yield "sparse cosine", {"metric": "cosine"}, words[:40], words[30:]
    yield "moons", {}, pc.datasets.moons(120).X.round(3), NEW / 10
    for seed in (0, 1, 3):  # Among them, these and their alternatives have every learned geometry.
        rng = np.random.default_rng(seed)
        rows = (rng.normal(size=(70, 4)) + 1.5 * rng.integers(3, size=(70, 1))) @ rng.normal(size=(4, 4))
        yield f"learned {seed}", {}, rows.round(2), (rows[:20] + rng.normal(size=(20, 4))).round(2)
    yield "cityblock", {"n_clusters": 3, "metric": "cityblock", "objective": "medoids"}, X, NEW
    yield (
        "rules",
        {"n_clusters": 3, "max_cluster_size": 20, "must_link": [(0, 1)], "cannot_link": [(2, 3)]},
        X,
        NEW,
    )
    objectives = [pc.Silhouette("macro"), pc.SumOfSquares(), pc.Medoids(), pc.CalinskiHarabasz()]
    decoders = [pc.LongEdges(), pc.Separators(), pc.Split(), None, None, None]
    for objective, decoder in zip([*objectives, pc.DaviesBouldin(), pc.Dunn()], decoders, strict=True):
        yield objective.name, {"n_clusters": 3, "objective": objective, "decoder": decoder}, X, NEW
    moves = [getattr(operators, name) for name in operators.__all__]
    searches = {
        "ga": pc.GeneticAlgorithm(selection=pc.Roulette()),
        "ga paper": pc.GeneticAlgorithm.paper(mutation=pc.Adaptive([operators.swap, operators.or_opt])),
        "ga pure": pc.GeneticAlgorithm.pure(),
        "tabu": pc.TabuSearch(),
        "swarm": pc.ParticleSwarm(),
        "random": pc.RandomSearch(),
        "construction": pc.Construction(),
        "kmeans": pc.KMeans(),
        "linkage": pc.Linkage(),
    }
    for name, search in searches.items():
        yield name, {"metric": "euclidean", "algorithm": search, "stop": pc.Stop(evaluations=30)}, X, NEW
    yield "threshold", {"metric": "euclidean", "decoder": pc.Threshold()}, X, NEW
    (HOME / "operators.pickle").write_bytes(pickle.dumps(moves))


def facts(model, rows, new):
    """What a stored estimator must still say, as plain data."""
    return {
        "rows": rows,
        "new": new,
        "labels": model.labels_.tolist(),
        "predictions": model.predict(new).tolist(),
        "score": model.score(new),
        "summary": str(model.result_),
        "alternatives": [str(other) for other in model.alternatives_],
        "profiles": model.profiles_.to_csv(),
    }


def portable(data):
    """Frames and sparse matrices as lists, since their pickles depend on their library's version."""
    if isinstance(data, pd.DataFrame):
        return {"frame": data.to_dict("list")}
    return {"sparse": data.toarray().tolist()} if sparse.issparse(data) else {"array": data.tolist()}


if __name__ == "__main__":
    stored = {}
    for name, settings, rows, new in cases():
        model = pc.PermutationClustering(**settings).fit(rows)
        model.save(HOME / "model")
        stored[name] = facts(model, rows, new) | {"rows": portable(rows), "new": portable(new)}
        stored[name] |= {"pickle": pickle.dumps(model), "file": (HOME / "model").read_bytes()}
        print(name, [result.metric for result in (model.result_, *model.alternatives_)])
    (HOME / "model").unlink()
    (HOME / "estimators.pickle.gz").write_bytes(gzip.compress(pickle.dumps(stored), mtime=0))

    problem = pc.Problem(X, 3, objective="medoids")
    result = pc.solve(problem, seed=0)
    result.save(HOME / "result.json")
    (HOME / "result.pickle").write_bytes(pickle.dumps(result))
    methods = {"tabu": pc.TabuSearch(), "ward": pc.Linkage()}
    experiment = pc.Experiment({"blobs": problem}, methods, stop=pc.Stop(evaluations=20), repeats=1, seed=0)
    experiment.run(HOME / "experiment")

    mixed(X).to_csv(HOME / "rows.csv", index=False)
    command = ["cluster", "rows.csv", "--columns", "a,b,side", "--standardise", "--save", "command.model"]
    subprocess.run([sys.executable, "-m", "permclust", *command, "-o", "labelled.csv"], cwd=HOME, check=True)
    (HOME / "rows.csv").unlink()
