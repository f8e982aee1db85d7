"""Enclosures of masses and integrals, and the mpmath engine."""
