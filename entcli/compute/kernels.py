"""The `kernel` decorator: numba code that is compiled once and then runs without numba.

A kernel is serial, takes C-contiguous arrays and scalars, allocates nothing and raises nothing.
It returns nothing, an int or a float, as its annotation says. It may call other kernels, and
those may take and return whatever numba allows.

`ENTCLI_KERNELS=numba` runs kernels through plain `numba.njit` instead, where
`NUMBA_BOUNDSCHECK=1` applies.
"""

import os
import threading
from collections.abc import Callable, Iterator
from functools import update_wrapper
from types import CodeType, FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

Params = ParamSpec("Params")
Result = TypeVar("Result")

# For each argument, an array's type and dimensions, or the Python type of a scalar.
Signature = tuple[tuple[np.dtype[Any], int] | type, ...]

_FLOATS = (float, np.floating)
_loading = threading.Lock()
# The functions of kernels that could not be linked, and so run through numba.
unlinked: set[FunctionType] = set()

# Until glibc has seen a large block freed, it returns every work array to the system, and faulting
# the pages in again doubles the time of an FFT. This block is never touched, so it costs nothing.
np.empty(31 << 20, np.uint8)


class Kernel(Generic[Params, Result]):
    """A function that runs as machine code, built for the types of its first call."""

    def __init__(self, function: Callable[Params, Result]) -> None:
        update_wrapper(self, function)
        self.function = cast(FunctionType, function)
        self.returns: type | None = function.__annotations__.get("return")
        self._builds: dict[Signature, Callable[..., Any]] = {}

    def __call__(self, *arguments: Params.args, **unused: Params.kwargs) -> Result:
        signature = tuple(map(_type_of, arguments))
        if (build := self._builds.get(signature)) is None:
            with _loading:
                build = self._builds.get(signature) or self._build(signature)
                self._builds[signature] = build
        return build(*arguments, **unused)

    def _build(self, signature: Signature) -> Callable[..., Any]:
        if os.environ.get("ENTCLI_KERNELS") != "numba":
            from entcli.compute.linker import load

            if linked := load(self, signature):
                return linked
            unlinked.add(self.function)
        from entcli.compute.compiler import jitted

        return jitted(self)

    def fingerprint(self) -> Iterator[object]:
        """All that decides the machine code, through every kernel and constant that it names."""
        yield self.returns
        yield from self._fingerprint_of(self.function.__code__)

    def _fingerprint_of(self, code: CodeType) -> Iterator[object]:
        yield code.co_code, code.co_names
        for constant in code.co_consts:
            yield from (
                self._fingerprint_of(constant) if isinstance(constant, CodeType) else [constant]
            )
        for value in map(self.function.__globals__.get, code.co_names):
            if isinstance(value, Kernel) and value is not self:
                yield from value.fingerprint()
            elif isinstance(value, np.ndarray):
                yield value.dtype, value.shape, value.tobytes()
            elif isinstance(value, int | float | tuple | np.generic):
                yield value


def kernel(function: Callable[Params, Result]) -> Kernel[Params, Result]:
    """Declare a kernel."""
    return Kernel(function)


def popcount(word: Any) -> int:
    """The number of ones in a 64-bit word; one instruction inside a kernel."""
    return (int(word) % 2**64).bit_count()


def leading_zeros(word: Any) -> int:
    """The zeros above the highest one of a 64-bit word; one instruction inside a kernel."""
    return 64 - (int(word) % 2**64).bit_length()


def _type_of(argument: object) -> tuple[np.dtype[Any], int] | type:
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            raise TypeError("a kernel takes contiguous arrays; use numpy.ascontiguousarray")
        return argument.dtype, argument.ndim
    return float if isinstance(argument, _FLOATS) else int
