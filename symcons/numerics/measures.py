"""Laws and integrands as sums of parts that the integrator can take: densities, series and atoms."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.terms import Term, substitute
from symcons.distributions.laws import Distribution, Mixture, PointMass, Scalar, Typed
from symcons.errors import InputError
from symcons.notation.reading import rational
from symcons.numerics.algebra import ONE, add, collected
from symcons.numerics.arithmetic import value_of
from symcons.numerics.cells import Cell, Unbounded, cover
from symcons.numerics.integrands import Curve, Integrand, integrands
from symcons.numerics.programs import X
from symcons.numerics.quadrature import first_cells
from symcons.numerics.reals import Real, ball_of, ceiling, compare, floor, larger, real, size, smaller, term_of
from symcons.numerics.refinement import MAX_GUARD_BITS
from symcons.numerics.signs import fault, undefined_point
from symcons.numerics.summation import first_terms, summand_of
from symcons.numerics.tails import Divergent

GUARD = 6  # bits, for the errors of many cells
MAX_EXACT_TERMS = 2000
VAST = arb((1, 1 << 256))  # against this scale any finite bound is accurate enough


class Span(NamedTuple):
    """An interval, with both ends or with neither."""

    low: Real = -math.inf
    high: Real = math.inf
    closed: bool = True

    def holds(self, point: Real) -> bool:
        return min(compare(point, self.low), compare(self.high, point)) >= (not self.closed)

    def integers(self) -> tuple[Any, Any]:
        return (ceiling(self.low), floor(self.high)) if self.closed else (floor(self.low) + 1, ceiling(self.high) - 1)

    def sides(self, outside: bool) -> list[list[Span]]:
        """This span and the rest of the line; with `outside`, the rest first."""
        rest = [Span(-math.inf, self.low, not self.closed), Span(self.high, math.inf, not self.closed)]
        return [rest, [self]] if outside else [[self], rest]


EVERYWHERE = (Span(),)


class Kind(Enum):
    DENSITY, SERIES, ATOM = range(3)


class Atom(Cell):
    final = True

    def __init__(self, term: Term, point: Real, weight: arb) -> None:
        self.term, self.weight = substitute(term, {X.name: term_of(point)}), weight
        self.ball = value_of(self.term) * weight
        if not self.ball.is_finite():
            raise Unbounded(ball_of(point), undefined=True)

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        return [self]


@dataclass(frozen=True)
class Part:
    """A term in X from `low` to `high`, divided by the total of each divisor."""

    kind: Kind
    term: Term
    low: Real
    high: Real
    divisors: tuple[Measure, ...] = ()

    @cached_property
    def pieces(self) -> list[Integrand]:
        return integrands(collected(self.term), self.low, self.high)

    def integers_in(self, span: Span) -> tuple[Any, Any]:
        """The first and the last integer of the part's range that the span holds."""
        own, other = Span(self.low, self.high).integers(), span.integers()
        first, last = max(own[0], other[0]), min(own[1], other[1])
        return (first, last) if first <= last and first < math.inf and last > -math.inf else (1, 0)

    def require_defined(self) -> None:
        """Refuse a term that is found to have no value somewhere in the range."""
        low, high = self.low, self.high
        if self.kind is not Kind.DENSITY:
            low, high = (end if isinstance(end, float) else fmpq(end) for end in self.integers_in(Span()))
        if self.kind is not Kind.ATOM and compare(low, high) <= 0:
            point = undefined_point(self.term, low, high, self.kind is Kind.SERIES)
            if point is not None:
                raise Unbounded(arb(point), undefined=True)

    def cells(self, span: Span, weight: arb, goal: int) -> Iterator[Cell]:
        if self.kind is Kind.DENSITY:
            for piece in self.pieces:
                low, high = larger(piece.low, span.low), smaller(piece.high, span.high)
                if compare(low, high) < 0:
                    yield from first_cells(Curve(piece, weight), low, high, goal)
        elif self.kind is Kind.SERIES:
            first, last = self.integers_in(span)
            if first <= last:
                yield from first_terms(summand_of(self.term, *self.integers_in(Span())), weight, first, last)
        elif span.holds(self.low):
            yield Atom(self.term, self.low, weight)


