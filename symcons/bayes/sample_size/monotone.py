"""A sufficient n for a one-parameter exponential family, with any prior and any truth.

The posterior depends on the data through the mean t of the statistic, and its upper tail rises with t. So both tails
stay small for as long as t stays in a fixed interval. What remains is the chance that t ever leaves it.
"""

from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.family import MonotoneFamily
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece
from symcons.bayes.sample_size.deviations import SharpDeviations
from symcons.bayes.sample_size.tails import Line, Side, prior_cells, side_of
from symcons.bayes.sample_size.thresholds import least_integer


class MonotoneBound:
    """`chance(m, delta)` bounds the probability that the mass outside is above delta at some n >= m."""

    def __init__(self, family: MonotoneFamily, around: Neighbourhood) -> None:
        self.family, self.around = family, around
        cells = prior_cells(around)
        self.sides = {sign: self._side(sign, edge, cells) for sign, edge in around.sides.items()}
        self.plans = {sign: side.in_floats() for sign, side in self.sides.items()}
        x, truth = family.x, around.landscape.truth
        self.deviations = {sign: SharpDeviations(sign * family.statistic, x, truth) for sign in self.sides}

    def _side(self, sign: int, edge: Point, cells: list[tuple[Piece, arb]]) -> Side:
        family, centre, mean = self.family, self.around.landscape.points[-(sign > 0)], self.around.true_mean.ball

        def usable(point: Point) -> bool:
            return bool(family.natural(point).is_finite() and family.normaliser(point).is_finite())

        reference = edge if usable(edge) else Point.of((centre.below + 99 * edge.below) / 100)

        def line(point: Point) -> Line | None:
            slope = family.natural(point) - family.natural(reference)
            offset = family.normaliser(point) - family.normaliser(reference) - slope * mean
            return Line(sign * slope, offset) if usable(point) else None

        return side_of(sign, edge, cells, line, sign * (family.mean(reference) - mean))

    def _levels(self, m: int, delta: float) -> dict[int, float]:
        """On each side, how far t may go. Meanwhile the other tail is largest at the truth's mean."""
        central = {sign: plan.tail(m, 0.0) for sign, plan in self.plans.items()}
        if sum(central.values()) >= delta:
            return {}
        return {sign: plan.level(m, delta - central.get(-sign, 0)) for sign, plan in self.plans.items()}

    def _straying(self, m: int, levels: dict[int, float]) -> arb:
        return sum(self.deviations[sign].chance(m, arb(t)) for sign, t in levels.items()) if levels else arb(1)

    def chance(self, m: int, delta: Fraction) -> arb:
        levels = self._levels(m, float(delta))
        for sign, t in levels.items():
            other = self.sides[-sign].tail(m, arb(0)) if -sign in self.sides else 0
            if not self.sides[sign].tail(m, arb(t)) + other <= ball(delta):
                return arb(1)
        return self._straying(m, levels)

    def sample_size(self, alpha: Fraction, delta: Fraction, start: int) -> int:
        planned = least_integer(lambda m: self._straying(m, self._levels(m, float(delta))) <= ball(alpha), start)
        return planned - 1 + least_integer(lambda extra: self.chance(planned - 1 + extra, delta) <= ball(alpha))
