"""Numerical results: an `Enclosure` holds the true value, an `Estimate` claims no bound."""

import math
import sys
from abc import abstractmethod
from fractions import Fraction
from typing import Any

from flint import arb, fmpz

from proofs_check.balls import precision
from symcons.errors import Undecided
from symcons.notation.typesetting import Math
from symcons.results.base import Result
from symcons.results.blocks import Block, Paragraph

Binary = tuple[int, int]  # mantissa and exponent


def _binary(point: arb) -> Binary:
    mantissa, exponent = point.man_exp()
    return int(mantissa), int(exponent)


def _mpf(point: arb) -> Any:
    """Exact, whatever mpmath's precision is."""
    import mpmath

    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*_binary(point)))


def _scaled(ball: arb, digits: int) -> tuple[arb, int]:
    """The ball times the power of ten that puts `digits` digits before the point, and the exponent of its last."""
    exponent = int((abs(ball.mid()).log() / arb.const_log10()).mid().floor().unique_fmpz()) + 1 - digits
    return ball * arb(10) ** -exponent, exponent


def _numeral(integer: fmpz, exponent: int) -> Math:
    """`integer * 10^exponent`, with every digit of the integer."""
    sign, figures = "-" * (integer < 0), str(abs(integer))
    leading = exponent + len(figures) - 1
    if -5 < leading < 0:
        text = f"{sign}0.{'0' * (-leading - 1)}{figures}"
        return Math(text, text)
    point = leading + 1 if 0 <= leading < len(figures) else 1
    text = f"{sign}{figures[:point]}.{figures[point:]}".rstrip(".")
    return Math(text, text) if point == leading + 1 else Math(f"{text}e{leading}", rf"{text} \times 10^{{{leading}}}")


class Number(Result):
    """What enclosures and estimates share. `digits` is how many significant digits are printed at most."""

    __slots__ = ("ball", "digits")

    def __init__(self, ball: arb, digits: int = 30) -> None:
        self.ball = ball
        self.digits = digits

    @property
    def mid(self) -> Any:
        """The middle, as an mpmath number."""
        return _mpf(self.ball.mid())

    def _exactly(self) -> Any:
        """A precision that loses nothing of the ball, however long its exponent."""
        exponent = _binary(self.ball.mid())[1]
        return precision(max(self.ball.bits(), 4 * self.digits) + exponent.bit_length() + 64)

    def math(self, digits: int | None = None) -> Math:
        """The value, rounded to `digits` digits or to as many as are certain. With none certain, the two ends."""
        if self.ball.is_zero():
            return Math("0", "0")
        with self._exactly():
            most = 0 if self.ball.contains(0) else min(digits or self.digits, self.ball.rel_accuracy_bits() // 3 + 1)
            for count in range(most, 0, -1):
                scaled, exponent = _scaled(self.ball, count)
                if (integer := (scaled + 0.5).floor().unique_fmpz()) is not None:
                    exact = self.ball.is_exact() and (scaled - integer).contains(0)
                    while exponent < 0 and integer % 10 == 0 and (exact or abs(integer) == 10**count):
                        integer, exponent = integer // 10, exponent + 1
                    return _numeral(integer, exponent)
        low, high = self._ends(3)
        return Math(f"[{low.text}, {high.text}]", f"[{low.latex}, {high.latex}]")

    def _ends(self, digits: int) -> tuple[Math, Math]:
        """Decimal ends, rounded outward."""

        def rounded(end: arb, up: bool) -> Math:
            if end.is_zero():
                return Math("0", "0")
            scaled, exponent = _scaled(end, digits)
            return _numeral((scaled.upper().ceil() if up else scaled.lower().floor()).unique_fmpz(), exponent)

        with self._exactly():
            return rounded(self.ball.lower(), False), rounded(self.ball.upper(), True)

    def __float__(self) -> float:
        """The nearest float. A value that no float can hold is refused, where it would become 0 or infinity."""
        value = float(self.ball.mid())
        if math.isinf(value) or (abs(value) < sys.float_info.min and not self.ball.contains(0)):
            raise Undecided(f"{self.math(6).text} is outside the range of a float; use .mid, an mpmath number")
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (type(self), _binary(self.ball.mid()), _binary(self.ball.rad()), self.digits)

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...


def _restored(kind: type[Number], mid: Binary, radius: Binary, digits: int) -> Number:
    return kind(arb(mid, radius), digits)


class Enclosure(Number):
    """A real number that is certain to lie from `lower` to `upper`. `ball` is the same interval for python-flint."""

    __slots__ = ()

    @classmethod
    def from_ball(cls, ball: arb, digits: int = 30) -> "Enclosure":
        if not ball.is_finite():
            raise Undecided("no finite bound on the value was found")
        return cls(ball, digits)

    @property
    def lower(self) -> Any:
        """The lower end, as an mpmath number."""
        with self._exactly():
            return _mpf(self.ball.lower())

    @property
    def upper(self) -> Any:
        """The upper end, as an mpmath number."""
        with self._exactly():
            return _mpf(self.ball.upper())

    def __contains__(self, value: Fraction | int) -> bool:
        with self._exactly():
            return bool(self.ball.overlaps(arb(value.numerator) / value.denominator))

    def blocks(self) -> list[Block]:
        return [Paragraph(self.math())]

    def to_json(self) -> dict[str, Any]:
        """Decimal text, since JSON's numbers would lose digits. The ends are rounded outward."""
        lower, upper = self._ends(self.digits + 3)
        return {"value": self.math().text, "lower": lower.text, "upper": upper.text, "certified": True}


class Estimate(Number):
    """A value computed without a proof of its error."""

    __slots__ = ()

    @classmethod
    def from_mpf(cls, value: Any, digits: int = 30) -> "Estimate":
        sign, mantissa, exponent, _ = value._mpf_
        return cls(arb(((-1) ** sign * int(mantissa), int(exponent))), digits)

    def blocks(self) -> list[Block]:
        return [Paragraph(self.math(), " (estimate)")]

    def to_json(self) -> dict[str, Any]:
        return {"value": self.math().text, "certified": False}
