"""Integrals and sums, by recognising the kernel of each term."""
