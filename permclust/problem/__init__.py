"""Rows in, labels out: the problem, its search space, outliers and sampling."""

from permclust.problem.problem import Problem

__all__ = ["Problem"]
