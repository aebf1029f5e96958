"""Finding the parameters in a tree of components, and putting values in their place."""

import dataclasses
import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from .errors import LadderError
from .priors import Prior, stacked
from .protocols.component import Component

Tree = TypeVar("Tree")


def components(tree: Any) -> Iterator[Component]:
    """Every component in a tree, nested ones included."""
    if isinstance(tree, Component):
        yield tree
    inside = jax.tree.leaves(tree, is_leaf=lambda x: x is not tree and isinstance(x, Component))
    for child in inside:
        if child is not tree and isinstance(child, Component):
            yield from components(child)


def declared(component: Component) -> dict[str, Any]:
    """A component's own parameters, free or fixed."""
    fields = dataclasses.fields(component)
    return {f.name: getattr(component, f.name) for f in fields if f.metadata.get("parameter")}


def free_parameters(tree: Any) -> dict[str, Prior]:
    """The free parameters, by name."""
    found: dict[str, Prior] = {}
    owners: dict[str, str] = {}
    for component in components(tree):
        for name, value in declared(component).items():
            if not isinstance(value, Prior):
                continue
            if name in found:
                raise LadderError(
                    f"{owners[name]} and {type(component).__name__} both have a free parameter "
                    f"'{name}'. Fix one of them, or rename it."
                )
            found[name], owners[name] = value, type(component).__name__
    return found


def bind(tree: Tree, values: Mapping[str, Any]) -> Tree:
    """The tree with `values[name]` in place of each prior."""

    def put(path: Any, leaf: Any) -> Any:
        if not isinstance(leaf, Prior):
            return leaf
        if path[-1].name not in values:
            raise LadderError(f"No value was given for the free parameter '{path[-1].name}'.")
        value = values[path[-1].name]
        return np.asarray(value, dtype=float) if isinstance(value, list | tuple | int) else value

    return jax.tree.map_with_path(put, tree)


def injected(tree: Any, given: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """A value for every free parameter: the given one, or else the centre of its prior."""
    return {
        name: np.asarray(
            given[name] if name in given else prior.value(jnp.zeros(prior.shape)), float
        )
        for name, prior in free_parameters(tree).items()
    }


def dimension(tree: Any) -> int:
    """The number of coordinates that the free parameters take."""
    return sum(math.prod(prior.shape) for prior in free_parameters(tree).values())


def from_coordinates(tree: Any, z: Array) -> tuple[dict[str, Array], Array]:
    """The parameters at the unbounded coordinates `z`, and the ln prior density of `z`."""
    priors = free_parameters(tree)
    ends = np.cumsum([math.prod(prior.shape) for prior in priors.values()], dtype=int)
    own = dict(zip(priors, jnp.split(z, ends), strict=False))
    # Compilation takes time for each operation, whatever the size of its arrays.
    families: dict[Hashable, list[str]] = {}
    for name, prior in priors.items():
        families.setdefault(prior.family() or name, []).append(name)
    values: dict[str, Array] = {}
    log_prior = jnp.zeros(())
    for names in families.values():
        at = jnp.concatenate([own[name] for name in names])
        if len(names) == 1:
            prior = priors[names[0]]
            at = at.reshape(prior.shape)
            values[names[0]] = prior.value(at)
        else:
            prior = stacked([priors[name] for name in names])
            values |= zip(names, jnp.unstack(prior.value(at)), strict=True)
        log_prior += jnp.sum(prior.log_density(at))
    return {name: values[name] for name in priors}, log_prior


def cast(tree: Tree, dtype: Any) -> Tree:
    """The tree with its floating-point arrays in another precision."""

    def convert(leaf: Any) -> Any:
        floating = isinstance(leaf, Array | np.ndarray) and jnp.issubdtype(leaf.dtype, jnp.floating)
        return leaf.astype(dtype) if floating else leaf

    return jax.tree.map(convert, tree)
