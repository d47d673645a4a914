"""What the indices that are ratios share."""

import numpy as np

from permclust._support.arrays import Floats
from permclust_operators.jit import kernel

#: Stands for an infinite ratio. A divisor this much smaller than its dividend is within rounding of zero.
HIGHEST_RATIO = 2.0**52


@kernel
def ratio(dividend: float, divisor: float) -> float:
    """The quotient of two numbers that are not negative, up to `HIGHEST_RATIO`. 0 / 0 is 0."""
    if dividend == 0:
        return 0.0
    return dividend / divisor if divisor > dividend / HIGHEST_RATIO else HIGHEST_RATIO


def unitless(points: Floats) -> Floats:
    """``points``, shifted and scaled so that their squares can be summed. A ratio notices neither."""
    halved = points * 0.5  # So that no finite input overflows.
    halved -= np.median(halved, axis=0)
    _, exponent = np.frexp(np.abs(halved).max())
    return np.ldexp(halved, -exponent)
