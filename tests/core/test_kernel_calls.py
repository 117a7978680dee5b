import time
from concurrent.futures import ThreadPoolExecutor

import llvmlite.binding as llvm
import numpy as np
import pytest

from entcli import DataError, EntcliError
from entcli.compute.object_files import list_undefined_symbols
from tests.kernels import define


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("if x < 0: raise DataError('negative')", DataError, "^negative$"),
        ("assert x > 0, 'negative'", AssertionError, "^negative$"),
        ("if x < 0: raise ValueError('negative', x)", ValueError, "'negative', -1"),
        ("for _ in range(0, 2, x + 1): x += 0", ValueError, "must not be zero"),
    ],
)
def test_a_kernel_may_raise(statement, error, message):
    function = define(f"def f(x):\n    {statement}\n    return x", DataError=DataError)
    with pytest.raises(error, match=message):
        function(-1)
    assert function(1) == 1


@pytest.mark.parametrize(
    ("annotation", "expression", "expected"),
    [
        ("-> float", "x", 3.0),
        ("-> 'float'", "x", 3.0),
        ("-> None", "None", None),
        ("-> bool", "x > 2", True),
        ("-> np.float64", "x", 3.0),
        ("-> np.uint64", "-x", 2**64 - 3),
        ("-> OnlyForTypeCheckers", "x", 3),
        ("", "x / 2", 1.5),
    ],
)
def test_results(annotation, expression, expected):
    source = (
        f"from __future__ import annotations\ndef f(x: Array) {annotation}: return {expression}"
    )
    result = define(source)(3)
    assert (result, type(result)) == (expected, type(expected))


def test_keywords_and_defaults():
    function = define("def f(a, b=2, *, c=3): return 100 * a + 10 * b + c")
    assert (function(1), function(1, c=5), function(b=4, a=2)) == (123, 125, 243)
    assert define("def f(): return g(1) + g(1, c=5)", g=function)() == 123 + 125


def test_the_gil_is_released():
    fill = define("""
        def f(out):
            x = 0.3
            for index in range(len(out)):
                for _ in range(10**6):
                    x = 3.9 * x * (1 - x)
                out[index] = x
    """)
    out = np.zeros(100)
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        filling = pool.submit(fill, out)
        while not filling.done():
            seen.add(np.count_nonzero(out))
            time.sleep(0.001)
    assert seen - {0, len(out)}


def test_scalars_of_numpy():
    function = define("def f(a, b, c): return a + b + c[()]")
    assert function(np.True_, np.float32(0.5), np.array(2)) == 3.5
    assert function(np.uint64(2**64 - 1), 0.5, np.array(2)) == 1.5


@pytest.mark.parametrize(
    ("source", "argument", "words"),
    [
        ("def f(x): pass", "text", "not str"),
        ("def f(x): pass", None, "not NoneType"),
        ("def f(x): pass", 1j, "not complex"),
        ("def f(x): pass", np.zeros(2, object), "array of object"),
        ("def f(x): pass", np.zeros(2, np.dtype(float).newbyteorder()), "astype"),
        ("def f(x, y): pass", 1, "missing a required argument: 'y'"),
        ("def f(x): return x, x", 1, "only one real number"),
        ("def f(x) -> None: return x", 1, "does not compile: No conversion from int64 to none"),
        ("def g(): pass\ndef f(x): g()", 1, "does not compile: Untyped global name 'g'"),
        ("def f(x): return absent", 1, "does not compile.*absent"),
        ("def f(x): return x[0]", 1, r"does not compile.*getitem\(int64"),
    ],
)
def test_a_fault_is_one_line_that_names_the_kernel(source, argument, words):
    with pytest.raises(EntcliError, match=rf"^kernel lab\.f .*{words}.*\Z"):
        define(source)(argument)


@pytest.mark.parametrize("system", ["unknown-linux-gnu", "apple-darwin", "pc-windows-msvc-elf"])
def test_the_symbols_of_each_platform_are_found(system):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly("""
        declare double @llvm.exp2.f64(double)
        declare double @outside(double)
        define double @inside(double %x) {
            %y = call double @llvm.exp2.f64(double %x)
            %z = call double @outside(double %y)
            ret double %z
        }
    """)
    architecture = llvm.get_process_triple().partition("-")[0]
    machine = llvm.Target.from_triple(f"{architecture}-{system}").create_target_machine(jit=True)
    assert list_undefined_symbols(machine.emit_object(module)) == ["exp2", "outside"]
