"""Data with known clusters: seeded generators, and a public benchmark suite."""

from permclust.datasets.dataset import Dataset, agreement
from permclust.datasets.generators import blobs, moons, rings, spirals
from permclust.datasets.suite import load

__all__ = ["Dataset", "agreement", "blobs", "load", "moons", "rings", "spirals"]
