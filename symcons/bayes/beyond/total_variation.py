"""The total variation distance from a posterior to a normal law, as the mass by which the posterior exceeds it.

The log ratio of the two densities is bounded on cells by its Taylor polynomial, since its terms nearly cancel. Where it
is positive, the two masses are subtracted. Cells around its zeros, and the far tails, are charged to the error.
"""

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from flint import arb, fmpq

from proofs_check.terms import Term
from symcons.bayes.beyond.inputs import exact
from symcons.bayes.beyond.maximum_likelihood import derivatives, log_likelihood
from symcons.bayes.posterior import Posterior
from symcons.bayes.projection.points import fraction
from symcons.errors import Undecided
from symcons.numerics.algebra import ZERO, add, collected, logabs, mul
from symcons.numerics.arithmetic import POINTS, hull
from symcons.numerics.kinks import smooth_pieces
from symcons.numerics.masses import mass_ball, method_for
from symcons.numerics.measures import measure_of
from symcons.numerics.programs import Program, Runner, Within
from symcons.numerics.ranges import RANGES
from symcons.numerics.reals import Real, ball_of, compare

MAX_CELLS = 50_000
ROUGH_BITS = 6
Interval = tuple[fmpq, fmpq]


class Comparison:
    """Create and use it inside `precision`. The distance is found to about 2^-goal, absolutely."""

    def __init__(self, posterior: Posterior, mean: arb, sd: arb, goal: int) -> None:
        self.posterior, self.mean, self.sd, self.goal = posterior, mean, sd, goal
        self.method, self.tolerance = method_for(posterior), arb(2) ** -(goal + 5)
        self.peak = 1 / (sd * (2 * arb.pi()).sqrt())
        self.error = arb(0)

    def distance(self) -> arb:
        excess = arb(0)
        for log_density, low, high in self._pieces():
            for start, stop in _joined(self._positive_cells(log_density, *self._window(low, high))):
                excess += mass_ball(self.method, start, stop, False, self.goal + 4) - self._normal_mass(start, stop)
        return excess.union(excess + self.error).nonnegative_part()

    def _pieces(self) -> Iterator[tuple[Term, Real, Real]]:
        """The posterior's log density, on each range where the prior has one smooth formula."""
        prior = measure_of(self.posterior.prior)
        likelihood = add(
            log_likelihood(self.posterior), Within(-self.posterior.update.measure.total(self.goal + 8).log())
        )
        weighted = list(zip(prior.parts, prior.weights(self.goal + 8)))
        ends = sorted((end for part in prior.parts for end in (part.low, part.high)), key=cmp_to_key(compare))
        for low, high in pairwise(ends):
            covering = [(p, w) for p, w in weighted if compare(p.low, low) <= 0 <= compare(p.high, high)]
            if covering and compare(low, high) < 0:
                density = add(*(mul(Within(weight), collected(part.term)) for part, weight in covering))
                for form, start, stop in smooth_pieces(density, low, high):
                    if form != ZERO:
                        yield add(likelihood, logabs(form)), start, stop

    def _window(self, low: Real, high: Real) -> Interval:
        """Rational ends inside a range, beyond which the posterior's mass is charged to the error."""
        return self._edge(low, high, -1), self._edge(high, low, 1)

    def _edge(self, end: Real, other: Real, side: int) -> fmpq:
        for effort in (1, 2, 4, 8, 16, 32, 64):
            reach, gap = self.sd * 16**effort, self.sd * self.tolerance**effort
            candidates = [self.mean + side * reach, *[ball_of(end) - side * gap] * (not isinstance(end, float))]
            point = exact(fraction(min((candidate.mid() for candidate in candidates), key=lambda x: side * x)))
            if compare(point, other) * side <= 0:
                point = exact(fraction(ball_of(other) + side * gap))
            if compare(end, point) * side < 0:
                break
            start, stop = (point, end)[::side]
            beyond = mass_ball(self.method, start, stop, False, ROUGH_BITS)
            if beyond < self.tolerance:
                self.error += beyond
                return point
        raise Undecided("the posterior's tail could not be made negligible")

    def _positive_cells(self, log_density: Term, low: fmpq, high: fmpq) -> Iterator[Interval]:
        """In ascending order."""
        *terms, last = derivatives(log_density)
        at_point, over_range = Runner(Program(terms), POINTS), Runner(Program([last]), RANGES)
        cells = [(low, high)] * (low < high)
        for _ in range(MAX_CELLS):
            if not cells:
                return
            low, high = cells.pop()
            middle, radius = (low + high) / 2, arb((high - low) / 2)
            jet, remainder = at_point(arb(middle)), over_range((arb(low), arb(high)))
            ratio = (
                self._log_ratio([*jet, hull(*remainder[0])], arb(middle), radius) if jet and remainder else arb.nan()
            )
            if ratio > 0:
                yield low, high
            elif ratio < 0:
                continue
            elif ratio < 1 and (slip := 2 * radius * self.peak * ratio.upper().expm1()) < self.tolerance:
                self.error += slip
            else:
                cells += [(middle, high), (low, middle)]
        raise Undecided("the points where the posterior crosses the normal density could not be isolated")

    def _log_ratio(self, jet: list[arb], middle: arb, radius: arb) -> arb:
        """From the log posterior's derivatives: the last over the whole cell, the others at its middle."""
        z, step, total = (middle - self.mean) / self.sd, arb(0, radius.upper()), arb(0)
        normal = [self.peak.log() - z * z / 2, -z / self.sd, -(self.sd**-2), arb(0)]
        for order in reversed(range(len(jet))):
            total = jet[order] - normal[order] + step * total / (order + 1)
        return total

    def _normal_mass(self, low: fmpq, high: fmpq) -> arb:
        below, above = (((arb(end) - self.mean) / (self.sd * arb(2).sqrt())).erf() for end in (low, high))
        return (above - below) / 2


def _joined(cells: Iterator[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for low, high in cells:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == low else low, high))
    return joined
