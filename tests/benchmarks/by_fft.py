"""The weak-correlation entropy the plain way. As a script, that of a gzipped FASTA file."""

import gzip
import sys

import numpy as np
from scipy import fft


def weak_entropy_by_fft(codes, lags):
    """One padded transform a symbol and one inverse a pair of them; two symbols need only one."""
    frequencies = np.bincount(codes) / len(codes)
    size = fft.next_fast_len(len(codes) + lags, real=True)
    pairs = len(codes) - np.arange(1, lags + 1)
    is_binary = len(frequencies) == 2
    spectra = [
        fft.rfft(((codes == a) - p) / np.sqrt(p * (1 - p) if is_binary else p), size, workers=2)
        for a, p in enumerate(frequencies[: 1 if is_binary else None])
    ]
    total = 0
    for a, first in enumerate(spectra):
        for b, second in enumerate(spectra[: a + 1]):
            both_ways = fft.irfft(first.conj() * second, size, workers=2)
            total += np.sum((both_ways[1 : lags + 1] / pairs) ** 2)
            total += np.sum((both_ways[: -lags - 1 : -1] / pairs) ** 2) * (a != b)
    fluctuation = (len(frequencies) - 1) ** 2 * np.sum(1 / pairs)
    return -frequencies @ np.log2(frequencies) - (total - fluctuation) / (2 * np.log(2))


if __name__ == "__main__":
    with gzip.open(sys.argv[1]) as file:
        bases = b"".join(line.strip() for line in file if not line.startswith(b">"))
    codes = np.frombuffer(bases.translate(bytes.maketrans(b"ACGT", bytes(range(4)))), np.uint8)
    print(weak_entropy_by_fft(codes, 1000))
