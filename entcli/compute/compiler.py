"""Compiling a kernel with numba, and saying in one line why that failed."""

import re
from typing import Any

import numba
from numba import types

from entcli.compute.cpu import describe_cpu, list_features
from entcli.compute.definition import Definition
from entcli.compute.references import LIBRARIES
from entcli.compute.retargeting import target_chosen_cpu
from entcli.compute.toolchain import read_numba_settings
from entcli.compute.twins import OPTIONS, make_twin

SCALARS: dict[type, Any] = {int: types.int64, float: types.float64}

_RESULTS = (types.NoneType, types.Boolean, types.Integer, types.Float)
# The last is `<dynamic>`, numba's name for the functions that it generates.
_KEYED_PACKAGES = {*LIBRARIES, "entcli", "_3cdynamic_3e"}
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
        twin = make_twin(kernel.function)
        names = {"kernel": numba.njit(inline="always")(twin), "carray": numba.carray}
        caller = eval(
            f"lambda {', '.join(parameters)}: kernel({', '.join(arguments)})",
            twin.__globals__ | names,  # numba looks there to explain a global that it cannot use.
        )
        caller.__qualname__ = name
        dispatcher = numba.njit(**OPTIONS, **options)(caller)
        with target_chosen_cpu():
            dispatcher.compile(getattr(types, declared)(*kinds) if declared else kinds)
    except Exception as error:  # numba's errors have no common base.
        raise kernel.make_error(f"does not compile: {_summarise(error)}") from error
    (compiled,) = dispatcher.overloads.values()
    if not isinstance(result := compiled.signature.return_type, _RESULTS):
        raise kernel.make_error(
            f"returns {result}, but can give Python only one real number; fill an array instead"
        )
    return compiled


def can_be_saved(compiled: Any) -> bool:
    """Whether the code holds no address in this process, and nothing that its key has missed."""
    code = compiled.library.get_llvm_str()
    # Mutual recursion goes through addresses that numba fills in as it runs.
    if compiled.library.has_dynamic_globals or ".numba.unresolved" in code:
        return False
    # Each compiled function leaves its module's name. A foreign one came in through `@overload`.
    names = re.findall(r"@_ZN08NumbaEnv(\d+)(\w+)", code)
    return {name[: int(length)] for length, name in names} <= _KEYED_PACKAGES


def is_set_up_as_keyed() -> bool:
    """False if a program has changed numba's settings in a way that the key does not show."""
    if read_numba_settings():
        # Such a key is never that of an ordinary run.
        return True
    # numba fixes its CPU on first use, whatever becomes of the settings afterwards.
    with target_chosen_cpu() as context:
        _, name, features = context.codegen().magic_tuple()
    return (name, features) == (describe_cpu().name, list_features()) and all(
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
