"""Keeps distances of any size within what float32 can hold."""

import math

import numpy as np

from permclust._support.arrays import Floats

_LEAST_ORDINARY = 2.0**-20
_TARGET_EXPONENT = 50
_ROWS_FOR_SPREAD = 32


def exponent_for(largest: float) -> int:
    """The power of two to multiply by: 0 for ordinary sizes, else one that takes ``largest`` near 2**50.

    Squares then stay below float32's largest number, with the most room beneath for small distances.
    """
    if largest == 0 or _LEAST_ORDINARY < largest < 2.0**_TARGET_EXPONENT:
        return 0
    return _TARGET_EXPONENT - math.frexp(largest)[1]


def is_ordinary(points: Floats) -> bool:
    """Whether ``points`` plainly need no rescaling. It makes no array of their size."""
    some = points[:: 1 + len(points) // _ROWS_FOR_SPREAD]
    is_small_enough = max(points.max(), -points.min()) < 2.0**_TARGET_EXPONENT
    return bool(is_small_enough and np.abs(some - some[0]).max() > 2 * _LEAST_ORDINARY)


def rescaled(points: Floats) -> tuple[Floats, int]:
    """``points`` times a power of two that suits their spread, and that power. Usually they are no copy."""
    if is_ordinary(points):
        return np.require(points, np.float64, ["C", "W"]), 0  # Kernels are compiled for one kind of array.
    # A shift by a far-off first row would cost digits, so it is used only to find the scale.
    shifted = points * 0.5 - points[0] * 0.5  # Halved, so that no finite input overflows.
    exponent = exponent_for(float(np.abs(shifted).max()))
    varies = shifted.any(axis=0) if exponent else True  # A large constant column could overflow.
    return np.ldexp(points, exponent, out=np.zeros(points.shape), where=varies), exponent
