"""Particle swarm optimisation on permutations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permclust._support import checks
from permclust.algorithms.search import AS_PUBLISHED, CLUSTER_MOVES, NEIGHBOUR_MOVES, PURE, Search
from permclust.algorithms.variation import Operators, Variation
from permclust.search.evaluator import Evaluator
from permclust.search.solution import Solution, by_rank
from permclust_operators import fly, graft, inherit_clusters
from permclust_operators.draws import below


@dataclass
class _Particle:
    position: Solution
    best: Solution
    velocity: Any = ()


@dataclass(frozen=True, kw_only=True)
class ParticleSwarm(Search):
    """Particles move towards their own best and the swarm's (Wang, Huang, Zhou and Pang, 2003).

    It also takes the settings of `Search`.

    Parameters
    ----------
    swarm_size
        The number of particles.
    attraction
        None flies by swap sequences: v ← v ⊕ α(p − x) ⊕ β(g − x). Single swaps break clusters up, so by
        default a crossover makes each of the two pulls instead, and moves whole clusters.
    inertia
        In a flight by swaps, the probability of keeping each swap of the old velocity.
    mutation, mutation_rate
        Turbulence: the operators applied after a flight, and to what share of the particles.
    restart_after
        Start afresh after this many iterations in a row without a gain; None never does.
    """

    swarm_size: int = 8
    attraction: Operators | None = inherit_clusters
    inertia: float = 1.0
    mutation: Operators = CLUSTER_MOVES
    mutation_rate: float = 1.0
    restart_after: int | None = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole("restart_after", self.restart_after, 1, optional=True)
        if self.attraction is not None:
            self._freeze("attraction")
        self._freeze("mutation")
        checks.whole("swarm_size", self.swarm_size, 1)
        checks.number("inertia", self.inertia, 0, 1)
        checks.number("mutation_rate", self.mutation_rate, 0, 1)

    @classmethod
    def paper(cls, **changes: Any) -> "ParticleSwarm":
        """As published: a random start and swap sequences. The size of the swarm is our choice."""
        published: dict[str, Any] = {"swarm_size": 50, "attraction": None, "mutation_rate": 0.0}
        return cls(**AS_PUBLISHED | published | changes)

    @classmethod
    def pure(cls, **changes: Any) -> "ParticleSwarm":
        """On permutations alone: short tours, pulls by `graft`, and neighbour moves. It suits `Split`."""
        settings: dict[str, Any] = {"swarm_size": 20, "attraction": graft, "mutation": NEIGHBOUR_MOVES}
        return cls(**PURE | settings | changes)

    def run(self, evaluator: Evaluator, rng: np.random.Generator) -> None:
        """Fly until the evaluator ends the run."""
        run = self.begin(evaluator, rng, self.restart_after)
        attract = None if self.attraction is None else Variation(self.attraction, evaluator, rng)
        mutate = Variation(self.mutation, evaluator, rng) if self.mutation_rate else None

        def moved(particle: _Particle, leader: Solution) -> Solution:
            if attract is None:
                position = self._flown(particle, leader, evaluator, rng)
            else:
                position = _pulled(particle, leader, attract, rng)
            if mutate is not None and rng.random() < self.mutation_rate:
                (position,) = mutate(position)
            return position

        swarm = [_Particle(start, start) for start in run.starts(self.swarm_size)]
        for _ in evaluator.iterations():
            leader = max((particle.best for particle in swarm), key=by_rank)
            positions = run.finish(moved(particle, leader) for particle in swarm)
            for particle, position in zip(swarm, positions, strict=True):
                particle.position = position
                if position.rank > particle.best.rank:
                    particle.best = position
            evaluator.population = positions
            if run.stuck(max(particle.best.rank for particle in swarm)):
                swarm = [_Particle(start, start) for start in run.starts(self.swarm_size)]

    def _flown(
        self, particle: _Particle, leader: Solution, evaluator: Evaluator, rng: np.random.Generator
    ) -> Solution:
        here = evaluator.permutation_of(particle.position)
        own_best = evaluator.permutation_of(particle.best)
        swarm_best = evaluator.permutation_of(leader)
        there, particle.velocity = fly(here, particle.velocity, own_best, swarm_best, rng, self.inertia)
        return Solution(there)


def _pulled(particle: _Particle, leader: Solution, attract: Variation, rng: np.random.Generator) -> Solution:
    position = particle.position.clone()
    for guide in (particle.best, leader):
        if guide.partition != particle.position.partition:
            position = attract(position, guide)[below(2, rng)]
    return position
