"""The layer above the engine: chooses a geometry, poses problems in it, and says how far to trust them."""

from permclust.automatic.answer import find_clusters
from permclust.automatic.geometry import Geometry
from permclust.automatic.posing import Request

__all__ = ["Geometry", "Request", "find_clusters"]
