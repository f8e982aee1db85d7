"""Figures, drawn with Matplotlib. Each function returns a `Figure`."""

import lazy_loader

# Imported on first use, so that a command can check its options without loading NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
