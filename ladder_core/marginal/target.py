"""The posterior of the model's parameters and of the field's modes.

ln(1 + delta) and the velocity are a mean field plus sum_m a_m (mode m), with a_m ~ N(0, 1) sampled
beside the model's parameters. Along each sight line a mode is a spline in ln s that spans the
source. The selection integral is a plain sum over a grid, whose weights are all positive: a
correction to the mean field's finer integral would fail when the field moves far.
"""

import math
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array

from ..inference.target import Target
from ..likelihood import LadderTarget
from ..model import Model
from ..parameters import cast, dimension
from ..quadrature.sight_lines import SightLines, interpolate


class _ShiftedLines(eqx.Module):
    """The field along the sight lines, with each source's change added."""

    lines: SightLines
    centre: Array
    reach: Array
    change: Array  #: [source, point, density or velocity]

    def __call__(self, model: Model, s: Array) -> tuple[Array, Array]:
        place = (jnp.clip((jnp.log(s) - self.centre) / self.reach, -1, 1) + 1) / 2
        log_contrast, velocity = interpolate(self.change, self.lines.rows, place)
        mean = self.lines.field_at(model, s)
        return mean[0] + log_contrast, mean[1] + velocity


class MarginalTarget(Target):
    """The model's coordinates, followed by the modes' amplitudes."""

    base: LadderTarget
    initial: np.ndarray
    centre: Array  #: in ln s, of each panel's table
    reach: Array
    line_modes: Array  #: [mode, source x knot x 2]
    spline: Array  #: [knot x 2, point x 2]: from the knots to a finer table
    s: Array  #: the coarse grid's radii, evenly spaced in ln s, and its `sample_field`
    coarse: dict[str, Array]
    grid_modes: Array  #: [mode, (1 or 2) x radius x cell]
    home: Array  #: the panels' mean ln s when the modes were tabulated
    leash: Array  #: how far that may move before the density falls away

    def start(self) -> np.ndarray:
        return self.initial

    def batch_size(self) -> int:
        return self.base.batch_size()

    def evaluate(self, z: Array) -> tuple[Array, dict[str, Array]]:
        base, split = self.base, dimension(self.base.model)
        amplitudes = z[split:].astype(self.line_modes.dtype)

        def terms(model: Model) -> tuple[Array, Array, Array]:
            change = (amplitudes @ self.line_modes).reshape(-1, len(self.spline)) @ self.spline
            field = _ShiftedLines(
                base.lines, self.centre, self.reach, change.reshape(len(change), -1, 2)
            )
            detected = self._detected(model, amplitudes)
            log_s = model.cosmology.log_distance_at(model.indicator.moduli(base.lines.columns)[0])
            strain = jnp.maximum(jnp.abs(jnp.mean(log_s) - self.home) - self.leash, 0) / 0.02
            sources = jnp.sum(base.lines.log_likelihood(model, field)) - strain**2
            return sources, model.exposure.log_normalisation(base.counts, detected), detected

        total, values = base.posterior(z[:split], terms)
        return total - 0.5 * jnp.sum(z[split:] ** 2 + math.log(2 * math.pi)), values

    def _detected(self, model: Model, amplitudes: Array) -> Array:
        """S for each region of the sky, in the moved field."""
        model, coarse, s = cast(model, amplitudes.dtype), self.coarse, self.s[:, None]
        change = (amplitudes @ self.grid_modes).reshape(-1, *coarse["log_contrast"].shape)
        velocity: Any = 0.0
        if len(change) > 1:
            velocity = model.velocity(coarse["direction"], s, coarse["velocity"] + change[1])
        r = s / model.cosmology.h
        prior = jnp.exp(model.distance_prior.log_density(r, coarse["log_contrast"] + change[0]))
        step = jnp.log(self.s[1] / self.s[0])
        dr = r[:, 0] * step
        for bound, side in zip(model.distance_prior.bounds(), (1, -1), strict=True):
            if 0 < bound < math.inf:
                dr *= jnp.clip(side * jnp.log(r[:, 0] / bound) / step + 0.5, 0, 1)
        by_cell = dr @ (prior * model.detection(s, velocity, self.base.volume.errors))
        return (coarse["weights"] @ by_cell).astype(float)
