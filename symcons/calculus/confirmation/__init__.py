"""Numerical values of the defining integrals, against which every formula is held before it is returned."""
