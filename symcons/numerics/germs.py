"""Functions near a singular or infinite end, as short expansions that hold on the whole stretch up to that end.

The end is at u = 0, the stretch is 0 < u <= h, and L = -log(u). A `Sum` maps each monomial u^p / L^r, written (p, r),
to a coefficient. In that notation the monomial that sorts first dominates, and (0, 0) is the constant. A coefficient
that is a ball may vary with u inside the ball, which is how remainders are carried. Rational coefficients are exact,
so that leading terms can cancel, as in 1 - cos(u).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from symcons.numerics.arithmetic import hull
from symcons.numerics.programs import Unresolved
from symcons.numerics.ranges import Range, on_balls

Monomial = tuple[Fraction | int, Fraction | int]
Sum = dict[Monomial, Any]
CONSTANT: Monomial = (0, 0)
LOGARITHM: Monomial = (0, -1)
ROUGH_ORDER = 3  # enough for a bound; functions are then expanded by the mean value theorem alone


def ball(exponent: Fraction | int) -> arb:
    return arb(exponent.numerator) / exponent.denominator


def as_exponent(number: fmpq) -> Fraction | int:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


def exact_if_possible(value: arb) -> Any:
    if not value.is_finite():
        raise Unresolved
    return value.fmpq() if value.is_exact() and abs(value.man_exp()[1]) < 4096 else value


def merged(left: Sum, right: Sum) -> Sum:
    result = left.copy()
    for key, c in right.items():
        result[key] = result[key] + c if key in result else c
    return {key: c for key, c in result.items() if not c == 0}  # noqa: SIM201  (for balls, != means certainly not)


def scaled(terms: Sum, factor: Any, shift: Monomial = CONSTANT) -> Sum:
    return {(p + shift[0], r + shift[1]): c * factor for (p, r), c in terms.items()}


class Stretch:
    """0 < u <= exp(-start), with start >= 1. Expansions keep `order` terms."""

    def __init__(self, start: arb, order: int) -> None:
        self.start = start
        self.order = order
        self._ranges: dict[Monomial, arb] = {CONSTANT: arb(1)}

    def value(self, monomial: Monomial, at: arb) -> arb:
        p, r = monomial
        return (-ball(p) * at - ball(r) * at.log() if r else -ball(p) * at).exp()

    def range(self, monomial: Monomial) -> arb:
        """The values of a bounded monomial. As a function of L it has one maximum, at L = -r/p."""
        if monomial not in self._ranges:
            p, r = monomial
            peak = self.start.max(ball(-r) / ball(p)) if r < 0 else self.start
            self._ranges[monomial] = hull(arb(0), self.value(monomial, peak))
        return self._ranges[monomial]

    def leading(self, terms: Sum) -> tuple[Monomial, arb]:
        """The dominant monomial, and the range of the sum divided by it."""
        if not terms:
            return CONSTANT, arb(0)
        first = p, r = min(terms)
        return first, sum(self.range((key[0] - p, key[1] - r)) * c for key, c in terms.items())

    def bounds(self, terms: Sum) -> Range:
        """The range of a sum of bounded monomials. A ball would lose the small end of a wide one."""
        return -self.supremum(scaled(terms, -1)), self.supremum(terms)

    def supremum(self, terms: Sum) -> arb:
        """An upper bound on a sum that is bounded or tends to minus infinity."""
        unbounded = {key: c for key, c in terms.items() if key < CONSTANT}
        rises = (self.range(key) * arb(c).upper() for key, c in terms.items() if key > CONSTANT and not c <= 0)
        top = sum((rise.upper() for rise in rises), arb(terms.get(CONSTANT, 0)).upper())
        if unbounded:
            first = p, r = min(unbounded)
            # Term by term, since the radius of a large negative one would swamp the lead.
            factor = sum(
                arb(c).upper() * self.range((key[0] - p, key[1] - r)).upper()
                for key, c in unbounded.items()
                if key == first or not c <= 0
            )
            if not factor < 0:
                raise Unresolved
            top += factor / self.range((-p, -r)).upper()
        return top.upper()

    def germ(self, terms: Sum, growth: Sum | None = None) -> Germ:
        """Terms past the order are absorbed in the coefficient of the first of them."""
        if len(terms) > self.order + 1:
            keys = sorted(terms)
            last, rest = self.leading({key: terms[key] for key in keys[self.order :]})
            terms = {key: terms[key] for key in keys[: self.order]} | {last: rest}
        return Germ(self, terms, growth or {})

    def constant(self, value: Any) -> Germ:
        return Germ(self, {} if value == 0 else {CONSTANT: value}, {})


@dataclass(frozen=True, slots=True)
class Germ:
    """terms * exp(growth), where growth holds unbounded monomials only."""

    stretch: Stretch
    terms: Sum
    growth: Sum

    def _like(self, other: Any) -> Germ:
        return other if isinstance(other, Germ) else self.stretch.constant(fmpq(other) if type(other) is int else other)

    def __neg__(self) -> Germ:
        return Germ(self.stretch, scaled(self.terms, -1), self.growth)

    def __sub__(self, other: Any) -> Germ:
        return self + -other

    def __mul__(self, other: Any) -> Germ:
        other = self._like(other)
        product: Sum = {}
        for (p, r), c in self.terms.items():
            for (q, s), d in other.terms.items():
                key = (p + q, r + s)
                product[key] = product[key] + c * d if key in product else c * d
        return self.stretch.germ(merged(product, {}), merged(self.growth, other.growth))

    def __add__(self, other: Any) -> Germ:
        other = self._like(other)
        if not (self.terms and other.terms):
            return self if self.terms else other
        gap = merged(self.growth, scaled(other.growth, -1))
        if not gap:
            return self.stretch.germ(merged(self.terms, other.terms), self.growth)
        lead = gap[min(gap)]
        if not (lead > 0 or lead < 0):
            return self._add_alike(other)
        large, small = (self, other) if lead > 0 else (other, self)
        ratio = Germ(self.stretch, small.terms, scaled(gap, -1 if lead > 0 else 1))
        return self.stretch.germ(merged(large.terms, ratio.flattened(max(large.terms)[0]).terms), large.growth)

    def _add_alike(self, other: Germ) -> Germ:
        """For growths that cannot be told apart. Between them lies one that serves for both if the signs agree."""
        keys = {*self.growth, *other.growth}
        growth = {key: arb(self.growth.get(key, 0)).union(arb(other.growth.get(key, 0))) for key in keys}
        if self.sign() * other.sign() > 0:
            return self.stretch.germ(merged(self.terms, other.terms), growth)
        either = arb(0, 1)
        return self.stretch.germ(merged(*({k: c * either for k, c in g.terms.items()} for g in (self, other))), growth)

    def flattened(self, past: Fraction | int = 0) -> Germ:
        """The same function with no growth, which must be negative: exp(growth) is at most a multiple of u^shift."""
        if not (self.growth and self.terms):
            return Germ(self.stretch, self.terms, {})
        lead, shift = min(self.growth), Fraction(0)
        if lead < LOGARITHM:
            shift += max(past - min(self.terms)[0], 0) + self.stretch.order
        elif lead == LOGARITHM:
            shift -= Fraction(float(arb(self.growth[lead]).upper())).limit_denominator(64) * Fraction(63, 64)
        bound = self.stretch.supremum(merged(self.growth, {LOGARITHM: fmpq(*shift.as_integer_ratio())})).exp()
        return Germ(self.stretch, scaled(self.terms, hull(arb(0), bound), (shift, 0)), {})

    def sign(self) -> int:
        """1 or -1 if that is the sign all along the stretch, else 0."""
        p, r = min(self.terms, default=CONSTANT)
        low, high = self.stretch.bounds(scaled(self.terms, 1, (-p, -r)))
        return (low > 0) - (high < 0)

    def is_unbounded(self) -> bool:
        """Whether the form allows the function to be unbounded."""
        if self.growth and self.terms:
            dominant = merged(self.growth, {LOGARITHM: -ball(min(self.terms)[0])})
            return not dominant or not dominant[min(dominant)] < 0
        return min(self.terms, default=CONSTANT) < CONSTANT

    def factored(self) -> tuple[Monomial, Any, Germ]:
        """The dominant monomial, its coefficient, and the ratio of the terms to both, which tends to 1."""
        if not self.terms:
            raise Unresolved
        first = p, r = min(self.terms)
        if not ((lead := self.terms[first]) > 0 or lead < 0):
            raise Unresolved
        return first, lead, Germ(self.stretch, scaled(self.terms, 1 / lead, (-p, -r)) | {CONSTANT: fmpq(1)}, {})

    def composed(self, function: Callable[[Range], Range], taylor: Callable[[arb, int], list[arb]] | None) -> Germ:
        """A function of a bounded germ: its Taylor polynomial at the limit, with Lagrange's remainder.

        Where the germ ranges too widely for that to pay, or the function is not smooth, it is the function's range.
        """
        stretch, terms = self.stretch, self.flattened().terms
        if min(terms, default=CONSTANT) < CONSTANT:
            raise Unresolved
        limit = arb(terms.get(CONSTANT, 0))
        small = Germ(stretch, {key: c for key, c in terms.items() if key != CONSTANT}, {})
        span = hull(*(ends := stretch.bounds(terms)))
        if taylor and small.terms and span.rad() < 0.25:
            coefficients = taylor(limit, stretch.order) if stretch.order > ROUGH_ORDER else [on_balls(function)(limit)]
            remainder = taylor(span, len(coefficients) + 1)[-1]
            if all(c.is_finite() for c in (*coefficients, remainder)):
                result = stretch.constant(remainder)
                for coefficient in reversed(coefficients):
                    result = result * small + exact_if_possible(coefficient)
                return result
        return stretch.constant(exact_if_possible(hull(*function(ends))))

    def roughly(self, function: Callable[[arb], arb], exponent: fmpq) -> Germ:
        """A function with f(c*m) = f(c)*m^exponent for m > 0, from the dominant term alone."""
        (p, r), factor = self.stretch.leading(self.terms)
        power = as_exponent(exponent)
        terms = {(p * power, r * power): exact_if_possible(function(factor))}
        return Germ(self.stretch, merged(terms, {}), scaled(self.growth, exponent))

    def __abs__(self) -> Germ:
        sign = self.sign()
        return self * sign if sign else self.roughly(lambda c: hull(arb(0), c.abs_upper()), fmpq(1))
