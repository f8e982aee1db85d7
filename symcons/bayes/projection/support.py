"""The support of a law as a list of pieces, and the set operations that an analysis needs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy

from proofs_check.terms import Term, lift
from symcons.bayes.projection.points import Point, between, order
from symcons.bayes.projection.ranges import Range
from symcons.distributions.laws import Distribution, Mixture, PointMass, Scalar
from symcons.errors import InputError, Undecided
from symcons.notation.reading import rational
from symcons.notation.typesetting import Math

CERTAIN = lift(1)
MAX_ATOMS = 200  # a longer run of integers is searched as a whole


@dataclass(frozen=True, eq=False)
class Piece:
    """An interval on which the law has a positive density, an atom, or with `integers` a run of atoms.

    `spikes` are atoms that lie in the interval.
    """

    low: Point
    high: Point
    integers: bool = False
    spikes: tuple[Point, ...] = ()

    @property
    def is_atom(self) -> bool:
        return self.low is self.high

    @property
    def is_interval(self) -> bool:
        return not (self.is_atom or self.integers)

    @property
    def range(self) -> Range:
        return Range(self.low.range.low, self.high.range.high)

    def __contains__(self, point: Point) -> bool:
        whole = point.rational is not None and point.rational.denominator == 1
        return self.low <= point <= self.high and (whole or not self.integers)

    def within(self, low: Point, high: Point) -> "Piece | None":
        """The part from `low` to `high`, if it has positive mass."""
        low, high = max(self.low, low), min(self.high, high)
        if self.integers:
            low, high = _rounded(low, sympy.ceiling), _rounded(high, sympy.floor)
        comparison = order(low, high)
        if comparison == 0 and not (self.is_interval and all(order(low, spike) for spike in self.spikes)):
            return Piece(low, low)
        return Piece(low, high, self.integers, self.spikes) if comparison < 0 else None

    def halves(self) -> list["Piece"]:
        middle = between(self.low, self.high)
        return [half for half in (self.within(self.low, middle), self.within(middle, self.high)) if half]

    def disjoint_halves(self) -> list["Piece"]:
        """Halves that share no mass."""
        if not self.integers:
            return self.halves()
        last = Point.of(between(self.low, self.high).below // 1)
        return [half for half in (self.within(self.low, last), self.within(last + Fraction(1), self.high)) if half]

    def math(self) -> Math:
        low, high = self.low.math(), self.high.math()
        if self.is_atom:
            return Math(f"{{{low.text}}}", rf"\{{{low.latex}\}}")
        if self.integers:
            return Math(f"{{{low.text}, ..., {high.text}}}", rf"\{{{low.latex}, \dots, {high.latex}\}}")
        opening, closing = "(["[self.low.finite], ")]"[self.high.finite]
        return Math(*(f"{opening}{a}, {b}{closing}" for a, b in zip(low, high)))


def _rounded(point: Point, rounding: Any) -> Point:
    if not point.finite:
        return point
    return Point.of(rounding(point.exact if point.exact is not None else sympy.Rational(point.below)))


def components(law: Distribution, weight: Term = CERTAIN) -> Iterator[tuple[Term, Scalar | PointMass]]:
    """The parts of a mixture with their weights, leaving out those of weight zero."""
    if isinstance(law, Mixture):
        for share, part in zip(law.weights, law.parts):
            if rational(share) != 0:
                yield from components(part, share if weight == CERTAIN else weight * share)
    elif isinstance(law, Scalar | PointMass):
        yield weight, law
    else:
        raise InputError(f"{law} is not a law of one number")


def union(pieces: Iterable[Piece]) -> list[Piece]:
    """In ascending order, with intervals that touch joined, and without the atoms that lie in another piece."""
    joined: list[Piece] = []
    for piece in sorted(pieces, key=lambda piece: (piece.low, piece.is_atom)):
        if not joined or joined[-1].high < piece.low:
            joined.append(piece)
        elif piece.is_atom and piece.low in joined[-1]:
            joined[-1] = replace(joined[-1], spikes=(*joined[-1].spikes, piece.low))
        elif not piece.is_atom and joined[-1].integers == piece.integers:
            joined[-1] = replace(joined[-1], high=max(joined[-1].high, piece.high))
        else:
            raise Undecided("a mixture whose masses on many integers overlap other kinds of mass is not analysed")
    return joined


def integer_run(low: Point, high: Point) -> list[Piece]:
    if float(high) - float(low) >= MAX_ATOMS:
        return [Piece(_rounded(low, sympy.ceiling), _rounded(high, sympy.floor), integers=True)]
    return [Piece(point, point) for point in map(Point.of, range(math.ceil(low.below), math.floor(high.above) + 1))]


def hull(pieces: Sequence[Piece]) -> Piece:
    low, high = min(piece.low for piece in pieces), max(piece.high for piece in pieces)
    return Piece(low, low if high <= low else high)


def restricted(pieces: Iterable[Piece], low: Point, high: Point) -> list[Piece]:
    return [part for piece in pieces if (part := piece.within(low, high))]


def outside(pieces: Sequence[Piece], gaps: Iterable[tuple[Point, Point]]) -> list[Piece]:
    """What is left without the open intervals `gaps`."""
    left = list(pieces)
    for low, high in gaps:
        left = restricted(left, Point.of(-sympy.oo), low) + restricted(left, high, Point.of(sympy.oo))
    return left


def inside(name: str, span: Piece) -> list[str]:
    """Hypotheses that put a parameter strictly inside its span."""
    if span.is_atom:
        return [f"{name} == {span.low.exact}"]
    return [f"{name} {op} {end.exact}" for op, end in ((">", span.low), ("<", span.high)) if end.finite]


def union_math(pieces: Sequence[Piece]) -> Math:
    """Long lists are cut short."""
    parts = [piece.math() for piece in pieces]
    if len(parts) > 6:
        parts[3:-1] = [Math("...", r"\dots")]
    return Math(" U ".join(part.text for part in parts), r" \cup ".join(part.latex for part in parts))
