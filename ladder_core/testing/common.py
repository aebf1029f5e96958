"""What the checks of all protocols share."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..inference.programs import compiled
from ..parameters import bind, cast, free_parameters, injected

FALSE_ALARM = 1e-5
SIGNIFICANT = 4.5  # standard errors


class ComponentError(AssertionError):
    """A component does not keep its protocol's promises."""


def require(holds: Any, fault: str) -> None:
    """Raise `ComponentError` unless `holds` is true throughout."""
    if not np.all(holds):
        raise ComponentError(fault)


def settings(component: Any, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Values of the free parameters: the centre of the priors, then two draws."""
    yield injected(component, {})
    for _ in range(2 if free_parameters(component) else 0):
        yield {name: prior.sample(rng) for name, prior in free_parameters(component).items()}


def _with_gradient(component: Any, method: Callable[..., Any], values: Any, inputs: Any) -> Any:
    def total(values: Any, inputs: Any) -> Any:
        result = jnp.asarray(method(bind(component, values), *inputs))
        return jnp.sum(result), result

    return jax.grad(total, argnums=(0, 1), has_aux=True)(values, inputs)


def differentiable(
    component: Any,
    name: str,
    method: Callable[..., Any],
    values: dict[str, Any],
    inputs: tuple[np.ndarray, ...],
    shape: tuple[int, ...],
    broadcasts: bool = False,
) -> np.ndarray:
    """`method(bound component, *inputs)`, once it is shown to be fit for the compiled model."""
    try:
        gradient, result = compiled(_with_gradient, component, method)(values, inputs)
        single = method(*cast((bind(component, values), *map(jnp.asarray, inputs)), "float32"))
    except jax.errors.JAXTypeError as error:
        raise ComponentError(
            f"{name} cannot be compiled. Use jax.numpy, not numpy or math, on its inputs and "
            f"parameters, and jnp.where, not `if`. ({type(error).__name__})"
        ) from error
    fits = broadcasts and all(
        n in (1, m) for n, m in zip(result.shape[::-1], shape[::-1], strict=False)
    )
    require(result.shape == shape or fits, f"{name} returns shape {result.shape}, not {shape}")
    require(np.isfinite(result), f"{name} is not finite at {_show(values)}")
    for key, slope in {
        **gradient[0],
        "its inputs": np.concatenate([np.ravel(g) for g in gradient[1]]),
    }.items():
        require(
            np.isfinite(slope), f"the gradient of {name} in {key} is not finite at {_show(values)}"
        )
    require(
        np.isclose(single, result, rtol=1e-2, atol=1e-2),
        f"{name} loses its accuracy in single precision at {_show(values)}; work with logarithms",
    )
    return np.broadcast_to(result, shape)


def _show(values: dict[str, Any]) -> str:
    return ", ".join(f"{k}={np.round(v, 4)}" for k, v in values.items()) or "its settings"


def follows(draws: Any, cdf: Callable[..., Any], fault: str) -> None:
    """Require that draws come from a distribution."""
    from scipy.stats import kstest

    test = kstest(draws, cdf)
    require(test.pvalue > FALSE_ALARM, f"{fault} (their CDFs differ by {test.statistic:.3f})")


def averages_zero(terms: np.ndarray, fault: str) -> None:
    """Require that the mean of independent terms is zero, within its noise."""
    noise = terms.std() / np.sqrt(len(terms))
    require(abs(terms.mean()) <= SIGNIFICANT * noise + 1e-9, fault)


def directions(count: int, rng: np.random.Generator) -> np.ndarray:
    """Random unit vectors."""
    vectors = rng.standard_normal((count, 3))
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
