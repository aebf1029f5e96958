"""The hierarchical posterior, with every cosmological redshift and velocity latent (Eq. 23).

The correlated parts of the velocities and of the moduli are F a, with standard normal amplitudes a.
Given those, the sources are independent, so each one's distance is integrated along its sight line,
through every root. What is left to sample is smooth and nearly Gaussian. Each source's cosmological
redshift is then drawn from its conditional distribution, which completes a draw of the joint one.

Eq. 23 as printed also treats the redshifts as data about the velocities: its z^2 prior, which never
ends, pulls all the sources outwards together. `given_redshifts` divides each source's term by the
density of its redshift, given a, so that any selection on redshift and direction cancels.
"""

import math
from dataclasses import dataclass
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ..errors import LadderError
from ..inference.programs import compiled
from ..inference.sampler import Chains
from ..inference.target import Density, Target
from ..likelihood import start_of
from ..model import Model
from ..parameters import bind, dimension, from_coordinates
from ..posterior import Posterior
from ..protocols.selection import Predicted
from ..quadrature.sight_lines import log_sum
from ..quadrature.volume import shells
from .analysis import JointAnalysis
from .lines import Nodes, Sources, log_prior, log_rest, moduli, own_variance, predict

_SHELLS = 512


class HierarchicalTarget(Target):
    """The coordinates are the model's parameters, then the amplitudes of cz and of the moduli."""

    model: Model
    sources: Sources
    nodes: Nodes
    cz_factor: Any
    modulus_factor: Any
    given_redshifts: bool = eqx.field(static=True)
    selects_on_magnitude: bool = eqx.field(static=True)

    def start(self) -> np.ndarray:
        amplitudes = self.cz_factor.shape[1] + self.modulus_factor.shape[1]
        return np.append(start_of(self.model), np.zeros(amplitudes))

    def integrands(self, z: Array) -> tuple[Model, Array, Array]:
        """The bound model, and at each node ln(prior x L(redshift)) and ln L(modulus)."""
        first = dimension(self.model)
        own, of_cz, of_moduli = jnp.split(z, [first, first + self.cz_factor.shape[1]])
        model = bind(self.model, from_coordinates(self.model, own)[0])
        sources, nodes = self.sources, self.nodes
        predicted = predict(model, sources, nodes.s, nodes.velocity)
        spread = jnp.maximum(own_variance(model, sources), nodes.narrowest**2)
        cz = sources.columns["cz_cmb"] - self.cz_factor @ of_cz
        observed, variance = moduli(model, sources)
        return (
            model,
            log_prior(model, nodes) + _log_normal(cz - predicted.cz, spread),
            _log_normal(observed - self.modulus_factor @ of_moduli - predicted.modulus, variance),
        )

    def evaluate(self, z: Array) -> tuple[Array, dict[str, Array]]:
        first = dimension(self.model)
        values, total = from_coordinates(self.model, z[:first])
        model, redshift, modulus = self.integrands(z)
        each = log_sum(redshift + modulus) + log_rest(model, self.sources)
        if self.selects_on_magnitude or not self.given_redshifts:
            each += model.log_inclusion(self.sources.columns)
        if not self.given_redshifts:
            each -= self._log_population(model)
        elif self.selects_on_magnitude:
            each -= log_sum(redshift + self._log_detection(model))
        else:
            each -= log_sum(redshift)
        total += jnp.sum(_log_normal(z[first:], 1.0)) + model.log_anchors()
        return total + jnp.sum(each), values

    def _log_detection(self, model: Model) -> Array:
        """ln p(S | distance) for each source, whose redshift is known."""
        columns = self.sources.columns
        modulus = predict(model, self.sources, self.nodes.s, self.nodes.velocity).modulus
        magnitude = model.indicator.magnitude(modulus, columns)
        predicted = Predicted(*magnitude, lambda limit: 1.0 * (columns["cz_cmb"] <= limit))
        return jnp.log(math.prod(part.detection(predicted) for part in model.selections) + 1e-100)

    def _log_population(self, model: Model) -> Array:
        """ln S for a population at rest."""
        h, (r_min, r_max) = model.cosmology.h, model.distance_prior.bounds()
        high = jnp.minimum(r_max * h, model.radius) if r_max < math.inf else model.radius
        s, ds = shells(r_min * h if r_min else 0.0, high, _SHELLS)
        errors = {k: jnp.median(x) for k, x in self.sources.columns.items() if k[:2] == "e_"}
        prior = jnp.exp(model.distance_prior.log_density(s / h, jnp.zeros(())))
        return jnp.log(jnp.sum(prior * model.detection(s, 0.0, errors) * ds))


def _log_normal(residual: Array, variance: Array | float) -> Array:
    return residual**2 * (-0.5 / variance) - 0.5 * jnp.log(2 * math.pi * variance)


def _draw_redshifts(target: HierarchicalTarget, z: Array, uniform: Array) -> Array:
    """Each source's cosmological redshift, from its conditional distribution at each row of `z`."""

    def draw(row: tuple[Array, Array]) -> Array:
        model, redshift, modulus = target.integrands(row[0])
        mass, nodes = jax.nn.softmax(redshift + modulus, axis=0), target.nodes
        covered = jnp.clip(1 + (row[1] - jnp.cumsum(mass, axis=0)) / (mass + 1e-300), 0, 1)
        start = nodes.s[0] - nodes.ds[0] / 2
        return model.cosmology.redshift(start + jnp.sum(covered * nodes.ds, axis=0))

    return jax.lax.map(draw, (z, uniform))


@dataclass(frozen=True)
class HierarchicalAnalysis(JointAnalysis):
    """Reports the model's parameters and `z_cos`, the cosmological redshift of each source."""

    given_redshifts: bool = True  #: false is Eq. 23 as printed

    def __post_init__(self) -> None:
        super().__post_init__()
        prior = self.model.distance_prior
        if not self.given_redshifts and type(prior.homogeneous()) is not type(prior):
            raise LadderError(
                f"analysis.given_redshifts=false cannot normalise {type(prior).__name__}, which "
                "follows the density. Set it to true, or choose distance_prior=power_law."
            )

    def parts(self) -> Any:
        return super().parts(), self.given_redshifts

    def data(self) -> Any:
        return super().data() if self.given_redshifts else (super().data(), "and redshifts")

    def target(self, nodes: Nodes) -> Target:
        sample = self.placed
        axes, widths, _ = np.linalg.svd(sample.cz_factor, full_matrices=False)
        return HierarchicalTarget(
            sample.physics,
            sample.sources,
            nodes,
            axes * widths,  # no more amplitudes than sources
            sample.modulus_factor,
            self.given_redshifts,
            self.selects_on_magnitude,
        )

    def with_latents(
        self, posterior: Posterior, density: Density, chains: Chains, rng: np.random.Generator
    ) -> Posterior:
        z = chains.z.reshape(-1, chains.z.shape[-1])
        uniform = rng.random((len(z), len(self.catalogue)))
        redshifts = np.asarray(compiled(_draw_redshifts, density.target)(z, uniform))
        return Posterior.from_draws(
            {**posterior.draws, "z_cos": redshifts.reshape(*chains.z.shape[:2], -1)},
            log_evidence=posterior.log_evidence,
            log_evidence_error=posterior.log_evidence_error,
            diagnostics=posterior.diagnostics,
        )

    def notes(self) -> list[str]:
        if self.given_redshifts:
            return super().notes()
        return [
            *super().notes(),
            "Eq. 23 as printed holds only if radius, the distance prior and the selection describe "
            "where the sample really ends. Otherwise its prior pulls H0 upwards.",
        ]
