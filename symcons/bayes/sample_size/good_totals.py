"""For each n, the totals of the sample at which the mass outside the neighbourhood is at most delta.

The likelihood is totally positive in the total and the natural parameter, so that mass falls and then rises with the
total. The good totals are therefore an interval, and the signs at four points certify its ends.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from flint import arb

from proofs_check.balls import ball
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.sample_size.beta_walk import BetaWalk
from symcons.bayes.sample_size.sums import Sums
from symcons.distributions.laws import Distribution, Named
from symcons.errors import Undecided
from symcons.notation.reading import rational

Outside = Callable[[int, Fraction | int], arb]  # the mass outside, from n and the total
DIGITS = (3, 30)  # few are tried first


class Span(NamedTuple):
    """Grid points `low` to `high` are good. With `low > high` none is, and any good total lies between the two."""

    low: int
    high: int


class GoodTotals:
    """Each search starts from the last answer, so it is quick when n moves by one."""

    def __init__(self, around: Neighbourhood, sums: Sums, delta: Fraction) -> None:
        self.around, self.sums, self.delta = around, sums, ball(delta)
        self.conjugate = isinstance(self._posterior(2, Fraction(2 * sums.mean)), Named)
        self.walks = _beta_walks(self) is not None
        self.outside = {side: _beta_walks(self) or self._evaluated for side in (-1, 1)}
        self.last = dict.fromkeys((-1, 1), sums.mean)  # the ends, as sample means

    def _posterior(self, n: int, total: Fraction | int) -> Distribution:
        assert self.around.family
        return self.around.family.posterior(self.around.landscape.prior, n, self.sums.statistic_total(n, total))

    def _evaluated(self, n: int, total: Fraction | int) -> arb:
        law = self._posterior(n, total)
        rough = self.around.outside_mass(law, DIGITS[0])
        return self.around.outside_mass(law, DIGITS[1]) if rough.overlaps(self.delta) else rough

    def _is_good(self, side: int, n: int, total: Fraction | int) -> bool:
        mass = self.outside[side](n, total)
        if mass <= self.delta or mass > self.delta:
            return bool(mass <= self.delta)
        raise Undecided(f"at n = {n} and total {total}, the mass outside could not be told from delta")

    def span(self, n: int, step: Fraction | int = 1) -> Span:
        """On the grid of totals `step` apart, within `sums.limits`."""
        limits = dict(zip((-1, 1), self.sums.limits(n, step)))
        guesses = {side: min(max(round(mean * n / step), limits[-1]), limits[1]) for side, mean in self.last.items()}
        ends = {side: self._end(side, n, step, guesses[side], guesses[-side], limits[side]) for side in (-1, 1)}
        if None in ends.values():
            best = _lowest(
                lambda k: self.around.outside_mass(self._posterior(n, k * step), DIGITS[1]),
                sum(guesses.values()) // 2,
                limits[-1],
                limits[1],
            )
            if not self._is_good(1, n, best * step):
                return Span(best + 1, best - 1)
            ends = {side: self._end(side, n, step, best, best, limits[side]) for side in (-1, 1)}
        low, high = (end for end in ends.values() if end is not None)
        self.last = {-1: float((low - 0.5) * step / n), 1: float((high + 0.5) * step / n)}
        return Span(low, high)

    def _end(self, side: int, n: int, step: Fraction | int, guess: int, inner: int, limit: int) -> int | None:
        """The last good point on one side, by doubling steps and bisection. None if none is met as far as `inner`."""
        starts_good = self._is_good(side, n, guess * step)
        way, stop = (side, limit) if starts_good else (-side, inner)
        here, stride = guess, 1
        while way * (stop - here) > 0:
            there = here + way * min(stride, abs(stop - here))
            if self._is_good(side, n, there * step) != starts_good:
                good, bad = (here, there) if starts_good else (there, here)
                while abs(good - bad) > 1:
                    middle = (good + bad) // 2
                    good, bad = (middle, bad) if self._is_good(side, n, middle * step) else (good, middle)
                return good
            here, stride = there, 2 * stride
        return limit if starts_good else None


def _lowest(values: Callable[[int], arb], start: int, low: int, high: int) -> int:
    """Where a sequence that falls and then rises is least."""
    values = cache(values)

    def rises(k: int) -> bool:
        if values(k).overlaps(values(k + 1)) and not values(k) < 0.99:
            return k > start  # far out, the mass is 1 to all digits
        return not values(k + 1) < values(k)

    first, last = low, high
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if rises(middle) else (middle + 1, high)
    if not all(
        values(k) > values(low) or values(k).overlaps(values(low)) and values(k) < 0.99
        for k in (low - 1, low + 1)
        if first <= k <= last
    ):
        raise Undecided("the total with the least mass outside could not be located")
    return low


def _beta_walks(totals: GoodTotals) -> Outside | None:
    """For a Beta posterior whose parameters move by whole steps with n and the total."""
    around = totals.around
    laws = [totals._posterior(n, total) for n, total in ((1, 0), (1, 1), (2, 0))] if totals.sums.discrete else []
    values = [
        rational(term)
        for law in laws
        if isinstance(law, Named) and law.family == "Beta"
        for term in law.parameters.values()
    ]
    edges = [(side, edge.rational) for side, edge in around.sides.items()]
    if len(values) != 6 or None in values or any(x is None for _, x in edges):
        return None
    a, b, *others = (Fraction(value or 0) for value in values)
    moves = [value - origin for value, origin in zip(others, (a, b, a, b))]
    if any(move.denominator != 1 for move in moves):
        return None
    a_total, b_total, a_n, b_n = map(math.trunc, moves)
    walks = [(side, BetaWalk(a, b, Fraction(x or 0))) for side, x in edges]

    def outside(n: int, total: Fraction | int) -> arb:
        i, j = a_n * (n - 1) + a_total * int(total), b_n * (n - 1) + b_total * int(total)
        return sum(walk.below(i, j) if side < 0 else 1 - walk.below(i, j) for side, walk in walks)

    return outside
