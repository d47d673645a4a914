"""Distances between points."""

from permclust.metrics.base import Metric
from permclust.metrics.catalogue import build
from permclust.metrics.data import CheckedData, checked
from permclust.metrics.fitted import FittedMetric
from permclust.metrics.settings import ALONG_THE_DATA, EUCLIDEAN, Gower, MetricSetting, name_of

__all__ = [
    "ALONG_THE_DATA",
    "EUCLIDEAN",
    "CheckedData",
    "FittedMetric",
    "Gower",
    "Metric",
    "MetricSetting",
    "build",
    "checked",
    "name_of",
]
