"""The analysis of a model with one parameter."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from flint import arb

from symcons.bayes.attempts import in_balls
from symcons.bayes.base import Analysis, enclosed
from symcons.bayes.coverage import limiting_coverage
from symcons.bayes.exponential_tests import ExponentialTest, constructed_tests
from symcons.bayes.moments import BY_MEANS, MAX_STATISTICS, Moments
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece, hull, inside
from symcons.bayes.sample_size.result import Goal, SampleSize
from symcons.calculus.divergences import kl
from symcons.distributions.laws import Distribution
from symcons.errors import Undecided
from symcons.notation.reading import as_term
from symcons.results.enclosure import Enclosure

if TYPE_CHECKING:
    from symcons.bayes.data.path import Path
    from symcons.bayes.sample_size.exact import Progress
    from symcons.bayes.sample_size.planning import Planner


class ScalarAnalysis(Analysis):
    """An `Analysis` of one parameter, which adds rates by piece, and the posterior along a sample."""

    @in_balls
    def __init__(
        self,
        model: Distribution,
        prior: Distribution,
        truth: Distribution,
        eps: Mapping[str, Fraction],
        own_test: ExponentialTest | None = None,
    ) -> None:
        super().__init__(model, prior, truth, eps, own_test)
        ((self.name, self.radius),) = eps.items()
        self.landscape = Landscape(model, prior, truth)

    @cached_property
    @in_balls
    def around(self) -> Neighbourhood:
        return Neighbourhood(self.landscape, self.radius)

    @property
    @in_balls
    def places(self) -> list[dict[str, Point]]:
        return [{self.name: point} for point in self.landscape.points]

    @property
    @in_balls
    def fits(self) -> list[bool | None]:
        return self.landscape.fits

    @property
    @in_balls
    def gap(self) -> arb:
        return self.around.gap

    @property
    @in_balls
    def rate_condition(self) -> str:
        return self.landscape.laplace_condition

    @property
    @in_balls
    def ties_are_exact(self) -> bool:
        return self.landscape.ties_are_exact

    @property
    @in_balls
    def kl_support(self) -> bool:
        return super().kl_support and self.landscape.pinned is None

    def _constructed_tests(self) -> list[ExponentialTest]:
        landscape, likelihood = self.landscape, self.landscape.likelihood
        if (tests := constructed_tests(self.around)) or not likelihood.separated:
            return tests
        return self._moments.test(partial(landscape.margin, self.around.far, landscape.points))

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self.landscape.likelihood, self.landscape.truth, self.landscape.averages[0])

    def _prior_mass(self, level: arb) -> arb:
        return arb(0) if self.landscape.pinned else self.around.prior_mass(self.around.sublevel(level))

    def _hypotheses(self) -> list[str]:
        return inside(self.name, hull(self.landscape.support))

    @cached_property
    @in_balls
    def least_divergence(self) -> Enclosure:
        """The divergence from the truth to a projection."""
        if True in self.fits:
            return enclosed(arb(0))
        point = self.landscape.points[0]
        anchor = point if point.exact is not None else Point.of(point.below.limit_denominator(10**6))
        value = kl(self.truth, self.model.at({self.name: as_term(anchor.exact)})).at(digits=15)
        if not isinstance(value, Enclosure):
            return enclosed(arb.pos_inf())
        return enclosed(value.ball if anchor is point else value.ball - self.landscape.excess_over(anchor).ball)

    @cached_property
    @in_balls
    def piece_rates(self) -> list[tuple[Piece, Enclosure]]:
        """Each piece of the prior's support, with the almost-sure rate at which its posterior mass decays."""
        if isinstance(self._rate, Undecided):
            raise self._rate
        return [(piece, enclosed(self.landscape.excess([piece]))) for piece in self.landscape.support]

    def _coverage(self, level: Fraction) -> dict[str, arb]:
        landscape = self.landscape
        return limiting_coverage(landscape.likelihood, landscape.truth, {self.name: self.prior}, self.places, level)

    @cached_property
    def _planner(self) -> "Planner":
        from symcons.bayes.sample_size.planning import Planner

        return Planner(self.around)

    def _sample_size(self, goal: Goal, method: str, progress: "Progress") -> SampleSize:
        from symcons.bayes.sample_size.schwartz import by_theorem

        around = self.around
        if not around.far:
            return SampleSize(1, True, goal, "the prior, which has no mass outside")
        if method == "theorem" and (tests := [test for test in self.tests if test.name == "Hoeffding"]):
            return SampleSize(by_theorem(around, tests[0], goal), False, goal, "Theorem 2 with Hoeffding's test")
        if around.family and method != "theorem":
            return self._planner.least(goal, progress) if method == "least" else self._planner.sufficient(goal)
        return super()._sample_size(goal, method, progress)

    def _sufficient_size(self, goal: Goal) -> tuple[int, str]:
        from symcons.bayes.sample_size.chords import by_chords
        from symcons.bayes.sample_size.cover import Cover

        around, likelihood = self.around, self.landscape.likelihood
        if likelihood.concavity:
            return by_chords(around, goal), "chords of the concave log-likelihood"
        statistics = len(likelihood.separated.statistics) if likelihood.separated and not likelihood.moves else 0
        # With several statistics a cover is tighter, but it may fail on an unbounded support.
        if not (statistics == 1 or (1 < statistics <= MAX_STATISTICS and not likelihood.span.range.finite)):
            return Cover(around, goal).sample_size(), "likelihood ratios on a cover of the outside"
        core = around.sublevel(around.gap.min(arb(1)) / 100, accuracy=0.3)
        low, high = hull(core).low.below, hull(core).high.above
        steps = [Point.of(low + (high - low) * k / 200) for k in range(201)]
        margin = partial(self.landscape.margin, around.far, steps)
        return self._moments.sample_size(margin, around.prior_mass(core), goal), BY_MEANS

    @in_balls
    def along(
        self, data: Any = None, column: str | None = None, seed: int = 0, progress: "Progress | None" = None
    ) -> "Path":
        from symcons.bayes.data.path import path_of

        return path_of(self, data, column, seed, progress)
