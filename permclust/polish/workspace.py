"""What a climb changes."""

from dataclasses import dataclass

import numpy as np

from permclust.objectives import Scorer
from permclust.problem import Problem
from permclust.search.budget import Budget


@dataclass
class Workspace:
    """Climbs that run side by side each have their own."""

    problem: Problem
    scorer: Scorer
    budget: Budget
    rng: np.random.Generator
