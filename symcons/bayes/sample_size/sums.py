"""The law of the statistic's total over n draws from the truth, for the families that are closed under sums."""

import math
from dataclasses import dataclass
from fractions import Fraction

import sympy

from proofs_check.terms import Term, lift, substitute
from symcons.bayes.projection.family import MonotoneFamily
from symcons.bayes.projection.points import Point, is_writable, vanishes
from symcons.bayes.projection.truth import TILT, Truth
from symcons.distributions.laws import Named
from symcons.notation.reading import as_term
from symcons.numerics.summaries import moment
from symcons.results.formula import main_branch

# The family of the total, and its parameters in terms of one draw's and the number of draws.
TOTALS = {
    "Bernoulli": ("Binomial", {"n": "draws", "p": "p"}),
    "Binomial": ("Binomial", {"n": "draws*n", "p": "p"}),
    "Geometric": ("NegativeBinomial", {"r": "draws", "p": "p"}),
    "NegativeBinomial": ("NegativeBinomial", {"r": "draws*r", "p": "p"}),
    "Poisson": ("Poisson", {"rate": "draws*rate"}),
    "Normal": ("Normal", {"mean": "draws*mean", "sd": "sqrt(draws)*sd"}),
    "Exponential": ("Gamma", {"shape": "draws", "rate": "rate"}),
    "Gamma": ("Gamma", {"shape": "draws*shape", "rate": "rate"}),
}
REACH = 12  # standard deviations; what lies beyond counts against whichever bound it weakens


def sums_of(family: MonotoneFamily, truth: Truth) -> "Sums | None":
    """A statistic with a gamma or a normal law is recognised by its cumulant function."""
    law, slope = truth.law, family.statistic.diff(family.x)
    if isinstance(law, Named) and law.family in TOTALS and slope in (-1, 1):
        return Sums(law, int(slope), as_term(family.statistic.subs(family.x, 0)))
    if truth.discrete or (cumulant := truth.cumulant(family.statistic, family.x)) is None:
        return None
    s = TILT
    first, second, third = (sympy.cancel(main_branch(cumulant).diff(s, order)) for order in (1, 2, 3))
    if not all(map(is_writable, (first, second))):
        return None
    if third == 0:
        return Sums(Named("Normal", {"mean": as_term(first.subs(s, 0)), "sd": as_term(sympy.sqrt(second))}), 1, lift(0))
    if not third.is_rational_function(s) or not vanishes((2 * second / third + s).diff(s)):
        return None
    rate = (2 * second / third).subs(s, 0)
    shape, sign = second.subs(s, 0) * rate**2, int(sympy.sign(rate))
    gamma = Named("Gamma", {"shape": as_term(shape), "rate": as_term(abs(rate))})
    return Sums(gamma, sign, as_term(first.subs(s, 0) - shape / rate))


@dataclass
class Sums:
    """The statistic is `shift` plus `sign` times a draw from `draw`. Totals are those of the draws."""

    draw: Named
    sign: int
    shift: Term

    def __post_init__(self) -> None:
        self.discrete = self.draw.discrete
        self.least, self.most = float(Point.of(self.draw.low)), float(Point.of(self.draw.high))
        self.mean, self.sd = (
            float(moment(self.draw, 1, digits=10).ball),
            abs(float(moment(self.draw, 2, central=True, digits=10).ball)) ** 0.5,
        )
        self.family, formulas = TOTALS[self.draw.family]
        self.formulas = {name: as_term(text) for name, text in formulas.items()}

    def law(self, n: int) -> Named:
        values = {**self.draw.parameters, "draws": lift(n)}
        return Named(self.family, {name: substitute(term, values) for name, term in self.formulas.items()})

    def statistic_total(self, n: int, total: Fraction | int) -> Term:
        return n * self.shift + self.sign * total

    def limits(self, n: int, step: Fraction | int) -> tuple[int, int]:
        """The first and last multiples of `step` that are worth a look."""
        reach = REACH * self.sd * (math.sqrt(n) + 3)
        low, high = max(n * self.least, n * self.mean - reach), min(n * self.most, n * self.mean + reach)
        return (math.ceil(low) if self.discrete else math.floor(low / step) + 1), math.floor(high / step)
