"""Expectations, divergences, likelihood monotonicity and concentration bounds, from the density."""
