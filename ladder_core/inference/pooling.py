"""Batching over realisations, for a GPU, which one small posterior would leave idle.

Every realisation has a worker thread. Calls that arrive while the device is busy wait, and then go
together. A batch is padded to a fixed width, so it compiles once, and no result depends on which
others it travelled with.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from operator import itemgetter
from typing import Any

import jax
import jax.numpy as jnp

from .xla import jit

WIDTH = 8


def accelerated() -> bool:
    """Whether JAX runs on something other than the CPU."""
    return jax.default_backend() != "cpu"


class Pool:
    """`program`, for threads whose arguments all have the same shapes."""

    def __init__(self, program: Callable[..., Any]) -> None:
        def together(calls: list[tuple]) -> Any:
            return jax.vmap(program)(*jax.tree.map(lambda *each: jnp.stack(each), *calls))

        self._together = jit(together)
        self._waiting: deque[tuple[tuple, Future]] = deque()
        self._device = threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        own: Future = Future()
        self._waiting.append((arguments, own))
        with self._device:
            while not own.done():
                self._run([self._waiting.popleft() for _ in range(min(len(self._waiting), WIDTH))])
        return own.result()

    def _run(self, batch: list[tuple[tuple, Future]]) -> None:
        calls = [arguments for arguments, _ in batch]
        try:
            results = jax.device_get(self._together(calls + calls[:1] * (WIDTH - len(calls))))
        except BaseException as error:  # each caller raises it, and none is left waiting
            for _, future in batch:
                future.set_exception(error)
        else:
            for row, (_, future) in enumerate(batch):
                future.set_result(jax.tree.map(itemgetter(row), results))