@dataclass(frozen=True, eq=False)
class Measure:
    parts: tuple[Part, ...]
    normalised: bool = False

    def times(self, factor: Term, low: Real = -math.inf, high: Real = math.inf) -> Measure:
        """The measure with a factor in X, between two ends."""
        parts = (
            replace(part, term=part.term * factor, low=larger(part.low, low), high=smaller(part.high, high))
            for part in self.parts
        )
        return Measure(tuple(p for p in parts if compare(p.low, p.high) < (p.kind is not Kind.DENSITY)))

    @cached_property
    def size(self) -> int:
        """About how many bits cancel in evaluating the parts between their ends."""
        terms = (piece.size for part in self.parts if part.kind is Kind.DENSITY for piece in part.pieces)
        ends = (size(end) for part in self.parts for end in (part.low, part.high))
        return max(terms, default=16) + min(max(ends, default=0), MAX_GUARD_BITS) + 16

    def normalising(self) -> Measure:
        """The measure divided by its total."""
        return self if self.normalised else replace(self.over(self), normalised=True)

    def over(self, divisor: Measure) -> Measure:
        """The measure divided by the total of another."""
        return Measure(tuple(replace(part, divisors=(*part.divisors, divisor)) for part in self.parts))

    def density(self, point: Real, weights: list[arb]) -> arb:
        """The sum of the continuous parts at a point."""
        present = (
            value_of(collected(part.term, X, collected(term_of(point)))) * weight
            for part, weight in zip(self.parts, weights)
            if part.kind is Kind.DENSITY and Span(part.low, part.high).holds(point)
        )
        return sum(present, arb(0))

    def exact_total(self, span: Span) -> Fraction | None:
        """The measure of a span, if it is a short sum of rational numbers."""
        values = []
        for part in self.parts:
            first, last = part.integers_in(span)
            if part.divisors or part.kind is Kind.DENSITY or last - first > MAX_EXACT_TERMS:
                return None
            points = [part.low] * span.holds(part.low) if part.kind is Kind.ATOM else map(fmpq, range(first, last + 1))
            values += [collected(part.term, X, term_of(point)) for point in points]
        return rational(add(*values))

    def bound(self) -> arb:
        """Any finite ball around the total."""
        with precision(128 + self.size):
            return self.total(0, scale=VAST)

    def has_mass(self) -> bool:
        """False if every part is certainly 0."""
        return any(part.kind is Kind.DENSITY and part.pieces for part in self.parts) or not self.bound().is_zero()

    def weights(self, goal: int) -> list[arb]:
        """What each part is multiplied by."""
        totals = {divisor: divisor.total(goal + 2) for divisor in {d for part in self.parts for d in part.divisors}}
        return [1 / math.prod((totals[divisor] for divisor in part.divisors), start=arb(1)) for part in self.parts]

    def cover(self, goal: int, spans: Sequence[Span], scale: arb, refinements: float = math.inf) -> list[Cell]:
        pairs = zip(self.parts, self.weights(goal))
        cells = [cell for part, weight in pairs for span in spans for cell in part.cells(span, weight, goal + GUARD)]
        return cover(cells, goal + GUARD, scale, refinements)

    def total(
        self, goal: int, spans: Sequence[Span] = EVERYWHERE, scale: arb | None = None, refinements: float = math.inf
    ) -> arb:
        """The measure of the spans, to about 2^-goal of its largest piece, or of `scale`.

        `refinements` makes a hopeless integral fail sooner than the usual limit on work would.
        """
        return sum(
            (cell.ball for cell in self.cover(goal, spans, arb(0) if scale is None else scale, refinements)), arb(0)
        )

    def probability(self, low: Real, high: Real, outside: bool, goal: int) -> arb:
        """The share of an interval, or of the rest, as 1/(1 + unwanted/wanted)."""
        wanted, unwanted = Span(low, high).sides(outside)
        part = self.total(goal, wanted)
        if self.normalised or part.is_zero():
            return part
        return 1 / (1 + self.total(goal, unwanted, part.abs_lower()) / part)


class Computed(Distribution):
    """A law that is known by its measure alone, such as a posterior that is not conjugate."""

    measure: Measure

    @property
    def symbols(self) -> set[str]:
        return set()

    def at(self, values: Mapping[str, Term]) -> Distribution:
        return self


def in_x(term: Term, variable: str) -> Term:
    return substitute(term, {variable: X})


def _checked(measure: Measure, law: Typed) -> Measure:
    (part,) = measure.parts
    if found := fault(part.term, part.low, part.high, law.discrete):
        raise InputError(f"{law.math().text} is {found[1]} at {law.variable} = {found[0]:.6g}")
    try:
        bound = measure.bound()
    except Divergent as error:
        raise InputError(f"{law.math().text} cannot be normalised: {error}") from None
    if bound.is_zero():
        raise InputError(f"{law.math().text} cannot be normalised: it is 0 everywhere")
    return measure


def measure_of(law: Distribution) -> Measure:
    """The measure of a law without free symbols. A typed law that is negative or not integrable is refused."""
    return law.measure if isinstance(law, Computed) else _measure_of(law)


@lru_cache(maxsize=64)
def _measure_of(law: Distribution) -> Measure:
    match law:
        case Scalar():
            kind = Kind.SERIES if law.discrete else Kind.DENSITY
            measure = Measure((Part(kind, law.density_at(X), real(law.low), real(law.high)),), law.normalised)
            return _checked(measure, law) if isinstance(law, Typed) else measure
        case PointMass(point):
            return Measure((Part(Kind.ATOM, ONE, real(point), real(point)),), True)
        case Mixture(weights, laws):
            parts: list[Part] = []
            for weight, inner in zip(weights, map(measure_of, laws)):
                divisors = () if inner.normalised else (inner,)
                weighted = (replace(p, term=weight * p.term, divisors=p.divisors + divisors) for p in inner.parts)
                parts += weighted if compare(real(weight), fmpq(0)) else []
            return Measure(tuple(parts), True)
    raise InputError(f"{law.math().text} is not a distribution on the real line")
