"""Repeat the paper's comparison: k-means, five linkages, six constructions and three searches.

Every method has to find k itself. The published ones cut at long edges. The last rows are not in the paper:
they cut with Split, and add the pure searches. The table gives means over the repeats, in Markdown.

Usage: python examples/reproduce_paper.py [DATA_FOLDER] [--repeats N] [--evaluations N] [--workers N]
"""

import argparse

import pandas as pd

import permclust as pc
from permclust import operators

PAPER_SETS = ["sipu/flame", "sipu/jain", "sipu/pathbased", "sipu/spiral"]
CONSTRUCTIONS = [
    operators.nearest_neighbour,
    operators.nearest_insertion,
    operators.cheapest_insertion,
    operators.arbitrary_insertion,
    operators.farthest_insertion,
    operators.greedy_edge,
]
METHODS = {
    "k-means": pc.KMeans(),
    **{f"{name} linkage": pc.Linkage(name) for name in ("single", "complete", "average", "centroid", "ward")},
    **{build.__name__.replace("_", " "): pc.Construction(build) for build in CONSTRUCTIONS},
    "genetic algorithm": pc.GeneticAlgorithm.paper(),
    "tabu search": pc.TabuSearch.paper(),
    "particle swarm": pc.ParticleSwarm.paper(),
}
WITH_SPLIT = {
    "farthest insertion, Split": pc.Construction(operators.farthest_insertion),
    "genetic algorithm, Split": pc.GeneticAlgorithm.paper(),
    "pure genetic algorithm, Split": pc.GeneticAlgorithm.pure(),
    "pure tabu search, Split": pc.TabuSearch.pure(),
    "pure particle swarm, Split": pc.ParticleSwarm.pure(),
}


def mean_figures(datasets, decoder, methods, options):
    """Run the methods with one decoder. The paper has no safeguards, so neither have the problems."""
    results = pc.Experiment(
        problems={data.name: pc.Problem(data.X, decoder=decoder, safeguards=False) for data in datasets},
        methods=methods,
        repeats=(10 if options.folder else 2) if options.repeats is None else options.repeats,
        stop=pc.Stop(evaluations=options.evaluations),
        seed=0,
        references={data.name: data.labelings for data in datasets},
    ).run(workers=options.workers)
    if len(results.failures):
        raise SystemExit(str(results))
    return results.table.groupby(["problem", "method"])[["n_clusters", "score", "ari", "seconds"]].mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", help="the benchmark suite; without it, only generated data")
    parser.add_argument("--repeats", type=int, help="runs of each method: 10 with a folder, else 2")
    parser.add_argument("--evaluations", type=int, default=5000, help="the budget of a run")
    parser.add_argument("--workers", type=int, default=1, help="processes to run on")
    options = parser.parse_args()

    datasets = [pc.datasets.blobs(100, n_clusters=4)]
    if options.folder:
        datasets += [pc.datasets.load(name, options.folder) for name in PAPER_SETS]
    published = mean_figures(datasets, pc.LongEdges(), METHODS, options)
    means = pd.concat([published, mean_figures(datasets, pc.Split(), WITH_SPLIT, options)])

    print("| Data (true k) | Method | k | Silhouette | ARI | Seconds |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    for data in datasets:
        for method in METHODS | WITH_SPLIT:
            k, score, ari, seconds = means.loc[data.name, method]
            figures = f"{k:.1f} | {score:.3f} | {ari:.3f} | {seconds:.4f}"
            print(f"| {data.name} ({data.n_clusters}) | {method} | {figures} |")


if __name__ == "__main__":
    main()
