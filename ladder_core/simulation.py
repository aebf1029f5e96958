"""Mock catalogues, drawn through the components' own simulators."""

from collections.abc import Mapping
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from .catalogue import Catalogue
from .errors import LadderError
from .inference.importance import systematic_resample
from .inference.programs import compiled
from .model import Model
from .parameters import bind, free_parameters
from .protocols.component import Columns
from .protocols.velocity_field import Snapshot
from .sky import angles

_BATCH = 16_384
_REDRAWS = 64
_MAX_ROUNDS = 3000


def _at_positions(
    model: Model, values: Columns, errors: Columns, direction: Array, s: Array, field: Array
) -> tuple[Array, ...]:
    """Detected sources per unit s, the modulus and the noiseless cz."""
    model = bind(model, values)
    r, (r_min, r_max) = s / model.cosmology.h, model.distance_prior.bounds()
    velocity = model.velocity(direction, s, field[1])
    prior = jnp.exp(model.distance_prior.log_density(r, field[0]))
    rate = jnp.where((r > r_min) & (r < r_max), prior * model.detection(s, velocity, errors), 0)
    return rate, model.cosmology.modulus(s), model.cosmology.cz(s, velocity)


def _inclusion(model: Model, values: Columns, columns: Columns) -> Array:
    return jnp.exp(bind(model, values).log_inclusion(columns)) + 0 * columns["cz_cmb"]


class _Population:
    """Draws the positions of detected sources, by rejection under a radial envelope."""

    def __init__(
        self, model: Model, values: Columns, errors: Columns, snapshot: Snapshot | None
    ) -> None:
        self.model, self.snapshot = model, snapshot
        free = {name: values[name] for name in free_parameters(model)}
        typical = {name: np.median(column) for name, column in errors.items()}
        evaluate = compiled(_at_positions, model.without_tables())
        self.evaluate = lambda *where: map(np.asarray, evaluate(free, typical, *where))
        self.exposure = model.exposure.simulated_weights(values)

    def propose(self, s: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        direction = rng.standard_normal((len(s), 3))
        direction /= np.linalg.norm(direction, axis=-1, keepdims=True)
        field = np.zeros((2, len(s)))
        if self.snapshot is not None:
            position = s[:, None] * direction
            field[0] = np.log(self.snapshot.density(position))
            field[1] = np.sum(self.snapshot.velocity(position) * direction, axis=-1)
        rate, modulus, cz = self.evaluate(direction, s, field)
        sky = self.model.visible(direction) * self.exposure[self.model.exposure.region(direction)]
        return rate * sky, direction, s, modulus, cz

    def draw(self, count: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Direction, s, modulus and noiseless cz of `count` sources."""
        edges = self.model.radius * np.linspace(0, 1, 129) ** 2
        widths = np.diff(edges)

        def batch(shell: np.ndarray) -> tuple[np.ndarray, ...]:
            return self.propose(edges[shell] + widths[shell] * rng.random(_BATCH), rng)

        pilot = batch(np.arange(_BATCH) % len(widths))[0].reshape(-1, len(widths)).max(axis=0)
        if not (np.all(np.isfinite(pilot)) and pilot.max() > 0):
            raise LadderError(
                "Nothing can be simulated: no source is detected at these parameters."
            )
        padded = np.pad(pilot, 1)
        envelope = 1.5 * np.maximum(pilot, np.maximum(padded[2:], padded[:-2]))
        pool: list[list[np.ndarray]] = []
        for _ in range(_MAX_ROUNDS):
            shell = rng.permutation(systematic_resample(envelope * widths, _BATCH, rng))
            rate, *found = batch(shell)
            if np.any(rate > envelope[shell]):
                # The envelope missed a peak, so the draws made under it are biased.
                np.maximum.at(envelope, shell, np.where(rate > envelope[shell], 2 * rate, 0))
                pool = []
                continue
            accepted = rng.random(_BATCH) * envelope[shell] < rate
            pool.append([column[accepted] for column in found])
            if sum(len(part[0]) for part in pool) >= count:
                return [np.concatenate(column)[:count] for column in zip(*pool, strict=True)]
        raise LadderError(f"Too few sources are detected at these parameters to simulate {count}.")


def simulate(
    model: Model,
    values: Mapping[str, Any],
    errors: Columns,
    rng: np.random.Generator,
    snapshot: Snapshot | None = None,
) -> Catalogue:
    """A catalogue with one source for each entry of the error columns (`e_cz` and the indicator's).

    `values` holds the free parameters. Exposure weights that it lacks are drawn from their prior.
    `snapshot` defaults to the field's first realisation.
    """
    if snapshot is None and model.field.tabulated:
        snapshot = model.field.load(model.field.indices()[0], model.radius)
    given = {name: np.asarray(value, dtype=float) for name, value in values.items()}
    truth = {**model.exposure.simulate(rng), **given}
    bound = bind(model, truth)
    count = len(errors["e_cz"])
    direction, s, modulus, cz = _Population(model, truth, errors, snapshot).draw(count, rng)

    # Each source is known to be detected, so its noise is drawn given that it is included.
    inclusion = compiled(_inclusion, model.without_tables())
    free = {name: truth[name] for name in free_parameters(model)}
    columns: dict[str, np.ndarray] = {}
    waiting = np.arange(count)
    for _ in range(_MAX_ROUNDS + count):
        sources = np.resize(waiting, _BATCH // _REDRAWS)
        rows = np.repeat(sources, _REDRAWS)
        own = {name: np.asarray(column)[rows] for name, column in errors.items()}
        trial = bound.indicator.simulate(modulus[rows], own, rng)
        trial["cz_cmb"] = cz[rows] + bound.redshift.simulate(own["e_cz"], rng)
        chance = np.asarray(inclusion(free, trial)).reshape(-1, _REDRAWS).cumsum(axis=1)
        pick = np.sum(chance < rng.random((len(chance), 1)) * chance[:, -1:], axis=1)
        done = chance[:, -1] > 0
        for name, column in trial.items():
            chosen = column.reshape(-1, _REDRAWS)[np.arange(len(pick)), pick]
            columns.setdefault(name, np.empty(count))[sources[done]] = chosen[done]
        waiting = np.append(np.setdiff1d(sources, sources[done]), waiting[len(sources) :])
        if not len(waiting):
            break
    else:
        raise LadderError(
            f"{type(model.selection).__name__}.detection admits sources that its log_inclusion "
            "never includes."
        )

    ra, dec = angles(direction)
    errors = {name: np.asarray(column, dtype=float) for name, column in errors.items()}
    return Catalogue(
        names=np.array([f"simulated-{i}" for i in range(count)]),
        columns={"ra": ra, "dec": dec, **columns, **errors},
        origin="the simulated catalogue",
        simulated=True,
        truth={**truth, "_s": s},
    )


def simulate_anchors(model: Model, values: Mapping[str, Any], rng: np.random.Generator) -> tuple:
    """The model's anchors, with their data drawn afresh at these parameters."""
    calibration = bind(model, values).indicator.calibration()
    if calibration is None:
        return ()
    magnitude, scatter = map(float, calibration)
    return tuple(anchor.simulate(magnitude, scatter, rng) for anchor in model.anchors)
