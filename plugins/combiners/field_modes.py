"""A Gaussian model of an ensemble's scatter that reaches beyond the members' own span.

K members span K - 1 directions, and the true field lies outside them. So their covariance is
blended with its average over rotations about the observer, which has full rank, keeps the run of
the uncertainty with distance, and keeps the density tied to the velocity. The blend is the one that
best predicts members that are left out. Its principal components at the sources are the modes.
"""

from collections.abc import Sequence

import numpy as np

from ladder_core import Modes

from .isotropic import IsotropicCovariance, Sites, expand, quantities
from .mean_field import Loader

# What the data resolve for one source, in ln(1 + delta) and km/s. These rough sizes choose only the
# blend and how many modes are kept.
_NOISE = np.array([[0.5], [60.0]])
_RESOLVED = 0.5  # the least variance of a mode that is kept, in units of that noise
_STEP = 32  # modes come in multiples, so that similar fits share one compilation
_OWN_SHARES = (0.0, 0.1, 0.25, 0.5, 0.75)
_MAX_SOURCES = 500  # a subsample this large chooses the blend and the modes
_FOLDS = 4


class EnsembleModes:
    """A `find_modes` for `marginalise_field`, which gives at most `most` modes."""

    def __init__(self, load: Loader, indices: Sequence[int], radius: float, most: int) -> None:
        self.load, self.indices, self.radius, self.most = load, indices, radius, most
        self.expansions = np.stack([expand(load(index), radius) for index in indices])
        self.isotropic = IsotropicCovariance(self.expansions)
        self.share: float | None = None  #: of the members' own covariance; chosen on first use

    def __call__(self, points: np.ndarray, positions: np.ndarray) -> Modes:
        """The modes at `points` that matter for sources at `positions`."""
        chosen = np.random.default_rng(0).permutation(positions)[:_MAX_SOURCES]
        members, sources = len(self.indices), Sites(chosen, self.radius)
        # With no share of their own, the members need not be read again.
        departures = np.zeros((members, 2, len(chosen))) if self.share == 0 else self._at(chosen)
        if self.share is None:
            velocities = departures[:, 1] * np.sqrt(members - 1) / _NOISE[1]
            self.share = _best_share(velocities, self.expansions / _NOISE[1], sources)

        noise = _NOISE * np.sqrt(len(chosen) / len(positions))
        own = (departures / noise).reshape(members, -1)
        dd, dv, vv = (
            self.isotropic.between(sources, a, b) / (noise[a] * noise[b])
            for a, b in ((0, 0), (0, 1), (1, 1))
        )
        blend = self.share * own.T @ own + (1 - self.share) * np.block([[dd, dv], [dv.T, vv]])
        variances, axes = np.linalg.eigh(blend)
        resolved = _STEP * max(2, -(-int(np.sum(variances > _RESOLVED)) // _STEP))
        count = min(resolved, self.most, len(axes))
        kept = np.maximum(variances[::-1][:count], 1e-9)

        # A mode is the field's covariance with one principal component of unit variance.
        sums = (axes[:, ::-1][:, :count] / np.sqrt(kept)).T
        smooth = self.isotropic.with_sums(sources, sums.reshape(count, 2, -1) / noise)
        modes = Sites(points, self.radius).evaluate((1 - self.share) * smooth)
        if self.share:
            modes += np.tensordot(self.share * sums @ own.T, self._at(points), 1)
        # The true field departs from the members' mean by that mean's own error too.
        modes *= np.sqrt(1 + 1 / members)
        captured = float(kept.sum() / max(variances.sum(), kept.sum()))
        diagnostics = {"modes": count, "variance_captured": captured, "own_share": self.share}
        return Modes(modes[:, 0], modes[:, 1], diagnostics)

    def _at(self, points: np.ndarray) -> np.ndarray:
        """The members' departures from their mean, scaled to sum to their covariance."""
        values = np.stack([quantities(self.load(index), points) for index in self.indices])
        return (values - values.mean(axis=0)) / np.sqrt(len(values) - 1)


def _best_share(velocities: np.ndarray, expansions: np.ndarray, sources: Sites) -> float:
    """The weight of the members' own covariance, from velocities in units of the noise."""
    from scipy.linalg import solve_triangular

    members, count = velocities.shape
    if members < _FOLDS:
        return _OWN_SHARES[1]
    scores = np.zeros(len(_OWN_SHARES))
    for held_out in np.array_split(np.arange(members), _FOLDS):
        rest = np.delete(np.arange(members), held_out)
        tested = velocities[held_out] - velocities[rest].mean(axis=0)
        own = np.atleast_2d(np.cov(velocities[rest].T))
        isotropic = IsotropicCovariance(expansions[rest]).between(sources, 1, 1)
        for i, share in enumerate(_OWN_SHARES):
            root = np.linalg.cholesky(share * own + (1 - share) * isotropic + np.eye(count))
            inverse = solve_triangular(root, np.eye(count), lower=True)
            # The expected ln likelihood of the held-out members with noise added.
            misfit = np.sum((tested @ inverse.T) ** 2) + len(tested) * np.sum(inverse**2)
            scores[i] -= misfit / 2 + len(tested) * np.log(np.diag(root)).sum()
    return _OWN_SHARES[int(np.argmax(scores))]
