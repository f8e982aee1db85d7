"""A sufficient n for a model with no more structure than smoothness, whatever the truth.

Cover the outside with cells. On a short cell, the log-likelihood is at most its value at an end, plus a slack that
its curvature bounds. On a long one it is below Wald's envelope. Compare both with an anchor: a short interval inside
the neighbourhood. That leaves finitely many running means, each of which must stay below a level.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import sympy
from flint import arb

from proofs_check.balls import ball
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.points import Point, simplest
from symcons.bayes.projection.ranges import WHOLE, ZERO, Range, bounds
from symcons.bayes.projection.risk import FAR_OUT
from symcons.bayes.projection.search import SECONDS
from symcons.bayes.projection.signs import cut, is_analytic
from symcons.bayes.projection.support import Piece, hull
from symcons.bayes.sample_size.deviations import Deviations, deviations
from symcons.bayes.sample_size.result import Goal
from symcons.bayes.sample_size.thresholds import least_integer
from symcons.errors import Undecided
from symcons.results.limits import Deadline

MAX_CELLS = 400
SLACK_SHARE = 6  # a cell's slack is at most its lead over this
TYPICAL_STRETCH = 4
FLOOR = -50  # of the envelope, so that its moments are finite

Chance = Callable[[int, arb, arb], arb]  # from n, the lead that is needed, and the stretch: that a cell is not behind


class Slack(NamedTuple):
    """The mean log-likelihood on a cell strays from its chord by `sure + stretch*random` at most.

    By Cantelli's inequality, that fails at some n >= m with a chance of 1/(1 + m (stretch - 1)^2) at most.
    """

    sure: arb = ZERO
    random: arb = ZERO

    def at(self, stretch: Any) -> arb:
        return self.sure + stretch * self.random


class Cover:
    def __init__(self, around: Neighbourhood, goal: Goal) -> None:
        self.around, self.truth, self.likelihood = around, around.landscape.truth, around.landscape.likelihood
        self.deadline = Deadline(SECONDS)
        self.goal, self.negligible = goal, float(goal.alpha) / 1000
        self.gap, self.slacks = around.gap.min(arb(1)), list[Slack]()
        self.curvature = self.likelihood.log_density.diff(self.likelihood.parameter, 2)
        self.ratio, self.loss = cache(self._ratio), cache(self._loss)

    def sample_size(self) -> int:
        """The far pieces on each side of the first projection have their own anchor, and half of delta."""
        goal = self.goal
        centre, core = self.around.landscape.points[0], hull(self.around.sublevel(self.gap / 4, accuracy=0.2))
        sides = [(sign, [p for p in self.around.far if (centre < p.low) == (sign > 0)]) for sign in (-1, 1)]
        odds = ball(goal.delta / (1 - goal.delta)) / 2
        chances = [self._side(_anchors(centre, core, sign), pieces, odds) for sign, pieces in sides if pieces]
        spare = ball(goal.alpha) / 5 if (count := sum(slack.random > 0 for slack in self.slacks)) else ZERO

        def enough(n: int) -> bool:
            stretch = 1 + (count / (n * spare)).sqrt() if count else ZERO
            return bool(sum(chance(n, stretch) for chance in chances) + spare <= ball(goal.alpha))

        return least_integer(enough, int(20 / float(self.gap)))

    def _side(self, anchors: Iterable[tuple[Any, Any]], pieces: list[Piece], odds: arb) -> Callable[[int, arb], arb]:
        """The anchor runs from its `outer` end, with which the cells are compared, to its `inner` end."""
        for outer, inner in anchors:
            span = hull([Piece(end, end) for end in map(Point.of, (outer, inner))])
            weight, own = self.around.prior_mass([span]).lower(), self._slack(span, sign=1)
            if weight > 0 and own.at(TYPICAL_STRETCH) < self.gap / SLACK_SHARE:
                break
        else:
            raise Undecided("no short interval with prior mass and a bounded curvature was found near the projection")
        self.slacks.append(own)
        handicap = (self.around.prior_mass(pieces).upper() / (odds * weight)).log().max(ZERO)
        cells, dip = self._cells(pieces, outer), self.ratio(outer, inner)

        def chance(n: int, stretch: arb) -> arb:
            allowance = (dip.mean + 4 * (dip.variance / n).sqrt()).max(ZERO).upper()
            lead = handicap / n + allowance + own.at(stretch)
            dips = dip.chance(n, allowance - dip.mean) if outer != inner else ZERO
            return dips + sum(cell(n, lead, stretch) for cell in cells)

        return chance

    def _cells(self, pieces: list[Piece], anchor: Any) -> list[Chance]:
        """An end that two cells share counts once, with the larger slack."""
        cells: list[Chance] = []
        ends: dict[Any, list[Slack]] = {}
        queue = [part for piece in pieces for part in cut(_widened(piece), self.likelihood.singular_points)]
        for _ in range(MAX_CELLS):
            if not queue:
                return cells + [self._end(end, anchor, slacks) for end, slacks in ends.items()]
            self.deadline.check()
            piece = queue.pop()
            if not piece.is_atom and (enveloped := self._enveloped(piece, anchor)):
                cells.append(enveloped)
            elif slack := self._small_slack(piece, anchor):
                self.slacks.append(slack)
                for end in {piece.low.exact, piece.high.exact}:
                    ends.setdefault(end, []).append(slack)
            else:
                queue += piece.halves()
        raise Undecided(f"the likelihood could not be bounded on {queue[-1].math().text}")

    def _end(self, end: Any, anchor: Any, slacks: list[Slack]) -> Chance:
        if not self.around.landscape.feasible.holds(Point.of(end)):
            survival = self.around.survival(Point.of(end)).upper()
            return lambda n, lead, stretch: survival**n
        ratio = self.ratio(end, anchor)
        return lambda n, lead, stretch: ratio.chance(
            n, -ratio.mean - lead - max(slack.at(stretch).upper() for slack in slacks), self.negligible
        )

    def _small_slack(self, piece: Piece, anchor: Any) -> Slack | None:
        if piece.is_atom:
            return Slack()
        if not (piece.range.finite and (slack := self._slack(piece, sign=-1)).at(1).is_finite()):
            return None
        ends = (self.ratio(end.exact, anchor) for end in (piece.low, piece.high))
        return slack if all(SLACK_SHARE * slack.at(TYPICAL_STRETCH) < -end.mean for end in ends) else None

    def _slack(self, piece: Piece, sign: int) -> Slack:
        """Below the chord for `sign` 1, and above it for -1: from a bound on the curvature, or on its mean square."""
        if piece.is_atom:
            return Slack()
        theta = self.likelihood.parameter
        if self.likelihood.moves or not (is_analytic(self.likelihood.log_density, theta) and self.likelihood.is_finite):
            raise Undecided("the log-density is neither concave nor smooth in the parameter")
        square = (piece.range.high - piece.range.low) ** 2
        curvatures = self.likelihood.part_curvatures if sign < 0 else [self.curvature]
        box = {**self.likelihood.box, theta: piece.range}
        if (most := max(bounds(sign * curvature, box).high for curvature in curvatures)).is_finite():
            return Slack(sure=most.max(ZERO) * square / 8)
        return Slack(random=self._root_mean_square(self.curvature, piece.range) * square / 4)

    def _root_mean_square(self, expr: Any, where: Range) -> arb:
        """At every parameter in the range: as a whole, or else term by term, by Minkowski's inequality."""
        theta, x = self.likelihood.parameter, self.likelihood.x
        mean = self.truth.rough_mean(expr**2, x, {theta: where.ball}, 2) if expr.has(x) else WHOLE
        if mean.finite:
            return mean.high.sqrt()
        if expr.is_Add:
            return sum(self._root_mean_square(term, where) for term in expr.args)
        return self.truth.stepped_mean(lambda cell: bounds(expr**2, {theta: where, x: cell})).high.sqrt()

    def _enveloped(self, piece: Piece, anchor: Any) -> Chance | None:
        """If the envelope is behind the anchor by many of their standard deviations, or if no better will come."""
        theta, x, value = self.likelihood.parameter, self.likelihood.x, sympy.Dummy(real=True)
        is_last = not piece.range.finite and min(map(abs, piece.range)) > FAR_OUT

        def top(cell: Range) -> Range:
            return Range.of(max(self.likelihood.envelope.top({theta: piece.range, x: cell}), arb(FLOOR)))

        steps = [(top(cell), share) for cell, share in self.truth.cells(fine=is_last)]

        def average(expr: Any) -> arb:
            return sum(bounds(expr, {value: height}).ball * share for height, share in steps)

        both = Deviations(value, average), self.loss(anchor)
        if not (behind := -both[0].mean - both[1].mean) > 0:
            return None
        spreads = [part.variance.sqrt() + 1e-3 for part in both]
        if not (behind**2 > 2 * self.gap * sum(spreads) ** 2 or is_last):
            return None
        shares = [spread / sum(spreads) for spread in spreads]
        return lambda n, lead, stretch: sum(
            part.chance(n, (behind - lead) * share, self.negligible) for part, share in zip(both, shares)
        )

    def _ratio(self, point: Any, anchor: Any) -> Deviations:
        return deviations(self.likelihood.log_ratio(Point.of(point), Point.of(anchor)), self.likelihood.x, self.truth)

    def _loss(self, anchor: Any) -> Deviations:
        loss = -self.likelihood.log_density.subs(self.likelihood.parameter, anchor)
        return deviations(loss, self.likelihood.x, self.truth)


def _anchors(centre: Point, core: Piece, sign: int) -> list[tuple[Any, Any]]:
    """Ever shorter intervals at the core's end on this side, or on the other if there is no room."""
    if core.is_atom:
        return [(core.low.exact, core.low.exact)]
    ends = [core.high.below, core.low.above][::sign]
    outer = next(end for end in ends if abs(end - centre.below) > abs(ends[0] - ends[1]) / 100)
    inners = (simplest(*sorted(outer + (centre.below - outer) / (k * 5**step) for k in (4, 6))) for step in range(4))
    return [(sympy.Rational(outer), sympy.Rational(inner)) for inner in inners]


def _widened(piece: Piece) -> Piece:
    """With exact ends."""
    room = Fraction(1, 10**6) * min(piece.high.below - piece.low.above, 1)
    low, high = piece.low, piece.high
    low = low if low.exact is not None else Point.of(simplest(low.below - room, low.below))
    high = high if high.exact is not None else Point.of(simplest(high.above, high.above + room))
    return piece if piece.is_atom else Piece(low, high, piece.integers)
