"""Hypothesis strategies, the theory's laws as reusable checks, and `assert_matches`."""

import lazy_loader

# pytest imports this package at every start, for the plugin, so nothing heavy loads before it is used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
