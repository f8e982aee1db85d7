"""Hypothesis strategies, the theory's laws as reusable checks, and `assert_matches`."""

import importlib


def __getattr__(name: str) -> object:
    # pytest imports this package at every start, for the plugin, so nothing heavy loads before it is used.
    if name in ("strategies", "laws"):
        return importlib.import_module(f"{__name__}.{name}")
    if name == "assert_matches":
        return importlib.import_module(f"{__name__}.matching").assert_matches
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
