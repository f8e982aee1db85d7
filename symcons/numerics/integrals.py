"""Enclosures of integrals and sums of any formula."""

from collections.abc import Mapping
from typing import Any

from flint import arb, fmpq

from proofs_check.terms import App, Term, Var, call, lift, substitute, subterms, variables
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term, rational
from symcons.numerics.algebra import (
    MINUS_ONE,
    ZERO,
    base_and_exponent,
    build,
    collected,
    depends,
    derivative,
    div,
    is_integer,
    mul,
    power,
)
from symcons.numerics.measures import EVERYWHERE, Kind, Measure, Part, in_x
from symcons.numerics.programs import Within, X
from symcons.numerics.reals import INFINITE, as_real, ball_of, ceiling, compare
from symcons.numerics.refinement import certifies, goal_bits, refine
from symcons.numerics.tails import Divergent
from symcons.results.enclosure import Enclosure, Estimate


def signed_total(measure: Measure, bits: int, tolerance: arb | None = None) -> arb:
    """The total of a measure whose parts may cancel.

    A total that cannot be told from 0 is accepted once its radius is 2^(-2 bits) of the sum of the parts' sizes.
    """
    allowed = [arb(0) if tolerance is None else tolerance]

    def compute(goal: int) -> arb:
        balls = [cell.ball for cell in measure.cover(goal, EVERYWHERE, allowed[0] * 2**bits)]
        total = sum(balls, arb(0))
        allowed[1:] = [sum(ball.abs_upper() for ball in balls) / arb(4) ** bits] if total.contains(0) else []
        return total

    return refine(compute, bits, measure.size, lambda ball: any(ball.rad() <= a for a in allowed))


def total_by(engine: str, measure: Measure, digits: int) -> Any:
    """The total of a measure, as an `Enclosure` or, by mpmath, an `Estimate`."""
    bits, certified = goal_bits(digits), certifies(engine, digits)
    ball = signed_total(measure, bits)
    if certified:
        return Enclosure(ball, digits)
    from symcons.numerics.estimates import estimated_total

    return Estimate.from_mpf(estimated_total(measure, bits, ball), digits)


def _alternates(term: Term) -> bool:
    """Whether the term is a negative number to a power that moves with X."""
    base, exponent = base_and_exponent(term)
    return depends(exponent, X) and (rational(base) or 0) < 0


def _without_negative_bases(term: Term) -> Term:
    """A term in a whole X, with (-c)^(2mX + j) as (-1)^j c^(2mX + j)."""
    if not isinstance(term, App):
        return term
    if _alternates(term):
        base, exponent = term.args
        half_slope, offset = div(derivative(exponent, X) or X, lift(2)), collected(exponent, X, ZERO)
        if is_integer(half_slope) and is_integer(offset):
            return mul(power(MINUS_ONE, offset), power(mul(MINUS_ONE, base), exponent))
    return build(term.head, *map(_without_negative_bases, term.args))


def _paired(term: Term, first: int) -> Measure:
    """An alternating series as one of pairs, which has the same sum if the terms tend to 0."""
    even, odd = (_without_negative_bases(collected(term, X, collected(2 * X + first + j))) for j in (0, 1))
    try:  # a falling bound on |term|/X whose sum is finite shows that they do
        Measure((Part(Kind.SERIES, call("Abs", even) / (X + 1), fmpq(0), INFINITE),)).bound()
    except Divergent:
        raise Undecided("the terms of the alternating sum were not shown to tend to 0") from None
    return Measure((Part(Kind.SERIES, even + odd, fmpq(0), INFINITE),))


def _part(kind: Kind, term: Any, variable: Any, low: Any, high: Any) -> Part:
    name, body = as_term(variable), as_term(term)
    if not isinstance(name, Var):
        raise InputError(f"the variable must be a name, not {variable!r}")
    if unknown := variables(body) - {name.name}:
        raise InputError(f"the formula needs a value for {', '.join(sorted(unknown))}")
    body, start, stop = in_x(body, name.name), as_real(low, "low"), as_real(high, "high")
    if kind is Kind.DENSITY and compare(start, stop) > 0:
        body, start, stop = -body, stop, start
    return Part(kind, body, start, stop)


def _measure(part: Part) -> Measure:
    endless = part.kind is Kind.SERIES and part.high == INFINITE and not isinstance(part.low, float)
    if endless and any(map(_alternates, subterms(part.term))):
        return _paired(collected(part.term), ceiling(part.low))
    return Measure((part,))


def _enclosure(part: Part, digits: int, tolerance: Any) -> Enclosure:
    part.require_defined()
    radius = None if tolerance is None else ball_of(as_real(tolerance, "tolerance")).abs_lower() / 2
    return Enclosure.from_ball(signed_total(_measure(part), goal_bits(digits), radius), digits)


def integral(term: Any, variable: Any, low: Any, high: Any, digits: int = 30, tolerance: Any = None) -> Enclosure:
    """Enclose the integral of a formula, which may have kinks, singular ends and an infinite range.

    The width is at most 10^-digits of the value, or `tolerance` if that is larger. An integral that cancels to 0 is
    enclosed to twice the digits of the integral of the absolute value.
    """
    return _enclosure(_part(Kind.DENSITY, term, variable, low, high), digits, tolerance)


def series(term: Any, variable: Any, low: Any, high: Any, digits: int = 30, tolerance: Any = None) -> Enclosure:
    """Enclose the sum of a formula over the integers from `low` to `high`, either of which may be infinite."""
    return _enclosure(_part(Kind.SERIES, term, variable, low, high), digits, tolerance)


def rough_total(
    term: Term, variable: str, low: Any, high: Any, at: Mapping[str, arb], bits: int, discrete: bool
) -> arb:
    """A ball that holds the integral or the sum for every value of the parameters in the balls `at`.

    It makes one pass, at the caller's precision, so the ball is as wide as the parameters make it.
    """
    body = substitute(term, {name: Within(ball) for name, ball in at.items()})
    return _measure(_part(Kind.SERIES if discrete else Kind.DENSITY, body, variable, low, high)).total(bits)
