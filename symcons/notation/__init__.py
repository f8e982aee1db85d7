"""Users' input to terms; terms to and from SymPy, plain text and LaTeX."""
