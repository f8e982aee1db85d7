"""The words and formulas of an analysis."""
