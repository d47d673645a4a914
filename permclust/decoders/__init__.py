"""Decoders cut a permutation into clusters."""

from permclust.decoders.long_edges import LongEdges, Threshold
from permclust.decoders.protocol import Candidates, Decoder
from permclust.decoders.separators import Separators

__all__ = ["Candidates", "Decoder", "LongEdges", "Separators", "Threshold"]
