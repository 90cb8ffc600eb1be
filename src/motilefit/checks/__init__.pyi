from .calibration import coverage as coverage
from .calibration import ranks as ranks
from .calibration import recovery as recovery
from .misfit import goodness_of_fit as goodness_of_fit
from .rehearsal import rehearse as rehearse
from .rehearsal import tolerance as tolerance
