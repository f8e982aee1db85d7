"""The points within eps of the projections, and what the posterior does outside them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import sympy
from flint import arb

from proofs_check.balls import ball
from symcons.bayes.projection.family import MonotoneFamily
from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.projection.points import Point, simplest
from symcons.bayes.projection.ranges import ZERO, bounds
from symcons.bayes.projection.support import Piece, restricted
from symcons.bayes.projection.weighing import mass_on
from symcons.distributions.laws import Distribution
from symcons.errors import Undecided


class Neighbourhood:
    """`far` is the support eps or more from every projection. `below` and `above` are its nearest points, if any."""

    def __init__(self, landscape: Landscape, eps: Fraction) -> None:
        self.landscape, self.eps = landscape, eps
        self.far = landscape.far(eps)
        first, last = landscape.points[0], landscape.points[-1]
        self.below = max((piece.high for piece in self.far if piece.high < first), default=None)
        self.above = min((piece.low for piece in self.far if last < piece.low), default=None)

    @property
    def edges(self) -> list[Point]:
        return [edge for edge in (self.below, self.above) if edge]

    @cached_property
    def family(self) -> MonotoneFamily | None:
        return MonotoneFamily(self.landscape.likelihood) if self.landscape.likelihood.natural_direction else None

    @cached_property
    def true_mean(self) -> Point:
        """The truth's mean of the family's statistic."""
        assert self.family
        means, constants = self.landscape.averages
        mean = self.family.scale * means[0]
        return Point(bounds(mean, constants).ball) if constants else Point.of(mean)

    @cached_property
    def gap(self) -> arb:
        """The least divergence outside, less the least of all."""
        return self.landscape.excess(self.far)

    def prior_mass(self, pieces: Sequence[Piece], digits: int = 6) -> arb:
        return mass_on(self.landscape.prior, pieces, digits)

    def outside_mass(self, law: Distribution, digits: int) -> arb:
        return mass_on(law, self.far, digits)

    def survival(self, point: Point) -> arb:
        """The chance that an observation is one that the model at the point can give."""
        likelihood = self.landscape.likelihood
        low, high = (Point.of(end.subs(likelihood.parameter, point.exact)) for end in (likelihood.low, likelihood.high))
        return mass_on(self.landscape.truth.law, [Piece(low, high)], 12) if low <= high else arb(0)

    def affinity(self, point: Point, anchor: Point) -> tuple[arb, Fraction]:
        """The truth's mean of the likelihood ratio of `point` to `anchor`, to a power s that makes it small; and s."""
        landscape, likelihood = self.landscape, self.landscape.likelihood
        theta, half = likelihood.parameter, Fraction(1, 2)
        if anchor.exact is None:
            raise Undecided("the projection is not known exactly")
        if point.exact is None:  # a point a little nearer serves as well, since the likelihood has one peak
            point = Point.of(simplest(*sorted(point.below + (anchor.below - point.below) / k for k in (100, 1000))))
        log_ratio = likelihood.log_density.subs(theta, point.exact) - likelihood.log_density.subs(theta, anchor.exact)
        if likelihood.moves:  # the ratio is a constant, or zero
            share = self.survival(point)
            ratio = Point.of(sympy.exp(sympy.expand(log_ratio))).ball if share != 0 else arb(1)
            return (share * ratio, Fraction(1)) if ratio < 1 else (share * ratio ** ball(half / 50), half / 50)
        for s in (half, half / 4, half / 16):
            value = landscape.truth.mean(sympy.exp(sympy.expand(sympy.Rational(s) * log_ratio)), likelihood.x, 14)
            if value.high < 1:
                return value.ball, s
        raise Undecided("no power of the likelihood ratio was shown to have a mean below 1")

    def sublevel(self, level: arb, accuracy: float = 0.02) -> list[Piece]:
        """Parts of the support, around a projection, on which the divergence is less than `level` above its least."""
        landscape, centre = self.landscape, self.landscape.points[0]
        home = next(
            piece
            for piece in landscape.support
            if piece.low.ball.lower() <= centre.ball.upper() and centre.ball.lower() <= piece.high.ball.upper()
        )
        if not home.is_interval:
            return [Piece(centre, centre)]
        low, high = landscape.feasible
        ends = (
            self._reach(centre, limit, way, level, accuracy)
            for limit, way in ((max(home.low, low), -1), (min(home.high, high), 1))
        )
        return restricted([home], *ends)

    def _reach(self, centre: Point, limit: Point, way: int, level: arb, accuracy: float) -> Point:
        """A point on one side, up to which the divergence stays below the level. It grows about as a power."""
        landscape, origin = self.landscape, centre.above if way > 0 else centre.below
        room = way * ((limit.below if way > 0 else limit.above) - origin)
        if room <= 0:
            return limit
        inside, beyond, radius = Fraction(0), room, min(self.eps, room / 2)
        for _ in range(60):
            end = simplest(*sorted(origin + way * radius * Fraction(1 + k * accuracy / 8) for k in (-1, 1)))
            span = [end] if landscape.risk.unimodal else sorted([origin, end])
            excess = self._greatest_excess(span[0], span[-1])
            inside, beyond = (abs(end - origin), beyond) if excess < level else (inside, abs(end - origin))
            if beyond <= inside * (1 + accuracy) or level * (1 - accuracy) < excess < level:
                break
            aim = float(radius) * float((level * (1 - accuracy / 2) / excess).sqrt()) if ZERO < excess < 1e300 else 0
            radius = Fraction(aim) if inside < aim < beyond else (inside + min(beyond, 4 * radius)) / 2
        return Point.of(
            simplest(*sorted([origin + way * inside, origin + way * inside * (1 - Fraction(accuracy) / 8)]))
        )

    def _greatest_excess(self, low: Fraction, high: Fraction) -> arb:
        """Where the divergence has no peak, it is greatest at an end."""
        landscape = self.landscape
        ends = [landscape.excess_over(Point.of(end)).high for end in {low, high}]
        piece = Piece(Point.of(low), Point.of(high))
        if low == high or landscape.risk.is_basin(piece) or landscape.risk.trend(piece):
            return max(ends)
        return landscape.excess_over(piece).high
