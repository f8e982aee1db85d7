"""A log density as a sum of statistics of one variable, each times a coefficient that is free of it."""

import math
from fractions import Fraction
from itertools import product

from proofs_check.terms import App, Num, Term, call, lift
from symcons.numerics.algebra import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    base_and_exponent,
    build,
    coefficient_and_rest,
    collected,
    depends,
    div,
    exp,
    log,
    logabs,
    mul,
    operands,
    power,
)

Separated = dict[Term, Term]  # statistic to coefficient; the statistic 1 holds what is free of the variable
MAX_EXPANDED_POWER = 4


def _sum(*parts: Separated) -> Separated:
    coefficients: dict[Term, list[Term]] = {}
    for part in parts:
        for statistic, coefficient in part.items():
            coefficients.setdefault(statistic, []).append(coefficient)
    return {statistic: total for statistic, each in coefficients.items() if (total := add(*each)) != ZERO}


def _product(left: Separated, right: Separated) -> Separated:
    return _sum(*({mul(s, t): mul(c, d)} for (s, c), (t, d) in product(left.items(), right.items())))


def separated(term: Term, variable: Term) -> Separated:
    """A collected term, expanded in the variable. A statistic that will not separate still holds other symbols."""
    if not depends(term, variable):
        return _sum({ONE: term})
    match term:
        case App("+", summands):
            return _sum(*(separated(summand, variable) for summand in summands))
        case App("*", factors):
            result: Separated = {ONE: ONE}
            for factor in factors:
                result = _product(result, separated(factor, variable))
            return result
        case App("**", (App("+") as base, Num(count))) if count in range(2, MAX_EXPANDED_POWER + 1):
            return _product(separated(base, variable), separated(power(base, Num(count - 1)), variable))
        case App("**", (App("*") as base, exponent)) if not depends(exponent, variable):
            fixed, moving = _by_dependence(base, "*", variable)
            if fixed:  # (c x)^e = |c|^e |x|^e
                size = [power(App("Abs", (mul(*part),)), exponent) for part in (moving, fixed)]
                return {size[0]: size[1]}
        case App("exp", (argument,)):
            inner = separated(argument, variable)
            moving = [mul(coefficient, statistic) for statistic, coefficient in inner.items() if statistic != ONE]
            return {exp(add(*moving)): exp(inner.get(ONE, ZERO))}
        case App("Abs", (App("*") as argument,)):
            fixed, moving = _by_dependence(argument, "*", variable)
            if fixed:
                return {App("Abs", (mul(*moving),)): App("Abs", (mul(*fixed),))}
        case App("log", (argument,)):
            return separated(logabs(argument), variable)
        case App("logabs", (App("+") as argument,)):
            line = separated(argument, variable)
            if set(line) == {ONE, variable} and isinstance(line[variable], Num):  # one spelling for 1 - x and 2x - 2
                monic = add(variable, mul(line[ONE], power(line[variable], MINUS_ONE)))
                return _sum({logabs(monic): ONE}, {ONE: logabs(line[variable])})
    return {term: ONE}


def _is_polynomial(term: Term, variable: Term) -> bool:
    match term:
        case App("+" | "*", args):
            return all(_is_polynomial(arg, variable) for arg in args)
        case App("**", (base, Num(count))) if count in range(2, MAX_EXPANDED_POWER + 1):
            return _is_polynomial(base, variable)
    return term == variable or not depends(term, variable)


def expanded(term: Term, variable: Term) -> Term:
    """A collected term with its polynomials multiplied out and log(c + x) split, so that constants cancel exactly."""
    if not isinstance(term, App) or not depends(term, variable):
        return term
    if _is_polynomial(term, variable):
        return add(*map(mul, *zip(*separated(term, variable).items(), (ONE, ZERO))))
    args = [expanded(arg, variable) for arg in term.args]
    if term.head == "log" and _is_polynomial(args[0], variable):
        match collected(args[0], variable, ZERO):
            case Num(value) as start if value > 0:
                return add(log(start), log(div(args[0], start)))
    return build(term.head, *args)


def _by_dependence(term: Term, head: str, variable: Term) -> tuple[list[Term], list[Term]]:
    parts = operands(term, head)
    return [p for p in parts if not depends(p, variable)], [p for p in parts if depends(p, variable)]


def readable(term: Term, positive: bool = False) -> Term:
    """A collected term as people write it: with differences, quotients and roots. `positive` drops Abs inside logs."""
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
