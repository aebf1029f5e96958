"""NumPyro's No-U-Turn Sampler, in coordinates whitened by an approximation of the posterior."""

import itertools
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .markov import BLOCK, Block, MarkovSampler, starting_point
from .programs import compiled
from .proposal import Proposal
from .target import Density, Target

_WARM_UP_BLOCKS = 2  # whitening leaves only the step size to adapt


def _kernel(target: Target, accept: float, frame: tuple[Array, Array], start: Any, key: Any) -> Any:
    from numpyro.infer.hmc import hmc
    from numpyro.infer.util import ParamInfo

    begin, step = hmc(lambda white: -target.evaluate(frame[0] + frame[1] @ white)[0], algo="NUTS")
    state = begin(
        ParamInfo(*start),
        num_warmup=BLOCK * _WARM_UP_BLOCKS,
        step_size=0.3,
        adapt_mass_matrix=False,
        target_accept_prob=accept,
        max_tree_depth=8,
        trajectory_length=None,
        rng_key=key,
    )
    return state, step


def _begin(target: Target, accept: float, frame: Any, start: Any, key: Array) -> Any:
    return _kernel(target, accept, frame, start, key)[0]


def _advance(target: Target, accept: float, frame: Any, state: Any) -> Any:
    start = state.z, state.potential_energy, state.z_grad
    step = _kernel(target, accept, frame, start, state.rng_key)[1]

    def draw(state: Any, _: None) -> Any:
        state = step(state)
        return state, (state.z, state.diverging, state.num_steps)

    return jax.lax.scan(draw, state, length=BLOCK)


class Nuts(MarkovSampler):
    """Works for any differentiable posterior, at the price of a longer compilation."""

    references = (
        "Hoffman & Gelman 2014, The No-U-Turn Sampler",
        "Phan et al. 2019, Composable Effects for Flexible and Accelerated Probabilistic "
        "Programming in NumPyro",
    )
    method = "nuts"

    def chain(
        self, density: Density, guess: Proposal, accept: float, rng: np.random.Generator
    ) -> Iterator[Block]:
        frame = jnp.asarray(guess.mean), jnp.asarray(guess.scale)
        begin, advance = (compiled(f, density.target, accept) for f in (_begin, _advance))
        white, value, gradient = starting_point(density, guess, rng)
        key = jax.random.PRNGKey(rng.integers(2**31))
        state = begin(frame, (white, np.float64(-value), -gradient), key)
        for block in itertools.count():
            # As NumPy arrays, the states all have one type, and so one compilation.
            state, draws = advance(frame, jax.tree.map(np.asarray, state))
            if block >= _WARM_UP_BLOCKS:
                yield Block(*map(np.asarray, draws))
