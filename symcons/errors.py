"""Everything that the package declines is one of these. The message names the cause."""


class SymconsError(Exception):
    """The base of all the package's errors."""


class InputError(SymconsError, ValueError):
    """The input is malformed, impossible or past a stated limit. Commands exit with status 2."""


class Undecided(SymconsError):
    """The input is sound, but no method reached an answer. Commands exit with status 3."""


class TimeLimit(Undecided):
    """The time allowed ran out."""
