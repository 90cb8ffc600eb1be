"""The rules of the walks: what each cell would do in one step if nothing were in its way.

A step is one or more moves. A rule fills `moves[move, :, cell]` with a length and a vector.
If the rule is relative, the vector is the new heading in a frame whose first axis is the old one. Otherwise it is the
new heading itself, or 0 to keep going.

The kernel knows a rule only by its address, so a new walk is one more function like those here.
"""

from typing import NamedTuple

import numpy as np

from ..._arrays import Counts, Floats, Floats2, Floats3, Words, empty, zeros
from ..._jit import allocating, by_address, caller, inlined, signature_of, vectorised
from ..random_bits import Word
from ..vector_math import F, direction, exp, fill_words, log, normals, sin_cos, uniform

RUNS_AT_ONCE = 256


class Rule(NamedTuple):
    """How the cells of a batch are steered."""

    address: np.uintp
    relative: bool
    moves: int  # in a step
    step: np.ndarray  # (draws, movies), in minutes
    usual_speed: np.ndarray  # (draws, movies)
    numbers: np.ndarray  # (draws, movies, numbers)
    given: np.ndarray  # any moves that were drawn in Python, for one movie and draw after another


class Steering(NamedTuple):
    """What a rule works with in one movie."""

    numbers: Floats
    given: Floats3  # (steps, 4, cells)
    dt: F
    flat: bool
    moves: Floats3
    words: Words  # room for a random word for each cell
    traits: Floats2  # ten numbers for each cell, which last
    persistence: Floats  # the factor that parts have put on each cell's memory of its direction
    waits: Counts  # a count for each cell, which lasts
    runs: Floats2  # moves that were drawn ahead, with room for their words and a count of those that are spent
    run_words: Words
    spent: Counts


class Frame(NamedTuple):
    """What a rule is told before each step. It returns the next `state`."""

    number: int  # from 1
    headings: Floats2  # (3, cells)
    state: Word


#: A rule allocates nothing, so it needs none of the slow reference counts.
walk_rule = by_address(_nrt=False)


@allocating
def make_steering(
    numbers: np.ndarray, given: np.ndarray, dt: F, flat: bool, cells: int, lanes: int, steps: int
) -> Steering:
    moves, words, traits = zeros((steps, 4, lanes), F), empty(lanes, Word), empty((10, lanes), F)
    runs, run_words = empty((5, RUNS_AT_ONCE), F), empty(2 * RUNS_AT_ONCE, Word)
    persistence, waits, spent = empty(lanes, F), zeros(cells, np.int64), empty(1, np.int64)
    for cell in range(lanes):
        persistence[cell] = 1
    spent[0] = RUNS_AT_ONCE
    return Steering(numbers, given, dt, flat, moves, words, traits, persistence, waits, runs, run_words, spent)


@vectorised
def _turn(angle: F, plane: F, flat: bool) -> tuple[F, F, F]:
    """Turn by `angle` (in turns) in the plane that a uniform number picks, or in 2D to the side that it picks."""
    sine, cosine = sin_cos(angle)
    up, across = sin_cos(plane)
    return cosine, sine * ((F(1) if plane < F(0.5) else F(-1)) if flat else across), F(0) if flat else sine * up


@walk_rule
def steer_brownian(steering: Steering, frame: Frame) -> Word:
    speed_sd, dt, flat, words, moves = steering.numbers[0], steering.dt, steering.flat, steering.words, steering.moves
    state = fill_words(words, frame.state)
    for cell in range(len(words)):
        moves[0, 0, cell] = abs(normals(words[cell])[0]) * speed_sd * dt
    state = fill_words(words, state)
    for cell in range(len(words)):
        heading = direction(uniform(words[cell], 0, 23), uniform(words[cell], 32, 23), flat)
        moves[0, 1, cell], moves[0, 2, cell], moves[0, 3, cell] = heading
    return state


