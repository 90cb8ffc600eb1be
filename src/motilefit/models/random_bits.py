"""A 64-bit generator that lives in a register. Each call takes the state and returns the next one."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .._jit import inlined

Word = np.uint64


def _wide_product(typing_context: Any, left: Any, right: Any) -> Any:
    """The high and low words of a 128-bit product: one instruction, which Python has no way to spell."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        halves = [builder.trunc(half, word) for half in (builder.lshr(product, wide(64)), product)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    """The place of the lowest bit that is set, in a word that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), generate


_multiply: Any = intrinsic(_wide_product)
lowest_bit: Any = intrinsic(_trailing_zeros)


def _unchanged(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.asm(ir.FunctionType(ir.IntType(64), [ir.IntType(64)]), "", "=r,0", arguments, side_effect=False)

    return types.uint64(types.uint64), generate


#: The same word, of which the optimiser knows nothing. It costs no instruction.
opaque: Any = intrinsic(_unchanged)


@inlined
def next_word(state: Word) -> tuple[Word, Word]:
    """Wang Yi's wyrand: a counter, scrambled by one wide multiplication."""
    state = Word(state) + Word(0x2D358DCCAA6C78A5)
    high, low = _multiply(state, state ^ Word(0x8BB84B93962EACC9))
    return state, high ^ low


@inlined
def split(word: Word, count: int) -> tuple[Word, Word]:
    """Use a word's top bits for a whole number below `count`. What is left over is still random."""
    return _multiply(word, Word(count))


@inlined
def to_unit(word: Word) -> float:
    """A uniform number in (0, 1]."""
    return (np.int64(word >> Word(11)) + 1) * 2.0**-53
