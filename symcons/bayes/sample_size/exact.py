"""The least n from which the guarantee holds, given an n from which it is known to hold."""

import math
from collections.abc import Callable
from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from symcons.bayes.sample_size.good_totals import GoodTotals, Span
from symcons.bayes.sample_size.monotone import MonotoneBound
from symcons.bayes.sample_size.sums import Sums
from symcons.bayes.sample_size.thresholds import least_integer
from symcons.distributions.laws import Named
from symcons.errors import Undecided
from symcons.numerics.masses import mass

Progress = Callable[[int, int], None]
LONGEST = 15  # horizon, as a multiple of the sufficient n
ROUNDING = 2.0**-52


def _missing(law: Named, low: Fraction | float, high: Fraction | float) -> arb:
    return mass(law, low, high, digits=12, outside=True).ball if low <= high else arb(1)


def fails(totals: GoodTotals, n: int, alpha: Fraction) -> bool:
    """Whether, at this n, the mass outside is above delta with a probability above alpha."""
    sums, allowed = totals.sums, ball(alpha)
    law = sums.law(n)
    step = 1 if sums.discrete else Fraction(2) ** math.floor(math.log2(sums.sd * math.sqrt(n) / 32))
    for _ in range(1 if sums.discrete else 8):
        low, high = totals.span(n, step)
        if _missing(law, low * step, high * step) <= allowed:
            return False
        first, last = sums.limits(n, step)
        slack = 0 if sums.discrete else 1 if low <= high else 2
        widest = (
            -math.inf if low <= first else (low - slack) * step,
            math.inf if high >= last else (high + slack) * step,
        )
        if _missing(law, *widest) > allowed:
            return True
        step = Fraction(step, 16)
    raise Undecided(f"at n = {n}, the probability of failure could not be told from alpha")


def at_each_n(totals: GoodTotals, cutoff: int, alpha: Fraction, progress: Progress) -> tuple[int, str]:
    """The sample size, and why it may not be the least. The chance of failure is not monotone: no n is skipped."""
    for n in range(cutoff - 1, 0, -1):
        progress(cutoff - n, max(cutoff // 4, cutoff - n + 1))
        try:
            if fails(totals, n, alpha):
                return n + 1, ""
        except Undecided as tie:
            return n + 1, str(tie)
    return 1, ""


def at_all_n(
    totals: GoodTotals, bound: MonotoneBound, known: range, alpha: Fraction, delta: Fraction, progress: Progress
) -> tuple[int, str]:
    """For a truth on the integers. The answer is known to be from `known.start` to `known.stop`."""
    spans: dict[int, Span] = {}
    best, allowed = known.stop, ball(alpha)
    for beyond in (alpha / (30 * known.stop), alpha / (30_000 * known.stop)):
        horizon = bound.sample_size(beyond, delta, known.stop)
        if horizon > LONGEST * known.stop + 1000:
            return best, "the chance of a late failure falls too slowly"
        try:
            for n in range(horizon, known.start - 1, -1):
                progress(horizon - n, horizon - known.start)
                spans[n] = spans.get(n) or totals.span(n)
        except Undecided as tie:
            return best, str(tie)
        paths = _Paths(totals.sums, spans, known, horizon)

        def enough(extra: int, paths: _Paths = paths, beyond: Fraction = beyond) -> bool:
            m = known.start - 1 + extra
            return m >= known.stop or bool(paths.failure(m) + ball(beyond) <= allowed)

        best = known.start - 1 + least_integer(enough)
        if best == known.start or paths.failure(best - 1) > allowed:
            return best, ""
    return best, f"from n = {best - 1}, the probability of failure could not be told from alpha"


class _Paths:
    """The chance that the total is good at every n up to the horizon, by a backward recursion in floats.

    All terms are positive, so each step adds a known rounding error at most.
    """

    def __init__(self, sums: Sums, spans: dict[int, Span], starts: range, horizon: int) -> None:
        import numpy

        self.sums, self.spans, self.survival = sums, spans, {}
        draws = range(sums.limits(1, 1)[1] + 1)
        kernel = numpy.array([float(mass(sums.draw, k, k, digits=18).ball) for k in draws])
        # Draws and totals beyond the limits count as failures, though they may not be.
        unseen = _missing(sums.draw, 0, draws[-1]) + _missing_totals(sums, starts.start, horizon, spans)
        self.error = arb(0, 1) * horizon * (unseen + (len(draws) + 4) * ROUNDING)
        survival = numpy.ones(_size(spans[horizon]))
        for n in range(horizon - 1, starts.start - 1, -1):
            (low, _), (next_low, _) = spans[n], spans[n + 1]
            reached = numpy.zeros(_size(spans[n]) + len(draws) - 1)
            kept = survival[max(low - next_low, 0) :][: max(len(reached) - max(next_low - low, 0), 0)]
            reached[max(next_low - low, 0) :][: len(kept)] = kept
            survival = numpy.correlate(reached, kernel) if _size(spans[n]) else reached[:0]
            if n in starts:
                self.survival[n] = survival

    def failure(self, m: int) -> arb:
        """The probability of a bad total at some n from m to the horizon."""
        law = self.sums.law(m)
        totals = enumerate(self.survival[m].tolist(), self.spans[m].low)
        return 1 - sum(mass(law, total, total, digits=18).ball * value for total, value in totals) + self.error


def _size(span: Span) -> int:
    return max(span.high - span.low + 1, 0)


def _missing_totals(sums: Sums, start: int, horizon: int, spans: dict[int, Span]) -> arb:
    """The greatest chance, over the n whose good totals reach a limit, that the total lies beyond it."""
    worst = arb(0)
    for n in range(start, horizon + 1):
        first, last = sums.limits(n, 1)
        if spans[n].low <= first > n * sums.least or spans[n].high >= last < n * sums.most:
            worst = worst.max(_missing(sums.law(n), first, last))
    return worst
