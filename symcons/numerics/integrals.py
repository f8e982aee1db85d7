"""Enclosures of integrals and sums of any formula."""

from collections.abc import Mapping
from typing import Any

from flint import arb

from proofs_check.terms import Term, Var, substitute, variables
from symcons.errors import InputError
from symcons.notation.reading import as_term
from symcons.numerics.measures import EVERYWHERE, Kind, Measure, Part, in_x
from symcons.numerics.programs import Within
from symcons.numerics.reals import as_real, ball_of, compare, size
from symcons.numerics.refinement import goal_bits, refine
from symcons.results.enclosure import Enclosure


def signed_total(measure: Measure, bits: int, tolerance: arb | None = None) -> arb:
    """The total of a measure whose parts may cancel.

    A total that cannot be told from 0 is accepted once its radius is 2^(-2 bits) of the sum of the parts' sizes.
    """
    allowed = [arb(0) if tolerance is None else tolerance]

    def compute(goal: int) -> arb:
        balls = [cell.ball for cell in measure.cover(goal, EVERYWHERE, allowed[0] * 2**bits, measure.weights(goal))]
        total = sum(balls, arb(0))
        if total.contains(0):
            allowed.append(sum(ball.abs_upper() for ball in balls) / arb(4) ** bits)
        return total

    ends = [size(end) for part in measure.parts for end in (part.low, part.high)]
    return refine(
        compute, bits, measure.size + max(ends, default=0), lambda ball: any(ball.rad() <= a for a in allowed)
    )


def _measure(kind: Kind, term: Any, variable: Any, low: Any, high: Any) -> Measure:
    name, body = as_term(variable), as_term(term)
    if not isinstance(name, Var):
        raise InputError(f"the variable must be a name, not {variable!r}")
    if unknown := variables(body) - {name.name}:
        raise InputError(f"the formula needs a value for {', '.join(sorted(unknown))}")
    body, start, stop = in_x(body, name.name), as_real(low, "low"), as_real(high, "high")
    if kind is Kind.DENSITY and compare(start, stop) > 0:
        body, start, stop = -body, stop, start
    return Measure((Part(kind, body, start, stop),))


def _enclosure(measure: Measure, digits: int, tolerance: Any) -> Enclosure:
    radius = None if tolerance is None else ball_of(as_real(tolerance, "tolerance")).abs_lower() / 2
    return Enclosure.from_ball(signed_total(measure, goal_bits(digits), radius), digits)


def integral(term: Any, variable: Any, low: Any, high: Any, digits: int = 30, tolerance: Any = None) -> Enclosure:
    """Enclose the integral of a formula, which may have kinks, singular ends and an infinite range.

    The width is at most 10^-digits of the value, or `tolerance` if that is larger. An integral that cancels to 0 is
    enclosed to twice the digits of the integral of the absolute value.
    """
    return _enclosure(_measure(Kind.DENSITY, term, variable, low, high), digits, tolerance)


def series(term: Any, variable: Any, low: Any, high: Any, digits: int = 30, tolerance: Any = None) -> Enclosure:
    """Enclose the sum of a formula over the integers from `low` to `high`, either of which may be infinite."""
    return _enclosure(_measure(Kind.SERIES, term, variable, low, high), digits, tolerance)


def rough_total(
    term: Term, variable: str, low: Any, high: Any, at: Mapping[str, arb], bits: int, discrete: bool
) -> arb:
    """A ball that holds the integral or the sum for every value of the parameters in the balls `at`.

    It makes one pass, at the caller's precision, so the ball is as wide as the parameters make it.
    """
    body = substitute(term, {name: Within(ball) for name, ball in at.items()})
    return _measure(Kind.SERIES if discrete else Kind.DENSITY, body, variable, low, high).total(bits)
