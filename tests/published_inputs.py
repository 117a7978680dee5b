"""The inputs for which others have published values, computed so that no file is needed."""

import math
from decimal import MAX_EMAX, MAX_PREC, Decimal, localcontext
from functools import cache
from itertools import islice

import numpy as np

_SPARE_DIGITS = 20


@cache
def compute_bits(constant, count):
    """The first binary digits of "e" or "pi", the whole part included, as NIST's files have them.

    Decimals multiply and divide long numbers many times faster than integers do.
    """
    digits = math.ceil(count * math.log10(2)) + _SPARE_DIGITS
    with localcontext(prec=digits, Emax=MAX_EMAX):
        value = {"e": _compute_e, "pi": _compute_pi}[constant](digits)
        whole = value * Decimal(2) ** (count - 2) // 1
    with localcontext(prec=MAX_PREC, Emax=MAX_EMAX):
        text = f"{_convert_to_integer(whole, count):b}"
    return np.frombuffer(text.encode(), np.uint8) - ord("0")


def _compute_e(digits):
    terms = next(n for n in range(1, 2 * digits) if math.lgamma(n) > digits * math.log(10))
    _, denominator, numerator = _sum_series(lambda n: (1, n, 1), 1, terms)
    return 1 + numerator / denominator


def _compute_pi(digits):
    """By the series of the Chudnovsky brothers, each term of which gives 14 digits."""

    def describe_term(n):
        rise = -(6 * n - 5) * (2 * n - 1) * (6 * n - 1)
        return rise, 640320**3 // 24 * n**3, 13591409 + 545140134 * n

    _, denominator, numerator = _sum_series(describe_term, 1, digits // 14 + 2)
    # Newton's steps to the inverse square root each double the digits, and need no division.
    root = Decimal(10005**-0.5)
    for step in reversed(range(digits.bit_length())):
        with localcontext(prec=(digits >> step) + _SPARE_DIGITS):
            root *= (3 - 10005 * root * root) / 2
    return 426880 * 10005 * root * denominator / (13591409 * denominator + numerator)


def _sum_series(describe_term, start, stop):
    """The product of the rises, that of the falls, and the sum times the latter.

    A term is its own weight times all the rises up to it, over all the falls up to it.
    """
    if stop - start == 1:
        rise, fall, weight = map(Decimal, describe_term(start))
        return rise, fall, rise * weight
    middle = (start + stop) // 2
    rise, fall, total = _sum_series(describe_term, start, middle)
    later_rise, later_fall, later_total = _sum_series(describe_term, middle, stop)
    return rise * later_rise, fall * later_fall, total * later_fall + rise * later_total


def _convert_to_integer(number, bits):
    if bits < 5000:
        return int(number)
    half = bits // 2
    high, low = divmod(number, Decimal(2) ** half)
    return _convert_to_integer(high, bits - half) << half | _convert_to_integer(low, half)


def draw_antropy_input():
    """The series of antropy's own tests."""
    return np.random.RandomState(1234567).rand(3000)


def draw_pyentropy_input():
    """The series of pyEntropy's own tests."""
    return np.random.default_rng(1234567).random(1000)


def draw_entropyhub_input():
    """EntropyHub's example `gaussian`: the first normal numbers that MATLAB draws, to 8 digits."""
    return np.array([float(f"{x:.7e}") for x in islice(_draw_normals(seed=5489), 5000)])


def _draw_normals(seed):
    """By "The Ziggurat Method for Generating Random Variables", with 256 layers."""

    def density(x):
        return math.exp(-x * x / 2)

    tail = 3.65415288536101
    area = tail * density(tail) + math.sqrt(math.pi / 2) * math.erfc(tail / math.sqrt(2))
    edges = [tail, area / density(tail)]
    while len(edges) < 256:
        edges.insert(0, math.sqrt(-2 * math.log(area / edges[0] + density(edges[0]))))
    edges.insert(0, 0)
    twister = np.random.RandomState(seed)
    while True:
        first, second = twister.randint(2**32, size=2, dtype=np.uint32).tolist()
        layer, low_bits = divmod(second, 2**24)
        inner, outer = edges[layer : layer + 2]
        x = ((first >> 3 << 24 | low_bits) / 2**52 - 1) * outer
        if abs(x) <= inner:
            yield x
        elif inner < tail:
            if twister.uniform(density(outer), density(inner)) < density(x):
                yield x
        else:
            while (excess := -math.log(twister.rand()) / tail) ** 2 >= -2 * math.log(
                twister.rand()
            ):
                pass
            yield math.copysign(tail + excess, x)
