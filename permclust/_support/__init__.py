"""Plumbing: checks, atomic writes, memory and lazy imports."""
