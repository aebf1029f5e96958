"""Priors, each with a map from the unbounded coordinates that samplers work in.

Every map gives its prior about unit width, and a normal prior, truncated or not, becomes a standard
normal. So a parameter that the data hardly constrain is still simple to sample.
In YAML a prior is a list, such as `[uniform, 40, 100]`.
"""

import abc
import copy
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.special import ndtr, ndtri

from .errors import LadderError, suggest

_LN_SQRT_2PI = 0.5 * math.log(2 * math.pi)
_FLAT, _EDGE = 1.6, 4.0  # a uniform prior's half-width in z, and the sharpness of its edges


class Prior(abc.ABC):
    """A normalised distribution of one parameter."""

    shape: ClassVar[tuple[int, ...]] = ()

    @abc.abstractmethod
    def value(self, z: Array) -> Array:
        """The parameter at the unbounded coordinate `z`. Zero maps to a typical value."""

    def log_density(self, z: Array) -> Array:
        """The normalised density of `z`."""
        return -0.5 * z**2 - _LN_SQRT_2PI

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        """One draw of the parameter."""
        return np.asarray(self.value(jnp.asarray(rng.standard_normal())))

    def family(self) -> Hashable:
        """Priors of one family accept arrays as their settings, and so are evaluated together."""
        return type(self) if type(self) in (Uniform, LogUniform) else None


def stacked(priors: Sequence[Prior]) -> Prior:
    """Priors of one family, as one that maps a vector of coordinates."""
    together = copy.copy(priors[0])
    vars(together).update({k: np.array([vars(p)[k] for p in priors]) for k in vars(together)})
    return together


def _require(holds: bool, prior: Prior, what: str) -> None:
    if not holds:
        raise LadderError(f"The prior {prior} needs {what}.")


@dataclass(frozen=True)
class Uniform(Prior):
    """Flat between two bounds.

    The map is linear, except near the bounds. The data usually constrain such a parameter, and a
    curved map would bend its correlations with the others.
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        _require(-math.inf < self.low < self.high < math.inf, self, "finite bounds, low first")

    def share(self, z: Array) -> Array:
        """The prior's mass below `z`."""
        above, below = (jnp.logaddexp(0, _EDGE * (z + side)) for side in (_FLAT, -_FLAT))
        return jnp.clip((above - below) / (2 * _FLAT * _EDGE), 0, 1)

    def value(self, z: Array) -> Array:
        return self.low + (self.high - self.low) * self.share(z)

    def log_density(self, z: Array) -> Array:
        above, below = (jnp.logaddexp(0, _EDGE * (z + side)) for side in (_FLAT, -_FLAT))
        return _EDGE * z - above - below + math.log(math.sinh(_EDGE * _FLAT) / _FLAT)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(
            self.value(jnp.asarray(rng.uniform(-_FLAT, _FLAT) + rng.logistic() / _EDGE))
        )


@dataclass(frozen=True)
class LogUniform(Uniform):
    """Flat in the logarithm between two bounds."""

    def __post_init__(self) -> None:
        _require(0 < self.low < self.high < math.inf, self, "positive bounds, low first")

    def value(self, z: Array) -> Array:
        return self.low * jnp.exp(np.log(self.high / self.low) * self.share(z))


@dataclass(frozen=True)
class Normal(Prior):
    """A Gaussian, truncated if bounds are given."""

    mean: float
    std: float
    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        _require(0 < self.std < math.inf and math.isfinite(self.mean), self, "a positive width")
        _require(self.low < self.high, self, "its low bound first")
        _require(sum(self._tails()) < 1 - 1e-9, self, "bounds within six widths of its mean")

    def _tails(self) -> np.ndarray:
        margins = np.array([self.mean - self.low, self.high - self.mean]) / self.std
        return 0.5 * np.vectorize(math.erfc)(margins / math.sqrt(2))

    def _truncated(self) -> bool:
        return bool(self._tails().sum(axis=0).max() >= 1e-16)

    def family(self) -> Hashable:
        return (Normal, self._truncated()) if type(self) is Normal else None

    def value(self, z: Array) -> Array:
        if not self._truncated():
            return jnp.clip(self.mean + self.std * z, self.low, self.high)
        below, above = self._tails()
        # Work from the nearer tail, where the probability does not round to one.
        sign = jnp.where(z < 0, 1.0, -1.0)
        tail = jnp.where(z < 0, below, above) + (1 - below - above) * ndtr(sign * z)
        return jnp.clip(self.mean + self.std * sign * ndtri(tail), self.low, self.high)


@dataclass(frozen=True)
class Maxwell(Prior):
    """The length of an isotropic Gaussian vector, given by its mean."""

    mean: float
    low: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        _require(0 < self.mean < math.inf, self, "a positive mean")

    def value(self, z: Array) -> Array:
        return self.mean * jnp.exp(z / 2)

    def log_density(self, z: Array) -> Array:
        return math.log(16 / math.pi**2) + 1.5 * z - 4 / math.pi * jnp.exp(z)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(self.mean * math.sqrt(math.pi / 8 * rng.chisquare(3)))


@dataclass(frozen=True)
class Isotropic(Prior):
    """A vector of any direction whose length is uniform up to `high`.

    Its Cartesian density is unbounded at zero, which traps optimisers. The length is therefore
    cubic in |z| near zero, which removes the spike, and linear further out, where posteriors are
    Gaussian in the components.
    """

    high: float
    shape: ClassVar[tuple[int, ...]] = (3,)
    _knee: ClassVar[float] = 0.08**2

    def __post_init__(self) -> None:
        _require(0 < self.high < math.inf, self, "a positive length")

    def _stretch(self, z: Array) -> tuple[Array, Array]:
        square = jnp.sum(z**2) + 1e-30
        return square, 0.5 * square**1.5 / (square + self._knee)

    def value(self, z: Array) -> Array:
        square, stretched = self._stretch(z)
        return self.high * jnp.tanh(stretched) * z / jnp.sqrt(square)

    def log_density(self, z: Array) -> Array:
        square, stretched = self._stretch(z)
        slope = 0.5 * (square + 3 * self._knee) / (square + self._knee) ** 2
        return jnp.log(slope / math.pi) - 2 * jnp.logaddexp(stretched, -stretched)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        direction = rng.standard_normal(3)
        return rng.uniform(0, self.high) * direction / np.linalg.norm(direction)


_KINDS: dict[str, type[Prior]] = {
    kind.__name__.lower(): kind for kind in (Uniform, LogUniform, Normal, Maxwell, Isotropic)
}


def as_parameter(setting: Any) -> Any:
    """A prior from `[kind, numbers...]`, or a fixed value from a number or a list of them."""
    if isinstance(setting, Prior):
        return setting
    try:
        if isinstance(setting, list | tuple) and isinstance(setting[0], str):
            kind = setting[0].lower()
            if kind not in _KINDS:
                raise LadderError(f"There is no prior '{kind}'. {suggest(kind, _KINDS)}")
            return _KINDS[kind](*map(float, setting[1:]))
        fixed = np.asarray_chkfinite(setting, dtype=float)
    except (TypeError, ValueError, IndexError) as error:
        raise LadderError(
            f"{setting!r} is neither a number nor a prior such as [uniform,0,1] or "
            "[normal,mean,std,low,high]."
        ) from error
    return fixed if fixed.ndim else float(fixed)


def prior_setting(value: Any) -> Any:
    """The YAML form of a prior or a fixed value."""
    if type(value) in _KINDS.values():
        return [type(value).__name__.lower(), *vars(value).values()]
    return value.tolist() if isinstance(value, np.ndarray) else value
