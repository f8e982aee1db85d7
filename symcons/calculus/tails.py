"""The concentration bounds for one law, beside the exact tail of its sample mean."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from proofs_check.terms import Term, lift
from symcons.calculus.concentration import LOWER, UPPER, bennett, bernstein, chernoff, hoeffding
from symcons.calculus.expectations import mean, variance
from symcons.calculus.tail_bound import TailBound, tilt
from symcons.distributions.laws import Distribution, Named, Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import INFINITY, as_rational, as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import math
from symcons.numerics.masses import mass
from symcons.results.base import Result
from symcons.results.blocks import Block, Paragraph, Table
from symcons.results.enclosure import Enclosure

# The law of a sum of n draws, where it is built in.
SUMS = {
    "Bernoulli": "Binomial(n, p)",
    "Binomial": "Binomial(n*count, p)",
    "ChiSquared": "ChiSquared(n*df)",
    "Exponential": "Gamma(n, rate=rate)",
    "Gamma": "Gamma(n*shape, rate=rate)",
    "Geometric": "NegativeBinomial(n, p)",
    "InverseGaussian": "InverseGaussian(n*mean, shape=n^2*shape)",
    "NegativeBinomial": "NegativeBinomial(n*r, p)",
    "Normal": "Normal(n*mean, sd=sqrt(n)*sd)",
    "Poisson": "Poisson(n*rate)",
}
SHOWN_DIGITS = 6


@dataclass(frozen=True, repr=False)
class TailComparison(Result):
    """`bounds` holds the value of each bound that applies. `exact` is None where the law of the sum is not known."""

    law: Distribution
    n: int
    t: Fraction
    lower: bool
    exact: Enclosure | None
    bounds: dict[str, Enclosure]

    def blocks(self) -> list[Block]:
        values = ({"exact": self.exact} if self.exact else {}) | self.bounds
        setting = ("For ", math(self.n), " draws from ", self.law.math(), " and t = ", math(self.t), ":")
        rows = [(name, value.math(SHOWN_DIGITS)) for name, value in values.items()]
        missing = [] if self.exact else [Paragraph("The law of the sum is not built in, so there is no exact tail.")]
        return [Paragraph(*setting), Table(["", LOWER if self.lower else UPPER], rows), *missing]

    def to_json(self) -> dict[str, Any]:
        return {
            "law": self.law.math().text,
            "n": self.n,
            "t": str(self.t),
            "tail": "lower" if self.lower else "upper",
            "exact": self.exact and self.exact.to_json(),
            "bounds": {name: value.to_json() for name, value in self.bounds.items()},
        }


def tail_bounds(law: Any, n: Any, t: Any, lower: bool = False) -> TailComparison:
    """The chance that the mean of n draws exceeds its expectation by t or more: exactly, and by each bound."""
    law, count, deviation = distribution(law), as_rational(n, "n"), as_rational(t, "t")
    if law.symbols:
        raise InputError(f"give numbers for {', '.join(sorted(law.symbols))} to compare the bounds")
    if count.denominator != 1 or count < 1 or deviation <= 0:
        raise InputError("n must be a positive integer and t must be positive")
    centre = mean(law)
    if centre.enclosure or centre.expr.is_infinite:
        raise Undecided(f"{law.math().text[:80]} has no finite mean in closed form")
    values = {}
    for name, bound in _applicable(law, as_term(centre.expr), lower).items():
        try:
            value = bound.at(n=count, t=deviation)
        except InputError:  # t reaches past the end of the support
            continue
        values[name] = value if isinstance(value, Enclosure) else Enclosure(arb(1))
    exact = _exact(law, count, as_term(centre.expr * count + (-1 if lower else 1) * count * deviation), lower)
    return TailComparison(law, count.numerator, deviation, lower, exact, values)


def _applicable(law: Distribution, centre: Term, lower: bool) -> dict[str, TailBound]:
    bounds = {}
    try:
        if not (best := chernoff(law, lower=lower)).exponent.has(tilt):
            bounds["Chernoff"] = best
    except Undecided:  # a heavy tail, or no closed form
        pass
    if not isinstance(law, Scalar):
        return bounds
    spread = variance(law).expr
    reach = centre - law.low if lower else law.high - centre
    if (law.low != -INFINITY if lower else law.high != INFINITY) and spread.is_finite and to_sympy(reach) != 0:
        bounds |= {"Bennett": bennett(spread, reach), "Bernstein": bernstein(spread, reach)}
    if law.low != -INFINITY and law.high != INFINITY and law.low != law.high:
        bounds["Hoeffding"] = hoeffding(law.low, law.high)
    return bounds


def _exact(law: Distribution, count: Fraction, threshold: Term, lower: bool) -> Enclosure | None:
    if count > 1:
        if not isinstance(law, Named) or law.family not in SUMS:
            return None
        values = {"count" if name == "n" else name: term for name, term in law.parameters.items()}
        law = distribution(SUMS[law.family]).at(values | {"n": lift(count)})
    found = mass(law, -INFINITY, threshold) if lower else mass(law, threshold, INFINITY)
    assert isinstance(found, Enclosure)
    return found
