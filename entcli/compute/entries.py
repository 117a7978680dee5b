"""The function through which Python enters a linked kernel, written in LLVM's IR.

numba's own wrappers need its runtime. This one needs only Python's C API.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core.cgutils import get_or_insert_function

from entcli.compute.definition import ArgumentType, Signature

_INT64 = ir.IntType(64)
_POINTER = ir.IntType(8).as_pointer()
# The start of numpy's PyArrayObject: Python's header, the data, the dimensions and the shape.
_HEADER = ir.ArrayType(ir.IntType(8), object.__basicsize__)
_ARRAY = ir.LiteralStructType([_HEADER, _POINTER, ir.IntType(32), _INT64.as_pointer()])
_DATA, _SHAPE = 1, 3


def write_entry(compiled: Any, signature: Signature, name: str) -> Any:
    """A module whose function takes a tuple of arguments, and runs the kernel without the GIL.

    It returns the result or, if the kernel raised, the bytes that numba pickled the exception to.
    """
    context, callee = compiled.target_context, compiled.fndesc
    module = context.create_module(name)
    entry = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER]), name)
    builder = ir.IRBuilder(entry.append_basic_block())
    python = context.get_python_api(builder)

    values: list[Any] = []
    for index, kind in enumerate(signature):
        values += _unbox(python, python.tuple_getitem(entry.args[0], index), kind)
    kinds = callee.argtypes
    arguments = map(builder.bitcast, values, map(context.get_value_type, kinds))

    thread = python.save_thread()
    status, result = context.call_conv.call_function(
        builder, context.declare_function(module, callee), callee.restype, kinds, list(arguments)
    )
    python.restore_thread(thread)

    with builder.if_then(status.is_user_exc, likely=False):
        exception = builder.load(status.excinfoptr)
        start, size = (builder.extract_value(exception, field) for field in (0, 1))
        builder.ret(python.bytes_from_string_and_size(start, builder.sext(size, python.py_ssize_t)))
    _fail_if(python, status.is_error)
    builder.ret(python.from_native_value(callee.restype, result))

    # numba counts references to every array, but frees only those that it has allocated.
    free = ir.Function(module, ir.FunctionType(ir.VoidType(), [_POINTER]), "NRT_MemInfo_call_dtor")
    ir.IRBuilder(free.append_basic_block()).ret_void()
    return module


def _unbox(python: Any, argument: Any, kind: ArgumentType) -> Iterator[Any]:
    """A number, or an array's address and then its shape."""
    builder = python.builder
    if isinstance(kind, tuple):
        array = builder.load(builder.bitcast(argument, _ARRAY.as_pointer()))
        yield builder.extract_value(array, _DATA)
        shape = builder.extract_value(array, _SHAPE)
        yield from (builder.load(builder.gep(shape, [_INT64(axis)])) for axis in range(kind[1]))
    elif kind is float:
        yield python.float_as_double(argument)
    else:
        number = python.number_long(argument)
        _fail_if(python, builder.icmp_unsigned("==", number, python.get_null_object()))
        signature = ir.FunctionType(_INT64, [_POINTER])
        mask = get_or_insert_function(builder.module, signature, "PyLong_AsUnsignedLongLongMask")
        yield builder.call(mask, [number])
        python.decref(number)


def _fail_if(python: Any, condition: Any) -> None:
    """Leave ctypes to raise the exception that Python has set."""
    with python.builder.if_then(condition, likely=False):
        python.builder.ret(python.get_null_object())
