"""Posteriors from the first n observations, for many n."""

import decimal
import operator
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball, precision
from proofs_check.terms import Var, lift
from symcons.bayes.data.table import Column
from symcons.bayes.posterior import Posterior, posterior
from symcons.bayes.posterior_likelihood import from_data
from symcons.bayes.posterior_sample import exact
from symcons.bayes.projection.family import MonotoneFamily, updated
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point, fraction
from symcons.bayes.projection.support import Piece
from symcons.bayes.projection.weighing import mass_on
from symcons.distributions.laws import Distribution
from symcons.errors import InputError
from symcons.numerics.programs import Data
from symcons.results.evaluation import ball_function

MAX_UNREDUCED = 20_000  # distinct observations, when no total stands for them
EXACT = decimal.Context(prec=100_000, traps=[decimal.Inexact])
DIGITS = 5


def check_observations(column: Column, likelihood: Likelihood) -> None:
    """Each must be one that the model can give, at some parameter in the prior's support."""
    space, model = likelihood.box[likelihood.x], likelihood.model
    if column.yes_no and not (likelihood.discrete and (likelihood.low, likelihood.high) == (0, 1)):
        raise InputError(f"{column.source} holds yes and no, which suit a Bernoulli model, not {model}")
    low, high = float(space.low), float(space.high)
    suspects = dict.fromkeys(text for text in column.values if likelihood.discrete or not low < float(text) < high)
    score = likelihood.log_density.diff(likelihood.parameter)
    for text in suspects:
        value = Fraction(text)
        beyond = ball(value) < space.low or ball(value) > space.high
        on_edge = not (likelihood.discrete or beyond) and score.subs(likelihood.x, sympy.Rational(value)).has(
            sympy.zoo, sympy.nan
        )
        if beyond or on_edge or (likelihood.discrete and value.denominator != 1):
            raise column.fail(column.values.index(text), f"is outside the support of {model}")


class Prefixes:
    """For an exponential family, one pass over the observations serves every n in `sizes`, which ascend."""

    def __init__(self, likelihood: Likelihood, prior: Distribution, column: Column, sizes: Sequence[int]) -> None:
        self.likelihood, self.prior, self.column = likelihood, prior, column
        tabulated = likelihood.log_density.has(sympy.KroneckerDelta)
        self.family = MonotoneFamily(likelihood) if likelihood.natural_direction and not tabulated else None
        self.totals: dict[int, Any] = {}
        if self.family:
            total: Any = 0
            for start, stop in zip([0, *sizes], sizes):
                self.totals[stop] = total = total + self._sum(self.family.statistic, column.values[start:stop])
        elif not self._needs_only_extremes and len(set(column.values)) > MAX_UNREDUCED:
            raise InputError(
                f"{column.source} has more than {MAX_UNREDUCED:,} distinct observations, "
                "the limit for a model whose likelihood does not depend on one total"
            )

    @property
    def _needs_only_extremes(self) -> bool:
        """As with the end of a uniform law, the likelihood depends on n, the least value and the greatest."""
        return self.likelihood.separated is not None and not self.likelihood.separated.statistics

    def _from_extremes(self, texts: list[str]) -> Posterior:
        least, most = (exact(Fraction(pick(texts, key=decimal.Decimal))) for pick in (min, max))
        tally = Data([least], [len(texts)]) if least == most else Data([least, most], [1, len(texts) - 1])
        model = self.likelihood.model
        law = updated(
            model, self.prior, from_data(model, Var(self.likelihood.parameter.name), tally), len(texts), lift(0)
        )
        if not law.update.measure.has_mass():
            raise InputError(f"no parameter that the prior allows can give the first {len(texts):,} observations")
        return law

    def _sum(self, statistic: Any, texts: list[str]) -> Fraction | arb:
        """Exact for a polynomial; otherwise a ball, which allows for the rounding of decimals to floats."""
        x = self.likelihood.x
        tally = Counter(texts) if self.likelihood.discrete else None
        distinct, counts = (list(tally), list(tally.values())) if tally else (texts, [1] * len(texts))
        if (polynomial := statistic.as_poly(x)) is not None and all(c.is_Rational for c in polynomial.coeffs()):
            with decimal.localcontext(EXACT):
                values, terms, total = list(map(decimal.Decimal, distinct)), counts, Fraction()
                for power, coefficient in enumerate(reversed(polynomial.all_coeffs())):
                    terms = list(map(operator.mul, terms, values)) if power else terms
                    total += Fraction(coefficient.p, coefficient.q) * Fraction(sum(terms))
                return total
        with precision(96):
            function, rounding = ball_function(statistic, x, {}), arb(1, 2.0**-52)
            return sum(function(rounding * float(text)) * count for text, count in zip(distinct, counts))

    def posteriors(self, n: int) -> list[Posterior]:
        """The posterior; or, when the total is only enclosed, those at its two ends."""
        if self._needs_only_extremes:
            return [self._from_extremes(self.column.values[:n])]
        if self.family is None:
            return [posterior(self.likelihood.model, self.prior, data=list(map(Fraction, self.column.values[:n])))]
        total = self.totals[n]
        if isinstance(total, arb) and not total.is_finite():
            raise InputError(f"{self.column.source} holds a value too near the edge of the support to compute with")
        ends = [total] if isinstance(total, Fraction) else [fraction(total.lower()), fraction(total.upper())]
        return [self.family.posterior(self.prior, n, end) for end in ends]

    def mass(self, n: int, pieces: Sequence[Piece], centre: Point) -> arb:
        """The posterior mass of two tails. Each is monotone in the total, so it lies between its values at the ends."""
        laws, mass = self.posteriors(n), arb(0)
        for tail in ([p for p in pieces if p.low < centre], [p for p in pieces if not p.low < centre]):
            values = [mass_on(law, tail, DIGITS) for law in laws]
            mass += values[0].union(values[-1])
        return mass
