"""A one-parameter exponential family, turned so that its natural parameter rises with the model's."""

from typing import Any

import sympy
from flint import arb

from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import Range, bounds
from symcons.results.evaluation import ball_function, ball_of


class MonotoneFamily:
    """The density is h(x) exp(natural * statistic - normaliser). `true_mean` is the truth's mean of the statistic."""

    def __init__(self, landscape: Landscape) -> None:
        likelihood, _ = landscape.likelihood, landscape.risk
        form, sign, theta = likelihood.separated, likelihood.natural_direction, likelihood.parameter
        assert form and sign
        self.x, self.statistic, natural = likelihood.x, sign * form.statistics[0], sign * form.natural[0]
        self.values: Range = bounds(self.statistic, likelihood.box)
        self.exact_mean: Any = sign * landscape.means[0]
        self.true_mean = ball_of(self.exact_mean, {m: known.ball for m, known in landscape.constants.items()})
        self.theta, self.mean_formula = theta, sympy.factor(sympy.together(form.normaliser.diff(theta) / natural.diff(theta)))
        self.natural_formula = natural
        self._functions = [ball_function(f, theta, {}) for f in (natural, form.normaliser, self.mean_formula)]

    def natural(self, point: Point) -> arb:
        return self._functions[0](point.ball)

    def normaliser(self, point: Point) -> arb:
        return self._functions[1](point.ball)

    def mean(self, point: Point) -> arb:
        """The statistic's mean under the model, which rises with the parameter."""
        return self._functions[2](point.ball)

    def divergence(self, a: Point, b: Point) -> arb:
        return (self.natural(a) - self.natural(b)) * self.mean(a) - self.normaliser(a) + self.normaliser(b)
