"""Posterior probabilities of models, from a classifier trained on their simulations (Pudlo et al. 2016)."""

import warnings

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import QuantileTransformer

_HELD_OUT = 0.2


class Classifier:
    """`rows[m]` holds model m's simulated statistics, and all models have as many.

    Attributes
    ----------
    confusion : (models, models) array
        How often held-out simulations of each row's model are given to each column's.
    """

    def __init__(self, rows: list[np.ndarray], generator: np.random.Generator) -> None:
        models, held = len(rows), round(_HELD_OUT * len(rows[0]))
        training, testing = np.vstack([r[held:] for r in rows]), np.vstack([r[:held] for r in rows])
        labels, answers = (np.repeat(np.arange(models), len(part) // models) for part in (training, testing))
        seed = int(generator.integers(2**31))
        network = make_pipeline(
            QuantileTransformer(n_quantiles=min(200, len(training)), output_distribution="normal", random_state=seed),
            SimpleImputer(add_indicator=True, keep_empty_features=True),
            MLPClassifier(
                (128, 128), alpha=0.03, early_stopping=True, n_iter_no_change=10, max_iter=150, random_state=seed
            ),
        )
        _train(network, _finite(training), labels)
        # One temperature is fitted, which cannot change any choice, so the same rows give an honest confusion.
        self._estimator = CalibratedClassifierCV(FrozenEstimator(network), method="temperature")
        self._estimator.fit(_finite(testing), answers)
        self._floor = 1 / (len(testing) + models)
        chosen = self(testing).argmax(axis=1)
        self.confusion = np.bincount(answers * models + chosen, minlength=models**2).reshape(models, models) / held

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The held-out rows cannot vouch for a chance below about one in their number, so none is reported."""
        probabilities = self._estimator.predict_proba(_finite(rows))
        return self._floor + (1 - self._floor * probabilities.shape[1]) * probabilities


def _train(network: Pipeline, rows: np.ndarray, labels: np.ndarray) -> None:
    """scikit-learn takes Ctrl-C as the end of training, and would hand back a half-trained network."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("error", "Training interrupted")
        try:
            network.fit(rows, labels)
        except UserWarning as warning:
            raise warning.__context__ or warning from None


def _finite(rows: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(rows), rows, np.nan).astype(np.float32)
