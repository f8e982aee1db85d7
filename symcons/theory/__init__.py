"""The built-in derivations, one result a file."""
