"""Compiling a kernel with numba, and saying in one line why that failed."""

import re
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.core.codegen import get_host_cpu_features
from numba.core.registry import cpu_target

from entcli.compute.definition import Definition
from entcli.compute.toolchain import read_numba_settings
from entcli.compute.twins import OPTIONS, make_twin

SCALARS: dict[type, Any] = {int: types.int64, float: types.float64}

_RESULTS = (types.NoneType, types.Boolean, types.Integer, types.Float)
_DEFAULT_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": 0, "LOOP_VECTORIZE": 1, "OPT": 3}


def compile_call(
    kernel: Definition, parameters: dict[str, Any], arguments: list[str], name: str, **options: bool
) -> Any:
    """numba's result for a function of typed `parameters` that calls the kernel on `arguments`."""
    declared = kernel.find_result_type()
    kinds = tuple(parameters.values())
    try:
        # numba reads a function's parameters from its bytecode, so the caller is written out.
        # Inlined by numba, the kernel is compiled once rather than twice.
        inlined = numba.njit(inline="always")(make_twin(kernel.function))
        caller = eval(
            f"lambda {', '.join(parameters)}: kernel({', '.join(arguments)})",
            {"__name__": __name__, "kernel": inlined, "carray": numba.carray},
        )
        caller.__qualname__ = name
        dispatcher = numba.njit(**OPTIONS, **options)(caller)
        dispatcher.compile(getattr(types, declared)(*kinds) if declared else kinds)
    except Exception as error:  # numba's errors have no common base.
        raise kernel.make_error(f"does not compile: {_summarise(error)}") from error
    (compiled,) = dispatcher.overloads.values()
    if not isinstance(result := compiled.signature.return_type, _RESULTS):
        raise kernel.make_error(
            f"returns {result}, but can give Python only one real number; fill an array instead"
        )
    return compiled


def is_set_up_as_keyed() -> bool:
    """False if a program has changed numba's settings in a way that the key does not show."""
    if read_numba_settings():
        # Such a key is never that of an ordinary run.
        return True
    # numba fixes its CPU on first use, whatever becomes of the settings afterwards.
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    host = llvm.get_host_cpu_name(), get_host_cpu_features()
    return (name, features) == host and all(
        getattr(numba.config, setting) == value for setting, value in _DEFAULT_SETTINGS.items()
    )


def _summarise(error: Exception) -> str:
    """The cause and the place, out of numba's page of text."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    text = re.sub(r"Failed in \w+ mode pipeline.*\n", "", text).strip()
    # The first line, and the call that it may go on to quote.
    cause = re.sub(r"\s+>>>", "", text).partition("\n")[0]
    place = re.search(r'File "([^"<]+)", line (\d+)', text)
    return (cause or type(error).__name__) + (f" ({place[1]}, line {place[2]})" if place else "")
