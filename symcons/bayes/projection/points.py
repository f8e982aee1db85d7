"""Points of the extended real line, known exactly or by an enclosure."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import Term
from symcons.bayes.projection.ranges import INFINITE, Range
from symcons.bayes.projection.rewriting import factored, rewritten
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import Math, math as typeset
from symcons.results.enclosure import Enclosure
from symcons.results.evaluation import ball_of

BITS = 192  # the working precision of an analysis


@dataclass(frozen=True, eq=False)
class Point:
    """`exact` is a SymPy number, or None when only the ball is known."""

    ball: arb
    exact: Any = None

    @staticmethod
    def of(value: Any) -> "Point":
        """From a term, a rational or a SymPy number."""
        exact = to_sympy(value) if isinstance(value, Term) else sympy.S(value)
        if exact in (sympy.oo, -sympy.oo):
            return Point(INFINITE if exact > 0 else -INFINITE, exact)
        if not (enclosed := ball_of(exact, {})).is_finite():
            raise InputError(f"{exact} is not a real number")
        return Point(enclosed, exact)

    @property
    def finite(self) -> bool:
        return bool(self.ball.is_finite())

    @property
    def rational(self) -> Fraction | None:
        return Fraction(self.exact.p, self.exact.q) if self.exact is not None and self.exact.is_Rational else None

    @property
    def range(self) -> Range:
        return Range.of(self.ball)

    @property
    def below(self) -> Any:
        """A rational, or an infinity as a float, that is not above the point."""
        return self.rational if self.rational is not None else fraction(self.range.low)

    @property
    def above(self) -> Any:
        return self.rational if self.rational is not None else fraction(self.range.high)

    def __float__(self) -> float:
        return float(self.ball.mid())

    def __add__(self, shift: Fraction) -> "Point":
        return Point(self.ball + ball(shift)) if self.exact is None else Point.of(self.exact + shift)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and order(self, other) == 0

    def __lt__(self, other: "Point") -> bool:
        return order(self, other) < 0

    def __le__(self, other: "Point") -> bool:
        return order(self, other) <= 0

    def math(self) -> Math:
        """Short decimals as decimals, other exact values as they are, and the rest to six digits."""
        if not self.finite:
            return typeset("oo" if self.ball > 0 else "-oo")
        if self.exact is None and self.ball.contains(0) and self.ball.rad() < 1e-9:
            return typeset("0.000000")
        if self.rational is not None and 10**6 % self.rational.denominator == 0 and abs(self.rational) < 10**9:
            return typeset(f"{float(self.rational):.6f}".rstrip("0").rstrip("."))
        if self.exact is not None and len(str(self.exact)) < 30:
            return typeset(self.exact)
        return Enclosure(self.ball).math(6)


def order(a: Point, b: Point) -> int:
    """-1, 0 or 1. Points that agree to the working precision must be equal in a way that SymPy sees."""
    if a.ball < b.ball or a.ball > b.ball:
        return -1 if a.ball < b.ball else 1
    if a is b:
        return 0
    if a.exact is not None and b.exact is not None:
        if a.exact == b.exact or vanishes(a.exact - b.exact):
            return 0
        if a.rational is not None and b.rational is not None:
            return -1 if a.rational < b.rational else 1
    raise Undecided(f"two points near {Enclosure(a.ball).math(12).text} could not be told apart; change eps a little")


def is_writable(expr: Any) -> bool:
    """Whether the expression can be a term, as the integrator needs. Some special functions cannot."""
    try:
        as_term(expr)
    except InputError:
        return False
    return True


def vanishes(expr: Any) -> bool:
    """Whether rewriting that always ends turns the expression into zero."""
    plain = expr.rewrite(sympy.exp) if expr.has(sympy.cosh) else expr
    expanded = rewritten(sympy.expand, sympy.expand_log(plain, factor=True))
    if expanded == 0:
        return True
    inside_logs = expanded.replace(sympy.log, lambda x: sympy.expand_log(sympy.log(factored(x)), factor=True))
    return bool(rewritten(sympy.cancel, inside_logs) == 0)


def fraction(point: arb) -> Any:
    """The middle of a ball, exactly. An infinity becomes a float."""
    if not point.mid().is_finite():
        return float(point.mid())
    mantissa, exponent = point.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The rational with the least denominator from `low` to `high`."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


def between(low: Point, high: Point) -> Point:
    """A simple rational well inside, so that a search tries the values that people write."""
    a, b = low.above, high.below
    if not (low.finite or high.finite):
        return Point.of(0)
    if not high.finite:
        b = a + 3 * max(abs(a), 1)
    elif not low.finite:
        a = b - 3 * max(abs(b), 1)
    return Point.of(simplest((2 * a + b) / 3, (a + 2 * b) / 3))
