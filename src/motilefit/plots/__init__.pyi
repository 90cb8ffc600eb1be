from .of_posteriors import joint as joint
from .of_posteriors import predictions as predictions
from .of_wells import profiles as profiles
from .of_wells import wells as wells
