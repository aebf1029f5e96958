import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

import ladder_core as ladder
from ladder_core.priors import as_parameter, stacked

SCALARS = [
    (["uniform", 40, 100], stats.uniform(40, 60)),
    (["loguniform", 1, 500], stats.loguniform(1, 500)),
    (["normal", -4, 0.5], stats.norm(-4, 0.5)),
    (["normal", 30, 10, 1, 100], stats.truncnorm(-2.9, 7, 30, 10)),
    (["normal", 0.5, 0.5, 0, 1], stats.truncnorm(-1, 1, 0.5, 0.5)),
    (["maxwell", 300], stats.maxwell(scale=187.997121)),
]


@pytest.mark.parametrize(("setting", "reference"), SCALARS)
def test_a_prior_is_its_named_distribution(setting, reference):
    prior, z = as_parameter(setting), jnp.linspace(-4, 2.5, 14)
    value, slope = jax.jvp(prior.value, (z,), (jnp.ones_like(z),))
    np.testing.assert_allclose(prior.log_density(z) - np.log(slope), reference.logpdf(value), 1e-6)
    rng = np.random.default_rng(0)
    assert stats.kstest([prior.sample(rng) for _ in range(300)], reference.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    "settings",
    [
        [["uniform", 40, 100], ["uniform", -1, 0]],
        [["loguniform", 1, 500], ["loguniform", 0.1, 2]],
        [["normal", -4, 0.5], ["normal", 3, 2, -100, 100]],
        [["normal", 30, 10, 1, 100], ["normal", 0.5, 0.5, 0, np.inf]],
    ],
)
def test_priors_of_one_family_map_together_as_they_do_apart(settings):
    priors, z = [as_parameter(setting) for setting in settings], jnp.array([-1.7, 0.6])
    assert priors[0].family() == priors[1].family() is not None
    for method in ("value", "log_density"):
        apart = [getattr(prior, method)(x) for prior, x in zip(priors, z, strict=True)]
        np.testing.assert_allclose(getattr(stacked(priors), method)(z), apart, 1e-12)


@pytest.mark.parametrize("length", [1e-3, 0.05, 0.7, 4.0])
def test_an_isotropic_vector_has_a_uniform_length_and_no_spike(length):
    prior, z = ladder.Isotropic(1000), length * jnp.array([0.6, -0.48, 0.64])
    cartesian = prior.log_density(z) - np.linalg.slogdet(jax.jacfwd(prior.value)(z))[1]
    assert np.exp(cartesian) == pytest.approx(1 / (4000 * np.pi * np.sum(prior.value(z) ** 2)))
    assert prior.log_density(z) < 3


@pytest.mark.parametrize(
    "setting",
    [["unifrom", 0, 1], ["uniform", 1, 0], ["uniform", 1], ["normal", 0, 0], "wide", [], None],
)
def test_bad_priors_are_refused(setting):
    with pytest.raises(ladder.LadderError):
        as_parameter(setting)
