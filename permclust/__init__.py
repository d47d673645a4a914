"""Clustering by permutation search."""
