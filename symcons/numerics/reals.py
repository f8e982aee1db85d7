"""Exact real numbers, as ends of ranges and as parameters: a rational, an infinity, or a constant term."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.terms import App, Num, Term, variables
from symcons.errors import InputError, Undecided
from symcons.notation.reading import INFINITY, as_term, extended_rational
from symcons.notation.text import show
from symcons.numerics.algebra import collected, depends
from symcons.numerics.arithmetic import value_of

Real = Any  # an fmpq, one of the two infinite floats, or a Term that is not plainly rational
INFINITE = math.inf
COMPARISON_BITS = (128, 1024, 16384)


def real(term: Term) -> Real:
    if type(term) is Num:
        return fmpq(*term.value.as_integer_ratio())
    if term is INFINITY:
        return math.inf
    if type(term) is App and term.head == "/" and type(term.args[0]) is Num is type(term.args[1]):
        (a, b), (c, d) = term.args[0].value.as_integer_ratio(), term.args[1].value.as_integer_ratio()
        if c:  # a typed fraction, the most common parameter by far
            return fmpq(a * d, b * c)
    if type(term) is App and term.head == "neg" and not isinstance(operand := real(term.args[0]), Term):
        return -operand
    value = extended_rational(term)
    return term if value is None else value if isinstance(value, float) else fmpq(*value.as_integer_ratio())


def as_real(value: Any, name: str) -> Real:
    """What a user passes for a number; `name` is what a message calls it."""
    kind = type(value)
    if kind is Fraction or kind is int:
        return fmpq(*value.as_integer_ratio())
    if kind is fmpq or (kind is float and math.isinf(value)):
        return value
    number = real(as_term(value))
    if isinstance(number, Term):
        with precision(COMPARISON_BITS[1]):
            if variables(number) or depends(number, INFINITY) or not value_of(number).is_finite():
                raise InputError(f"{name} must be a real number, not {show(number)[:60]}")
    return number


def term_of(number: Real) -> Term:
    if isinstance(number, Term):
        return number
    if isinstance(number, float):
        return INFINITY if number > 0 else -INFINITY
    return Num(Fraction(int(number.p), int(number.q)))


def ball_of(number: Real) -> arb:
    return arb(number) if type(number) is fmpq or type(number) is float else value_of(number)


def compare(left: Real, right: Real) -> int:
    """The sign of left - right."""
    if type(left) is fmpq is type(right):
        return (left > right) - (left < right)
    if type(right) is float:
        return 0 if type(left) is float and left == right else -1 if right > 0 else 1
    if type(left) is float:
        return 1 if left > 0 else -1
    difference = collected(term_of(left) - term_of(right))
    for bits in COMPARISON_BITS:
        with precision(bits):
            gap = value_of(difference)
            if gap > 0 or gap < 0 or gap.is_zero():
                return (gap > 0) - (gap < 0)
    raise Undecided(f"cannot tell whether {show(term_of(left))} and {show(term_of(right))} are equal")


def larger(left: Real, right: Real) -> Real:
    return left if compare(left, right) > 0 else right


def smaller(left: Real, right: Real) -> Real:
    return left if compare(left, right) < 0 else right


def is_inside(point: Real, low: Real, high: Real) -> bool | None:
    """Whether a point lies strictly between two ends; None if it cannot be told from one of them."""
    try:
        return compare(low, point) < 0 < compare(high, point)
    except Undecided:
        return None


def stretches(low: Real, high: Real, cuts: Iterable[Real]) -> list[tuple[Real, Real]]:
    """The ends of the pieces, ascending, into which the cuts that are known to lie inside a range divide it."""
    inside = sorted((cut for cut in cuts if is_inside(cut, low, high)), key=cmp_to_key(compare))
    return [ends for ends in pairwise([low, *inside, high]) if compare(*ends) < 0]


def floor(number: Real) -> Any:
    """An integer, or the number itself when it is infinite."""
    if not isinstance(number, Term):
        return number if isinstance(number, float) else int(number.floor())
    with precision(COMPARISON_BITS[-1]):
        nearest = int((value_of(number) + 0.5).mid().floor().unique_fmpz())
    return nearest - (compare(number, fmpq(nearest)) < 0)


def ceiling(number: Real) -> Any:
    return -floor(-number)


def size(number: Real) -> int:
    """How many bits it takes to write the number, which is about how many can cancel in a formula that holds it."""
    return number.height_bits() if type(number) is fmpq else 0
