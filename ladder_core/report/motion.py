"""The Local Group's motion: the realisation's velocity at the observer, plus the flows' dipole."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ..analysis import ForwardAnalysis
from ..inference.programs import compiled
from ..model import Model, has_flow
from ..parameters import bind, free_parameters
from ..posterior import Posterior
from .finished import Arrays

_DRAWS = 200  # for each realisation
_HERE = 1e-3  # Mpc/h; a flow need not be defined at the very origin
_SMALL_RADIUS = 1.0  # Mpc/h, so that little of a large grid is read


def has_motion(model: Model) -> bool:
    """Whether the model gives the observer a velocity."""
    return model.field.tabulated or has_flow(model.field) or has_flow(model.flow)


def _dipoles(model: Model, points: dict[str, Array]) -> Array:
    axes = jnp.concatenate([jnp.eye(3), -jnp.eye(3)])

    def dipole(values: dict[str, Array]) -> Array:
        radial = jnp.zeros(6) + bind(model, values).velocity(axes, jnp.full(6, _HERE), 0.0)
        return (radial[:3] - radial[3:]) / 2  # a monopole cancels

    return jax.lax.map(dipole, points)


def _at_observer(analysis: ForwardAnalysis, index: int) -> np.ndarray:
    field, cache = analysis.model.field, analysis.cache(index)
    if not field.tabulated:
        return np.zeros(3)

    def read() -> Arrays:
        return {"velocity": field.load(index, _SMALL_RADIUS).velocity(np.zeros((1, 3)))[0]}

    return (cache(("observer",), read) if cache else read())["velocity"]


def measure_motion(analysis: ForwardAnalysis, members: Mapping[int, Posterior]) -> Arrays:
    """ICRS km/s: the `field` as [realisation, 3], and the `flow` as [realisation, draw, 3]."""
    dipoles = compiled(_dipoles, analysis.model.without_tables())

    def flow(posterior: Posterior) -> np.ndarray:
        draws = {name: posterior.flat(name) for name in free_parameters(analysis.model)}
        rows = np.linspace(0, len(next(iter(draws.values()))) - 1, _DRAWS).astype(int)
        return np.asarray(dipoles({name: x[rows] for name, x in draws.items()}))

    return {
        "field": np.array([_at_observer(analysis, index) for index in members]),
        "flow": np.array([flow(posterior) for posterior in members.values()]),
    }
