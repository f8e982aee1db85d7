"""The analysis of an exponential family with two parameters."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

import sympy
from flint import arb

from symcons.bayes.attempts import in_balls
from symcons.bayes.base import Analysis
from symcons.bayes.coverage import limiting_coverage
from symcons.bayes.exponential_tests import ExponentialTest
from symcons.bayes.moments import BY_MEANS, Moments
from symcons.bayes.projection.domain import check_parameter_space
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.membership import is_truth
from symcons.bayes.projection.points import Point, vanishes
from symcons.bayes.projection.ranges import INFINITE, Range
from symcons.bayes.projection.risk import average_statistics
from symcons.bayes.projection.separation import Separated
from symcons.bayes.projection.support import hull, inside, outside
from symcons.bayes.projection.truth import Truth
from symcons.bayes.sample_size.result import Goal
from symcons.bayes.several.plane import Plane, Rectangle, Spot
from symcons.bayes.several.product import ProductPrior
from symcons.bayes.several.space import whole_space
from symcons.distributions.laws import Distribution
from symcons.errors import Undecided

NOT_SUPPORTED = "with two parameters, the model must be a full exponential family with a fixed sample space"


class PairAnalysis(Analysis):
    @in_balls
    def __init__(
        self,
        model: Distribution,
        prior: ProductPrior,
        truth: Distribution,
        eps: Mapping[str, Fraction],
        own_test: ExponentialTest | None,
    ) -> None:
        super().__init__(model, prior, truth, eps, own_test)
        check_parameter_space(model, prior.numeric)
        self.names, self.data = list(prior.supports), Truth(truth)
        self._hulls = {name: hull(pieces) for name, pieces in prior.supports.items()}
        self._space = whole_space(model, self._hulls)
        self.boxes: list[Rectangle] = list(product(*prior.supports.values()))

    @cached_property
    def likelihood(self) -> Likelihood:
        likelihood = Likelihood(self.model, self._space or self._hulls)
        self.data.check_sample_space(likelihood)
        return likelihood

    @cached_property
    def form(self) -> Separated:
        likelihood, form = self.likelihood, self.likelihood.separated
        if (
            form is None
            or len(form.natural) != 2
            or likelihood.moves
            or any(side.integers for box in self.boxes for side in box)
        ):
            raise Undecided(NOT_SUPPORTED)
        slopes = sympy.Matrix(form.natural).jacobian(list(likelihood.symbols.values()))
        if not (self._space or (not slopes.free_symbols and slopes.det() != 0)):
            raise Undecided(f"{NOT_SUPPORTED}, and either a built-in one or written in natural parameters")
        return form

    @cached_property
    def _means(self) -> tuple[list[Any], dict[Any, Range]]:
        return average_statistics(self.form, self.likelihood.x, self.data)

    @cached_property
    def plane(self) -> Plane:
        return Plane(self.likelihood, self.form, *self._means)

    @cached_property
    def spots(self) -> list[Spot]:
        found = self.plane.least(self.boxes, exactly=True)
        if not found or not all(point.finite for spot in found for point in spot.points):
            raise Undecided("the divergence has no minimum on the prior's support")
        return found

    @property
    @in_balls
    def places(self) -> list[dict[str, Point]]:
        return [dict(zip(self.names, spot.points)) for spot in self.spots]

    @cached_property
    @in_balls
    def fits(self) -> list[bool | None]:
        return [is_truth(self.data, self.likelihood, dict(zip(self.plane.symbols, spot.points))) for spot in self.spots]

    @property
    @in_balls
    def ties_are_exact(self) -> bool:
        points = [[point.exact for point in spot.points] for spot in self.spots]
        if len(points) == 1 or any(None in exact for exact in points):
            return len(points) == 1
        first, *others = (self.plane.expr.subs(dict(zip(self.plane.symbols, exact))) for exact in points)
        return all(vanishes(first - other) for other in others)

    def _beyond(self, boxes: Sequence[Rectangle]) -> list[Rectangle]:
        """What is left of the boxes without the projections' neighbourhoods. The results may overlap."""
        for place in self.places:
            gaps = {self.names.index(name): (place[name] + -eps, place[name] + eps) for name, eps in self.eps.items()}
            boxes = [
                (*box[:axis], side, *box[axis + 1 :])
                for box in boxes
                for axis, gap in gaps.items()
                for side in outside([box[axis]], [gap])
            ]
        return list(boxes)

    @cached_property
    @in_balls
    def gap(self) -> arb:
        spots = [spot for box in self._beyond(self.boxes) for spot in self.plane.on_edges(box)]
        return _least(spots).ball - _least(self.spots).ball if spots else INFINITE

    @property
    def rate_condition(self) -> str:
        return "the log-likelihood depends on the sample through averages, which obey the strong law"

    def _hypotheses(self) -> list[str]:
        return [hypothesis for name, span in self._hulls.items() for hypothesis in inside(name, span)]

    def _constructed_tests(self) -> list[ExponentialTest]:
        """The log-likelihood is concave, so beyond the neighbourhood's edges it is no higher than on them."""
        place = self.places[0]
        sides = [
            side.within(place[name] + -self.eps[name], place[name] + self.eps[name]) if name in self.eps else side
            for name, side in self.likelihood.spans.items()
        ]
        neighbourhood = tuple(side for side in sides if side)

        def margin(means: list[Any]) -> arb:
            plane = Plane(self.likelihood, self.form, means, self._means[1])
            return (
                _least(plane.on_edges(neighbourhood)).low
                - plane.value([point.range for point in self.spots[0].points]).high
            )

        return self._moments.test(margin)

    @cached_property
    def _moments(self) -> Moments:
        return Moments(self.likelihood, self.data, self._means[0])

    def _sufficient_size(self, goal: Goal) -> tuple[int, str]:
        far = self._beyond(self.boxes)
        if not far:
            return 1, "the prior, which has no mass outside"
        core = self._core(self.gap.min(arb(1)) / 50)

        def margin(means: list[Any]) -> arb:
            plane = Plane(self.likelihood, self.form, means, self._means[1])
            return _least(plane.least(far)).low - plane.most(self.spots[0].points, core)

        return self._moments.sample_size(margin, self.prior.mass(dict(zip(self.names, core))), goal), BY_MEANS

    def _coverage(self, level: Fraction) -> dict[str, arb]:
        return limiting_coverage(self.likelihood, self.data, self.prior.numeric, self.places, level)

    def _prior_mass(self, level: arb) -> arb:
        return self.prior.mass(dict(zip(self.names, self._core(level))))

    def _core(self, level: arb) -> Rectangle:
        """A box around the projection, on which the divergence is less than `level` above its least value."""
        centre = self.spots[0].points
        home = next(box for box in self.boxes if all(point in side for point, side in zip(centre, box)))
        for step in range(200):
            radii = [self.eps.get(name, Fraction(1)) * Fraction(2, 3) ** step for name in self.names]
            box = tuple(side.within(point + -r, point + r) or side for side, point, r in zip(home, centre, radii))
            if self.plane.most(centre, box) < self.spots[0].value.low + level:
                return box
        raise Undecided("no set of small divergence was found around the projection")


def _least(spots: Sequence[Spot]) -> Range:
    return Range(*(min((spot.value[end] for spot in spots), default=INFINITE) for end in (0, 1)))
