"""Kernels as cached object code, linked with llvmlite and called through ctypes.

Importing numba takes longer than most jobs do. So each kernel is compiled once, for this CPU, and
later processes link the saved object file.
"""

import ctypes
import itertools
import sys
from collections.abc import Callable
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from entcli.cache import load_or_make
from entcli.compute.kernels import Kernel, Signature
from entcli.compute.progress import progress
from entcli.records.record import Array

_ENTRY = "entcli_entry"
_C_TYPES: dict[type | None, Any] = {int: ctypes.c_int64, float: ctypes.c_double, None: None}
# numba's wrapper names these on its path for exceptions, which a kernel never takes.
_UNREACHABLE = (
    "numba_do_raise",
    "numba_gil_ensure",
    "numba_gil_release",
    "numba_runtime_build_excinfo_struct",
    "numba_unpickle",
    "NRT_Free",
    "NRT_MemInfo_call_dtor",
)
_serial_numbers = itertools.count()


def load(kernel: Kernel[..., Any], signature: Signature) -> Callable[..., Any] | None:
    """The kernel as a callable, or None if its object code needs more than we can link."""

    def compile_it() -> bytes:
        with progress("compiling kernels (first run only)", None):
            from entcli.compute.compiler import object_code

            return object_code(kernel, signature, _machine(), _ENTRY)

    name = kernel.function.__name__
    code = load_or_make(name, (list(kernel.fingerprint()), signature, _toolchain()), compile_it)
    try:
        library = _link(code, f"{name}-{next(_serial_numbers)}")
    except RuntimeError:
        return None
    return _caller(library, signature, kernel.returns)


def _link(code: bytes, name: str) -> Any:
    builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
    trap = ctypes.cast(ctypes.pythonapi.Py_FatalError, ctypes.c_void_p).value
    for symbol in _UNREACHABLE:
        builder.import_symbol(symbol, trap)
    return builder.export_symbol(_ENTRY).link(_jit(), name)


def _caller(library: Any, signature: Signature, returns: type | None) -> Callable[..., Any]:
    c_types: list[Any] = []
    for kind in signature:
        if isinstance(kind, tuple):
            c_types += [ctypes.c_void_p] + [ctypes.c_int64] * kind[1]
        else:
            c_types.append(_C_TYPES[kind])
    entry = ctypes.CFUNCTYPE(_C_TYPES[returns], *c_types)(library[_ENTRY])
    entry.library = library  # type: ignore[attr-defined]  # The code lives as long as this does.

    def call(*arguments: Any) -> Any:
        flat: list[Any] = []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                flat.append(_address(argument))
                flat += argument.shape
            else:
                flat.append(argument)
        return entry(*flat)

    return call


def _address(array: Array) -> int:
    try:
        # Nearly three times as fast as `array.ctypes`, but not for what is empty or read-only.
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
    except (TypeError, ValueError):
        return array.ctypes.data


@cache
def _toolchain() -> tuple[object, ...]:
    # numba's version is read from its file: importing it is what we are here to avoid.
    spec = PathFinder.find_spec("numba")
    numba_version = spec and spec.origin and Path(spec.origin).with_name("_version.py").read_text()
    compiler = Path(__file__).with_name("compiler.py").read_text()
    return compiler, sys.version, numba_version, llvmlite.__version__, *_cpu()


@cache
def _cpu() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@cache
def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = _cpu()
    return llvm.Target.from_default_triple().create_target_machine(
        cpu=name, features=features, opt=3, reloc="pic", codemodel="small"
    )


@cache
def _jit() -> Any:
    return llvm.create_lljit_compiler(_machine(), use_jit_link=True, suppress_errors=True)
