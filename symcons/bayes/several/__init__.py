"""Exponential families with several parameters."""
