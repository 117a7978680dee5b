"""A kernel as an image for the linker: object code that runs where numba is not imported."""

import re
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils

from entcli.compute.compiler import SCALARS, compile_call
from entcli.compute.definition import Definition, Signature
from entcli.compute.object_files import list_undefined_symbols
from entcli.compute.toolchain import create_machine

_NUMBA_RUNTIME = re.compile("numba|NRT_")


def compile_image(kernel: Definition, signature: Signature, entry: str) -> bytes:
    """The image, whose `entry` takes each array as its address and then its shape.

    It is empty if the code needs numba's runtime, or holds an address in this process.
    """
    if numba.config.DISABLE_JIT:
        return b""
    compiled = compile_call(kernel, *_flatten(signature), "call", no_cpython_wrapper=True)
    if compiled.library.has_dynamic_globals:
        return b""
    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    module.link_in(llvm.parse_assembly(str(_write_entry(compiled, entry))))
    # All images share one engine, where numba's names from different processes could clash.
    for value in (*module.functions, *module.global_variables):
        if not (value.is_declaration or value.name == entry or value.name.startswith("llvm.")):
            value.linkage = "internal"
    object_code = create_machine().emit_object(module)
    symbols = " ".join(list_undefined_symbols(object_code))
    return b"" if _NUMBA_RUNTIME.search(symbols) else symbols.encode() + b"\n" + object_code


def _flatten(signature: Signature) -> tuple[dict[str, Any], list[str]]:
    """The entry's parameters with their types, and the kernel's arguments in terms of those."""
    parameters: dict[str, Any] = {}
    arguments = []
    for index, kind in enumerate(signature):
        name = f"argument{index}"
        if isinstance(kind, tuple):
            shape = [f"{name}_size{axis}" for axis in range(kind[1])]
            parameters[name] = numba.types.CPointer(numba.from_dtype(kind[0]))
            parameters.update(dict.fromkeys(shape, numba.int64))
            arguments.append(f"carray({name}, ({''.join(f'{size},' for size in shape)}))")
        else:
            parameters[name] = SCALARS[kind]
            arguments.append(name)
    return parameters, arguments


def _write_entry(compiled: Any, name: str) -> Any:
    """A C function that runs the kernel without the GIL, and returns a Python object.

    That is the result or, if the kernel raised, the bytes into which numba pickled the exception.
    """
    context, result, kinds = (
        compiled.target_context,
        compiled.fndesc.restype,
        compiled.fndesc.argtypes,
    )
    module = context.create_module(name)
    entry_type = ir.FunctionType(cgutils.voidptr_t, list(map(context.get_value_type, kinds)))
    entry = ir.Function(module, entry_type, name)
    builder = ir.IRBuilder(entry.append_basic_block())
    python = context.get_python_api(builder)
    callee = context.declare_function(module, compiled.fndesc)

    thread = python.save_thread()
    status, value = context.call_conv.call_function(builder, callee, result, kinds, entry.args)
    python.restore_thread(thread)
    with builder.if_then(status.is_user_exc, likely=False):
        exception = builder.load(status.excinfoptr)
        start, size = (builder.extract_value(exception, field) for field in (0, 1))
        builder.ret(python.bytes_from_string_and_size(start, builder.sext(size, python.py_ssize_t)))
    with builder.if_then(status.is_error, likely=False):
        builder.ret(python.get_null_object())
    builder.ret(python.from_native_value(result, value))

    # numba counts references to every array, but frees only those that it has allocated.
    free_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
    free = ir.Function(module, free_type, "NRT_MemInfo_call_dtor")
    ir.IRBuilder(free.append_basic_block()).ret_void()
    return module