_call_rule = caller(signature_of(steer_brownian))


@inlined
def follow_rule(address: np.uintp, steering: Steering, frame: int, headings: np.ndarray, state: Word) -> Word:
    return _call_rule(address, steering, Frame(frame, headings, state))


@inlined
def _draw_traits(rule: np.ndarray, words: np.ndarray, traits: np.ndarray, state: Word) -> Word:
    """Each cell's own speed mean and SD, and turn mean and SD. `rule` starts with each one's value and spread."""
    for trait in range(4):
        state = fill_words(words, state)
        for cell in range(len(words)):
            traits[trait, cell] = abs(rule[2 * trait] + rule[2 * trait + 1] * normals(words[cell])[0])
    return state


@walk_rule
def steer_correlated(steering: Steering, frame: Frame) -> Word:
    """All four correlated walks. An infinite `top_speed` switches off the effect of speed on turning."""
    dt, flat, words, moves, traits = steering.dt, steering.flat, steering.words, steering.moves, steering.traits
    beta, top_speed = steering.numbers[8], steering.numbers[9]
    state = _draw_traits(steering.numbers, words, traits, frame.state) if frame.number == 1 else frame.state
    state = fill_words(words, state)
    move, per_top, per_degree = moves[0], F(1) / top_speed, dt / F(360)
    # Row 1 holds the angles for now. In one long loop, the processor would wait for each result in turn.
    for cell in range(len(words)):
        first, second = normals(words[cell])
        move[0, cell] = abs(traits[0, cell] + traits[1, cell] * first)
        move[1, cell] = (traits[2, cell] + traits[3, cell] * second) * per_degree / np.sqrt(steering.persistence[cell])
    if top_speed < np.inf:
        for cell in range(len(words)):
            move[2, cell] = beta * log(move[0, cell] * per_top + F(1e-30))
        for cell in range(len(words)):
            move[1, cell] *= max(F(0), F(1) - exp(move[2, cell]))
    for cell in range(len(words)):
        move[0, cell] *= dt
        move[1, cell], move[2, cell], move[3, cell] = _turn(move[1, cell], uniform(words[cell], 44, 20), flat)
    return state


@vectorised
def stable(alpha: F, word: Word) -> F:
    """The size of a symmetric stable draw (Chambers, Mallows & Stuck 1976), from a word's low 46 bits."""
    x = uniform(word, 0, 23) * F(0.25)  # in turns; the sign is not needed
    y = -log(uniform(word, 23, 23))
    # Cosines are written as sines of what is left of a right angle, which keeps the far tail accurate.
    cosine, other = sin_cos(F(0.25) - x)[0], sin_cos(F(0.25) - abs(F(1) - alpha) * x)[0]
    power = ((F(1) - alpha) * log(other / y) - log(max(cosine, F(1e-9)))) / alpha
    return abs(sin_cos(alpha * x)[0]) * exp(power)


@inlined
def _draw_runs(rule: np.ndarray, dt: F, flat: bool, words: np.ndarray, runs: np.ndarray, state: Word) -> Word:
    """Fill `runs` with a step length, a heading and a duration in moves for each."""
    state = fill_words(words, state)
    speed_alpha, speed_scale, run_alpha, run_steps, fastest = rule[0], rule[1], rule[2], rule[3] / dt, rule[4]
    for run in range(RUNS_AT_ONCE):
        runs[0, run] = min(speed_scale * stable(speed_alpha, words[run]), fastest) * dt
    for run in range(RUNS_AT_ONCE):
        runs[4, run] = run_steps * stable(run_alpha, words[RUNS_AT_ONCE + run])
    for run in range(RUNS_AT_ONCE):
        around, up = uniform(words[run], 46, 18), uniform(words[RUNS_AT_ONCE + run], 46, 18)
        runs[1, run], runs[2, run], runs[3, run] = direction(around, up, flat)
    return state


