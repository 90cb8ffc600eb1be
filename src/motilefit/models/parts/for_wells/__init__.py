"""What cells do in a well. Each part only sets rates, so the lattice and its mean-field limit can share it."""

from .crowding import Adhesion, ContactInhibition, Pushing
from .death import Death
from .lag import Lag

WELL_PARTS = (Death, Lag, Pushing, Adhesion, ContactInhibition)
WELL_PART_NAMES = tuple(kind.__name__ for kind in WELL_PARTS)
