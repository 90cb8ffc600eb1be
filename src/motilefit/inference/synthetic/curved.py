"""The likelihood of a few summaries whose means may curve, and draws from the posterior that it gives."""

import numpy as np
from scipy.special import ndtr

from ..estimator.ridge import Ridge
from .linear import Linearisation, with_intercept
from .scores import Normal

_FURTHEST_CURVE = 3.0  # in SDs of the simulated scores. Beyond it a curve goes on as a straight line.
#: A run needs longer to forget its start when there are more parameters.
_STEPS_A_PARAMETER, _FEWEST_STEPS = 30, 150
_STRIDE = 2.0  # in SDs of the normal approximation, over the root of the number of parameters


class CurvedLikelihood:
    """A regression of the `shared` summaries on the scores of other simulations.

    Those did not choose the summaries, so the noise that is measured in them is not flattered.
    """

    def __init__(self, scores: np.ndarray, rows: np.ndarray, shared: Linearisation) -> None:
        summaries = np.linalg.qr(shared.summaries)[0]
        offsets = (shared.compressed(rows) - shared.observed) @ summaries
        defined = np.isfinite(offsets).all(axis=1)
        scores, offsets = scores[defined], offsets[defined]
        self.centre, self.spread = scores.mean(axis=0), scores.std(axis=0)

        terms, curves = with_intercept(scores), self._curves(scores)
        self.straight, self.straight_curves = (np.linalg.lstsq(terms, values)[0] for values in (offsets, curves))
        self.curved = Ridge(curves - terms @ self.straight_curves).fit(offsets - terms @ self.straight)

        errors = offsets - self._means(scores)
        used = (terms.shape[1] + self.curved.freedom.mean()) / len(scores)  # the share of the degrees of freedom
        noise = errors.T @ errors / len(scores) * (1 + used) / (1 - used)  # Akaike's final prediction error
        misfit = summaries.T @ (shared.discrepancy.added_to(shared.noise) - shared.noise) @ summaries
        self.whitening = np.linalg.inv(np.linalg.cholesky(noise + misfit + 1e-12 * np.eye(len(noise))))

    def _curves(self, scores: np.ndarray) -> np.ndarray:
        """For each parameter, a parabola in its score, and the share of its prior that lies below it."""
        standard = (scores - self.centre) / self.spread
        inner = np.clip(standard, -_FURTHEST_CURVE, _FURTHEST_CURVE)
        narrow = self.spread < 0.3  # where the share is nothing but a line and a parabola
        return np.hstack([inner * (2 * standard - inner), ndtr(scores[:, ~narrow])])

    def _means(self, scores: np.ndarray) -> np.ndarray:
        terms = with_intercept(scores)
        return terms @ self.straight + self.curved.predict(self._curves(scores) - terms @ self.straight_curves)

    def _log_posterior(self, scores: np.ndarray) -> np.ndarray:
        return -(((self._means(scores) @ self.whitening.T) ** 2).sum(axis=1) + (scores**2).sum(axis=1)) / 2

    def sample(self, count: int, generator: np.random.Generator) -> np.ndarray:
        """The scores at the ends of `count` independent Metropolis runs, which start from the normal approximation.

        They are not tempered from the prior, since the regression holds only near the simulations.
        """
        start = Normal.given(self.whitening @ self.straight.T)
        scores = start.sample(count, generator)
        strides = _STRIDE / np.sqrt(scores.shape[1]) * np.linalg.cholesky(start.covariance).T
        current = self._log_posterior(scores)
        for _ in range(max(_STEPS_A_PARAMETER * scores.shape[1], _FEWEST_STEPS)):
            proposed = scores + generator.standard_normal(scores.shape) @ strides
            reached = self._log_posterior(proposed)
            moves = reached - current > -generator.exponential(size=count)
            scores[moves], current[moves] = proposed[moves], reached[moves]
        return scores
