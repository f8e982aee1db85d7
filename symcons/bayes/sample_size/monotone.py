"""A sufficient n for a one-parameter exponential family, with any prior and any truth.

The posterior depends on the data through the mean t of the statistic, and its upper tail rises with t. Compare the
likelihood with its value at the neighbourhood's edge: the tail's integral falls with n, and the integral over the
parameters that beat the edge rises. So a bound W on the tail at one n holds at all later n, for as long as t stays
in a fixed interval. What remains is the chance that t ever leaves it.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb

from proofs_check.balls import ball, enclose
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.family import MonotoneFamily
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece, components, restricted
from symcons.bayes.projection.weighing import mass_on
from symcons.bayes.sample_size.deviations import Deviations
from symcons.bayes.sample_size.thresholds import last_true, least_integer

FINE_CELLS = 60  # on each side of a projection
GROWTH = Fraction(5, 4)


class Line(NamedTuple):
    """The mean log-likelihood at a parameter, less that at the edge. Here t is counted from the truth's mean."""

    slope: Any
    offset: Any

    def at(self, t: Any) -> Any:
        return self.slope * t - self.offset


class Cell(NamedTuple):
    """The log of the prior's mass on a short piece, and the lines at the piece's two ends."""

    weight: Any
    ends: tuple[Line, ...]


class Side(NamedTuple):
    """One tail, turned so that it is the upper one. The numbers are balls to prove, or floats to plan."""

    limit: Any  # the likelihood falls beyond the edge while t is below this
    far: Sequence[Cell]
    near: Sequence[Cell]
    exp: Callable[[Any], Any] = arb.exp
    least: Callable[[Any, Any], Any] = arb.min

    def tail(self, n: int, t: Any) -> Any:
        """W: a bound on the tail's posterior mass at every sample size from n on, when the mean is at most t."""
        if not t < self.limit:
            return 1
        far = [weight + n * line.at(t) for weight, (line,) in self.far]
        gains = ((weight, self.least(first.at(t), second.at(t))) for weight, (first, second) in self.near)
        near = [weight + n * gain for weight, gain in gains if gain > 0]
        if not near:
            return 1
        top = max(map(float, far + near))
        outside, inside = (sum(self.exp(term - top) for term in terms) for terms in (far, near))
        return outside / (outside + inside)

    def in_floats(self) -> "Side":
        def rounded(cells: Sequence[Cell]) -> list[Cell]:
            return [Cell(float(weight), tuple(Line(*map(float, end)) for end in ends)) for weight, ends in cells]

        return Side(float(self.limit), rounded(self.far), rounded(self.near), math.exp, min)


class MonotoneBound:
    """`chance(m, delta)` bounds the probability that the mass outside is above delta at some n >= m."""

    def __init__(self, family: MonotoneFamily, around: Neighbourhood) -> None:
        self.family, self.around = family, around
        cells = self._cells()
        edges = {-1: around.below, 1: around.above}
        self.sides = {sign: self._side(sign, edge, cells) for sign, edge in edges.items() if edge}
        self.plans = {sign: side.in_floats() for sign, side in self.sides.items()}
        x, truth = family.x, around.landscape.truth
        self.deviations = {s: Deviations(s * family.statistic, x, truth, s * around.true_mean.ball) for s in self.sides}

    def _cells(self) -> list[tuple[Piece, arb]]:
        """Fine around the projections and next to the edges, and ever coarser further out."""
        around, marks = self.around, set()
        step = around.eps / FINE_CELLS
        offsets = [step * k for k in range(FINE_CELLS)]
        outward = [step * (GROWTH**k - 1) for k in range(1, 32)]
        for centre in around.landscape.points:
            near = Fraction(centre.below).limit_denominator(10**30)
            marks |= {near + sign * d for sign in (-1, 1) for d in (*offsets, *(around.eps + d for d in outward))}
        for sign, edge in ((-1, around.below), (1, around.above)):
            marks |= {edge.below + sign * d for d in outward} if edge and edge.rational is not None else set()
        points = [
            point
            for point in map(Point.of, sorted(marks))
            if not any(point.ball.overlaps(e.ball) for e in around.edges)
        ]
        points = sorted(points + around.edges)
        cells = []
        for weight, part in components(around.landscape.prior):  # one at a time, so that no atom counts twice
            for piece in support(part):
                inner = [point for point in points if piece.low < point < piece.high]
                parts = (
                    map(Piece, [piece.low, *inner], [*inner, piece.high])
                    if piece.is_interval
                    else _runs(piece, inner, around)
                )
                cells += [(cell, enclose(weight, {}) * mass_on(part, [cell], 3)) for cell in parts]
        return cells

    def _side(self, sign: int, edge: Point, cells: list[tuple[Piece, arb]]) -> Side:
        family, centre, mean = self.family, self.around.landscape.points[-(sign > 0)], self.around.true_mean.ball

        def usable(point: Point) -> bool:
            return bool(family.natural(point).is_finite() and family.normaliser(point).is_finite())

        reference = edge if usable(edge) else Point.of((centre.below + 99 * edge.below) / 100)

        def line(point: Point) -> Line:
            slope = family.natural(point) - family.natural(reference)
            return Line(sign * slope, family.normaliser(point) - family.normaliser(reference) - slope * mean)

        far, near = [], []
        for piece, mass in (cell for cell in cells if not cell[1].is_zero()):
            inner = piece.low if sign > 0 else piece.high
            if (edge <= inner) if sign > 0 else (inner <= edge):
                far.append(Cell(mass.upper().log(), (line(inner if usable(inner) else reference),)))
            elif mass > 0 and usable(piece.low) and usable(piece.high):
                near.append(Cell(mass.lower().log(), (line(piece.low), line(piece.high))))
        return Side(sign * (family.mean(reference) - mean), far, near)

    def _levels(self, m: int, delta: float) -> dict[int, float]:
        """On each side, how far t may go. Meanwhile the other tail is largest at the truth's mean."""
        central = {sign: plan.tail(m, 0.0) for sign, plan in self.plans.items()}
        if sum(central.values()) >= delta:
            return {}

        def level(sign: int, plan: Side) -> float:
            allowed = (delta - central.get(-sign, 0)) * (1 - 1e-6)
            return last_true(lambda t: plan.tail(m, t) <= allowed, 0.0, plan.limit, 14)

        return {sign: level(sign, plan) for sign, plan in self.plans.items()}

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


def _runs(piece: Piece, marks: list[Point], around: Neighbourhood) -> list[Piece]:
    """A run of integers in parts that share no point, and lie on one side of each edge."""
    if piece.is_atom:
        return [piece]
    starts = sorted({math.ceil(mark.below) for mark in marks} | {math.floor(edge.below) + 1 for edge in around.edges})
    lows = [piece.low, *map(Point.of, starts)]
    highs = [*(Point.of(start - 1) for start in starts), piece.high]
    return [part for low, high in zip(lows, highs) for part in restricted([piece], low, high)]
