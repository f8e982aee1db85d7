"""A bound W on one tail of the posterior that, once it holds, holds at every later n.

Compare the likelihood with its value at the neighbourhood's edge. While the sample mean of a statistic stays below a
level, the tail's integral falls with n, and the integral over the parameters that beat the edge rises.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb

from proofs_check.balls import enclose
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece, components, restricted
from symcons.bayes.projection.weighing import mass_on
from symcons.bayes.sample_size.thresholds import last_true

FINE_CELLS = 60  # on each side of a projection
GROWTH = Fraction(5, 4)


class Line(NamedTuple):
    """The mean log-likelihood at a parameter, less that at the edge. It is linear in the sample mean t of a
    statistic, counted from the truth's mean: exactly, or as a bound that is upper beyond the edge and lower inside.
    """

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

    def level(self, n: int, delta: float) -> float:
        """How far t may go, in floats."""
        return last_true(lambda t: self.tail(n, t) <= delta * (1 - 1e-6), 0.0, self.limit, 14)

    def in_floats(self) -> "Side":
        def rounded(cells: Sequence[Cell]) -> list[Cell]:
            return [Cell(float(weight), tuple(Line(*map(float, end)) for end in ends)) for weight, ends in cells]

        return Side(float(self.limit), rounded(self.far), rounded(self.near), math.exp, min)


def side_of(
    sign: int, edge: Point, cells: Sequence[tuple[Piece, arb]], line: Callable[[Point], Line | None], limit: arb
) -> Side:
    """The tail below the edge for `sign` -1, and above it for 1. `line` is None where nothing is known."""
    far, near = [], []
    for piece, mass in (cell for cell in cells if not cell[1].is_zero()):
        inner = piece.low if sign > 0 else piece.high
        if (edge <= inner) if sign > 0 else (inner <= edge):
            far.append(Cell(mass.upper().log(), (line(inner) or Line(arb(0), arb(0)),)))
        elif mass > 0 and (first := line(piece.low)) and (second := line(piece.high)):
            near.append(Cell(mass.lower().log(), (first, second)))
    return Side(limit, far, near)


def prior_cells(around: Neighbourhood, cuts: Iterable[Point] = ()) -> list[tuple[Piece, arb]]:
    """Fine around the projections and next to the edges, and ever coarser further out."""
    marks = {cut.rational for cut in cuts if cut.rational is not None}
    step = around.eps / FINE_CELLS
    offsets = [step * k for k in range(FINE_CELLS)]
    outward = [step * (GROWTH**k - 1) for k in range(1, 32)]
    for centre in around.landscape.points:
        near = Fraction(centre.below).limit_denominator(10**30)
        marks |= {near + sign * d for sign in (-1, 1) for d in (*offsets, *(around.eps + d for d in outward))}
    for sign, edge in around.sides.items():
        marks |= {edge.below + sign * d for d in outward} if edge.rational is not None else set()
    points = [
        point for point in map(Point.of, sorted(marks)) if not any(point.ball.overlaps(e.ball) for e in around.edges)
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


def _runs(piece: Piece, marks: list[Point], around: Neighbourhood) -> list[Piece]:
    """A run of integers in parts that share no point, and lie on one side of each edge."""
    if piece.is_atom:
        return [piece]
    starts = sorted({math.ceil(mark.below) for mark in marks} | {math.floor(edge.below) + 1 for edge in around.edges})
    lows = [piece.low, *map(Point.of, starts)]
    highs = [*(Point.of(start - 1) for start in starts), piece.high]
    return [part for low, high in zip(lows, highs) for part in restricted([piece], low, high)]
