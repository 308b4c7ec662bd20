"""Numba compilation, driven by a function's type annotations.

A kernel has exactly one signature and is compiled, or loaded from numba's cache, when its module is
imported. So a worker that has imported the analyses never waits for the compiler.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, cast, get_args, overload

import numba
from numba import types

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.kernel_cache import LOCATORS

numba.config.CACHE_LOCATOR_CLASSES = LOCATORS


def array_type(dtype: str, dimensions: int, *, writable: bool = False) -> Any:
    """A C-contiguous array. The read-only kind also accepts writable arrays."""
    return types.Array(getattr(types, dtype), dimensions, "C", readonly=not writable)


Vector = Annotated[Floats, array_type("float64", 1)]
Matrix = Annotated[Floats, array_type("float64", 2)]
IntVector = Annotated[Ints, array_type("int64", 1)]
IntMatrix = Annotated[Ints, array_type("int64", 2)]
BoolVector = Annotated[Bools, array_type("boolean", 1)]
OutVector = Annotated[Floats, array_type("float64", 1, writable=True)]
OutMatrix = Annotated[Floats, array_type("float64", 2, writable=True)]
OutIntVector = Annotated[Ints, array_type("int64", 1, writable=True)]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


def _numba_type(annotation: Any) -> Any:
    return _SCALARS.get(annotation) or get_args(annotation)[1]


def _options(reorder: bool) -> dict[str, Any]:
    # Reordering sums lets them vectorise. Full fastmath would also assume that NaN never occurs.
    fastmath = {"reassoc", "contract", "nsz"} if reorder else False
    return {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": fastmath}


@overload
def kernel[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def kernel[F: Callable[..., Any]](*, reorder: bool) -> Callable[[F], F]: ...
def kernel[F: Callable[..., Any]](
    function: F | None = None, /, *, reorder: bool = False
) -> F | Callable[[F], F]:
    """Compile a function whose arguments are the array types above, int, float or bool."""

    def compile_now(target: F) -> F:
        parameters = inspect.signature(target).parameters.values()
        signature = tuple(_numba_type(parameter.annotation) for parameter in parameters)
        return cast(F, numba.njit(signature, **_options(reorder))(target))

    return compile_now(function) if function else compile_now


def inner[F: Callable[..., Any]](*, reorder: bool = False) -> Callable[[F], F]:
    """Mark a function that only kernels call. It is compiled with them, for the types that they pass."""
    decorator: Callable[[F], F] = numba.njit(**_options(reorder))
    return decorator
