"""Compiling functions of a tree, once for all trees of one structure, into fast CPU programs."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array
from jax.extend.core import Literal, primitives

Tree = TypeVar("Tree")

_OPTIONS = {
    # These fusions (jaxlib 0.10) give wrong sums for some rows of a batch, without an error.
    "xla_cpu_experimental_ynn_fusion_type": "",
    "xla_cpu_prefer_vector_width": 512,
    "xla_cpu_enable_concurrency_optimized_scheduler": False,
    # This pass would remove the barriers of `once` before they could stop a fusion.
    "xla_disable_hlo_passes": "cse_barrier_expander",
}
_LONG_SUM = 256

_programs: dict[Hashable, Any] = {}
_registering = threading.Lock()


def once(tree: Tree) -> Tree:
    """The same arrays, computed once. XLA would repeat their arithmetic inside each use."""
    return jax.lax.optimization_barrier(tree)


def _sum_as_product(terms: Array, axes: tuple[int, ...]) -> Array:
    if terms.ndim != 2 or terms.size < _LONG_SUM:
        return terms.sum(axes)
    ones, terms = once((jnp.ones(terms.shape[axes[0]], terms.dtype), terms))
    partial = jnp.tensordot(ones, terms, (0, axes[0]))
    return partial if len(axes) == 1 else partial.sum()


def with_vector_sums(function: Callable[[Array], Array], argument: Array) -> Array:
    """`function(argument)`, with each long sum taken as a product with ones.

    On a CPU, XLA adds the terms of a sum one by one, but vectorises a product. A gradient is full
    of sums: one wherever a parameter meets an array.
    """
    traced = jax.make_jaxpr(function)(argument)
    program = traced.jaxpr
    known = dict(
        zip([*program.constvars, *program.invars], [*traced.consts, argument], strict=True)
    )
    for step in program.eqns:
        inputs = [x.val if isinstance(x, Literal) else known[x] for x in step.invars]
        if step.primitive is primitives.reduce_sum_p and step.params["axes"]:
            results: Any = _sum_as_product(inputs[0], step.params["axes"])
        else:
            results = step.primitive.bind(*inputs, **step.primitive.get_bind_params(step.params))
        results = results if step.primitive.multiple_results else [results]
        known.update(zip(step.outvars, results, strict=True))
    return known[program.outvars[0]]


def compiled(function: Callable[..., Any], tree: Any, *options: Hashable) -> Callable[..., Any]:
    """`function(tree, *options, *arguments)` as a compiled function of the arguments.

    The tree's arrays are inputs to the program and its structure is the program's key. Unlike
    `equinox.filter_jit`, this takes the tree apart once, not on every call, and threads that want
    one program wait for a single compilation.
    """
    leaves, structure = jax.tree.flatten(tree)
    arrays = jax.device_put([leaf for leaf in leaves if eqx.is_array(leaf)])
    constants = tuple(None if eqx.is_array(leaf) else leaf for leaf in leaves)
    key = (function, options, structure, constants, tuple((a.shape, a.dtype) for a in arrays))

    def program(inputs: list[Array], *arguments: Any) -> Any:
        remaining = iter(inputs)
        whole = [next(remaining) if constant is None else constant for constant in constants]
        with jax.default_matmul_precision("highest"):  # a GPU would round to 10 bits
            return function(jax.tree.unflatten(structure, whole), *options, *arguments)

    jitted = jax.jit(program, compiler_options=_OPTIONS)
    with _registering:
        jitted, lock, warm = _programs.setdefault(key, (jitted, threading.Lock(), []))

    def call(*arguments: Any) -> Any:
        if warm:
            return jitted(arrays, *arguments)
        with lock:
            result = jitted(arrays, *arguments)
            warm.append(True)
        return result

    return call
