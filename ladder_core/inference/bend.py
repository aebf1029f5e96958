"""A proposal that follows a curved posterior.

The more data, the thinner the ridge along which parameters trade off, and the more its curvature
matters. So each axis of the posterior is shifted by a quadratic in the broader axes. Such a map is
triangular and keeps volumes, which leaves the proposal's density exact.
"""

from dataclasses import dataclass

import numpy as np

from .proposal import Proposal

_BROAD_AXES = 7
_REACH = 4.0  # widths, past which the shift stops growing
_SIGNIFICANT = 3.0  # standard errors; a smaller coefficient would add only noise


@dataclass(frozen=True)
class Bend:
    """Shifts along the axes of `frame`, which come broadest first."""

    frame: Proposal
    coefficients: np.ndarray  #: [product of two broad axes, shifted axis]

    @classmethod
    def fit(cls, frame: Proposal, z: np.ndarray, weights: np.ndarray, ess: float) -> "Bend":
        """By weighted regression of each axis on those before it."""
        white = frame.whiten(z)
        products, last = _products(white)
        terms = np.column_stack([products, np.ones(len(z)), white])
        moments = (terms.T * (weights / weights.sum())) @ terms
        coefficients = np.zeros((len(last), white.shape[1]))
        for axis, shifts in enumerate(coefficients.T):
            allowed, own = np.flatnonzero(last < axis), len(last) + 1 + axis
            used = np.append(allowed, np.arange(len(last), own))
            inverse = np.linalg.pinv(moments[np.ix_(used, used)], hermitian=True)
            slopes = inverse @ moments[used, own]
            left = moments[own, own] - slopes @ moments[used, own]
            clear = slopes**2 * (ess - len(used)) > _SIGNIFICANT**2 * abs(left) * inverse.diagonal()
            shifts[allowed] = (slopes * clear)[: len(allowed)]
        return cls(frame, coefficients)

    def _shift(self, z: np.ndarray) -> np.ndarray:
        return _products(self.frame.whiten(z))[0] @ (self.coefficients @ self.frame.scale.T)

    def undo(self, z: np.ndarray) -> np.ndarray:
        """Coordinates in which the posterior is straight."""
        return z - self._shift(z)

    def apply(self, straight: np.ndarray) -> np.ndarray:
        """The inverse of `undo`. Each pass settles one more of the broad axes."""
        z = straight
        for _ in range(_BROAD_AXES):
            z = straight + self._shift(z)
        return z


def _products(white: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Products of pairs of broad axes, and the later axis of each pair."""
    last, first = np.tril_indices(min(white.shape[-1], _BROAD_AXES))
    near = np.clip(white[..., :_BROAD_AXES], -_REACH, _REACH)
    return near[..., first] * near[..., last] - (first == last), last


@dataclass(frozen=True)
class BentProposal(Proposal):
    """A `Proposal` in the coordinates that `bend` straightens."""

    bend: Bend

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.bend.apply(super().sample(count, rng))

    def log_density(self, z: np.ndarray) -> np.ndarray:
        return super().log_density(self.bend.undo(z))
