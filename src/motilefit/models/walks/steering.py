"""The rules of the walks: what each cell would do in one frame if nothing were in its way.

A rule fills `moves[step, :, cell]` with a length and a vector. If the rule is relative, the vector is the new
heading in a frame whose first axis is the old one. Otherwise it is the new heading itself, or 0 to keep going.
"""

import numpy as np

from ..._jit import inlined, vectorised
from ..random_bits import Word
from .vector_math import F, direction, exp, fill_words, log, normals, sin_cos, uniform

BROWNIAN, LEVY, CORRELATED, GIVEN_TURNS, GIVEN_HEADINGS = range(5)
RUNS_AT_ONCE = 256


@vectorised
def _turn(angle: F, plane: F, flat: bool) -> tuple[F, F, F]:
    """Turn by `angle` (in turns) in the plane that a uniform number picks, or in 2D to the side that it picks."""
    sine, cosine = sin_cos(angle)
    up, across = sin_cos(plane)
    return cosine, sine * ((F(1) if plane < F(0.5) else F(-1)) if flat else across), F(0) if flat else sine * up


@inlined
def steer_brownian(speed_sd: F, dt: F, flat: bool, words: np.ndarray, moves: np.ndarray, state: Word) -> Word:
    state = fill_words(words, state)
    for cell in range(len(words)):
        moves[0, 0, cell] = abs(normals(words[cell])[0]) * speed_sd * dt
    state = fill_words(words, state)
    for cell in range(len(words)):
        heading = direction(uniform(words[cell], 0, 23), uniform(words[cell], 32, 23), flat)
        moves[0, 1, cell], moves[0, 2, cell], moves[0, 3, cell] = heading
    return state


@inlined
def draw_traits(rule: np.ndarray, words: np.ndarray, traits: np.ndarray, state: Word) -> Word:
    """Each cell's own speed mean and SD, and turn mean and SD. `rule` starts with each one's value and spread."""
    for trait in range(4):
        state = fill_words(words, state)
        for cell in range(len(words)):
            traits[trait, cell] = abs(rule[2 * trait] + rule[2 * trait + 1] * normals(words[cell])[0])
    return state


@inlined
def steer_correlated(
    traits: np.ndarray, beta: F, top_speed: F, dt: F, flat: bool, words: np.ndarray, moves: np.ndarray, state: Word
) -> Word:
    """All four correlated walks. An infinite `top_speed` switches off the effect of speed on turning."""
    state = fill_words(words, state)
    inverse, per_top, per_degree = F(top_speed < np.inf), F(1) / top_speed, dt / F(360)
    for cell in range(len(words)):
        first, second = normals(words[cell])
        speed = abs(traits[0, cell] + traits[1, cell] * first)
        damping = max(F(0), F(1) - inverse * exp(beta * log(speed * per_top + F(1e-30))))
        angle = (traits[2, cell] + traits[3, cell] * second) * damping * per_degree
        moves[0, 0, cell] = speed * dt
        moves[0, 1, cell], moves[0, 2, cell], moves[0, 3, cell] = _turn(angle, uniform(words[cell], 44, 20), flat)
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
    """Fill `runs` with a step length, a heading and a number of steps for each."""
    state = fill_words(words, state)
    speed_alpha, speed_scale, run_alpha, run_steps, fastest = rule[0], rule[1], rule[2], rule[3] / dt, rule[4]
    for run in range(RUNS_AT_ONCE):
        runs[0, run] = min(speed_scale * stable(speed_alpha, words[run]), fastest) * dt
    for run in range(RUNS_AT_ONCE):
        runs[4, run] = min(np.floor(run_steps * stable(run_alpha, words[RUNS_AT_ONCE + run])) + F(1), F(1e9))
    for run in range(RUNS_AT_ONCE):
        around, up = uniform(words[run], 46, 18), uniform(words[RUNS_AT_ONCE + run], 46, 18)
        runs[1, run], runs[2, run], runs[3, run] = direction(around, up, flat)
    return state


@inlined
def steer_levy(
    rule: np.ndarray,
    dt: F,
    flat: bool,
    words: np.ndarray,
    runs: np.ndarray,
    used: int,
    waits: np.ndarray,
    moves: np.ndarray,
    state: Word,
) -> tuple[Word, int]:
    """`waits` counts each cell's steps until its next run, and `used` the entries of `runs` that are spent."""
    steps, cells = len(moves), moves.shape[2]
    for step in range(steps):
        for cell in range(cells):
            moves[step, 1, cell] = moves[step, 2, cell] = moves[step, 3, cell] = 0
    for cell in range(cells):
        moves[0, 0, cell] = moves[steps - 1, 0, cell]
    for cell in range(len(waits)):
        step = waits[cell]
        while step < steps:
            if used == RUNS_AT_ONCE:
                state, used = _draw_runs(rule, dt, flat, words, runs, state), 0
            for part in range(4):
                moves[Word(step), part, cell] = runs[part, Word(used)]
            step, used = step + np.int64(runs[4, Word(used)]), used + 1
        waits[cell] = step - steps
    for step in range(1, steps):
        now, before = moves[step], moves[step - 1]
        for cell in range(cells):
            now[0, cell] = before[0, cell] if is_zero(now[1, cell], now[2, cell], now[3, cell]) else now[0, cell]
    return state, used


@inlined
def steer_as_given(
    given: np.ndarray, relative: bool, dt: F, flat: bool, words: np.ndarray, moves: np.ndarray, state: Word
) -> Word:
    """`given[step, :, cell]` holds a speed, and then a turn speed or a heading."""
    for step in range(len(moves)):
        state = fill_words(words, state)
        for cell in range(given.shape[2]):
            vector = given[step, 1, cell], given[step, 2, cell], given[step, 3, cell]
            if relative:
                vector = _turn(vector[0] * dt / F(360), uniform(words[cell], 0, 23), flat)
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
