"""Does the posterior find the truth? Bayesian consistency with machine-checked mathematics."""

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use: SymPy alone costs 300 ms.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
