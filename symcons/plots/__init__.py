"""Figures, drawn with Matplotlib. Each function returns a `Figure`."""

import importlib

_PUBLIC = {
    "analysis": "figure",
    "beyond": "freedman_figure location_figure normal_figure null_set_figure risk_figure",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = list(_HOME)


def __getattr__(name: str) -> object:
    """A module is imported on first use, so that a command can check its options without loading NumPy."""
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOME[name]}"), name)
