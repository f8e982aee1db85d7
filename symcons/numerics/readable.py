"""Collected terms back in the form in which people write them."""

import math
from fractions import Fraction

from proofs_check.terms import App, Num, Term, call, lift
from symcons.numerics.algebra import HALF, MINUS_ONE, ONE, base_and_exponent, coefficient_and_rest, mul, operands, power


def readable(term: Term, positive: bool = False) -> Term:
    """The term with differences, quotients and roots. `positive` drops Abs inside logs."""
    match term:
        case App("+", summands):
            ordered = sorted(summands, key=lambda summand: coefficient_and_rest(summand)[0] < 0)
            return App("+", tuple(readable(summand, positive) for summand in ordered))
        case App("*") | App("**", (_, Num())) if (quotient := _quotient(term, positive)) is not None:
            return quotient
        case App("**", (Num(value), exponent)) if exponent == HALF and value > 0:
            root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
            return Num(root) if root * root == value else call("sqrt", value)
        case App("**", (base, exponent)) if exponent == HALF:
            return call("sqrt", readable(base, positive))
        case App("logabs", (argument,)):
            plain = positive or isinstance(argument, Num)
            return call("log", readable(argument, positive) if plain else call("Abs", readable(argument)))
        case App(head, args):
            return App(head, tuple(readable(arg, positive) for arg in args))
    return term


def _quotient(term: Term, positive: bool) -> Term | None:
    """None for a power that needs no quotient."""
    coefficient, rest = coefficient_and_rest(term)
    sides: list[list[Term]] = [[lift(n)] * (n != 1) for n in abs(coefficient).as_integer_ratio()]
    for base, exponent in map(base_and_exponent, operands(rest, "*")):
        below = isinstance(exponent, Num) and exponent.value < 0
        if not below and operands(term, "*") == (term,):
            return None
        sides[below].append(readable(power(base, mul(MINUS_ONE, exponent) if below else exponent), positive))
    top, bottom = (App("*", tuple(side)) if len(side) > 1 else side[0] if side else ONE for side in sides)
    size = top if bottom == ONE else top / bottom
    return -size if coefficient < 0 else size
