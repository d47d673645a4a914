"""Keeps distances of any size within what float32 can hold."""

import math

import numpy as np

from permclust._support.arrays import Floats

_LEAST_ORDINARY = 2.0**-20
_TARGET_EXPONENT = 50


def exponent_for(largest: float) -> int:
    """The power of two to multiply by: 0 for ordinary sizes, else one that takes ``largest`` near 2**50.

    Squares then stay below float32's largest number, with the most room beneath for small distances.
    """
    if largest == 0 or _LEAST_ORDINARY < largest < 2.0**_TARGET_EXPONENT:
        return 0
    return _TARGET_EXPONENT - math.frexp(largest)[1]


def rescaled(points: Floats, multiple: int = 1) -> tuple[Floats, int]:
    """A copy of ``points`` times a power of two that suits their spread, and that power.

    Columns of zeros pad its width to a ``multiple``.
    """
    n, width = points.shape
    # A shift by a far-off first row would cost digits, so it is used only to find the scale.
    shifted = points * 0.5 - points[0] * 0.5  # Halved, so that no finite input overflows.
    exponent = exponent_for(float(np.abs(shifted).max()))
    varies = shifted.any(axis=0) if exponent else True  # A large constant column could overflow.
    padded = np.zeros((n, multiple * math.ceil(width / multiple)))
    np.ldexp(points, exponent, out=padded[:, :width], where=varies)
    return padded, exponent
