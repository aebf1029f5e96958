"""Each host's distance, its peculiar velocity and its influence on H0, under one realisation.

Leaving host i out divides the posterior by its likelihood L_i and changes the selection term from
N sources to N - 1. Draws reweighted by that ratio give the posterior without the host, with no
further sampling. The weights degenerate for a host that dominates some parameter, which their
effective number shows.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ..inference.programs import compiled
from ..inference.xla import once
from ..likelihood import LadderTarget, Likelihood
from ..model import Model
from ..parameters import bind, free_parameters
from ..posterior import Posterior
from .finished import Arrays

_CHUNK = 25  # draws in one call
_MOST_DRAWS = 3000
_FEWEST_DRAWS = 200
_BUDGET = 10**8  # nodes x draws: a large catalogue gets fewer draws
_LEAST_COST = 12  # of a source, in nodes: even with one node, its weights take memory


def _at_draw(target: LadderTarget, model: Model, edges: Array) -> dict[str, Array]:
    lines, rows, count = target.lines, target.lines.rows, target.lines.count
    nodes = once(lines.nodes(model))
    s, log_mass = nodes.s.astype(float), nodes.log_mass.astype(float)
    mass = jnp.exp(log_mass - jax.ops.segment_max(log_mass.max(axis=0), rows, count)[rows])
    mass /= jax.ops.segment_sum(mass.sum(axis=0), rows, count)[rows]

    cz, cosmology = lines.columns["cz_cmb"], model.cosmology
    distance = s / cosmology.h
    velocity = (cz - cosmology.cz(s, 0.0)) / (1 + cosmology.redshift(s))
    terms = [distance, distance**2, velocity, velocity**2, nodes.velocity + 0 * s]
    by_panel = jnp.stack([jnp.sum(mass * term, axis=0) for term in terms], axis=-1)
    residual = cz - cosmology.cz(s, nodes.velocity)
    bins = jnp.floor((residual - edges[0]) / (edges[1] - edges[0])).astype(int)

    detected, counts = target.volume.detected(model), jnp.asarray(target.counts)
    normalisation = model.exposure.log_normalisation
    one_fewer = jnp.maximum(counts - jnp.eye(len(counts)), 0)
    return {
        "moments": jax.ops.segment_sum(by_panel, rows, count),
        "residuals": jax.ops.segment_sum(mass.ravel(), bins.ravel(), len(edges) - 1),
        "log_likelihood": jnp.zeros(count).at[rows[:count]].set(lines.log_likelihood(model)),
        "selection": jax.vmap(normalisation, (0, None))(one_fewer, detected)
        - normalisation(counts, detected),
    }


def _at_draws(target: LadderTarget, points: dict[str, Array], edges: Array) -> dict[str, Array]:
    return jax.lax.map(lambda values: _at_draw(target, bind(target.model, values), edges), points)


def reweighted_shift(values: np.ndarray, log_weights: np.ndarray, ess: float) -> Arrays:
    """How far each column of weights moves the mean of `values`, which are worth `ess` draws."""
    weights = np.exp(log_weights - log_weights.max(axis=0))
    weights /= weights.sum(axis=0)
    offset, count = (values - values.mean())[:, None], len(values)
    shift = np.sum(weights * offset, axis=0)
    # Both means come from the same draws, so most of their noise cancels.
    variance = np.sum((weights * (offset - shift) - offset / count) ** 2, axis=0)
    return {
        "shift": shift,
        "shift_error": np.sqrt(variance * max(1.0, count / ess)),
        "effective_share": 1 / (count * np.sum(weights**2, axis=0)),
    }


def measure_hosts(likelihood: Likelihood, posterior: Posterior, edges: np.ndarray) -> Arrays:
    """Posterior moments in catalogue order, and the density of cz residuals on even `edges`."""
    model, catalogue = likelihood.model, likelihood.catalogue
    target = likelihood.target(tuple(posterior.diagnostics.get("quadrature_levels", (0, 0))))
    draws = {name: posterior.flat(name) for name in free_parameters(model)}
    available = len(next(iter(draws.values())))
    cost = (
        len(target.lines.rows) * max(target.lines.rule.nodes, _LEAST_COST) + len(target.counts) ** 2
    )
    wanted = min(available, int(np.clip(_BUDGET // cost, _FEWEST_DRAWS, _MOST_DRAWS)))
    chunks = np.linspace(0, available - 1, -(-wanted // _CHUNK) * _CHUNK).round().astype(int)

    evaluate, region = compiled(_at_draws, target), model.exposure.region(catalogue.direction)
    moments, residuals, log_weights = np.zeros((len(catalogue), 5)), np.zeros(len(edges) - 1), []
    for rows in chunks.reshape(-1, _CHUNK):
        found = jax.device_get(evaluate({name: x[rows] for name, x in draws.items()}, edges))
        moments += found["moments"].sum(axis=0) / len(chunks)
        residuals += found["residuals"].sum(axis=0) / len(chunks)
        log_weights.append(found["selection"][:, region] - found["log_likelihood"])

    distance, distance_2, velocity, velocity_2, predicted = moments.T
    hosts = {"distance": distance, "distance_std": _spread(distance, distance_2)}
    if not model.redshift.exact:
        hosts |= {"velocity": velocity, "velocity_std": _spread(velocity, velocity_2)}
        hosts |= {"predicted": predicted, "residual_edges": edges}
        hosts["residual_density"] = residuals / (len(catalogue) * np.diff(edges))
    if "H0" in draws and len(catalogue) > 1:
        ess = posterior.parameters["H0"]["ess"]
        hosts |= reweighted_shift(draws["H0"][chunks], np.concatenate(log_weights), ess)
    return hosts


def _spread(mean: np.ndarray, mean_square: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(mean_square - mean**2, 0))
