"""An Ornstein-Uhlenbeck velocity, advanced exactly by a step of any length (Gillespie 1996).

Over a step of x persistence times, with t = tanh(x / 2), a velocity of unit variance goes from u to
v = ((1 − t) u + 2 √t G) / (1 + t). Given both, its mean over the step is Gaussian, with the mean (u + v) t / x and the
variance 2 (x − 2t) / x².
"""

import numpy as np

from ...._jit import inlined, vectorised
from ...random_bits import Word
from ...vector_math import F, exp, fill_words, normals
from ..steering import Frame, Steering, walk_rule

# The rows of `traits`: three each for the velocity and the heading last planned, then the step's four coefficients.
_PLANNED, _KEPT, _KICK, _ENDS, _BRIDGE = 3, 6, 7, 8, 9


@walk_rule
def steer_persistent(steering: Steering, frame: Frame) -> Word:
    """`numbers` holds the SD of the velocity along an axis, and the persistence time."""
    traits, words, move, state = steering.traits, steering.words, steering.moves[0], frame.state
    axes, reach = 2 if steering.flat else 3, steering.numbers[0] * steering.dt
    _set_coefficients(steering.dt / steering.numbers[1], steering.persistence, traits)
    if frame.number == 1:
        traits[2] = 0
        for axis in range(axes):
            state = fill_words(words, state)
            for cell in range(len(words)):
                traits[axis, cell] = normals(words[cell])[0]
    else:
        _follow_deflections(frame.headings, traits)
    move[3] = 0
    for axis in range(axes):
        state = fill_words(words, state)
        _advance(words, traits, traits[axis], move[1 + axis])
    _as_length_and_heading(move, reach)
    for axis in range(3):
        for cell in range(len(words)):
            traits[_PLANNED + axis, cell] = move[1 + axis, cell]
    return state


@vectorised
def _set_coefficients(step: F, persistence: np.ndarray, traits: np.ndarray) -> None:
    for cell in range(len(persistence)):
        x = min(max(step / persistence[cell], F(1e-12)), F(1e12))
        kept = exp(-x)
        # For a short step x − 2t is lost to rounding, so its series is used.
        series = x * x * x * (F(1 / 12) + x * x * (F(-1 / 120) + x * x * F(17 / 20160)))
        t = (x - series) * F(0.5) if x < F(0.4) else (F(1) - kept) / (F(1) + kept)
        rest, per_x = series if x < F(0.4) else x - F(2) * t, F(1) / x
        traits[_KEPT, cell], traits[_KICK, cell] = kept, np.sqrt(t) * (F(1) + kept)
        traits[_ENDS, cell], traits[_BRIDGE, cell] = t * per_x, np.sqrt(F(2) * rest) * per_x


@vectorised
def _advance(words: np.ndarray, traits: np.ndarray, velocity: np.ndarray, mean: np.ndarray) -> None:
    for cell in range(len(words)):
        first, second = normals(words[cell])
        before = velocity[cell]
        velocity[cell] = after = traits[_KEPT, cell] * before + traits[_KICK, cell] * first
        mean[cell] = traits[_ENDS, cell] * (before + after) + traits[_BRIDGE, cell] * second


@vectorised
def _as_length_and_heading(move: np.ndarray, reach: F) -> None:
    for cell in range(move.shape[1]):
        x, y, z = move[1, cell], move[2, cell], move[3, cell]
        size = max(np.sqrt(x * x + y * y + z * z), F(1e-18))
        per_size = F(1) / size
        move[0, cell], move[1, cell], move[2, cell], move[3, cell] = (
            size * reach,
            x * per_size,
            y * per_size,
            z * per_size,
        )


@inlined
def _follow_deflections(headings: np.ndarray, traits: np.ndarray) -> None:
    """If a contact or a part has turned a cell from its planned heading a to b, turn its velocity with it."""
    if not _any_deflected(headings, traits):
        return
    for cell in range(traits.shape[1]):
        a = traits[_PLANNED, cell], traits[_PLANNED + 1, cell], traits[_PLANNED + 2, cell]
        both = a[0] + headings[0, cell], a[1] + headings[1, cell], a[2] + headings[2, cell]
        velocity = traits[0, cell], traits[1, cell], traits[2, cell]
        # A rotation is two reflections. In a turn right round the first has no axis, and the second is enough.
        squares = _dot(both, both)
        across, along = _dot(both, velocity) / squares if squares > F(1e-6) else F(0), _dot(a, velocity)
        for axis in range(3):
            traits[axis, cell] += F(2) * (along * headings[axis, cell] - across * both[axis])


@vectorised
def _any_deflected(headings: np.ndarray, traits: np.ndarray) -> bool:
    count = np.int32(0)
    for axis in range(3):
        for cell in range(traits.shape[1]):
            count = np.int32(count + (abs(headings[axis, cell] - traits[_PLANNED + axis, cell]) > F(1e-5)))
    return bool(count > 0)


@vectorised
def _dot(a: tuple[F, F, F], b: tuple[F, F, F]) -> F:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
