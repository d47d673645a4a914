"""Decoders cut a permutation into clusters."""

from permclust.decoders.long_edges import LongEdges, Threshold
from permclust.decoders.protocol import BatchDecoder, Candidates, Decoder
from permclust.decoders.separators import Separators
from permclust.decoders.split import Split

__all__ = ["BatchDecoder", "Candidates", "Decoder", "LongEdges", "Separators", "Split", "Threshold"]
