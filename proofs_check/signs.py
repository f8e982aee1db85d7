"""Sets of signs, as bit masks. `P >= 0` says that the sign of P lies in NONNEGATIVE."""

from functools import cache, reduce
from operator import or_
from typing import TypeAlias

Signs: TypeAlias = int
IMPOSSIBLE, NEGATIVE, ZERO, NONPOSITIVE, POSITIVE, NONZERO, NONNEGATIVE, ANY = range(8)
SIGNS = {"<": NEGATIVE, "<=": NONPOSITIVE, "==": ZERO, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE}
OPS = {signs: op for op, signs in SIGNS.items()}


def sign_of(number: object) -> Signs:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else ZERO  # type: ignore[operator]


def within(signs: Signs, allowed: Signs) -> bool:
    return not signs & ~allowed


def _members(signs: Signs) -> list[int]:
    return [number for number in (-1, 0, 1) if sign_of(number) & signs]


@cache
def times(left: Signs, right: Signs) -> Signs:
    return reduce(or_, (sign_of(a * b) for a in _members(left) for b in _members(right)), IMPOSSIBLE)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    sums = (ANY if a * b < 0 else sign_of(a + b) for a in _members(left) for b in _members(right))
    return reduce(or_, sums, IMPOSSIBLE)


def flipped(signs: Signs) -> Signs:
    return times(signs, NEGATIVE)
