"""Checks of the components that are densities of data: redshifts, indicators and anchors."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..inference.programs import compiled
from ..parameters import bind
from ..protocols.anchor import Anchor
from ..protocols.component import overrides
from ..protocols.indicator import DistanceIndicator
from ..protocols.redshift import RedshiftLikelihood
from .common import averages_zero, differentiable, follows, require, settings

_DRAWS = 20_000


def _redshift(component: Any, residual: Any, error: Any) -> Any:
    return component.log_density(residual, error)


def _redshift_cdf(component: Any, residual: Any, error: Any) -> Any:
    return component.cdf(residual, error)


def check_redshift(component: RedshiftLikelihood, rng: np.random.Generator) -> None:
    """A normalised density that the simulator, the CDF and the Gaussian width agree with."""
    from scipy.integrate import cumulative_trapezoid

    errors = np.array([5.0, 20.0, 300.0])
    t = np.linspace(-17, 17, 6801)
    grid, coarse = np.sinh(t), np.array([-3000.0, -100, 0, 40])[:, None] + 0 * errors
    for values in settings(component, rng):
        bound = bind(component, values)
        if component.exact:
            require(bound.simulate(errors, rng) == 0, "it is exact, but simulate adds noise")
            continue
        differentiable(component, "log_density", _redshift, values, (coarse, errors), coarse.shape)
        density = np.exp(bound.log_density(jnp.asarray(grid[:, None]), jnp.asarray(errors)))
        cumulative = cumulative_trapezoid(density * np.cosh(t)[:, None], t, axis=0, initial=0)
        for error, cdf in zip(errors, cumulative.T, strict=True):
            require(abs(cdf[-1] - 1) < 2e-3, f"log_density integrates to {cdf[-1]:.4g}, not 1")
            draws = np.asarray(bound.simulate(np.full(_DRAWS, error), rng))
            require(draws.shape == (_DRAWS,), "simulate must return one residual for each error")
            follows(
                draws,
                lambda x, cdf=cdf: np.interp(x, grid, cdf),
                f"simulate does not draw from log_density when the error is {error:g}",
            )
        if overrides(component, RedshiftLikelihood.cdf):
            cdf = differentiable(
                component, "cdf", _redshift_cdf, values, (coarse, errors), coarse.shape
            )
            integral = [np.interp(coarse[:, 0], grid, column) for column in cumulative.T]
            require(np.abs(cdf.T - integral) < 2e-3, "cdf is not the integral of log_density")
        if (width := bound.gaussian_width(jnp.asarray(errors))) is not None:
            normal = np.exp(-0.5 * (grid[:, None] / width) ** 2) / (np.sqrt(2 * np.pi) * width)
            require(np.isclose(density, normal), "log_density is not Gaussian with gaussian_width")


def _indicator(component: Any, modulus: Any, *columns: Any) -> Any:
    sources = dict(zip(component.columns, columns, strict=True))
    centre, width = component.moduli(sources)
    fit = -0.5 * ((centre - modulus) / width) ** 2 - jnp.log(width)
    return fit + component.log_density_of_rest(sources)


def _scores(component: Any, values: Any, inputs: Any) -> Any:
    return jax.jacfwd(lambda values: _indicator(bind(component, values), *inputs))(values)


def check_indicator(component: DistanceIndicator, rng: np.random.Generator) -> None:
    """Simulated sources scatter about their moduli and magnitudes as the component says."""
    from scipy.special import ndtr

    modulus = rng.uniform(27, 35, _DRAWS)
    errors = {
        name: rng.uniform(0.02, 0.3, _DRAWS) for name in component.columns if name[:2] == "e_"
    }
    for values in settings(component, rng):
        bound = bind(component, values)
        sources = {**errors, **bound.simulate(modulus, errors, rng)}
        missing = [name for name in component.columns if name not in sources]
        require(not missing, f"simulate does not return the columns {missing}")
        inputs = (modulus, *(np.asarray(sources[name]) for name in component.columns))
        differentiable(component, "moduli", _indicator, values, inputs, modulus.shape)
        centre, width = bound.moduli(sources)
        follows((centre - modulus) / width, ndtr, "simulate does not agree with moduli")
        mean, scatter = bound.magnitude(jnp.asarray(modulus), errors)
        standard = (sources[component.columns[0]] - mean) / scatter
        follows(standard, ndtr, "simulate does not agree with magnitude")
        # A normalised density's slope in any parameter averages to zero over its own draws.
        for name, score in (compiled(_scores, component)(values, inputs) if values else {}).items():
            averages_zero(np.asarray(score), f"its density is not normalised for every {name}")


def _anchor(component: Any, magnitude: Any, scatter: Any) -> Any:
    return component.log_likelihood(magnitude, scatter)


def _anchor_scores(anchor: Any, values: Any, calibration: Any) -> Any:
    def log_likelihood(calibration: Any) -> Any:
        return bind(anchor, values).log_likelihood(*calibration)

    return jax.grad(log_likelihood)(calibration), jax.hessian(log_likelihood)(calibration)


def check_anchor(component: Anchor, rng: np.random.Generator) -> None:
    """The identities that hold when the simulator draws from a normalised likelihood."""
    calibration = np.array([-4.0, 0.1])
    for values in settings(component, rng):
        differentiable(component, "log_likelihood", _anchor, values, tuple(calibration), ())
        bound, found = bind(component, values), []
        for _ in range(600):
            drawn = bound.simulate(calibration[0], calibration[1], rng)
            require(type(drawn) is type(component), "simulate must return an anchor of its class")
            drawn = jax.tree.map(lambda x: np.asarray(x) if isinstance(x, float) else x, drawn)
            found.append(compiled(_anchor_scores, drawn)({}, calibration))
        slope, curvature = (np.array(part) for part in zip(*found, strict=True))
        require(np.ptp(slope[:, 0]) > 0, "simulate does not change the anchor's data")
        averages_zero(slope[:, 0], "simulate is not centred where log_likelihood expects")
        spread = slope[:, 0] ** 2 + curvature[:, 0, 0]
        averages_zero(spread, "simulate does not scatter as log_likelihood expects")
        averages_zero(slope[:, 1], "log_likelihood is not normalised for every scatter")
        count = np.ones(5)
        for name, draws in bound.recover(-4 * count, 0.1 * count, rng).items():
            require(np.shape(draws)[:1] == (5,), f"recover must give one {name} for each draw")
