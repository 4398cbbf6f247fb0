"""A vector of eight floats, as one value inside kernels. LLVM maps it to the processor's SIMD instructions.

We write vector code ourselves for two reasons. Our loops run over a few dozen cells, which is too few
for the compiler's own vectorizer. And that vectorizer will not take a maximum of floats.

Rows are padded to a multiple of `WIDTH`. A position counts cells from the start of a C-contiguous
array, whatever its shape. Nothing here checks bounds.

These are the operations for plain Python. `intrinsics` has those for Numba.
"""

from typing import Any

import numpy as np

Vector = Any

WIDTH = 8

plus, minus, times, divided = np.add, np.subtract, np.multiply, np.divide


def padded(count: int) -> int:
    """The count, rounded up to a whole number of vectors."""
    return (count + WIDTH - 1) & -WIDTH


def load(array: Any, position: Any) -> Vector:
    """The array holds float64, uint8 or uint16."""
    return array.ravel()[position : position + WIDTH].astype(float)


def store(array: Any, position: Any, vector: Vector) -> None:
    """For an array of integers this rounds up, and the result must fit."""
    array.ravel()[position : position + WIDTH] = vector if array.dtype == float else np.ceil(vector)


def spread(value: float) -> Vector:
    return np.array([value] * WIDTH, float)


def where_less(one: Vector, other: Vector, then: Vector, otherwise: Vector) -> Vector:
    return np.where(one < other, then, otherwise)


def higher(one: Vector, other: Vector) -> Vector:
    return np.where(one > other, one, other)


def lower(one: Vector, other: Vector) -> Vector:
    return np.where(one < other, one, other)


def highest(vector: Vector) -> float:
    return max(vector.tolist())


def lowest(vector: Vector) -> float:
    return min(vector.tolist())


def added_up(vector: Vector) -> float:
    """The halves are added until one cell is left, as the processor does it."""
    while (half := len(vector) // 2) > 0:
        vector = vector[:half] + vector[half:]
    return vector[0]
