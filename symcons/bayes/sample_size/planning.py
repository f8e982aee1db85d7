"""The choice of a method for a one-parameter exponential family."""

from functools import cached_property

from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.sample_size.exact import Progress, at_all_n, at_each_n
from symcons.bayes.sample_size.good_totals import GoodTotals
from symcons.bayes.sample_size.monotone import MonotoneBound
from symcons.bayes.sample_size.result import Goal, SampleSize
from symcons.bayes.sample_size.sums import Sums, sums_of

# The largest sufficient n below which the least one is searched for, at each n and at all n.
BETA_LIMITS = (2_000_000, 60_000)
CONJUGATE_LIMITS = (100_000, 3_000)
OTHER_LIMITS = (1_500, 0)
MONOTONE = "a bound on the posterior's tails that falls with n"
EXHAUSTIVE = "the exact law of the sample's total"


class Planner:
    """Keeps what several goals can share."""

    def __init__(self, around: Neighbourhood) -> None:
        assert around.family
        self.around, self.family = around, around.family
        self.bound = MonotoneBound(self.family, around)
        self._cutoffs: dict[Goal, int] = {}
        self._fixed: dict[Goal, tuple[int, str]] = {}

    @cached_property
    def sums(self) -> Sums | None:
        return sums_of(self.family, self.around.landscape.truth)

    def sufficient(self, goal: Goal) -> SampleSize:
        key = Goal(goal.alpha, goal.delta, False)
        if key not in self._cutoffs:
            start = 1 + int(4 / max(float(self.around.gap), 1e-14))
            self._cutoffs[key] = self.bound.sample_size(goal.alpha, goal.delta, start)
        return SampleSize(self._cutoffs[key], self._cutoffs[key] == 1, goal, MONOTONE)

    def least(self, goal: Goal, progress: Progress) -> SampleSize:
        """Exact where the search is possible, and short enough."""
        sufficient, sums = self.sufficient(goal), self.sums
        if sums is None or (goal.simultaneous and not sums.discrete):
            return sufficient
        totals = GoodTotals(self.around, sums, goal.delta)
        limit = (BETA_LIMITS if totals.walks else CONJUGATE_LIMITS if totals.conjugate else OTHER_LIMITS)[
            goal.simultaneous
        ]
        if sufficient.n > limit:
            return sufficient
        key = Goal(goal.alpha, goal.delta, False)
        if key not in self._fixed:
            self._fixed[key] = at_each_n(totals, sufficient.n, goal.alpha, progress)
        n, doubt = self._fixed[key]
        if goal.simultaneous:
            n, own_doubt = at_all_n(totals, self.bound, range(n, sufficient.n), goal.alpha, goal.delta, progress)
            doubt = own_doubt or doubt
        return SampleSize(n, not doubt, goal, EXHAUSTIVE, doubt)
