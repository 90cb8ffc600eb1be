"""Fast binomial draws for one chance of success and any number of trials.

A sum of independent binomials with one chance is binomial. So the trials are split into blocks of 128, a
multiple of 16 and a remainder, and each part is looked up in an alias table (Walker 1977) without a branch.
"""

import numpy as np

from ..._jit import inlined, kernel
from ..random_bits import Word, next_word, split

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
    scaled, queue = np.empty(_WIDTH), np.empty(_WIDTH, np.int64)
    mass[1] = 1.0  # mass[k + 1] is the probability of k successes
    for trials in range(_BLOCK + 1):
        if trials < _SMALL:
            _fill_alias(tables[trials * _WIDTH :], mass, trials + 1, scaled, queue)
        if trials % _SMALL == 0:
            _fill_alias(tables[(_SMALL + trials // _SMALL) * _WIDTH :], mass, trials + 1, scaled, queue)
        for k in range(min(trials + 2, _WIDTH)):
            grown[k + 1] = mass[k + 1] * (1 - chance) + mass[k] * chance
        mass, grown = grown, mass


@inlined
def _fill_alias(table: np.ndarray, mass: np.ndarray, size: int, scaled: np.ndarray, queue: np.ndarray) -> None:
    light, heavy = 0, size  # two stacks, growing from the two ends of `queue`
    for k in range(size):
        scaled[k], table[k] = mass[k + 1] * size, k
        if scaled[k] < 1:
            queue[light] = k
            light += 1
        else:
            heavy -= 1
            queue[heavy] = k
    while light > 0 and heavy < size:
        light -= 1
        taker, giver = queue[light], queue[heavy]
        table[taker] = Word(np.int64(scaled[taker] * 2.0**56)) << Word(8) | Word(giver)
        scaled[giver] = (scaled[giver] + scaled[taker]) - 1
        if scaled[giver] < 1:
            queue[light] = giver
            light, heavy = light + 1, heavy + 1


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
        state, part = _look_up(tables, Word(_ROWS - 1), Word(_BLOCK), state)
        total += part
    return state, total
