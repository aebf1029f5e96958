import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import ladder_core as ladder
from ladder_core.inference.bend import Bend
from ladder_core.inference.diagnostics import pareto_smooth
from ladder_core.inference.evidence import Bridge
from ladder_core.inference.importance import ImportanceSampler
from ladder_core.inference.nuts import Nuts
from ladder_core.inference.proposal import Proposal
from ladder_core.posterior import summarise
from ladder_core.testing.methods import KnownTarget


def fit(sampler, target, seed=0, guess=None):
    density, rng = ladder.Density(target), np.random.default_rng(seed)
    chains = sampler.sample(density, guess or ladder.laplace(density), rng)
    return chains, *Bridge().estimate(density, chains, rng)


@pytest.mark.parametrize(("dimension", "method"), [(8, "importance"), (45, "hmc")])
def test_evidences_scatter_about_the_truth_by_their_stated_error(dimension, method):
    target = KnownTarget(dimension)
    fits = [fit(ImportanceSampler(300), target, seed) for seed in range(20)]
    assert {chains.diagnostics["sampler"] for chains, *_ in fits} == {method}
    z = np.array([(log_z - target.log_evidence) / error for _, log_z, error in fits])
    assert abs(z.mean()) < 0.8 and 0.55 < z.std() < 1.6


def test_the_reported_ess_is_the_one_achieved():
    summaries = [
        summarise(fit(ImportanceSampler(200), KnownTarget(8), s)[0].values) for s in range(40)
    ]
    z = [(s["H0"]["mean"] - 6) / np.sqrt(6 / s["H0"]["ess"]) for s in summaries]
    assert np.std(z) < 1.3


class Wave(ladder.Target):
    """A ridge that no quadratic follows."""

    def start(self):
        return np.zeros(24)

    def evaluate(self, z):
        bent = z[1::2] - 0.7 * jnp.sin(2 * z[::2])
        return -0.5 * (jnp.sum(z[::2] ** 2 + bent**2) + 24 * np.log(2 * np.pi)), {"H0": z[0]}


class ThinBanana(ladder.Target):
    def start(self):
        return np.zeros(8)

    def evaluate(self, z):
        bent = (z[1:] - 0.05 * z[0] ** 2) / 0.1
        log_norm = 8 * np.log(2 * np.pi) + 14 * np.log(0.1)
        return -0.5 * (z[0] ** 2 + jnp.sum(bent**2) + log_norm), {"H0": z[0], "y": z[1]}


@pytest.mark.parametrize("seed", range(3))
def test_the_weights_follow_a_curved_ridge(seed):
    chains, log_z, error = fit(ImportanceSampler(1000), ThinBanana(), seed)
    assert chains.diagnostics["sampler"] == "importance"
    assert chains.values["H0"].std() == pytest.approx(1, abs=0.07)
    assert chains.values["y"].mean() == pytest.approx(0.05, abs=0.012)
    assert abs(log_z) < 4 * error < 0.1


@pytest.mark.parametrize("dimension", [1, 3, 12])
def test_a_bend_is_invertible_and_keeps_volumes(dimension):
    rng = np.random.default_rng(dimension)
    frame = Proposal(rng.normal(size=dimension), rng.normal(size=(dimension, dimension)))
    white = rng.normal(size=(4000, dimension))
    white[:, 1:] += 0.3 * white[:, :-1] ** 2
    z = frame.mean + white @ frame.scale.T
    bend = Bend.fit(frame, z, np.ones(len(z)), len(z))
    assert np.count_nonzero(bend.coefficients) >= min(dimension - 1, 7)
    np.testing.assert_allclose(bend.apply(bend.undo(z)), z, atol=1e-8)
    jacobian = (bend.undo(z[0] + 1e-6 * np.eye(dimension)) - bend.undo(z[0])) / 1e-6
    assert np.linalg.det(jacobian) == pytest.approx(1, abs=1e-3)


def test_a_posterior_that_defeats_the_weights_goes_to_a_markov_chain():
    chains, log_z, error = fit(ImportanceSampler(500), Wave())
    assert chains.diagnostics["sampler"] != "importance" and chains.diagnostics["fallback"]
    assert chains.values["H0"].std() == pytest.approx(1, abs=0.12)
    assert abs(log_z) < 4 * error + 0.03


def test_nuts_extends_its_chains_and_fails_when_it_may_not():
    target = KnownTarget()
    poor = Proposal(np.zeros(4), np.eye(4) * [3, 0.1, 0.1, 0.1])
    chains = fit(Nuts(400), target, guess=poor)[0]
    assert summarise(chains.values)["H0"]["ess"] >= 400
    with pytest.raises(ladder.ConvergenceError, match=r"NUTS did not converge.*max_draws"):
        fit(Nuts(400, max_draws=25), target)


@pytest.mark.parametrize("shape", [0.2, 0.9])
def test_the_pareto_shape_is_recovered(shape):
    weights = stats.genpareto(shape).rvs(100_000, random_state=1)
    assert pareto_smooth(np.log(weights))[1] == pytest.approx(shape, abs=0.12)


def test_a_longitude_is_summarised_across_zero():
    longitude = np.random.default_rng(0).normal(358, 5, (4, 500)) % 360
    found = summarise({"V_ext_l": longitude})["V_ext_l"]
    assert (found["mean"], found["std"]) == pytest.approx((358, 5), abs=0.4)


def test_the_density_serves_another_sampler():
    import emcee

    density = ladder.Density(KnownTarget())
    start = ladder.laplace(density).sample(32, np.random.default_rng(0))
    sampler = emcee.EnsembleSampler(32, 4, lambda z: density.evaluate(z)[0], vectorize=True)
    sampler.run_mcmc(emcee.State(start, random_state=np.random.RandomState(0).get_state()), 600)
    draws = density.evaluate(sampler.get_chain(discard=100, flat=True))[1]["H0"]
    assert draws.mean() == pytest.approx(6, abs=0.5)
