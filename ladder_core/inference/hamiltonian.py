"""Hamiltonian Monte Carlo with trajectories of about a quarter turn.

A whitened posterior is nearly a unit Gaussian, in which a trajectory of length pi / 2 gives an
independent draw. Motion in that Gaussian is an exact rotation, so only the posterior's departure
from it limits the step. It needs no compilation beyond the gradient's.
"""

import math
from collections.abc import Iterator

import numpy as np

from .markov import BLOCK, Block, MarkovSampler, starting_point, whitened
from .proposal import Proposal
from .target import Density

_WARM_UP = 30
_LENGTHS = (1.3, 2.6)  # drawn afresh each time, so that no direction resonates
_MAX_STEP, _MAX_STEPS = 0.8, 64
_DIVERGENT = 1000.0  # in energy, as in NUTS


class Hamiltonian(MarkovSampler):
    """For posteriors of many dimensions that their curvature describes well."""

    method = "hmc"

    def chain(
        self, density: Density, guess: Proposal, accept: float, rng: np.random.Generator
    ) -> Iterator[Block]:
        state = starting_point(density, guess, rng)

        def transition(step: float) -> tuple[float, int]:
            """Move `state`. Returns the gain in energy and the gradients used."""
            nonlocal state
            white, value, gradient = state
            momentum = rng.standard_normal(len(white))
            before = momentum @ momentum / 2 - value
            steps = min(max(round(rng.uniform(*_LENGTHS) / step), 2), _MAX_STEPS)
            cos, sin = math.cos(step), math.sin(step)
            for _ in range(steps):
                momentum = momentum + step / 2 * (gradient + white)
                white, momentum = cos * white + sin * momentum, cos * momentum - sin * white
                value, gradient = whitened(density, guess, white)
                if not (-value - before < _DIVERGENT and np.all(np.isfinite(gradient))):
                    return math.inf, steps
                momentum = momentum + step / 2 * (gradient + white)
            gain = momentum @ momentum / 2 - value - before
            if rng.exponential() > gain:
                state = white, value, gradient
            return float(gain), steps

        step = 0.9 * len(guess.mean) ** -0.25
        for i in range(_WARM_UP):
            chance = math.exp(-max(transition(step)[0], 0))
            step = min(step * math.exp((chance - accept) / (1 + i) ** 0.5), _MAX_STEP)
        while True:
            # A varied step lets a chain out of corners where the full one is unstable.
            moves = [(*transition(step * rng.uniform(0.6, 1.2)), state[0]) for _ in range(BLOCK)]
            gain, steps, white = map(np.array, zip(*moves, strict=True))
            yield Block(white, gain > _DIVERGENT, steps)
