"""The first cover of a range: panels around the peak, and an end cell at each singular end."""

from __future__ import annotations

import math
from itertools import pairwise

from flint import arb

from symcons.numerics.cells import UNKNOWN, Cell, Unbounded
from symcons.numerics.ends import End
from symcons.numerics.integrands import Curve, Integrand, Node
from symcons.numerics.kinks import resolved, strictly_between
from symcons.numerics.panels import Panel
from symcons.numerics.reals import Real, ball_of
from symcons.numerics.windows import between, window


class Kinked(Cell):
    """A stretch with a kink at each of many observations. Only the gaps that matter are ever integrated."""

    def __init__(self, curve: Curve, low: Real, high: Real, kinks: range) -> None:
        self.curve, self.low, self.high, self.kinks = curve, low, high, kinks
        start, stop = ball_of(low), ball_of(high)
        ranges = curve.ranges(start, stop)
        self.ball = curve.enclosure(ranges, stop - start).union(0) if ranges else UNKNOWN

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        curve, low, high, half = self.curve, self.low, self.high, len(self.kinks) // 2
        if self.kinks:
            cut = curve.integrand.kinks[self.kinks[half]]
            return [Kinked(curve, low, cut, self.kinks[:half]), Kinked(curve, cut, high, self.kinks[half + 1 :])]
        gap = Integrand(resolved(curve.integrand.term, low, high), low, high)
        return first_cells(Curve(gap, curve.weight), low, high, goal)


def first_cells(curve: Curve, low: Real, high: Real, goal: int) -> list[Cell]:
    """Cells that cover a part of the curve's range."""
    if kinks := curve.integrand.kinks:
        return [Kinked(curve, low, high, strictly_between(kinks, low, high))]
    start, stop = ball_of(low), ball_of(high)
    if not start < stop:
        raise Unbounded(start)
    points = window(curve, start, stop, (goal + 6) * math.log(2))
    singular = [not (x.is_finite() and curve.is_analytic(x)) for x in (start, stop)]
    points = [start] * (not singular[0]) + points + [stop] * (not singular[1]) or [between(start, stop)]
    nodes = [Node(curve, x) for x in points]
    ends: list[Cell] = []
    for end, x, side, neighbour in ((low, start, 1, points[0]), (high, stop, -1, points[-1])):
        if singular[side < 0]:
            reach = abs(neighbour - x).min(arb(1)) if x.is_finite() else 1 / (abs(neighbour) + 1)
            cell = End(curve, end, side, arb(2) ** ((reach / 4).log_base(2).mid().floor()))
            nodes.insert(0 if side > 0 else len(nodes), cell.inner)
            ends.append(cell)
    if not all(left.x < right.x for left, right in pairwise(nodes)):
        raise Unbounded(nodes[0].x)
    return [*ends, *map(Panel, nodes, nodes[1:])]
