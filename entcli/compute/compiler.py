"""Turning a kernel into machine code. This is the only module that imports numba."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.extending import intrinsic

from entcli.compute.kernels import Kernel, Signature, leading_zeros, popcount

_SCALARS: dict[type | None, Any] = {int: numba.int64, float: numba.float64, None: numba.void}
# A kernel raises nothing, so division is not checked. Of fast maths it gets fused multiply-add.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}}


def _bit_count(instruction: Callable[[Any, Any], Any]) -> Any:
    def typed(_context: Any, word: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return instruction(builder, arguments[0])

        return numba.int64(numba.uint64), emit

    return intrinsic(typed)


_INTRINSICS: dict[object, Any] = {
    popcount: _bit_count(lambda builder, word: builder.ctpop(word)),
    leading_zeros: _bit_count(
        lambda builder, word: builder.ctlz(word, numba.core.cgutils.false_bit)
    ),
}


@cache
def jitted(kernel: Kernel[..., Any]) -> Any:
    """The kernel as a numba function."""
    return numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(_twin(kernel))


@cache
def _callee(kernel: Kernel[..., Any]) -> Any:
    unwrapped = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return numba.njit(forceinline=True, **unwrapped, **_OPTIONS)(_twin(kernel))


def _twin(kernel: Kernel[..., Any]) -> FunctionType:
    """Its function, with numba's own in place of the kernels and intrinsics that it calls."""
    function = kernel.function
    namespace = dict(function.__globals__)
    for name in set(function.__code__.co_names) & set(namespace):
        value = namespace[name]
        if isinstance(value, Kernel):
            namespace[name] = _callee(value)
        elif isinstance(value, FunctionType):
            namespace[name] = _INTRINSICS.get(value, value)
    return FunctionType(function.__code__, namespace, closure=function.__closure__)


def object_code(kernel: Kernel[..., Any], signature: Signature, machine: Any, entry: str) -> bytes:
    """An object file whose `entry` takes each array as its address and then its shape."""
    parameters: dict[str, Any] = {}
    arguments = []
    for index, kind in enumerate(signature):
        name = f"argument{index}"
        if isinstance(kind, tuple):
            shape = [f"{name}_size{axis}" for axis in range(kind[1])]
            parameters[name] = numba.types.CPointer(numba.from_dtype(kind[0]))
            parameters.update(dict.fromkeys(shape, numba.int64))
            arguments.append(f"carray({name}, ({', '.join(shape)},))")
        else:
            parameters[name] = _SCALARS[kind]
            arguments.append(name)
    # numba reads a function's parameters from its bytecode, so the wrapper has to be written out.
    wrapper = eval(
        f"lambda {', '.join(parameters)}: kernel({', '.join(arguments)})",
        # Inlined by numba, the kernel is compiled once rather than twice.
        {"kernel": numba.njit(inline="always")(_twin(kernel)), "carray": numba.carray},
    )
    c_signature = _SCALARS[kernel.returns](*parameters.values())
    compiled = numba.cfunc(c_signature, **_OPTIONS)(wrapper)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = entry
    return machine.emit_object(module)
