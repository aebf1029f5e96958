"""Pareto-smoothed importance sampling, with Markov chains behind it.

Independent draws from an adapted proposal are evaluated in batches and need no gradient, so they
cost a fraction of a Markov chain, and their weights give the evidence. Four groups are resampled
apart, in their original order, so that R-hat and the autocorrelation see any dominant weight.
"""

from dataclasses import replace

import numpy as np

from ..errors import ConvergenceError
from .bend import Bend, BentProposal
from .diagnostics import kish, pareto_smooth
from .hamiltonian import Hamiltonian
from .nuts import Nuts
from .proposal import Proposal
from .sampler import CHAINS, Chains, Sampler
from .target import Density

_MAX_DIMENSION = 40  # beyond this the weights degenerate
_MAX_PARETO_K = 0.7
_EFFICIENT = 0.35  # a proposal that yields less ESS a draw is adapted for longer


def systematic_resample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted indices, each appearing in proportion to its weight."""
    cumulative = np.cumsum(weights)
    return np.searchsorted(cumulative, (np.arange(count) + rng.random()) / count * cumulative[-1])


class ImportanceSampler(Sampler):
    """Hands over to Hamiltonian Monte Carlo, and that to NUTS, whenever the diagnostics fail."""

    references = ("Vehtari et al. 2024, Pareto Smoothed Importance Sampling",)

    def sample(self, density: Density, guess: Proposal, rng: np.random.Generator) -> Chains:
        abandoned: dict[str, str] = {}
        if len(guess.mean) <= _MAX_DIMENSION:
            try:
                adapted = _adapt(density, guess, rng)
                guess = Proposal(adapted.mean, adapted.scale)
                return self._draw(density, adapted, rng)
            except ConvergenceError as error:
                abandoned = {"fallback": str(error)}
        try:
            chains = Hamiltonian(self.ess).sample(density, guess, rng)
        except ConvergenceError as error:
            abandoned = {"fallback": str(error)}
            chains = Nuts(self.ess).sample(density, guess, rng)
        return replace(chains, diagnostics={**chains.diagnostics, **abandoned})

    def _draw(self, density: Density, proposal: Proposal, rng: np.random.Generator) -> Chains:
        parts, count, total = [], 4 * self.ess, 0
        while total < 20 * max(self.ess, 500):
            z = proposal.sample(count, rng)
            log_density, values = density.evaluate(z)
            parts.append({**values, "_z": z, "_log_density": log_density})
            total += count
            pool = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            z, log_density = pool.pop("_z"), pool.pop("_log_density")
            log_weights = log_density - proposal.log_density(z)
            weights, k = pareto_smooth(log_weights)
            reason: str | None = f"the weights have an ESS of {kish(weights):.0f} and k = {k:.2f}"
            raw = np.exp(log_weights - log_weights.max())
            # The evidence comes from the raw weights, so smoothing must not hide a dominant one.
            enough = kish(weights) > 1.4 * self.ess and kish(raw) > 0.7 * self.ess
            # The shape k is blind to scale, so it says nothing of weights that are nearly equal.
            if enough and (k < _MAX_PARETO_K or raw.mean() > 0.2):
                groups = np.array_split(np.arange(total), CHAINS)
                kept = 3 * self.ess // CHAINS
                rows = np.stack([g[systematic_resample(weights[g], kept, rng)] for g in groups])
                diagnostics = {"sampler": "importance", "pareto_k": k, "divergences": 0}
                diagnostics |= {"weights_ess": kish(weights), "evaluations": total}
                values = {name: column[rows] for name, column in pool.items()}
                chains = Chains(
                    z[rows], log_density[rows], values, proposal, diagnostics, log_weights
                )
                if (reason := self.shortfall(chains)) is None:
                    return chains
            count = int(total * np.clip(1.7 * self.ess / kish(weights) - 1, 0.3, 1.5))
        raise ConvergenceError(reason)


def _adapt(density: Density, guess: Proposal, rng: np.random.Generator) -> Proposal:
    """Match a proposal's shape to the posterior's, from pilot draws that are then discarded."""
    size, proposal, straight = len(guess.mean), guess, guess
    z, log_density, tried = np.empty((0, size)), np.empty(0), []
    for stage in range(8):
        fresh = proposal.sample(512 + 32 * size, rng)
        z = np.concatenate([z, fresh])
        log_density = np.concatenate([log_density, density.evaluate(fresh)[0]])
        if not np.isfinite(log_density.max()):
            raise ConvergenceError("the posterior is zero at every proposed point")
        tried.append(proposal)
        # Weighting against the mixture of all stages lets every pilot draw count.
        log_weights = log_density - np.logaddexp.reduce([p.log_density(z) for p in tried])
        weights = np.exp(log_weights - log_weights.max())
        weights = np.minimum(weights, weights.mean() * np.sqrt(len(z)))
        own = log_density[-len(fresh) :] - proposal.log_density(fresh)
        efficient = kish(np.exp(own - own.max())) > _EFFICIENT * len(fresh)
        bend = Bend.fit(guess, z, weights, kish(weights))
        straight = straight.refit(bend.undo(z), weights, kish(weights))
        proposal = BentProposal(straight.mean, 1.04 * straight.scale, bend)
        if stage >= (1 if efficient else 4) and kish(weights) > 20 * size:
            break
    return proposal
