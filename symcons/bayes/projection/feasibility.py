"""Where the divergence is finite, when the sample space moves with the parameter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import Bounded
from symcons.bayes.projection.signs import exact_zeros
from symcons.bayes.projection.support import Piece
from symcons.errors import Undecided


class Feasible(NamedTuple):
    """The parameters whose sample space holds the truth's. There are none if `low` is above `high`."""

    low: Point
    high: Point

    def holds(self, point: Point) -> bool:
        return self.low <= point <= self.high

    def touched_by(self, pieces: Sequence[Piece]) -> list[Point]:
        """Points where an interval reaches these parameters from outside, and gives them no mass."""
        intervals = [piece for piece in pieces if piece.is_interval and not piece.within(*self)]
        return [end for piece in intervals for end in self if self.low <= self.high and end.finite and end in piece]


def feasible_parameters(likelihood: Likelihood, values: Piece) -> Feasible:
    """`values` spans the truth's support."""
    low, high = Point.of(-sympy.oo), Point.of(sympy.oo)
    for end, limit, side in ((likelihood.low, values.low, -1), (likelihood.high, values.high, 1)):
        if not end.free_symbols:
            continue
        if not limit.finite:
            raise Undecided("the divergence is infinite at every parameter, since the truth has a wider range")
        if crossing := _crossing(likelihood, side * (end - limit.exact)):
            root, direction = crossing
            low, high = (max(low, root), high) if direction > 0 else (low, min(high, root))
    return Feasible(low, high)


def _crossing(likelihood: Likelihood, room: Any) -> tuple[Point, int] | None:
    """Where a monotone `room` changes sign, and whether it rises. None if it is positive on the whole span."""
    slope, theta = room.diff(likelihood.parameter), sympy.Dummy(real=True)
    direction = int(sympy.sign(slope)) if slope.is_number else likelihood.direction(room)
    roots = map(Point.of, exact_zeros(room.subs(likelihood.parameter, theta), theta))
    relevant = [root for root in roots if slope.is_number or root in likelihood.span]
    if direction and len(relevant) == 1:
        return relevant[0], direction
    if direction and Bounded(room).over(likelihood.box).sign > 0:
        return None
    raise Undecided("the parameters at which the model's range holds the truth's could not be found")
