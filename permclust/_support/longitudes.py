"""Writes longitudes so that places on both sides of the date line, or of Greenwich, stay together."""

import numpy as np

from permclust._support.arrays import Floats


def unbroken(places: Floats) -> Floats:
    """Latitudes and longitudes, the latter from -180 to 180 or from 0 to 360, whichever varies less."""
    longitudes = places[:, 1]
    eastward = np.where(longitudes < 0, longitudes + 360, longitudes)
    signed = np.where(longitudes > 180, longitudes - 360, longitudes)
    # A mere shift must not win by rounding.
    choices = [longitudes, signed, eastward]
    chosen = min(choices, key=lambda choice: round(float(np.nanstd(choice)), 6))
    return np.column_stack([places[:, 0], chosen])
