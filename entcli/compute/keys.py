"""The key of a kernel's machine code: a digest of all that decides it.

Values are described by their content, in terms that every process spells alike. A value of a kind
not known here leaves the kernel without a key, so that it is compiled anew and never found stale.
"""

import hashlib
import struct
import sys
from enum import Enum
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from entcli.compute.definition import Definition, Signature
from entcli.compute.references import find_references, is_intrinsic, is_jitted, is_library
from entcli.compute.toolchain import describe_toolchain, read_numba_settings

_LITERALS = {type(None), type(...), bool, int, str, bytes, range}


class _UnknownValueError(Exception):
    """No description of this value is sure to change whenever its machine code would."""


def make_key(kernel: object, signature: Signature = ()) -> str | None:
    """The key of a kernel or a jitted function, or None if no key would be safe."""
    try:
        description = _Describer().describe((kernel, signature))
    except _UnknownValueError:
        return None
    whole = description, describe_toolchain(), read_numba_settings()
    return hashlib.sha256(repr(whole).encode()).hexdigest()[:32]


class _Describer:
    """Turns a value into nested literals. A function met again is only numbered."""

    def __init__(self) -> None:
        self._numbers: dict[object, int] = {}

    def describe(self, value: Any) -> object:
        kind = type(value)
        if kind in _LITERALS:
            return value
        if kind is float or kind is complex:
            return kind.__name__, struct.pack("dd", value.real, value.imag)
        if kind is tuple:
            return list(map(self.describe, value))
        if kind is CodeType:
            return self._describe_code(value)
        if isinstance(value, Definition) or is_jitted(value):
            return self._describe_callee(value)
        if is_library(value) or is_intrinsic(value):
            return "library", value.__name__
        if isinstance(value, np.dtype) and not value.hasobject:
            return "dtype", value.str if value.names is None else repr(value)
        if kind is np.ndarray or isinstance(value, np.generic):
            layout = self.describe(value.dtype), value.shape, value.strides
            return kind.__name__, layout, hashlib.sha256(value.tobytes()).digest()
        if kind is frozenset:
            return "frozenset", sorted(repr(self.describe(item)) for item in value)
        if kind is slice:
            return "slice", self.describe((value.start, value.stop, value.step))
        if isinstance(value, Enum):
            return "member", self.describe((kind, value.name, value.value))
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return "namedtuple", self.describe((kind, *value))
        return self._describe_named(value)

    def _describe_code(self, code: CodeType) -> object:
        counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        # Bytecode is mostly zeros, which are slow to spell out.
        bytecode = hashlib.sha256(code.co_code).hexdigest(), code.co_exceptiontable
        return "code", bytecode, counts, names, self.describe(code.co_consts)

    def _describe_callee(self, callee: Any) -> object:
        if callee in self._numbers:
            return "again", self._numbers[callee]
        self._numbers[callee] = len(self._numbers)
        if isinstance(callee, Definition):
            return "kernel", callee.find_result_type(), self._describe_function(callee.function)
        options = sorted(
            (name, sorted(value) if isinstance(value, set) else value)
            for name, value in callee.targetoptions.items()
        )
        declared = None if callee._can_compile else callee.nopython_signatures
        types = repr(callee.locals), repr(declared)
        return "jitted", options, types, self._describe_function(callee.py_func)

    def _describe_function(self, function: FunctionType) -> object:
        defaults = function.__defaults__, *(function.__kwdefaults__ or {}).items()
        references = find_references(function)
        parts = function.__code__, defaults, *references.values()
        return list(references), self.describe(parts)

    def _describe_named(self, value: Any) -> object:
        """A class, a function of a library, or one of numba's scalar types."""
        numba_types = sys.modules.get("numba.core.types")
        if numba_types and isinstance(value, (numba_types.Number, numba_types.Boolean)):
            return "numba", value.name
        name = getattr(value, "__name__", "")
        home = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", "")
        importable = getattr(sys.modules.get(home), name, None) is value
        if importable and is_library(sys.modules[home]):
            return "library", home, name
        if isinstance(value, type):
            if issubclass(value, Enum):
                members = tuple((key, each.value) for key, each in value.__members__.items())
                return "enum", home, name, issubclass(value, int), self.describe(members)
            if issubclass(value, tuple) and hasattr(value, "_fields"):
                fields = value._fields, value.__new__.__defaults__
                return "fields", home, name, self.describe(fields)
            # Any other exception would be saved as a copy, which no `except` would catch.
            if issubclass(value, BaseException) and importable and home != "__main__":
                return "exception", home, name
        raise _UnknownValueError
