"""Distances between points."""

from permclust.metrics.base import Metric
from permclust.metrics.catalogue import build
from permclust.metrics.data import CheckedData, can_be_placed, centroids, checked, has_coordinates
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
    "can_be_placed",
    "centroids",
    "checked",
    "has_coordinates",
    "name_of",
]
