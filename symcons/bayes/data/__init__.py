"""Samples, read or simulated, and the posterior along them."""
