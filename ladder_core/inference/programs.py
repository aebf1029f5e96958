"""Compiling functions of a tree, once for all trees of one structure."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import equinox as eqx
import jax
from jax import Array

from . import pooling, xla

_programs: dict[Hashable, Callable[..., Any]] = {}
_registering = threading.Lock()


class _Single:
    """A program whose calls are not batched. Threads wait for a single compilation."""

    def __init__(self, program: Callable[..., Any]) -> None:
        self._jitted, self._compiling, self._warm = xla.jit(program), threading.Lock(), False

    def __call__(self, *arguments: Any) -> Any:
        if self._warm:
            return self._jitted(*arguments)
        with self._compiling:
            result = self._jitted(*arguments)
            self._warm = True
        xla.release_memory()
        return result


def compiled(
    function: Callable[..., Any], tree: Any, *options: Hashable, pooled: bool = False
) -> Callable[..., Any]:
    """`function(tree, *options, *arguments)` as a compiled function of the arguments.

    The tree's arrays are inputs to the program and its structure is the program's key. Unlike
    `equinox.filter_jit`, this takes the tree apart once, not on every call. If `pooled`, the calls
    of different threads are batched, and the tree must fix the shapes of their arguments.
    """
    leaves, structure = jax.tree.flatten(tree)
    arrays = jax.device_put([leaf for leaf in leaves if eqx.is_array(leaf)])
    constants = tuple(None if eqx.is_array(leaf) else leaf for leaf in leaves)
    shapes = tuple((array.shape, array.dtype) for array in arrays)
    key = (function, options, pooled, structure, constants, shapes)

    def program(inputs: list[Array], *arguments: Any) -> Any:
        remaining = iter(inputs)
        whole = [next(remaining) if constant is None else constant for constant in constants]
        with jax.default_matmul_precision("highest"):  # a GPU would round to 10 bits
            return function(jax.tree.unflatten(structure, whole), *options, *arguments)

    with _registering:
        if key not in _programs:
            _programs[key] = pooling.Pool(program) if pooled else _Single(program)
    return partial(_programs[key], arrays)
