"""Hypothesis strategies, laws and assertions."""
