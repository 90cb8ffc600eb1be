"""Fast binomial draws for one chance of success and any number of trials.

A sum of independent binomials with one chance is binomial. So the trials are split into blocks of 128, a
multiple of 16 and a remainder, and each part is looked up in an alias table (Walker 1977) without a branch.
"""

import numpy as np

from ..._jit import inlined, kernel
from ..random_bits import Word, next_word, opaque, split

_SMALL, _BLOCK = 16, 128
_ROWS, _WIDTH = _SMALL + _BLOCK // _SMALL + 1, _BLOCK + 1
# A table entry holds a threshold in its top 56 bits and an alias in the low 8.
_ALIAS = Word(255)


@kernel
def empty_tables() -> np.ndarray:
    return np.empty(_ROWS * _WIDTH, np.uint64)


@kernel
def fill_tables(tables: np.ndarray, chance: float) -> None:
    """Prepare `tables` for draws with this chance of success."""
    mass, grown = np.zeros(_WIDTH + 1), np.zeros(_WIDTH + 1)
    mass[1] = 1.0  # mass[k + 1] is the probability of k successes
    for trials in range(_BLOCK + 1):
        if trials < _SMALL:
            _fill_alias(tables[trials * _WIDTH :], mass, trials + 1)
        if trials % _SMALL == 0:
            _fill_alias(tables[(_SMALL + trials // _SMALL) * _WIDTH :], mass, trials + 1)
        for k in range(min(trials + 2, _WIDTH)):
            grown[k + 1] = mass[k + 1] * (1 - chance) + mass[k] * chance
        mass, grown = grown, mass


@inlined
def _fill_alias(table: np.ndarray, mass: np.ndarray, size: int) -> None:
    """Top up each light column from a heavy one. A binomial's heavy columns are one run, about its mode."""
    first, last = size, -1
    for k in range(size):
        table[k] = k  # its own alias, so that a column that rounding leaves over is kept
        if mass[k + 1] * size >= 1:
            first, last = min(first, k), k
    giver, left = first, mass[first + 1] * size
    for light in range(size - (last + 1 - first) if first <= last else 0):
        taker = light if light < first else light + last + 1 - first
        share = mass[taker + 1] * size
        table[Word(taker)], left = _entry(share, giver), left + (share - 1)
        while left < 1 and giver < last:  # the giver has become light, and is topped up from the next
            table[Word(giver)] = _entry(max(left, 0.0), giver + 1)
            giver, left = giver + 1, left + (mass[giver + 2] * size - 1)


@inlined
def _entry(share: float, alias: int) -> Word:
    return Word(np.int64(share * 2.0**56)) << Word(8) | Word(alias)


@inlined
def _look_up(tables: np.ndarray, row: Word, trials: Word, state: Word) -> tuple[Word, Word]:
    state, word = next_word(state)
    column, rest = split(word, trials + Word(1))
    entry = tables[row * Word(_WIDTH) + column]
    keep = Word(0) - Word((rest | _ALIAS) < entry)
    return state, (column & keep) | (entry & _ALIAS & ~keep)


@inlined
def binomial(tables: np.ndarray, trials: int, state: Word) -> tuple[Word, Word]:
    """The number of successes in `trials`, at the chance that `tables` was filled for."""
    small, middle = Word(trials) % Word(_SMALL), Word(trials) % Word(_BLOCK) // Word(_SMALL)
    state, total = _look_up(tables, small, small, state)
    state, part = _look_up(tables, Word(_SMALL) + middle, middle * Word(_SMALL), state)
    total += part
    for _ in range(Word(trials) // Word(_BLOCK)):
        # The optimiser would otherwise vectorise this loop, which slows its usual one or two turns.
        state, part = _look_up(tables, Word(_ROWS - 1), Word(_BLOCK), opaque(state))
        total += part
    return state, total
