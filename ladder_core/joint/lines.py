"""What the model predicts along each source's sight line. The last axis runs over the sources."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ..inference.programs import compiled
from ..model import Model

_SMALLEST_BATCH = 256


class Sources(NamedTuple):
    """The data, and each source's place: the root of cz(s) = observed cz in the mean field."""

    columns: dict[str, Any]
    direction: Any  #: [3, source]
    s: Any
    velocity: Any  #: the mean field's, at `s`
    shared_cz: Any  #: the variance of cz that the ensemble's covariance holds
    shared_modulus: Any  #: the variance of the modulus that is correlated between sources


class Nodes(NamedTuple):
    """The midpoint rule over the distances that a source's redshift allows: [node, source]."""

    s: Any
    ds: Any
    velocity: Any
    log_contrast: Any
    narrowest: Any  #: for each source, the narrowest Gaussian in cz that the nodes resolve


class Prediction(NamedTuple):
    """Noiseless observables."""

    modulus: Array
    cz: Array


def predict(model: Any, sources: Sources, s: Array, tabulated: Array) -> Prediction:
    """At `s`, in the mean field and the flow. The Doppler term ignores the scatter about them."""
    return _observables(model, s, model.velocity(sources.direction.T, s, tabulated))


def noiseless(model: Model, s: np.ndarray, velocity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The modulus and cz of sources at `s` with these peculiar velocities, in NumPy, for mocks."""
    return per_source(_observables, model.without_tables(), s, velocity)


def _observables(model: Any, s: Array, velocity: Array) -> Prediction:
    modulus = model.cosmology.modulus(s) + model.redshift.doppler(velocity)
    return Prediction(modulus, model.cosmology.cz(s, velocity))


def log_prior(model: Model, nodes: Nodes) -> Array:
    """The ln of the distance prior's mass at each node."""
    h, (r_min, r_max) = model.cosmology.h, model.distance_prior.bounds()
    ds = nodes.ds
    if (r_min, r_max) != (0.0, math.inf):
        # A bound takes part of the node that it falls in, which keeps the integral continuous.
        inner, outer = nodes.s - ds / 2, nodes.s + ds / 2
        outer = jnp.minimum(outer, r_max * h) if r_max < math.inf else outer
        ds = jnp.maximum(outer - jnp.maximum(inner, r_min * h), 1e-100)
    return model.distance_prior.log_density(nodes.s / h, nodes.log_contrast) + jnp.log(ds)


def own_variance(model: Any, sources: Sources) -> Array:
    """The variance of cz that is independent between sources."""
    return model.redshift.gaussian_width(sources.columns["e_cz"]) ** 2


def moduli(model: Model, sources: Sources) -> tuple[Array, Array]:
    """The observed moduli, and the part of their variance that is independent between sources."""
    modulus, width = model.indicator.moduli(sources.columns)
    return modulus, width**2 - sources.shared_modulus


def log_rest(model: Model, sources: Sources) -> Array:
    """Each source's ln likelihood of what does not depend on distance."""
    return model.indicator.log_density_of_rest(sources.columns) + jnp.zeros_like(sources.s)


def per_source(function: Callable[..., Any], model: Model, *arguments: Any) -> Any:
    """`function(model, *arguments)` in NumPy. Padding lets samples of similar size compile once."""
    count = jax.tree.leaves(arguments)[0].shape[-1]
    size = max(_SMALLEST_BATCH, 2 ** math.ceil(math.log2(count)))
    rows = np.minimum(np.arange(size), count - 1)
    result = compiled(function, model)(*jax.tree.map(lambda x: x.take(rows, axis=-1), arguments))
    return jax.tree.map(lambda x: np.asarray(x)[..., :count], result)
