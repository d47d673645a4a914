"""The hypervolume of each run's front (Zitzler and Thiele, 1999), by moocore."""

import numpy as np

from permclust._support.arrays import Floats
from permclust.experiment.analysis.samples import equal

#: The reference point, where 0 is the best score and 1 the worst. Beyond 1, so that a front's ends count.
REFERENCE = 1.1


def hypervolumes(fronts: list[Floats]) -> list[float]:
    """The share that each front dominates of one box, which all of them set. A front has a row of scores
    for each member.
    """
    import moocore

    fronts = [front[np.isfinite(front).all(axis=1)] for front in fronts]
    members = np.concatenate(fronts)
    if not len(members):
        return [0.0] * len(fronts)
    best, worst = members.max(axis=0), members.min(axis=0)
    spans = np.where(equal(best, worst, np.abs(best)), np.inf, best - worst)
    reference = np.full(len(best), REFERENCE)
    volumes = [moocore.hypervolume((best - front) / spans, reference) for front in fronts]
    return [float(volume / reference.prod()) for volume in volumes]
