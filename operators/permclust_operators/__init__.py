"""Operators on permutations."""
