"""The global minimum of a function of one variable over pieces of the line, by branch and bound."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from symcons.bayes.attempts import attempt
from symcons.bayes.projection.points import Point, between, fraction, simplest
from symcons.bayes.projection.ranges import INFINITE, Range
from symcons.bayes.projection.support import Piece
from symcons.errors import Undecided
from symcons.results.limits import Deadline

MAX_STEPS = 200
SECONDS = 60
SMALL = Fraction(1, 1000)  # below this size, a tolerance is absolute
FAR = arb(2) ** 100


class Objective(ABC):
    """A function that is continuous inside each piece. A minimiser is located to about `tolerance` of its size."""

    tolerance: Fraction
    max_boxes: int

    @abstractmethod
    def value(self, where: Range) -> Range: ...

    def value_at(self, point: Point) -> Range:
        return self.value(point.range)

    def exceeds(self, piece: Piece, level: arb) -> bool:
        return bool(self.value(piece.range).low > level)

    @abstractmethod
    def slope(self, at: Fraction) -> Range: ...

    @abstractmethod
    def trend(self, piece: Piece) -> int:
        """1 or -1 when the function is shown to rise or fall strictly, and otherwise 0."""

    @abstractmethod
    def is_basin(self, piece: Piece) -> bool:
        """Whether it is shown to fall and then rise, where either part may be empty."""


@dataclass(frozen=True)
class Minimum:
    point: Point
    value: Range


class Shape(Enum):
    RISES = 1
    FALLS = -1
    BASIN = 2
    TINY = 3


def minima(objective: Objective, pieces: Sequence[Piece]) -> list[Minimum]:
    """Every global minimiser lies in one of these points, ascending. Their values overlap, and none is infinite."""
    search = _Search(objective)
    found = [search.measured(point) for piece in pieces for point in search.local_minimisers(piece)]
    kept: list[Minimum] = []
    for minimum in sorted(found, key=lambda m: float(m.point)):
        repeated = kept and kept[-1].point.ball.overlaps(minimum.point.ball)
        if minimum.value.low <= search.best and minimum.value.low < INFINITE and not repeated:
            kept.append(minimum)
    return kept


def least_value(found: Sequence[Minimum]) -> Range:
    return Range(
        min((m.value.low for m in found), default=INFINITE), min((m.value.high for m in found), default=INFINITE)
    )


class _Search:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.deadline = objective, Deadline(SECONDS)
        self.best = INFINITE  # no less than the minimum

    def measured(self, point: Point) -> Minimum:
        """At an infinite point, the values far out."""
        far_out = Range(*sorted([FAR * point.ball.sgn(), point.ball]))
        value = self.objective.value_at(point) if point.finite else self.objective.value(far_out)
        self.best = min(self.best, value.high)
        return Minimum(point, value)

    def local_minimisers(self, piece: Piece) -> list[Point]:
        if piece.is_atom:
            return [piece.low]
        parts = sorted(self._parts(piece), key=lambda part: part[0].low)
        if piece.integers:
            return [point for part, shape in parts for point in self._integer_minimisers(part, shape)]
        points = []
        for (part, shape), before, after in zip(parts, [None, *parts], [*parts[1:], None]):
            point = self._minimiser(part, shape)
            # An end is no local minimum if the function goes on falling in the next part.
            falls_before = (
                point is part.low and before and before[1] is Shape.RISES and before[0].high <= point <= before[0].high
            )
            falls_after = (
                point is part.high and after and after[1] is Shape.FALLS and after[0].low <= point <= after[0].low
            )
            if not (falls_before or falls_after):
                points.append(point)
        return _merged(points, self.objective.tolerance)

    def _parts(self, piece: Piece) -> list[tuple[Piece, Shape]]:
        """Parts of known shape, which hold every point that may be a global minimiser."""
        objective, parts, queue = self.objective, list[tuple[Piece, Shape]](), deque([piece])
        for _ in range(objective.max_boxes):
            if not queue:
                return parts
            self.deadline.check()
            part = queue.popleft()
            if part.is_atom or _is_tiny(part.low, part.high, objective.tolerance):
                parts.append((part, Shape.TINY))
            elif self.best.is_finite() and objective.exceeds(part, self.best):
                continue
            elif objective.is_basin(part):
                parts.append((part, Shape.BASIN))
            elif trend := objective.trend(part):
                parts.append((part, Shape(trend)))
            else:
                halves = part.halves()
                self.measured(halves[0].high)
                queue.extend(halves)
        raise Undecided(f"the divergence could not be bounded on {queue[-1].math().text}; it may have endless minima")

    def _minimiser(self, part: Piece, shape: Shape) -> Point:
        if shape is Shape.BASIN:
            return self._bottom(part)
        if shape is Shape.TINY and not part.is_atom:
            return Point(part.range.ball)
        return part.high if shape is Shape.FALLS else part.low

    def _integer_minimisers(self, part: Piece, shape: Shape) -> list[Point]:
        point = self._minimiser(part, shape)
        if point is part.low or point is part.high:
            return [point]
        return [near for near in map(Point.of, range(point.below // 1, point.above // 1 + 2)) if near in part]

    def _bottom(self, basin: Piece) -> Point:
        """Walk downhill until the slope turns, and close in on its zero."""
        here, slope = self._sloping(between(basin.low, basin.high).below)
        if not slope.sign:
            return self._enclosed(here, basin)
        end, inner = (basin.low, basin.low.above) if slope.sign > 0 else (basin.high, basin.high.below)
        if end.finite and (at_end := self.objective.slope(inner)).finite and at_end.sign == slope.sign:
            return end if end.rational is not None else self._enclosed(inner, basin)
        if (
            end.finite
            and at_end.finite
            and not at_end.sign
            and (found := attempt(lambda: self._enclosed(inner, basin)))
        ):
            return found
        for _ in range(MAX_STEPS):
            ahead = between(end, Point.of(here)) if slope.sign > 0 else between(Point.of(here), end)
            there, beyond = self._sloping(ahead.below)
            if beyond.sign != slope.sign:
                return self._enclosed(self._root(here, slope, there, beyond) if beyond.sign else there, basin)
            here, slope = there, beyond
            if end.finite and abs(inner - here) <= self.objective.tolerance * max(abs(inner), SMALL):
                break
        return Point(end.ball.union(ball(here))) if end.finite else Point(INFINITE * end.ball.sgn())

    def _sloping(self, at: Fraction) -> tuple[Fraction, Range]:
        """The point and the slope there; or a point next to it, if the slope touches zero without changing sign."""
        if not (slope := self.objective.slope(at)).sign:
            step = max(abs(at), SMALL) * Fraction(1, 10**6)
            before, after = self.objective.slope(at - step), self.objective.slope(at + step)
            if before.sign == after.sign != 0:
                return (at - step, before) if before.sign > 0 else (at + step, after)
        return at, slope

    def _root(self, a: Fraction, at_a: Range, b: Fraction, at_b: Range) -> Fraction:
        """The Illinois method, on a bracket. A simple rational is tried as soon as the iterates come near one."""
        fa, fb = at_a.ball.mid(), at_b.ball.mid()
        for _ in range(MAX_STEPS):
            c = fraction(ball(b) - fb * ball(b - a) / (fb - fa))
            if abs(c - b) <= self.objective.tolerance * abs(c) / 8:
                return c
            if (guess := simplest(c - abs(c - b) / 50, c + abs(c - b) / 50)) != b and min(a, b) < guess < max(a, b):
                c = guess if guess.denominator < 1000 else c
            slope = self.objective.slope(c)
            if not slope.sign:
                return c
            a, fa = (a, fa / 2) if (slope.sign > 0) == (fb > 0) else (b, fb)
            b, fb = c, slope.ball.mid()
        return b

    def _enclosed(self, near: Fraction, basin: Piece) -> Point:
        """A ball about `near`, with the slope negative at its left end and positive at its right."""
        radius = self.objective.tolerance * max(abs(near), SMALL)
        for _ in range(5):
            low, high = near - radius, near + radius
            if (low <= basin.low.above or self.objective.slope(low).sign < 0) and (
                high >= basin.high.below or self.objective.slope(high).sign > 0
            ):
                return Point(Range.of(ball(low).union(ball(high))).meet(basin.range).ball)
            radius *= 30
        raise Undecided(
            f"the divergence is too flat near {float(near):.6g} to locate its minimum, which may not be unique"
        )


def _is_tiny(low: Point, high: Point, tolerance: Fraction) -> bool:
    return low.finite and high.finite and high.above - low.below <= tolerance * max(abs(low.below), SMALL)


def _merged(points: list[Point], tolerance: Fraction) -> list[Point]:
    """Points that the search cannot tell apart count as one."""
    merged = points[:1]
    for point in points[1:]:
        last = merged[-1]
        if not _is_tiny(last, point, 10**7 * tolerance):
            merged.append(point)
        elif last.exact is None or last.exact != point.exact:
            merged[-1] = Point(last.ball.union(point.ball))
    return merged
