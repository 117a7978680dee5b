"""Random streams for kernels: those of numpy's PCG64, without an object for each.

A stream is four whole numbers: the high and low halves of the state, and those of the increment.
It starts where a `PCG64` would that is seeded by a `SeedSequence`, which takes fifty times as long
to make. The generator is that of "PCG: A family of simple fast space-efficient statistically good
algorithms for random number generation".
"""

import numpy as np

from entcli.compute.kernels import kernel
from entcli.records.record import Array

U = np.uint64
_HALF, _LOW = U(32), U(2**32 - 1)
_MULTIPLIER_HIGH, _MULTIPLIER_LOW = U(0x2360ED051FC65DA4), U(0x4385DF649FCCF645)
# A seed sequence hashes each 32 bits of its key into a pool, and then hashes the pool. The constant
# of each hash is the last one times a factor.
_POOL = 4
_KEY_CONSTANT, _KEY_FACTOR = 0x43B0D7E5, 0x931E8875
_POOL_CONSTANT, _POOL_FACTOR = 0x8B51F9DD, 0x58F38DED
_KEPT, _ADDED = U(0xCA01F9DD), U(0x4973F715)


def start_streams(seed: int, key: tuple[int, ...], records: Array, replicates: range) -> Array:
    """By record and replicate, the stream of `SeedSequence(seed, (*key, record, replicate))`."""
    pool = np.random.SeedSequence(seed, spawn_key=key).pool.astype(U)
    words = max(_count_words(seed), _POOL) + sum(map(_count_words, key))
    constant = _KEY_CONSTANT * pow(_KEY_FACTOR, _POOL * words, 2**32) % 2**32
    streams = np.empty((len(records), len(replicates), 4), U)
    _start_streams(pool, constant, records, replicates.start, np.empty(_POOL, U), streams)
    return streams


@kernel
def draw_bits(stream: Array) -> np.uint64:
    """Draw the next 64 random bits from one stream of `Chance.streams`, and advance it."""
    high, low = stream[0], stream[1]
    high = high * _MULTIPLIER_LOW + low * _MULTIPLIER_HIGH + _multiply_high(low, _MULTIPLIER_LOW)
    low = low * _MULTIPLIER_LOW + stream[3]
    high += stream[2] + U(low < stream[3])
    stream[0], stream[1] = high, low
    folded, turn = high ^ low, high >> U(58)
    return folded >> turn | folded << (U(64) - turn & U(63))


def _count_words(number: int) -> int:
    return max(-(-int(number).bit_length() // 32), 1)


@kernel
def _start_streams(
    shared: Array, constant: int, records: Array, first_replicate: int, pool: Array,
    streams: Array,
) -> None:  # fmt: skip
    for record in range(streams.shape[0]):
        for replicate in range(streams.shape[1]):
            for cell in range(_POOL):
                pool[cell] = shared[cell]
            later = _add_to_pool(pool, U(records[record]), U(constant))
            _add_to_pool(pool, U(first_replicate + replicate), later)
            _start_stream(pool, streams[record, replicate])


@kernel
def _add_to_pool(pool: Array, number: np.uint64, constant: np.uint64) -> np.uint64:
    """Gives the next constant."""
    while True:
        for cell in range(_POOL):
            hashed, constant = _hash(number & _LOW, constant, U(_KEY_FACTOR))
            mixed = (_KEPT * pool[cell] - _ADDED * hashed) & _LOW
            pool[cell] = mixed ^ mixed >> U(16)
        number >>= _HALF
        if not number:
            return constant


@kernel
def _start_stream(pool: Array, stream: Array) -> None:
    constant = U(_POOL_CONSTANT)
    for part in range(4):
        low, constant = _hash(pool[2 * part % _POOL], constant, U(_POOL_FACTOR))
        high, constant = _hash(pool[(2 * part + 1) % _POOL], constant, U(_POOL_FACTOR))
        stream[part] = high << _HALF | low
    # The increment must be odd. The first state is one step on from the sum of the two.
    stream[2], stream[3] = stream[2] << U(1) | stream[3] >> U(63), stream[3] << U(1) | U(1)
    stream[1] += stream[3]
    stream[0] += stream[2] + U(stream[1] < stream[3])
    draw_bits(stream)


@kernel
def _hash(word: np.uint64, constant: np.uint64, factor: np.uint64) -> tuple[np.uint64, np.uint64]:
    following = constant * factor & _LOW
    product = (word ^ constant) * following & _LOW
    return product ^ product >> U(16), following


@kernel
def _multiply_high(first: np.uint64, second: np.uint64) -> np.uint64:
    """The upper 64 bits of the product."""
    middle = (first >> _HALF) * (second & _LOW) + ((first & _LOW) * (second & _LOW) >> _HALF)
    other = (first & _LOW) * (second >> _HALF) + (middle & _LOW)
    return (first >> _HALF) * (second >> _HALF) + (middle >> _HALF) + (other >> _HALF)
