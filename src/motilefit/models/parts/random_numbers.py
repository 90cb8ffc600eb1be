"""The random numbers of parts, which come from the simulation's own seed."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload_method

from ..._arrays import empty
from ..._jit import allocating, inlined, kernel
from ..random_bits import Word, next_word, to_unit
from ..vector_math import F, fill_words, normals

_APART = Word(0x9E3779B97F4A7C15)


class Random(NamedTuple):
    """In compiled code it has `uniform()` and `normal()`, which give an array if they are given a size."""

    state: np.ndarray  # of one word


@kernel
def random_beside(seed: Word, stream: int) -> Random:
    """A stream of its own, so that a part's draws leave those of the cells as they were."""
    state = empty(1, Word)
    state[0] = next_word(seed ^ (_APART * Word(stream)))[1]
    return Random(state)


@inlined
def _word(random: Random) -> Word:
    random.state[0], word = next_word(random.state[0])
    return word


@inlined
def one_uniform(random: Random) -> float:
    return 1 - to_unit(_word(random))


@inlined
def one_normal(random: Random) -> float:
    return np.float64(normals(_word(random))[0])


@kernel
def many_uniforms(random: Random, size: int) -> np.ndarray:
    values = empty(max(size, 0), np.float64)
    for index in range(size):
        values[index] = one_uniform(random)
    return values


@allocating
def many_normals(random: Random, size: int) -> np.ndarray:
    pairs = -(-max(size, 0) // 32) * 16  # whole SIMD vectors
    words, values = empty(pairs, Word), empty(2 * pairs, F)
    random.state[0] = fill_words(words, random.state[0])
    first, second = values[:pairs], values[pairs:]
    for index in range(pairs):
        first[index], second[index] = normals(words[index])
    return values[:size]


def _add_method(name: str, one: Any, many: Any) -> None:
    def choose(random, size=None):  # type: ignore[no-untyped-def]  # numba wants the lambdas' very signature
        if random.instance_class is not Random:
            return None
        if size is None or isinstance(size, types.NoneType | types.Omitted):
            return lambda random, size=None: one(random)
        return lambda random, size=None: many(random, size)

    overload_method(types.BaseNamedTuple, name)(choose)


_add_method("uniform", one_uniform, many_uniforms)
_add_method("normal", one_normal, many_normals)
