"""The moves and divisions of the exclusion process, without visiting the picks that do nothing.

Whether a pick moves, divides or idles is independent of the lattice and of every other pick. So the picks
before the next division attempt are a geometric draw, and the moves among any run of those picks are a
binomial draw. Idle picks change nothing, so their places among the moves do not matter. A run is cut where
the number of cells that can be picked changes, which is at the end of a step with a birth in it. The result
has the same distribution as picking one cell at a time.
"""

import math

import numpy as np

from ..._jit import inlined
from ..random_bits import Word, next_word, opaque, split, to_unit
from ..vector_math import F, log
from .binomial import binomial
from .plan import EMPTY, FULL

_NEVER = 2.0**62
#: Four picks among this many take 40 bits of a word. More cells take a second word.
_CELLS_FOR_ONE_WORD = 1024


@inlined
def gap_scale(p_divide: float) -> float:
    """What turns the log of a uniform number into a geometric draw."""
    return 1 / math.log1p(-max(p_divide, 1e-300)) if p_divide < 1 else 0.0


@inlined
def picks_before_division(scale: float, state: Word) -> tuple[Word, int]:
    """The logarithm is ours, which is good to a few parts in 10⁷, because a call of C's would spill every register."""
    state, word = next_word(state)
    return state, int(min(log(F(to_unit(word))) * scale, _NEVER))


@inlined
def move(lattice: np.ndarray, sites: np.ndarray, cell: Word, offset: int) -> None:
    """Move without a branch: FULL is all ones, so a blocked move masks itself out."""
    source = np.int64(sites[cell])
    target = source + offset
    blocked = lattice[Word(target)]
    lattice[Word(target)] = FULL
    lattice[Word(source)] = blocked
    sites[cell] = target - (offset & blocked)


@inlined
def make_moves(
    lattice: np.ndarray, sites: np.ndarray, neighbours: np.ndarray, cells: int, moves: Word, state: Word
) -> Word:
    """Moves are made four at a time, and those that are left over come first."""
    state = _up_to_four_moves(lattice, sites, neighbours, cells, 3, moves & Word(3), state)
    for _ in range(moves >> Word(2)):
        state = _up_to_four_moves(lattice, sites, neighbours, cells, 4, Word(4), opaque(state))
    return state


@inlined
def _up_to_four_moves(
    lattice: np.ndarray, sites: np.ndarray, neighbours: np.ndarray, cells: int, turns: int, moves: Word, state: Word
) -> Word:
    """One word serves them all: its top bits choose the cells, and its lowest eight the directions.

    A turn with no move to make gets an offset of 0, and its cell blocks itself. That is quicker than a branch which
    cannot be predicted, and `opaque` keeps the optimiser from making one of it.
    """
    state, word = next_word(state)
    rest = word
    for turn in range(turns):
        if turn == 2 and cells > _CELLS_FOR_ONE_WORD:
            state, rest = next_word(state)
        cell, rest = split(rest, cells)
        offset = neighbours[(word >> Word(2 * turn)) & Word(3)]
        if turns < 4:
            offset &= np.int64(opaque(Word(0) - Word(Word(turn) < moves)))
        move(lattice, sites, cell, offset)
    return state


@inlined
def advance(
    lattice: np.ndarray,
    sites: np.ndarray,
    neighbours: np.ndarray,
    tables: np.ndarray,
    scale: float,
    steps: int,
    cells: int,
    gap: int,
    state: Word,
) -> tuple[Word, int, int]:
    """Run whole steps. `gap` counts the picks before the next division attempt; both it and `cells` return.

    `tables` holds the chance that a pick moves, given that it does not divide. Each turn of the loop uses up a pick
    or a step.
    """
    pickable, picks, later_steps = cells, steps * cells, 0
    # Drawn one division early, so that the processor need not wait for its logarithm. An unused one is dropped.
    state, next_gap = picks_before_division(scale, state)
    while cells < len(sites):  # nothing can change on a full lattice
        run = min(gap, picks)
        state, moves = binomial(tables, run, state)
        state = make_moves(lattice, sites, neighbours, pickable, moves, state)
        gap, picks = gap - run, picks - run
        if picks > 0:
            picks, gap = picks - 1, next_gap
            state, next_gap = picks_before_division(scale, state)
            state, word = next_word(state)
            target = Word(sites[split(word, pickable)[0]] + neighbours[word & Word(3)])
            if lattice[target] == EMPTY:
                lattice[target], sites[Word(cells)] = FULL, target
                cells += 1
                whole_steps = picks // pickable
                picks, later_steps = picks - whole_steps * pickable, later_steps + whole_steps
        elif later_steps > 0:
            pickable, picks, later_steps = cells, later_steps * cells, 0
        else:
            break
    return state, cells, gap
