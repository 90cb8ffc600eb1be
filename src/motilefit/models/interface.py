"""What every method may ask of a model. Code above this package knows models by this protocol alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, Self

import numpy as np

#: Replicates differ by factors on the "log" scale, and by differences on the "linear" one.
Scale = Literal["log", "linear"]


class Rate(NamedTuple):
    """A parameter in physical units: `factor` times the model's own `parameter`."""

    parameter: str
    factor: float
    units: str


class Likelihood(NamedTuple):
    """The exact likelihood of one well, and what that well can and cannot tell of the parameters."""

    #: For each row of parameters, up to a constant.
    log_density: Callable[[np.ndarray], np.ndarray]
    #: The model's `derived` quantities by name, for each row of posterior draws. They are NaN if the well has none.
    derive: Callable[[np.ndarray, np.random.Generator], Mapping[str, np.ndarray]]
    #: The parameters that have no effect on this well.
    idle: tuple[str, ...] = ()
    #: Those that it confuses with others, in a way that more wells like it would not sort out.
    entangled: tuple[str, ...] = ()
    #: Those that must come from other wells of its condition, or from the user.
    borrowed: tuple[str, ...] = ()
    #: Those that cannot be reported if the first of the borrowed ones comes from nowhere.
    confounded: tuple[str, ...] = ()
    #: What to tell a user who gives no value or prior for a parameter.
    advice: Mapping[str, str] = {}


class ModelInterface(Protocol):
    """An immutable description of an experiment. `Model` gives a default for all of it but the simulation."""

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the columns of `theta`."""

    @property
    def bounds(self) -> Mapping[str, tuple[float, float]]:
        """Each parameter's default range."""

    @property
    def prior(self) -> Any:
        """The default prior, as a pyabc distribution."""

    @property
    def units(self) -> Mapping[str, str]:
        """The units of those parameters that have any."""

    @property
    def rates(self) -> Mapping[str, Rate]:
        """Parameters in physical units, by name."""

    @property
    def replicate_scales(self) -> Mapping[str, Scale]:
        """The scale on which a parameter varies between replicates, where its range does not imply the right one."""

    @property
    def nuisance(self) -> Sequence[str]:
        """The parameters that a fit must allow for, but that are not reported or compared."""

    @property
    def shared(self) -> Sequence[str]:
        """The parameters that have one value in all wells and conditions, such as a property of the microscope."""

    @property
    def derived(self) -> Mapping[str, str]:
        """The units of any positive quantities that a fit reports besides the parameters. See `Likelihood.derive`."""

    @property
    def usual_parts(self) -> Sequence[str]:
        """The names of the parts on which `find_model` always reports, even if they are not among `parts_to_try`."""

    @property
    def statistics(self) -> Sequence[Any]:
        """The statistics, or their names, that methods use by default."""

    @property
    def requirement(self) -> str:
        """What `possible` requires, as it is to be quoted in errors."""

    @property
    def largest_batch(self) -> int:
        """How many rows `batches` can be given while its arrays stay small."""

    @property
    def thread_safe(self) -> bool:
        """Whether `batches` may be called from several threads at once."""

    def model_name(self) -> str:
        """What results and errors call the model."""

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        """One data set."""

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        """A data set for each row of parameters and its seed, in order, as batches that statistics can measure."""

    def likelihood(self) -> Likelihood | None:
        """That of the one well which the model mirrors, if all of its randomness is an error of known density."""

    def possible(self, theta: np.ndarray) -> np.ndarray:
        """Which rows of parameters can be simulated."""

    def design(self) -> dict[str, Any]:
        """What data must have in common with the model."""

    def assumptions(self) -> dict[str, Any]:
        """The entries of `settings` that give the parameters their meaning. A posterior holds only under these."""

    def settings(self) -> dict[str, Any]:
        """What results record of the model, in terms that JSON can hold."""

    def for_data(self, data: Any) -> Self | None:
        """The same cells and the same prior in the experiment that gave `data`, or None if the model cannot say."""

    def adding(self, *parts: Any) -> Self:
        """The model with more parts, whose parameters come last. A model that takes none raises a TypeError."""

    def parts_to_try(self, data: Any) -> Sequence[Any]:
        """The parts that `find_model` weighs for these data by default. The model has none of them yet."""

    def fixing(self, **values: float) -> "ModelInterface":
        """The model without some of its parameters, which are held at these values or rates."""

    def replicates_vary(self, data: Any) -> bool:
        """Whether a fit should give each replicate of `data` parameters of its own."""

    def widened(self, edges: Collection[tuple[str, str]]) -> Self | None:
        """The model with its default prior moved outwards at these (parameter, "lower" or "upper") edges.

        An edge that the user chose stays, and so does one that cannot be passed. If none can move, this is None.
        """
