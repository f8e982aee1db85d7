"""Posteriors, and whether they find the truth."""
