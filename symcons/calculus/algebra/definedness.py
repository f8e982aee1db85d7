"""The points at which a formula has no value, though the integral that it came from may have one."""

from collections.abc import Iterator

from sympy import S, beta, gamma, hyper, log, loggamma, polygamma

from symcons.calculus.algebra.facts import Facts, Impossible, Split
from symcons.calculus.algebra.polynomials import Expr, factored
from symcons.calculus.algebra.signs import NEGATIVE, POSITIVE
from symcons.errors import Undecided


def _hazards(expr: Expr) -> Iterator[Expr]:
    """What must not be zero for the expression to have a value."""
    if expr.is_Piecewise or expr.is_Atom:
        return
    if isinstance(expr, log):
        yield expr.args[0]
    elif expr.is_Pow and not (expr.exp.is_Rational and expr.exp > 0):
        yield expr if not expr.exp.is_Rational else expr.base
    elif type(expr).__name__ in ("Ei", "besselk", "expint"):
        yield expr.args[-1]
    for arg in expr.args:
        yield from _hazards(arg)


def _gamma_arguments(expr: Expr) -> Iterator[Expr]:
    """What must be positive, to keep clear of the poles at 0, -1, -2, ..."""
    if expr.is_Piecewise:
        return
    if isinstance(expr, loggamma | gamma | polygamma):
        yield expr.args[-1]
    elif isinstance(expr, beta | hyper):
        yield from expr.bq if isinstance(expr, hyper) else expr.args
    for arg in expr.args:
        yield from _gamma_arguments(arg)


def require_defined(value: Expr, facts: Facts) -> None:
    """Split off the points where the formula divides by zero. These are its removable singularities."""
    if value.has(S.NaN, S.ComplexInfinity):
        raise Undecided("the derivation met an undefined value")
    for argument in _gamma_arguments(value):
        if (argument.free_symbols or argument.is_Integer) and facts.sign(argument) <= 0:
            raise Undecided(f"no formula was found for the case {argument} <= 0")
    for hazard in _hazards(value) if value.free_symbols else ():
        if hazard.is_Pow and not hazard.exp.is_Rational:
            if -1 not in facts.possible(hazard.exp):
                continue
            hazard = hazard.base
        if 0 not in facts.possible(hazard):
            continue
        for factor, count in factored(hazard)[1]:
            if count > 0 and not any(facts.proves(factor, s) for s in (POSITIVE, NEGATIVE)) and facts.is_zero(factor):
                raise Undecided(f"no formula was found for the case {factor} = 0")


def note_positive(total: Expr, facts: Facts) -> None:
    """The integral of a positive function is positive. So is its formula, but only where that has a value."""
    if not total.is_Atom:
        require_defined(total, facts)
        facts.note(total, POSITIVE)


def logarithm_of_total(total: Expr, facts: Facts) -> Expr:
    note_positive(total, facts)
    return log(total)


def is_defined(value: Expr, facts: Facts) -> bool:
    try:
        require_defined(value, facts)
    except (Split, Undecided, Impossible):
        return False
    return True
