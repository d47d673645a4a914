"""The layer above the engine: chooses a geometry, poses problems in it, and says how far to trust them."""

from permclust.automatic.answer import Answer, find_clusters
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Clustering, Request

__all__ = ["Answer", "Clustering", "Geometry", "Request", "find_clusters"]
