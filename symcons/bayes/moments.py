"""The sample means of all the statistics, for an exponential family that is curved or has several parameters."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import lift
from symcons.bayes.attempts import attempt
from symcons.bayes.exponential_tests import ExponentialTest, average, decimal, rounded_down
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.truth import Truth
from symcons.bayes.report.phrases import listed
from symcons.bayes.sample_size.deviations import Deviations, deviations
from symcons.bayes.sample_size.result import Goal
from symcons.bayes.sample_size.thresholds import least_integer
from symcons.errors import Undecided

MAX_STATISTICS = 3
BY_MEANS = "bounds on the running means of the statistics"
Margin = Callable[[list[Any]], arb]


class Moments:
    """Cubes about the truth's `means`, once the statistics are standardised and decorrelated.

    A margin is, for given sample means, how far the mean log-likelihood outside stays below that on a set inside. It
    is concave in the means, so on a cube it is least at a corner.
    """

    def __init__(self, likelihood: Likelihood, truth: Truth, means: list[Any]) -> None:
        assert likelihood.separated
        self.statistics, self.x, self.truth, self.means = likelihood.separated.statistics, likelihood.x, truth, means
        if not 0 < len(means) <= MAX_STATISTICS or likelihood.moves:
            raise Undecided(f"the model has more than {MAX_STATISTICS} statistics, or a range that moves")

    @cached_property
    def _whitening(self) -> Any:
        """A rational matrix that about undoes the covariance; or only the variances, if it is singular."""

        def mean(expr: Any) -> arb:
            return self.truth.mean(expr, self.x, 25).ball

        covariance = [[mean(a * b) - mean(a) * mean(b) for a in self.statistics] for b in self.statistics]
        if not all(row[place] > 0 and sum(row, arb(0)).is_finite() for place, row in enumerate(covariance)):
            raise Undecided("a statistic of the model is constant under the truth, or has no finite variance")
        matrix = sympy.Matrix([[sympy.Float(float(entry)) for entry in row] for row in covariance])
        if not matrix.det() > 1e-12 * math.prod(matrix.diagonal()):
            matrix = sympy.diag(*matrix.diagonal())
        inverse = ((matrix + matrix.T) / 2).cholesky(hermitian=False).inv()
        return inverse.applyfunc(lambda entry: sympy.Rational(Fraction(f"{float(entry):.8g}")))

    @cached_property
    def _faces(self) -> list[Deviations]:
        whitened = self._whitening * sympy.Matrix(self.statistics)
        return [deviations(sign * statistic, self.x, self.truth) for statistic in whitened for sign in (-1, 1)]

    def _cubes(self, margin: Margin) -> Iterator[tuple[Fraction, arb]]:
        """Half-widths, falling, each with the least margin on its cube, where that is positive."""
        count, full = len(self.means), margin(self.means)
        if not (full.is_finite() and full > 0):
            return
        directions = [self._whitening.inv() * sympy.Matrix(signs) for signs in product((-1, 1), repeat=count)]

        def least_margin(width: Fraction) -> arb:
            corners = (sympy.Matrix(self.means) + way * sympy.Rational(width) for way in directions)
            return min(margin(list(corner)).lower() for corner in corners)

        widest = math.sqrt(2 * float(full)) / (1 + math.sqrt(count))
        for width in (rounded_down(arb(widest * 0.8**step), 2) for step in range(16)):
            least = attempt(partial(least_margin, width))
            if least is not None and least.is_finite() and least > 0:
                yield width, least

    def test(self, margin: Margin) -> list[ExponentialTest]:
        """Accept while the means stay in a cube. Chernoff's bound gives the error under the truth.

        The margin is to the truth itself, and by a change of measure it bounds the other error.
        """
        best = Fraction(0), Fraction(0)
        for width, least in self._cubes(margin):
            exponents = [least, *(-face.chernoff(1, ball(width)).log() for face in self._faces)]
            if not all(exponent > 0 for exponent in exponents) or (c := min(map(rounded_down, exponents))) < best[0]:
                break
            best = c, width
        names = listed([average(statistic, self.x) for statistic in self.statistics])
        rule = [
            "one of ",
            *names,
            ", once they are standardised and decorrelated, exceeds ",
            decimal(best[1]),
            " in size",
        ]
        return [ExponentialTest("Moment", lift(len(self._faces)), best[0], rule, "Chernoff's bound")] if best[0] else []

    def sample_size(self, margin: Margin, weight: arb, goal: Goal) -> int:
        """The margin is to a set of prior mass `weight`, so the odds of the outside are below exp(-n margin)/weight."""
        odds, sizes = ball(goal.delta / (1 - goal.delta)) * weight, list[int]()
        for width, least in self._cubes(margin):

            def enough(n: int, width: Fraction = width, least: arb = least) -> bool:
                straying = sum(face.chance(n, ball(width)) for face in self._faces)
                return bool((-n * least).exp() <= odds and straying <= ball(goal.alpha))

            sizes.append(least_integer(enough))
            if sizes[-1] > min(sizes):
                break
        if not sizes:
            raise Undecided("no cube of sample means was found on which the projection stays ahead")
        return min(sizes)
