"""The points within eps of the projections, and what the posterior does outside them."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from flint import arb

from symcons.bayes.projection.family import MonotoneFamily
from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.projection.points import Point, simplest
from symcons.bayes.projection.ranges import ZERO, bounds
from symcons.bayes.projection.support import Piece, restricted
from symcons.bayes.projection.weighing import mass_on
from symcons.distributions.laws import Distribution


class Neighbourhood:
    """`far` is the support eps or more from every projection. `below` and `above` are its nearest points, if any."""

    def __init__(self, landscape: Landscape, eps: Fraction) -> None:
        self.landscape, self.eps = landscape, eps
        self.far = landscape.far(eps)
        first, last = landscape.points[0], landscape.points[-1]
        self.below = max((piece.high for piece in self.far if piece.high < first), default=None)
        self.above = min((piece.low for piece in self.far if last < piece.low), default=None)

    @property
    def sides(self) -> dict[int, Point]:
        """The edges, with -1 for the lower and 1 for the upper."""
        return {sign: edge for sign, edge in ((-1, self.below), (1, self.above)) if edge}

    @property
    def edges(self) -> list[Point]:
        return list(self.sides.values())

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

    def nearer(self, edge: Point) -> Point:
        """The edge, or if it is only enclosed, a rational a little nearer to the projection."""
        if edge.exact is not None:
            return edge
        reach = self.landscape.points[0].below - edge.below
        return Point.of(simplest(*sorted(edge.below + reach / share for share in (300, 3000))))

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
