"""Loading a kernel's saved image with MCJIT, the engine that numba uses, and calling it.

An image is a line that names the symbols it needs from the process, then an object file. An empty
one records that the kernel cannot run without numba.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from entcli.compute.definition import Signature
from entcli.compute.toolchain import create_machine


def link(image: bytes, entry: str, signature: Signature) -> Callable[..., Any] | None:
    """The kernel as a callable, or None if it needs more than this process has."""
    if not image:
        return None
    symbols, _, object_code = image.partition(b"\n")
    engine = _start_engine()
    # MCJIT ends the process if it misses a symbol, so we look first, where it would look.
    if not all(map(llvm.address_of_symbol, symbols.decode().split())):
        return None
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
    engine.finalize_object()
    return _wrap_entry(engine.get_function_address(entry), signature)


@cache
def _start_engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), create_machine())


def _wrap_entry(address: int, signature: Signature) -> Callable[..., Any]:
    c_types: list[Any] = []
    for kind in signature:
        if isinstance(kind, tuple):
            c_types += [ctypes.c_void_p] + [ctypes.c_int64] * kind[1]
        else:
            c_types.append(ctypes.c_double if kind is float else ctypes.c_int64)
    # The entry releases the GIL itself.
    entry = ctypes.PYFUNCTYPE(ctypes.py_object, *c_types)(address)

    def call(*arguments: Any) -> Any:
        flat: list[Any] = []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                flat.append(_find_address(argument))
                flat += argument.shape
            else:
                flat.append(argument)
        result = entry(*flat)
        if type(result) is bytes:
            raise _unpickle_exception(result)
        return result

    return call


def _find_address(array: np.ndarray[Any, Any]) -> int:
    try:
        # Nearly three times as fast as `array.ctypes`, but not for what is empty or read-only.
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
    except (TypeError, ValueError):
        return array.ctypes.data


def _unpickle_exception(pickled: bytes) -> BaseException:
    import pickle

    kind, arguments, _place = pickle.loads(pickled)
    return kind(*arguments) if kind else RuntimeError("No active exception to reraise")
