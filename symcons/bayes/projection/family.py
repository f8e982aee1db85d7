"""A one-parameter exponential family, turned so that its natural parameter rises with the model's."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import sympy
from flint import arb

from proofs_check.terms import Operand, Term, Var, lift
from symcons.bayes.posterior import ConjugatePosterior, GeneralPosterior, Posterior, Update
from symcons.bayes.posterior_conjugacy import conjugate
from symcons.bayes.posterior_likelihood import EVERYWHERE, Likelihood as SampleLikelihood
from symcons.bayes.posterior_sample import Totals
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point, is_writable
from symcons.bayes.projection.ranges import Range, bounds
from symcons.bayes.projection.rewriting import factored
from symcons.distributions.laws import Distribution
from symcons.errors import Undecided
from symcons.notation.reading import as_term
from symcons.numerics.algebra import ONE, ZERO, add, collected, mul
from symcons.numerics.programs import X
from symcons.numerics.separation import Separated, separated


class MonotoneFamily:
    """The density is h(x) exp(natural * statistic - normaliser). `values` is the statistic's range.

    `scale` is the statistic over that in the likelihood's own separated form.
    """

    def __init__(self, likelihood: Likelihood) -> None:
        form, self.likelihood = likelihood.separated, likelihood
        assert form and likelihood.natural_direction
        self.x, self.theta = likelihood.x, likelihood.parameter
        factor, plain = sympy.factor_terms(form.statistics[0]).as_independent(self.x, as_Add=False)
        self.scale = likelihood.natural_direction / abs(factor)
        self.statistic = plain * sympy.sign(factor) * likelihood.natural_direction
        self.values = bounds(self.statistic, likelihood.box)
        self.natural_formula, self.normaliser_formula = form.natural[0] / self.scale, form.normaliser
        slopes = form.normaliser.diff(self.theta) / self.natural_formula.diff(self.theta)
        self.mean_formula = factored(slopes)
        self.natural, self.normaliser = self._function(self.natural_formula), self._function(form.normaliser)
        self.mean = self._function(self.mean_formula)  # of the statistic under the model; it rises with the parameter

    def _function(self, expr: Any) -> Callable[[Point], arb]:
        """Remembered, since a value may cost an integral."""

        @lru_cache(maxsize=1024)
        def value(where: Range) -> arb:
            return bounds(expr, {self.theta: where}).ball

        return lambda point: value(point.range) if point.finite else arb.nan()

    def divergence(self, a: Point, b: Point) -> arb:
        return (self.natural(a) - self.natural(b)) * self.mean(a) - self.normaliser(a) + self.normaliser(b)

    @cached_property
    def _kernels(self) -> list[Separated]:
        if not is_writable(self.normaliser_formula):
            raise Undecided(f"the normalising constant of {self.likelihood.model} has no closed form to integrate")
        terms = [as_term(self.natural_formula), as_term(-self.normaliser_formula)]
        return [separated(collected(term), Var(self.theta.name)) for term in terms]

    def posterior(self, prior: Distribution, n: int, total: Operand) -> Posterior:
        """From the total of the statistic, which need not be one that a sample can have."""
        counts, kernel = (collected(lift(total)), lift(n)), dict[Term, Term]()
        for count, part in zip(counts, self._kernels):
            for function, coefficient in part.items():
                kernel[function] = add(kernel.get(function, ZERO), mul(count, coefficient))
        kernel = {function: value for function, value in kernel.items() if function != ONE and value != ZERO}
        sample = SampleLikelihood(Var(self.theta.name), kernel, ZERO, EVERYWHERE)
        return updated(self.likelihood.model, prior, sample, n, counts[0])


def updated(model: Distribution, prior: Distribution, sample: SampleLikelihood, n: int, total: Term) -> Posterior:
    """The posterior from a likelihood that is already known, without the checks that `posterior` makes."""
    update = Update(model, prior, sample, Totals(lift(n), total, X), None)
    return ConjugatePosterior(law, update) if (law := conjugate(prior, sample)) else GeneralPosterior(update)
