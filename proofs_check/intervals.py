"""Intervals with exact rational ends, each open, closed or absent. Every operation encloses the true image."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.polynomials import Exponent, rational
from proofs_check.signs import IMPOSSIBLE, NEGATIVE, POSITIVE, ZERO, Signs

BITS = 100
MAX_END_BITS = 2_000
_HUGE = fmpq(2) ** (MAX_END_BITS // 2)
_NOUGHT = fmpq()


class Interval(NamedTuple):
    """An end that is None is infinite."""

    low: fmpq | None = None
    high: fmpq | None = None
    low_open: bool = True
    high_open: bool = True

    @staticmethod
    def point(value: fmpq) -> Interval:
        return Interval(value, value, False, False)

    @staticmethod
    def of_signs(signs: Signs) -> Interval:
        low, high = (None if signs & side else _NOUGHT for side in (NEGATIVE, POSITIVE))
        return Interval(low, high, low is None or not signs & ZERO, high is None or not signs & ZERO)

    @staticmethod
    def of_ball(ball: arb) -> Interval:
        if not ball.is_finite():
            return Interval()
        low, high = _below(ball.lower()), _below(-ball.upper())
        is_point = low is not None and high is not None and low == -high
        inexact = ball.lower() != low if low is not None else True, -ball.upper() != high if high is not None else True
        return Interval(low, None if high is None else -high, *((False, False) if is_point else inexact))

    @property
    def signs(self) -> Signs:
        low, high = self.low, self.high
        if low is not None and high is not None and (low > high or (low == high and (self.low_open or self.high_open))):
            return IMPOSSIBLE
        below, above = low is None or low < 0, high is None or high > 0
        meets_zero = (below or (low == 0 and not self.low_open)) and (above or (high == 0 and not self.high_open))
        return NEGATIVE * below | ZERO * meets_zero | POSITIVE * above

    def meet(self, other: Interval) -> Interval:
        low, high, low_open, high_open = self
        if other.low is not None and (low is None or (other.low, other.low_open) > (low, low_open)):
            low, low_open = other.low, other.low_open
        if other.high is not None and (high is None or (high, other.high_open) > (other.high, high_open)):
            high, high_open = other.high, other.high_open
        return Interval(low, high, low_open, high_open)

    def join(self, other: Interval) -> Interval:
        low, high, low_open, high_open = self
        if low is not None and (other.low is None or (other.low, other.low_open) < (low, low_open)):
            low, low_open = other.low, other.low_open
        if high is not None and (other.high is None or (high, other.high_open) < (other.high, high_open)):
            high, high_open = other.high, other.high_open
        return Interval(low, high, low_open, high_open)

    def plus(self, other: Interval) -> Interval:
        return Interval(
            None if self.low is None or other.low is None else self.low + other.low,
            None if self.high is None or other.high is None else self.high + other.high,
            self.low_open or other.low_open,
            self.high_open or other.high_open,
        )

    def scaled(self, factor: fmpq | int) -> Interval:
        """The factor is not zero."""
        low = None if self.low is None else self.low * factor
        high = None if self.high is None else self.high * factor
        if factor > 0:
            return Interval(low, high, self.low_open, self.high_open)
        return Interval(high, low, self.high_open, self.low_open)

    def halves(self) -> list[tuple[int, Interval]]:
        """Signs and nonnegative intervals whose products make up this one."""
        if self.low is not None and self.low >= 0:
            return [(1, self)]
        if self.high is not None and self.high <= 0:
            return [(-1, self.scaled(-1))]
        return [(1, self.meet(NOT_NEGATIVE)), (-1, self.scaled(-1).meet(NOT_NEGATIVE))]

    def times(self, other: Interval) -> Interval:
        return _hull([_product(a, b).scaled(s * t) for s, a in self.halves() for t, b in other.halves()])

    def size(self) -> Interval:
        return _hull([half for _, half in self.halves()])

    def power(self, exponent: Exponent) -> Interval:
        """The values of the power where it is defined."""
        halves = self.halves() if exponent.denominator == 1 else [(1, self.meet(NOT_NEGATIVE))]
        return _hull([_power(half, exponent).scaled(sign if exponent % 2 else 1) for sign, half in halves])

    def image(self, function: Callable[[arb], arb], slope: int) -> Interval:
        """Under a strictly monotone function. An end at which it is not finite gives no bound."""
        with precision(BITS):
            low, high = (Interval() if end is None else Interval.of_ball(function(arb(end))) for end in self[:2])
        if slope > 0:
            return Interval(low.low, high.high, low.low_open or self.low_open, high.high_open or self.high_open)
        return Interval(high.low, low.high, high.low_open or self.high_open, low.high_open or self.low_open)

    def integers(self) -> Interval:
        low, high = self.low, self.high
        if low is not None:
            low = fmpq(low.floor() + 1 if self.low_open else low.ceil())
        if high is not None:
            high = fmpq(high.ceil() - 1 if self.high_open else high.floor())
        return Interval(low, high, low is None, high is None)

    def ball(self) -> arb:
        return arb.nan() if self.low is None or self.high is None else arb(self.low).union(arb(self.high))


NOT_NEGATIVE = Interval(_NOUGHT, None, False)


def _below(end: arb) -> fmpq | None:
    """A rational of moderate size that is at most the exact `end`."""
    if abs(end) > _HUGE:
        return _HUGE if end > 0 else None
    if abs(end) * _HUGE < 1:
        return _NOUGHT if end >= 0 else -2 / _HUGE
    mantissa, exponent = end.man_exp()
    return fmpq(2) ** int(exponent) * mantissa


def _hull(parts: list[Interval]) -> Interval:
    result = parts[0]
    for part in parts[1:]:
        result = result.join(part)
    if any(end is not None and end.height_bits() > MAX_END_BITS for end in result[:2]):
        return result.image(lambda x: x, 1)
    return result


def _product(a: Interval, b: Interval) -> Interval:
    """Of two nonnegative intervals."""
    if a.high == 0 or b.high == 0:
        return Interval.point(_NOUGHT)
    holds_zero = (a.low == 0 and not a.low_open) or (b.low == 0 and not b.low_open)
    high = None if a.high is None or b.high is None else a.high * b.high
    low = a.low * b.low  # type: ignore[operator]
    return Interval(low, high, (a.low_open or b.low_open) and not holds_zero, a.high_open or b.high_open)


def _power(base: Interval, exponent: Exponent) -> Interval:
    """Of a nonnegative interval."""
    low, high, low_open, high_open = base
    if exponent < 0:
        inverse = Interval(1 / high if high else _NOUGHT, 1 / low if low else None, high_open, low_open or not low)
        return _power(inverse, -exponent)
    if exponent.denominator == 1 and exponent <= 64:
        return Interval(low**exponent, None if high is None else high**exponent, low_open, high_open)  # type: ignore[operator]
    return base.image(lambda x: x ** arb(rational(exponent)) if not x.is_zero() else x, 1).meet(NOT_NEGATIVE)
