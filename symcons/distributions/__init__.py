"""Probability laws. A family is data; nothing here imports SymPy unless it is handed a SymPy object."""
