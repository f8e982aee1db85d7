"""What functions return, and how it is shown in a terminal, in LaTeX and in a notebook."""
