"""What a kernel is before it is compiled: a function, and the types of a call."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from entcli.errors import EntcliError

# An array's type and dimensions, or the Python type of a scalar.
ArgumentType = tuple[np.dtype[Any], int] | type
Signature = tuple[ArgumentType, ...]
# A kernel compiled for one signature. It takes the arguments as a tuple.
Build = Callable[[tuple[Any, ...]], Any]


class KernelError(EntcliError, TypeError):
    """A kernel cannot be compiled, or not for these arguments."""


class Definition:
    """A function that was declared a kernel."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function

    def make_error(self, fault: str) -> KernelError:
        return KernelError(f"kernel {self.function.__module__}.{self.function.__name__} {fault}")

    def find_result_type(self) -> str | None:
        """numba's name for the annotated result, or None to leave the type to inference."""
        try:
            annotation = self.function.__annotations__.get("return", Any)
            # Twice, since postponed annotations quote a quoted one again.
            for _ in range(2):
                if isinstance(annotation, str):
                    annotation = eval(annotation, self.function.__globals__)
        except (AttributeError, NameError, SyntaxError):  # It is meant for type checkers alone.
            return None
        if annotation is None:
            return "none"
        if annotation is int or annotation is float or annotation is bool:
            return {int: "int64", float: "float64", bool: "boolean"}[annotation]
        if annotation in np.sctypeDict.values():
            dtype = np.dtype(annotation)
            return "boolean" if dtype.kind == "b" else dtype.name if dtype.kind in "iuf" else None
        return None