@walk_rule
def steer_levy(steering: Steering, frame: Frame) -> Word:
    """`waits` counts each cell's moves until its next run."""
    rule, dt, flat, words, moves = steering.numbers, steering.dt, steering.flat, steering.run_words, steering.moves
    runs, waits, used, state = steering.runs, steering.waits, steering.spent[0], frame.state
    steps, cells = len(moves), moves.shape[2]
    for step in range(steps):
        for cell in range(cells):
            moves[step, 1, cell] = moves[step, 2, cell] = moves[step, 3, cell] = 0
    for cell in range(cells):
        moves[0, 0, cell] = moves[steps - 1, 0, cell]
    # The cells whose runs end in this step are listed, given one run each, and listed again. That needs no branches.
    due, count = steering.words, 0
    for cell in range(len(waits)):
        due[Word(count)] = cell
        count += waits[cell] < steps
    while count:
        listed, count = count, 0
        for index in range(listed):
            if used == RUNS_AT_ONCE:
                state, used = _draw_runs(rule, dt, flat, words, runs, state), 0
            own, run, used = due[index], Word(used), used + 1
            for row in range(4):
                moves[Word(waits[own]), row, own] = runs[row, run]
            waits[own] += max(int(min(F(1e9), runs[4, run] * steering.persistence[own])), 0) + 1
            due[Word(count)] = own
            count += waits[own] < steps
    for cell in range(len(waits)):
        waits[cell] -= steps
    for step in range(1, steps):
        now, before = moves[step], moves[step - 1]
        for cell in range(cells):
            now[0, cell] = before[0, cell] if is_zero(now[1, cell], now[2, cell], now[3, cell]) else now[0, cell]
    steering.spent[0] = used
    return state


@walk_rule
def steer_by_given_turns(steering: Steering, frame: Frame) -> Word:
    return _steer_as_given(steering, frame, True)


@walk_rule
def steer_by_given_headings(steering: Steering, frame: Frame) -> Word:
    return _steer_as_given(steering, frame, False)


@inlined
def _steer_as_given(steering: Steering, frame: Frame, relative: bool) -> Word:
    """`given[step, :, cell]` holds a speed, and then a turn speed or a heading."""
    dt, flat, words, moves, state = steering.dt, steering.flat, steering.words, steering.moves, frame.state
    given = steering.given[(frame.number - 1) * len(moves) :]
    for step in range(len(moves)):
        state = fill_words(words, state)
        for cell in range(given.shape[2]):
            vector = given[step, 1, cell], given[step, 2, cell], given[step, 3, cell]
            if relative:
                angle = vector[0] * dt / F(360) / np.sqrt(steering.persistence[cell])
                vector = _turn(angle, uniform(words[cell], 0, 23), flat)
            moves[step, 0, cell] = given[step, 0, cell] * dt
            moves[step, 1, cell], moves[step, 2, cell], moves[step, 3, cell] = vector
    return state


@inlined
def is_zero(a: F, b: F, c: F) -> bool:
    return bool(abs(a) + abs(b) + abs(c) == 0)


@vectorised
def new_heading(x: F, y: F, z: F, a: F, b: F, c: F, relative: bool, flat: bool) -> tuple[F, F, F]:
    """Apply a move's vector (a, b, c) to the heading (x, y, z)."""
    if not relative:
        keep = F(is_zero(a, b, c))
        return a + keep * x, b + keep * y, c + keep * z
    if flat:
        x, y = a * x - b * y, a * y + b * x
    else:  # the two other axes are those of Duff et al. (2017)
        sign = F(1) if z >= 0 else F(-1)
        shared = (sign * b * x + c * y) / (sign + z)
        x, y, z = a * x + b - shared * x, a * y + sign * c - shared * y, a * z - sign * b * x - c * y
    mend = F(1.5) - F(0.5) * (x * x + y * y + z * z)  # keeps rounding from changing the length
    return x * mend, y * mend, z * mend
