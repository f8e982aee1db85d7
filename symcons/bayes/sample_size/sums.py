"""The law of the total of n draws from the truth, for the families that are closed under sums."""

import math
from dataclasses import dataclass
from fractions import Fraction

from proofs_check.terms import lift, substitute
from symcons.distributions.laws import Distribution, Named
from symcons.notation.reading import as_term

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


def has_sums(truth: Distribution) -> bool:
    return isinstance(truth, Named) and truth.family in TOTALS


@dataclass
class Sums:
    """`mean`, `sd`, `least` and `most` describe one draw."""

    truth: Named
    mean: float
    sd: float
    least: float
    most: float

    def __post_init__(self) -> None:
        self.discrete = self.truth.discrete
        self.family, formulas = TOTALS[self.truth.family]
        self.formulas = {name: as_term(text) for name, text in formulas.items()}

    def law(self, n: int) -> Named:
        values = {**self.truth.parameters, "draws": lift(n)}
        return Named(self.family, {name: substitute(term, values) for name, term in self.formulas.items()})

    def typical(self, n: int) -> Fraction | int:
        return round(n * self.mean) if self.discrete else Fraction(f"{n * self.mean:.6g}")

    def limits(self, n: int, step: Fraction | int) -> tuple[int, int]:
        """The first and last multiples of `step` that are worth a look."""
        reach = REACH * self.sd * (math.sqrt(n) + 3)
        low, high = max(n * self.least, n * self.mean - reach), min(n * self.most, n * self.mean + reach)
        return (math.ceil(low) if self.discrete else math.floor(low / step) + 1), math.floor(high / step)
