"""Write an objective: the Calinski-Harabasz index, which then also chooses the number of clusters."""

import numpy as np

import permclust as pc


def calinski_harabasz(labels: np.ndarray, problem: pc.Problem) -> float:
    """The variance between clusters over the variance within them. Higher is better."""
    X = problem.points  # One row for each label: outliers have been set aside already.
    sizes = np.bincount(labels)
    centroids = np.column_stack([np.bincount(labels, column) / sizes for column in X.T])
    between = sizes @ ((centroids - X.mean(axis=0)) ** 2).sum(axis=1)
    within = ((X - centroids[labels]) ** 2).sum()
    return between / (len(sizes) - 1) / (within / (len(X) - len(sizes)))


data = pc.datasets.blobs(150, n_clusters=5)
result = pc.solve(pc.Problem(data.X, objective=calinski_harabasz), stop=pc.Stop(evaluations=500), seed=0)
print(result)
print(f"ARI       {pc.datasets.agreement(result.labels, data.labelings)[0]:.3f}")
