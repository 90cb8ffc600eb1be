from .distance import MADDistance as MADDistance
from .history import adjust as adjust
from .history import posterior as posterior
from .model import Model as Model
from .sampler import BatchSampler as BatchSampler
