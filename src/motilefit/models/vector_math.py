"""Elementary functions in float32, as polynomials without branches, so that loops over them use SIMD.

numba calls the C library for these one value at a time. The errors here are a few parts in 10⁷.
"""

import math

import numpy as np

from .._jit import inlined, same_bits, vectorised
from .random_bits import Word, next_word

F = np.float32


@vectorised
def sin_cos(turns: F) -> tuple[F, F]:
    """Of an angle in whole turns. The series are summed at half of the reduced angle, and then doubled."""
    x = (turns - np.rint(turns)) * F(math.pi)
    q = x * x
    sine = x * (F(1) + q * (F(-1 / 6) + q * (F(1 / 120) + q * (F(-1 / 5040) + q * (F(1 / 362880) + q * F(-2.47e-8))))))
    cosine = F(1) + q * (F(-1 / 2) + q * (F(1 / 24) + q * (F(-1 / 720) + q * (F(1 / 40320) + q * F(-2.705e-7)))))
    return F(2) * sine * cosine, F(1) - F(2) * sine * sine


@vectorised
def log(x: F) -> F:
    """Of a positive number: its binary exponent, plus the atanh series of a mantissa near 1."""
    bits = same_bits(x)
    exponent = np.int32(np.int32(bits - np.int32(0x3F3504F3)) >> np.int32(23))
    mantissa = same_bits(np.int32(bits - np.int32(exponent << np.int32(23))))
    s = (mantissa - F(1)) / (mantissa + F(1))
    q = s * s
    return F(exponent) * F(math.log(2)) + s * (F(2) + q * (F(2 / 3) + q * (F(2 / 5) + q * F(2 / 7))))


@vectorised
def exp(x: F) -> F:
    """Clipped to exp(±80)."""
    x = min(max(x, F(-80)), F(80))
    twos = np.rint(x * F(1 / math.log(2)))
    r = x - twos * F(math.log(2))
    series = F(1) + r * (F(1) + r * (F(1 / 2) + r * (F(1 / 6) + r * (F(1 / 24) + r * (F(1 / 120) + r * F(1 / 720))))))
    return series * same_bits(np.int32(np.int32(np.int32(twos) + np.int32(127)) << np.int32(23)))


@inlined
def fill_words(words: np.ndarray, state: Word) -> Word:
    for index in range(len(words)):
        state, words[index] = next_word(state)
    return state


@vectorised
def uniform(word: Word, first_bit: int, bits: int) -> F:
    """A number strictly between 0 and 1 from up to 23 of a word's bits."""
    whole = np.int32((word >> Word(first_bit)) & Word((1 << bits) - 1))
    return (F(whole) + F(0.5)) * F(1 / (1 << bits))


@vectorised
def normals(word: Word) -> tuple[F, F]:
    """Two independent standard normal draws (Box and Muller) from the low 44 bits."""
    radius = np.sqrt(F(-2) * log(uniform(word, 0, 23)))
    sine, cosine = sin_cos(uniform(word, 23, 21))
    return radius * sine, radius * cosine


@vectorised
def direction(around: F, up: F, flat: bool) -> tuple[F, F, F]:
    """A uniform direction from two uniform numbers, in the plane if `flat`."""
    z = F(0) if flat else F(2) * up - F(1)
    sine, cosine = sin_cos(around)
    radius = np.sqrt(F(1) - z * z)
    return radius * cosine, radius * sine, z
