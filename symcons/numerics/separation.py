"""A log density as a sum of statistics of one variable, each times a coefficient that is free of it."""

from itertools import product

from proofs_check.terms import App, Num, Term
from symcons.numerics.algebra import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    build,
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
