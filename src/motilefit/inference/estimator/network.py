"""A small residual neural network, and its training by AdamW, in NumPy.

Several networks are trained side by side, so every array has a first axis of networks.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np
from tqdm import tqdm

_WIDTH, _DEPTH = 64, 6
BATCH = 256
_RATE, _WARM_UP, _DECAY = 0.012, 0.03, 0.1
_MOMENTUM, _MEMORY = 0.9, 0.99

#: From the networks' outputs and the targets, the derivative of each row's loss by each output.
Gradient = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Networks:
    """Each has a linear first layer, residual layers with the SiLU activation, and a last layer that starts at 0."""

    def __init__(
        self, count: int, inputs: int, first_outputs: np.ndarray, generator: np.random.Generator, *, depth: int = _DEPTH
    ) -> None:
        sizes = [inputs, *[_WIDTH] * depth, len(first_outputs)]
        # A layer's last row holds its biases.
        self.shapes = [(count, before + 1, after) for before, after in itertools.pairwise(sizes)]
        self.values = np.zeros(sum(map(math.prod, self.shapes)), np.float32)
        self.layers = self._as_layers(self.values)
        for layer in self.layers[:-1]:
            layer[:, :-1] = generator.normal(0, 1 / np.sqrt(2 * layer.shape[1]), layer[:, :-1].shape)
        self.layers[-1][:, -1] = first_outputs

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self._forward(inputs)[0]

    def train(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        gradient: Gradient,
        steps: int,
        generator: np.random.Generator,
        bar: tqdm,
        *,
        decay: float = _DECAY,
    ) -> None:
        """The learning rate rises briefly and then falls to 0. Each network meets the rows in an order of its own."""
        slope, mean, square = np.zeros((3, len(self.values)), np.float32)
        slopes, order = self._as_layers(slope), np.empty((len(self.layers[0]), 0), int)
        for step in range(1, steps + 1):
            if order.shape[1] < BATCH:
                order = np.array([generator.permutation(len(inputs)) for _ in order])
            batch, order = order[:, :BATCH], order[:, BATCH:]
            self._backward(inputs[batch], targets[batch], gradient, slopes)
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope**2 - square)
            rate = _RATE * min(step / (_WARM_UP * steps), 1 - (step - 1) / steps)
            unbiased = math.sqrt(1 - _MEMORY**step) / (1 - _MOMENTUM**step)
            self.values *= 1 - rate * decay
            self.values -= rate * unbiased * mean / (np.sqrt(square) + 1e-6)
            bar.update()

    def _forward(self, inputs: np.ndarray) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
        """The outputs, and each later layer's activations with their gates."""
        state, memory = _apply(self.layers[0], inputs), []
        for layer in self.layers[1:]:
            gate = sigmoid(state)
            memory.append((state * gate, gate))
            change = _apply(layer, memory[-1][0])
            state = change if layer is self.layers[-1] else state + change
        return state, memory

    def _backward(self, inputs: np.ndarray, targets: np.ndarray, gradient: Gradient, slopes: list[np.ndarray]) -> None:
        """Fill `slopes` with the derivative of the summed loss by each weight."""
        outputs, memory = self._forward(inputs)
        pull = gradient(outputs, targets)
        for layer, slope, (active, gate) in reversed(list(zip(self.layers[1:], slopes[1:], memory, strict=True))):
            _fill_slope(slope, active, pull)
            through = (pull @ layer[:, :-1].mT) * (gate + active * (1 - gate))
            pull = through if layer is self.layers[-1] else pull + through
        _fill_slope(slopes[0], inputs, pull)

    def _as_layers(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat, np.cumsum([math.prod(shape) for shape in self.shapes[:-1]]))
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]


def sigmoid(values: np.ndarray) -> np.ndarray:
    """By the hyperbolic tangent, which cannot overflow and is several times faster than SciPy's `expit`."""
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def _apply(layer: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    return inputs @ layer[:, :-1] + layer[:, -1:]


def _fill_slope(slope: np.ndarray, inputs: np.ndarray, pull: np.ndarray) -> None:
    slope[:, :-1] = inputs.mT @ pull
    slope[:, -1] = np.ones(pull.shape[1], pull.dtype) @ pull
