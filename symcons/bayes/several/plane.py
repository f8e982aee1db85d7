"""The divergence over boxes, for an exponential family with two parameters.

It is convex in the natural parameters. So it is least at its one stationary point, and on a box without that point it
is least on an edge, where the search in one variable applies.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import sympy
from flint import arb, arb_mat

from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point, between, simplest, vanishes
from symcons.bayes.projection.ranges import INFINITE, Box, Range, bounds
from symcons.bayes.projection.risk import ClosedRisk, recognised_zero, risk_formula
from symcons.bayes.projection.search import minima
from symcons.bayes.projection.separation import Separated
from symcons.bayes.projection.support import Piece
from symcons.errors import Undecided
from symcons.results.evaluation import ball_of

Rectangle = tuple[Piece, ...]
RADIUS = arb(10) ** -30
MAX_STEPS = 200


class Spot(NamedTuple):
    points: tuple[Point, ...]
    value: Range


class Plane:
    """The risk for given means of the statistics, on the whole parameter space of `likelihood`."""

    def __init__(self, likelihood: Likelihood, form: Separated, means: Sequence[Any], constants: Box) -> None:
        self.form, self.constants, self.expr = form, constants, risk_formula(form, list(means))
        self.symbols, self.space = list(likelihood.symbols.values()), list(likelihood.spans.values())

    def value(self, sides: Sequence[Range], expr: Any = None) -> Range:
        return bounds(self.expr if expr is None else expr, {**self.constants, **dict(zip(self.symbols, sides))})

    def most(self, centre: Sequence[Point], box: Rectangle) -> arb:
        """An upper bound on a box, by the mean value theorem."""
        sides = [side.range for side in box]
        slopes = (self.value(sides, slope).ball for slope in self.gradient)
        rise = sum(slope * (side.ball - point.ball) for slope, side, point in zip(slopes, sides, centre))
        return Range.of(self.value([point.range for point in centre]).ball + rise).high

    def _line(self, axis: int, fixed: Point) -> ClosedRisk:
        """The risk as one parameter runs, with the other fixed."""
        moving, other = self.symbols[axis], self.symbols[1 - axis]
        first, second = (natural.diff(moving) for natural in self.form.natural)
        straight = second == 0 or not sympy.cancel(first / second).has(moving)
        if fixed.exact is not None:
            return ClosedRisk(self.expr.subs(other, fixed.exact), moving, self.constants, straight)
        return ClosedRisk(self.expr, moving, {**self.constants, other: fixed.range}, straight)

    def on_edges(self, box: Rectangle, exactly: bool = False) -> list[Spot]:
        """The minima on each edge that lies inside the parameter space."""
        spots = []
        for axis in (0, 1):
            across, whole = box[1 - axis], self.space[1 - axis]
            for end in [across.low] if across.is_atom else [across.low, across.high]:
                for minimum in (
                    minima(line := self._line(axis, end), [box[axis]]) if whole.low < end < whole.high else ()
                ):
                    point = recognised_zero(line, minimum.point) if exactly else minimum.point
                    spots.append(Spot((point, end) if axis == 0 else (end, point), minimum.value))
        return spots

    def least(self, boxes: Sequence[Rectangle], exactly: bool = False) -> list[Spot]:
        """Every point of the boxes at which the risk may be least."""
        if any(all(point in side for point, side in zip(self.bottom.points, box)) for box in boxes):
            return [self.bottom]
        spots = [spot for box in boxes for spot in self.on_edges(box, exactly)]
        best, kept = min((spot.value.high for spot in spots), default=INFINITE), list[Spot]()
        for spot in sorted(spots, key=lambda spot: tuple(map(float, spot.points))):
            known = any(all(a.ball.overlaps(b.ball) for a, b in zip(spot.points, other.points)) for other in kept)
            kept += [spot] * (spot.value.low <= best and not known)
        return kept

    @cached_property
    def gradient(self) -> list[Any]:
        return [self.expr.diff(symbol) for symbol in self.symbols]

    @cached_property
    def _hessian(self) -> list[list[Any]]:
        return [[slope.diff(symbol) for symbol in self.symbols] for slope in self.gradient]

    def _matrix(self, rows: Sequence[Sequence[Any]], at: Sequence[arb]) -> Any:
        values = {symbol: known.ball for symbol, known in self.constants.items()} | dict(zip(self.symbols, at))
        return arb_mat([[ball_of(entry, values) for entry in row] for row in rows])

    def _slopes(self, at: Sequence[arb]) -> Any:
        return self._matrix([[slope] for slope in self.gradient], at)

    @cached_property
    def bottom(self) -> Spot:
        """The stationary point: found by Newton's method, and enclosed by its interval form."""
        at = [between(side.low, side.high).ball.mid() for side in self.space]
        for _ in range(MAX_STEPS):
            at, settled = self._improved(at)
            if settled:
                box = [x + arb(0, 1) * RADIUS * (abs(x) + 1) for x in at]
                step = self._matrix(self._hessian, box).solve(self._slopes(at), nonstop=True)
                if all(side.contains(x - step[i, 0]) for i, (side, x) in enumerate(zip(box, at))):
                    points = self._recognised([Point(side) for side in box])
                    return Spot(points, self.value([point.range for point in points]))
        raise Undecided("no parameter was found at which the model has the truth's means")

    def _improved(self, at: list[arb]) -> tuple[list[arb], bool]:
        """A Newton step that lowers the risk, or else the minimum along each axis in turn."""
        step = self._matrix(self._hessian, at).mid().solve(self._slopes(at).mid(), nonstop=True)
        for damping in (1, 2, 4, 16):
            moved = [(x - step[i, 0] / damping).mid() for i, x in enumerate(at)]
            allowed = all(side.low.ball < x < side.high.ball for side, x in zip(self.space, moved))
            if allowed and not self.value(list(map(Range.of, moved))).low > self.value(list(map(Range.of, at))).high:
                return moved, all(abs(step[i, 0]) < RADIUS * (abs(x) + 1) / 100 for i, x in enumerate(at))
        for axis in (0, 1):
            found = minima(self._line(axis, Point(at[1 - axis])), [self.space[axis]])
            if not (found and found[0].point.finite):
                raise Undecided("the divergence has no minimum inside the parameter space")
            at[axis] = found[0].point.ball.mid()
        return at, False

    def _recognised(self, points: list[Point]) -> tuple[Point, ...]:
        """Rationals and their square roots, if the gradient vanishes there."""
        guesses = []
        for point in points:
            square = Point(point.ball * point.ball)
            plain, squared = (simplest(p.below, p.above) for p in (point, square))
            root = sympy.sqrt(sympy.Rational(squared)) * (1 if plain > 0 else -1) if _is_simple(squared) else None
            guesses.append(sympy.Rational(plain) if _is_simple(plain) else root)
        if None not in guesses and all(
            vanishes(slope.subs(dict(zip(self.symbols, guesses)))) for slope in self.gradient
        ):
            return tuple(map(Point.of, guesses))
        return tuple(points)


def _is_simple(value: Fraction) -> bool:
    return value.denominator < 10**9
