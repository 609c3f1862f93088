"""Estimate psychological networks and bootstrap how far they can be trusted."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, which keeps the import instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
