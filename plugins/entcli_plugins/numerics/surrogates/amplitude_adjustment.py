"""Rows with the values of a series and nearly its spectrum, by imposing each in turn."""

import numpy as np

from entcli import Array, Generators, kernel

_MOVES_A_VALUE = 12


def adjust_amplitudes(
    iterations: int, values: Array, known: Array, generators: Generators
) -> Array:
    """Impose the amplitudes and then the values, in turn, until nothing changes."""
    amplitudes, ordered = abs(np.fft.rfft(values)), np.sort(values[known])
    places, gaps = np.flatnonzero(known), np.flatnonzero(~known)
    rows = np.tile(values, (len(generators), 1))
    rows[:, known] = [generator.permutation(ordered) for generator in generators]
    # For each row, the places that are no gap, in the order of their values.
    orders, keys = places[rows[:, known].argsort(axis=1)], np.empty(len(places))
    moving = np.arange(len(rows))
    for _ in range(iterations):
        spectra = np.fft.rfft(rows[moving])
        _impose_amplitudes(spectra, amplitudes, max(1e-30 * amplitudes.max(), 1e-307))
        shaped = np.fft.irfft(spectra, len(values))
        is_sorted, changed = np.zeros((2, len(moving)), bool)
        _sort_again(shaped, moving, orders, keys, is_sorted)
        if not is_sorted.all():
            shaped[:, gaps] = np.inf
            orders[moving[~is_sorted]] = shaped[~is_sorted].argsort(axis=1)[:, : len(places)]
        _impose_values(ordered, moving, orders, rows, changed)
        if not len(moving := moving[changed]):
            break
    return rows


@kernel
def _impose_amplitudes(spectra: Array, amplitudes: Array, least: float) -> None:
    for spectrum in spectra:
        for index in range(len(spectrum)):
            # Scaled first, so that the squares stay in range whatever the units.
            real, imaginary = spectrum[index].real / least, spectrum[index].imag / least
            factor = amplitudes[index] / max(np.sqrt(real * real + imaginary * imaginary), 1.0)
            spectrum[index] = complex(real * factor, imaginary * factor)


@kernel
def _sort_again(shaped: Array, moving: Array, orders: Array, keys: Array, is_sorted: Array) -> None:
    """Once few ranks change, insertion mends the last order faster than a new sort."""
    for row in range(len(moving)):
        order, moves = orders[moving[row]], 0
        for rank in range(len(order)):
            place, slot = order[rank], rank
            key = shaped[row, np.uint64(place)]
            while slot and keys[np.uint64(slot - 1)] > key:
                keys[np.uint64(slot)] = keys[np.uint64(slot - 1)]
                order[np.uint64(slot)] = order[np.uint64(slot - 1)]
                slot -= 1
            keys[np.uint64(slot)], order[np.uint64(slot)] = key, place
            moves += rank - slot
            if moves > _MOVES_A_VALUE * (rank + 64):
                break
        else:
            is_sorted[row] = True


@kernel
def _impose_values(
    ordered: Array, moving: Array, orders: Array, rows: Array, changed: Array
) -> None:
    for row in range(len(moving)):
        own, order, differences = rows[moving[row]], orders[moving[row]], 0
        for rank in range(len(order)):
            differences += own[np.uint64(order[rank])] != ordered[rank]
            own[np.uint64(order[rank])] = ordered[rank]
        changed[row] = differences > 0
