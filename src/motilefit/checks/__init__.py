"""Checks of a fit and of the method that made it. Each has a figure in `motilefit.plots`."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, because pyabc and ArviZ take seconds to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
