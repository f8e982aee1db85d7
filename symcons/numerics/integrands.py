"""An integrand as factor * exp(exponent), with the bounds on it that quadrature needs.

The exponent holds all that makes a sharp peak. Its parts cancel near the peak, where plain ball arithmetic would lose
everything, so it is bounded by its Taylor expansion: value and slope at a point, and curvature over the range.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from proofs_check.terms import App, Num, Term, lift, subterms
from symcons.numerics import algebra
from symcons.numerics.algebra import MINUS_ONE, ONE, ZERO, add, collected, depends, derivative, exp, mul, operands
from symcons.numerics.arithmetic import BOXES, POINTS, hull
from symcons.numerics.cells import UNKNOWN
from symcons.numerics.kinks import data_kinks, sign_between, smooth_pieces
from symcons.numerics.log_sums import tame_pieces
from symcons.numerics.programs import Arithmetic, Program, Runner, X
from symcons.numerics.ranges import RANGES, Range, product
from symcons.numerics.reals import Real, ball_of, term_of
from symcons.numerics.separation import expanded

SHARP_POWER = 24  # a higher power of anything goes into the exponent


def _as_exponential(base: Term, exponent: Term, low: Real, high: Real) -> tuple[Term, Term]:
    """A power as factor * exp(second)."""
    if not depends(base, X) and not depends(exponent, X):
        return algebra.power(base, exponent), ZERO
    if isinstance(exponent, Num) and abs(exponent.value) < SHARP_POWER:
        return algebra.power(base, exponent), ZERO
    if sign_between(base, low, high) > 0 or (isinstance(exponent, Num) and exponent.value.denominator != 1):
        return ONE, mul(exponent, algebra.log(base))
    if not isinstance(exponent, Num):
        return algebra.power(base, exponent), ZERO
    odd = exponent.value.numerator % 2
    return base if odd else ONE, mul(Num(exponent.value - odd), algebra.logabs(base))


def _derivatives(term: Term) -> tuple[Term, Term] | None:
    slope = derivative(term, X)
    curvature = None if slope is None else derivative(slope, X)
    return None if slope is None or curvature is None else (slope, curvature)


def _split(term: Term, low: Real, high: Real) -> tuple[Term, Term]:
    factors, summands = list[Term](), list[Term]()
    for factor in operands(term, "*"):
        if isinstance(factor, App) and factor.head == "exp":
            summands += operands(factor.args[0], "+")
        else:
            kept, taken = _as_exponential(*algebra.base_and_exponent(factor), low, high)
            factors.append(kept)
            summands.append(taken)
    exponent = []
    for summand in operands(add(*summands), "+"):
        match algebra.coefficient_and_rest(summand):
            case count, App("log", (base,)) if abs(count) < SHARP_POWER:  # a low whole power is smooth at its zero
                factors.append(algebra.power(base, Num(count)))
            case _ if _derivatives(summand) is None:
                factors.append(exp(summand))
            case _:
                exponent.append(summand)
    return mul(*factors), add(*exponent)


class Integrand:
    """A collected term in X, from `low` to `high`. It holds no numbers, so it serves at every precision."""

    def __init__(self, term: Term, low: Real, high: Real) -> None:
        self.whole, self.low, self.high = term, low, high
        factor, exponent = _split(term, low, high)
        self.factor = factor
        self.term = mul(factor, exp(exponent))
        slope, curvature = _derivatives(exponent) or (ZERO, ZERO)
        self.peaked = slope != ZERO
        self.values = Program([self.term])
        self.jet = Program([factor, exponent, slope, curvature])
        self.ranges = Program([factor, exponent, curvature])
        _, unscaled = algebra.coefficient_and_rest(self.term)  # a constant factor, however long, cancels nothing
        numbers = (part.value for part in subterms(unscaled) if isinstance(part, Num))
        self.size = max((max(abs(v.numerator), v.denominator).bit_length() for v in numbers), default=0)
        self.cost = self.jet.cost
        self.kinks = data_kinks(self.term)
        self._near: dict[tuple[Real, int], Program] = {}

    def near(self, end: Real, side: int) -> Program:
        """The integrand as a function of the distance from an end, or of 1/|x|. `side` is 1 above the end, else -1."""
        if (end, side) not in self._near:
            if isinstance(end, float):
                x = mul(lift(-side), algebra.power(X, MINUS_ONE))
            else:
                x = add(collected(term_of(end)), mul(lift(side), X))
            self._near[end, side] = Program([expanded(collected(self.term, X, x), X)])
        return self._near[end, side]


@lru_cache(maxsize=64)
def integrands(term: Term, low: Real, high: Real) -> list[Integrand]:
    """A collected term, piece by smooth piece, without those on which it is 0."""
    smooth = (piece for piece in smooth_pieces(term, low, high) if piece[0] != ZERO)
    return [Integrand(*tame) for piece in smooth for tame in tame_pieces(*piece)]


class Jet(NamedTuple):
    factor: arb
    height: arb  # the exponent, and its two derivatives
    slope: arb
    curvature: arb


class Node:
    """A point at which panels meet."""

    def __init__(self, curve: Curve, x: arb) -> None:
        self.curve, self.x = curve, x
        self._jet: Jet | None = None

    @property
    def jet(self) -> Jet:
        if self._jet is None:
            self._jet = self.curve.jet(self.x)
        return self._jet

    @property
    def value(self) -> arb:
        return self.jet.factor * self.jet.height.exp() * self.curve.weight


def _largest_rise(slope: arb, curvature: arb, width: arb) -> arb:
    """An upper bound on slope*w + curvature*w^2/2 for 0 <= w <= width."""
    slope, curvature = slope.upper(), curvature.upper()
    if curvature < 0 and not slope + curvature * width > 0:
        return (slope * slope / (-2 * curvature)).upper() if not slope <= 0 else arb(0)
    return ((slope + curvature * width / 2) * width).max(arb(0)).upper()


def _lesser(bound: arb, other: arb) -> arb:
    return other if other.is_finite() and other < bound else bound


@lru_cache(maxsize=32)
def _runner(program: Program, arithmetic: Arithmetic, bits: int) -> Runner:
    """Both sides of a cut run the same programs, so their constants are computed once."""
    return Runner(program, arithmetic)


class Curve:
    """An integrand times a weight, at the current precision."""

    def __init__(self, integrand: Integrand, weight: arb) -> None:
        self.integrand, self.weight = integrand, weight
        self.anchors = [ball_of(end) for end in (integrand.low, integrand.high, fmpq(0)) if not isinstance(end, float)]
        self._jet = _runner(integrand.jet, POINTS, ctx.prec)
        self._ranges = _runner(integrand.ranges, RANGES, ctx.prec)

    @cached_property
    def values(self) -> Runner:
        return _runner(self.integrand.values, POINTS, ctx.prec)

    @cached_property
    def _boxes(self) -> Runner:
        return _runner(self.integrand.ranges, BOXES, ctx.prec)

    @cached_property
    def _whole(self) -> Runner:
        return Runner(Program([self.integrand.whole]), RANGES)

    def jet(self, x: arb) -> Jet:
        return Jet._make(self._jet(x) or ())

    def is_analytic(self, x: arb) -> bool:
        return self._boxes(acb(x)) is not None

    def ranges(self, low: arb, high: arb) -> list[Range] | None:
        """The factor, the exponent and its curvature over a real range; None if no bound is found."""
        return self._ranges((low, high))

    def plain_enclosure(self, low: arb, high: arb) -> arb:
        """The integral by the range of the term as it came, which is finite also where the exponent is not."""
        found = self._whole((low, high)) if self.integrand.peaked else None
        return hull(*found[0]) * (high - low) * self.weight if found else UNKNOWN

    def enclosure(self, ranges: list[Range], width: arb, ends: Sequence[Node] = (), step: int = 0) -> arb:
        """The integral over a range; with `step` 1, the sum over its integers.

        Given the ends, the exponent is also bounded by a parabola from each. Where that falls all the way, at a rate
        of k or more, the width counts as 1/k at most.
        """
        factor, (least, most), (_, curvature) = ranges
        area = (most.upper().exp() * (width + step)).upper()
        for end, inward in zip(ends, (1, -1)) if self.integrand.peaked else ():
            slope = end.jet.slope * inward
            rate = -slope - curvature.max(arb(0)) * width / 2
            reach = width.min(1 / rate) if rate > 0 else width
            top = end.jet.height + _largest_rise(slope, curvature, width.upper())
            area = _lesser(area, (top.upper().exp() * (reach + step)).upper())
        return hull(*product(factor, ((least.lower().exp() * (width + step)).lower(), area))) * self.weight

    def log_bound(self, centre: Node, radius: arb, rho: float) -> arb | None:
        """The log of a bound on the modulus in the ellipse with foci centre +- radius and semi-axes of sum rho*radius.

        None unless the integrand is analytic there. With w = A cos t + iB sin t on the ellipse, and a curvature within
        d of the real number m, the exponent's real part rises by at most slope*Re(w) + m*Re(w^2)/2 + d*A^2/2.
        """
        inverse = 1 / arb(rho)
        major, minor = radius * (inverse + rho) / 2, radius * (rho - inverse) / 2
        boxes = self._boxes(acb(centre.x + arb(0, major.upper()), arb(0, minor.upper())))
        if boxes is None:
            return None
        factor, exponent, curvature = boxes
        top = exponent.real.upper()
        if self.integrand.peaked:
            m, wide, tall = curvature.real.mid(), major * major, minor * minor
            rise = _largest_rise(abs(centre.jet.slope) * major, m * (wide + tall), arb(1))
            rise += ((curvature - m).abs_upper() * wide - m * tall) / 2
            top = _lesser(top, (centre.jet.height + rise).upper())
        return top + (factor.abs_upper() * self.weight.abs_upper()).log()
