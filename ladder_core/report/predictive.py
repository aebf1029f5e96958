"""What the fitted model predicts: mock catalogues, and the scatter of redshifts."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
from jax import Array

from ..catalogue import Catalogue
from ..inference.programs import compiled
from ..likelihood import Likelihood
from ..model import Model
from ..parameters import bind
from ..posterior import Posterior
from ..protocols.redshift import RedshiftLikelihood
from ..simulation import simulate
from ..sky import galactic
from .finished import Arrays

_MOCKS = 12
_MOCK_SIZE = 500
_REACH = 2.5  # of a plot of residuals, in units of their 99th percentile


def observables(catalogue: Catalogue, magnitude: str | None) -> Arrays:
    """Those of magnitude, cz and Galactic direction that a catalogue has."""
    names = {"magnitude": magnitude or "", "cz": "cz_cmb"}
    found = {key: catalogue[name] for key, name in names.items() if name in catalogue.columns}
    if {"ra", "dec"} <= catalogue.columns.keys():
        found["longitude"], found["latitude"] = galactic(catalogue.direction)
    return found


def measure_mocks(likelihood: Likelihood, posterior: Posterior, rng: np.random.Generator) -> Arrays:
    """Mocks at draws of the posterior, pooled, and each observable's KS test against the data."""
    from scipy.stats import ks_2samp

    model, catalogue = likelihood.model, likelihood.catalogue
    snapshot = likelihood.snapshot if model.field.tabulated else None
    draws = {name: posterior.flat(name) for name in posterior.draws}
    names = [name for name in ("e_cz", *model.indicator.columns) if name.startswith("e_")]
    magnitude, mocks = model.indicator.columns[0], []
    for row in rng.integers(len(next(iter(draws.values()))), size=_MOCKS):
        sources = rng.integers(len(catalogue), size=_MOCK_SIZE)
        errors = {name: catalogue[name][sources] for name in names}
        mock = simulate(model, {name: x[row] for name, x in draws.items()}, errors, rng, snapshot)
        # Only a catalogue without a truth is cut, so the mock gets the cuts that the data got.
        mocks.append(observables(model.select(replace(mock, truth=catalogue.truth)), magnitude))
    pooled = {name: np.concatenate([mock[name] for mock in mocks]) for name in mocks[0]}
    tests = {
        f"ks_{name}": np.array(ks_2samp(values, pooled[name], method="asymp")[:2])
        for name, values in observables(catalogue, magnitude).items()
    }
    return {**pooled, **tests, "mocks": np.array(_MOCKS)}


def _density(redshift: RedshiftLikelihood, values: Arrays, residual: Array, error: Array) -> Array:
    residual, error = jnp.broadcast_arrays(residual[:, None], error[None, :])
    return jnp.exp(bind(redshift, values).log_density(residual, error)).mean(axis=1)


def measure_scatter(
    model: Model, catalogue: Catalogue, medians: Arrays, rng: np.random.Generator
) -> Arrays:
    """The redshift likelihood at the posterior's medians, averaged over the sources' errors."""
    errors = np.quantile(catalogue["e_cz"], (np.arange(32) + 0.5) / 32)
    drawn = bind(model.redshift, medians).simulate(np.tile(errors, 200), rng)
    residual = _REACH * np.quantile(np.abs(drawn), 0.99) * np.linspace(-1, 1, 401)
    density = compiled(_density, model.redshift)(medians, residual, errors)
    name = np.array(type(model.redshift).__name__)
    return {"residual": residual, "density": np.asarray(density), "name": name}
