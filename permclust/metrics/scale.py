"""Keeps distances of any size within what float32 can hold."""

import math


def exponent_for(largest: float) -> int:
    """The power of two to multiply by: 0 for ordinary sizes, else one that takes ``largest`` near 2**50.

    Squares then stay below float32's largest number, with the most room beneath for small distances.
    """
    return 0 if largest == 0 or 2.0**-20 < largest < 2.0**50 else 50 - math.frexp(largest)[1]
