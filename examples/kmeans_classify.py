"""Group points by k-means with k=5, list the clusters, and classify a new point.

Usage: python examples/kmeans_classify.py [FILE.csv] [--point X Y Z]
"""

import argparse

import permclust as pc
from permclust.tables import read_table

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("file", nargs="?", help="a table of points; without it, 30 are generated")
parser.add_argument("--point", nargs="+", type=float, default=[791, 248, 128], help="the point to classify")
parser.add_argument("--restarts", type=int, default=500, help="runs of k-means to choose from")
options = parser.parse_args()

X = read_table(options.file).points if options.file else (40 * pc.datasets.blobs(30, 5, 3).X).round()
problem = pc.Problem(X, n_clusters=5, min_cluster_size=1)

# Lloyd's algorithm stops at a local optimum, so it restarts and keeps the least sum of squared errors.
result = pc.solve(problem, pc.KMeans(restarts=options.restarts), seed=0)

print(result, end="\n\n")
for cluster, (centroid, rows) in enumerate(zip(result.centroids, result.members, strict=True)):
    print(f"cluster {cluster}: centroid {centroid.round(1).tolist()}, rows {rows.tolist()}")
print(f"\n{options.point} is nearest to the centroid of cluster {result.classify([options.point])[0]}")
