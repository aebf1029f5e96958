"""The evidence from a proposal that is close to the posterior."""

import math

import numpy as np

from .diagnostics import effective_size
from .sampler import Chains, EvidenceEstimator
from .target import Density

# The error of ln Z that further proposal draws are spent on. It leaves room for the quadrature's.
_AIM = 0.016 * math.log(10)


class Bridge(EvidenceEstimator):
    """The mean importance weight, or, for Markov chains, bridge sampling (Meng & Wong 1996)."""

    def estimate(
        self, density: Density, chains: Chains, rng: np.random.Generator
    ) -> tuple[float, float]:
        if chains.log_weights is not None:
            peak = chains.log_weights.max()
            weights = np.exp(chains.log_weights - peak)
            error = weights.std() / weights.mean() / math.sqrt(len(weights))
            return float(peak + np.log(weights.mean())), float(error)

        # A proposal fitted to the draws that test it would bias Z low, so halves test each other.
        halves = np.array_split(np.arange(len(chains.z)), 2)
        for count in (chains.log_density.size // 2, 3 * chains.log_density.size):
            estimates = [
                _bridge(density, chains, fitted, tested, count, rng)
                for fitted, tested in (halves, halves[::-1])
            ]
            log_z, errors = np.transpose(estimates)
            error = float(np.hypot(*errors) / 2)
            if not _AIM < error < 2 * _AIM:  # good enough, or beyond what more draws would cure
                break
        return float(log_z.mean()), error


def _bridge(
    density: Density,
    chains: Chains,
    fitted: np.ndarray,
    tested: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> tuple[float, float]:
    from scipy.optimize import brentq
    from scipy.special import expit

    training = chains.z[fitted].reshape(-1, chains.z.shape[-1])
    ess = float(np.median(effective_size(chains.z[fitted])))
    proposal = chains.proposal.refit(training, np.ones(len(training)), ess / 2)
    fresh = proposal.sample(count, rng)
    proposed = density.evaluate(fresh)[0] - proposal.log_density(fresh)
    sampled = chains.log_density[tested] - proposal.log_density(chains.z[tested])
    ess = float(effective_size(sampled))
    odds = math.log(ess / count)

    def terms(log_z: float) -> tuple[np.ndarray, np.ndarray]:
        return expit(proposed - log_z + odds), expit(log_z - sampled - odds)

    def imbalance(log_z: float) -> float:
        forward, backward = terms(log_z)
        return count * forward.mean() - ess * backward.mean()

    log_z = brentq(imbalance, sampled.min() - 500, max(sampled.max(), proposed.max()) + 50)
    forward, backward = terms(log_z)
    variance = forward.var() / forward.mean() ** 2 / count
    variance += backward.var() / backward.mean() ** 2 / effective_size(backward)
    return log_z, math.sqrt(variance)
