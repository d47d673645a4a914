"""What loads and centres mean where a user gives little else: in the estimator, the command and a study."""

from typing import Any

import numpy as np

from permclust._support import checks
from permclust.weights import checked_amounts

_TOLERANCE = 5.0  # Per cent of the mean load.


def with_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    """Arguments of `Problem`, from some in which None is a default, and that may have a ``tolerance``.

    Territories are compact by the medoids' objective. Unless limits are given, their loads are about equal.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    tolerance, n_centres = given.pop("tolerance", None), np.size(given.get("centres", ()))
    has_limits, k = "min_load" in given or "max_load" in given, given.get("n_clusters", n_centres)
    if tolerance is not None and (has_limits or "loads" not in given):
        raise ValueError("tolerance needs loads, and takes the place of min_load and max_load")
    if k and ("loads" in given or n_centres):
        given = {"objective": "medoids", "n_clusters": k} | given
    if "loads" not in given or has_limits:
        return given
    if not k:
        raise ValueError("to balance loads, give n_clusters; or else give max_load")
    checks.whole("n_clusters", k, 1)
    checks.number("tolerance", tolerance, 0, optional=True)
    mean = float(checked_amounts("loads", given["loads"], np.size(given["loads"])).sum()) / k
    share = (_TOLERANCE if tolerance is None else tolerance) / 100
    return given | {"min_load": mean * max(0.0, 1 - share), "max_load": mean * (1 + share)}
