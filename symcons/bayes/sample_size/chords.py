"""A sufficient n when the log-density is concave in a function of the parameter, whatever the truth.

Draw the chord of the log-likelihood from an inner point to an edge of the neighbourhood. The log-likelihood is above
that line between the two, and below it beyond the edge. So one statistic, the chord's slope, bounds the whole tail.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from symcons.bayes.attempts import attempt
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.points import Point, simplest
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.support import Piece, hull
from symcons.bayes.sample_size.deviations import deviations
from symcons.bayes.sample_size.result import Goal
from symcons.bayes.sample_size.tails import Line, prior_cells, side_of
from symcons.bayes.sample_size.thresholds import least_integer
from symcons.errors import Undecided

Chance = Callable[[int], arb]  # that a tail is too heavy at some n from this one on


def by_chords(around: Neighbourhood, goal: Goal) -> int:
    """Chords from halfway weigh each tail against its own part of the neighbourhood, so each may have all of delta.

    Where the prior has little mass there, chords across the projection do better.
    """
    landscape = around.landscape
    nearest = {-1: landscape.points[0], 1: landscape.points[-1]}
    if any(nearest[-1] < piece.low < nearest[1] for piece in around.far):
        raise Undecided("the prior has mass between the neighbourhoods of two projections")
    chorded = {sign: edge for sign, edge in around.sides.items() if landscape.feasible.holds(edge)}
    # One observation that an edge cannot give rules out everything beyond it.
    survivals = [around.survival(around.nearer(edge)).upper() for s, edge in around.sides.items() if s not in chorded]

    def size(inner: dict[int, Point], delta: Fraction) -> int:
        cells = prior_cells(around, inner.values()) if chorded else []
        tails = [_tail(around, sign, inner[sign], cells, delta) for sign in chorded]
        return least_integer(
            lambda n: sum(tail(n) for tail in tails) + sum(chance**n for chance in survivals) <= ball(goal.alpha)
        )

    def halfway(sign: int) -> Point:
        centre, edge = nearest[sign].below, chorded[sign].below
        return Point.of(simplest(*sorted(centre + (edge - centre) * Fraction(k, 1000) for k in (495, 499))))

    sizes = [attempt(lambda: size({sign: halfway(sign) for sign in chorded}, goal.delta))]
    if chorded:
        core = hull(around.sublevel(around.gap.min(arb(1)) / 50, accuracy=0.3))
        across = {1: core.low, -1: core.high}
        sizes.append(attempt(lambda: size(across, goal.delta / len(chorded))))
    if not any(sizes):
        raise Undecided("no chord of the log-likelihood was found that bounds the tails")
    return min(filter(None, sizes))


def _tail(around: Neighbourhood, sign: int, inner: Point, cells: list[tuple[Piece, arb]], delta: Fraction) -> Chance:
    likelihood, edge = around.landscape.likelihood, around.nearer(around.sides[sign])
    assert likelihood.concavity
    scale = likelihood.concavity.scale
    if inner.exact is None or not around.landscape.feasible.holds(inner):
        raise Undecided("the chord has no inner end")
    statistic = deviations(likelihood.log_ratio(edge, inner), likelihood.x, around.landscape.truth)
    start, end = (bounds(scale, {likelihood.parameter: point.range}).ball for point in (inner, edge))

    def line(point: Point) -> Line | None:
        slope = (bounds(scale, {likelihood.parameter: point.range}).ball - end) / (end - start)
        on_chord = slope > -1 or (point.exact is not None and point.exact == inner.exact)
        return Line(slope, -slope * statistic.mean) if on_chord and slope.is_finite() else None

    side = side_of(sign, around.sides[sign], cells, line, -statistic.mean)
    if not (side.near and statistic.mean < 0):
        raise Undecided("the prior has no mass along the chord, or the divergence does not rise along it")
    plan = side.in_floats()

    def chance(n: int) -> arb:
        level = arb(plan.level(n, float(delta)))
        return statistic.chance(n, level) if side.tail(n, level) <= ball(delta) else arb(1)

    return chance
