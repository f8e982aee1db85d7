"""The concentration bounds for one law, beside the exact tail of its sample mean."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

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


def _setting(law: Any, n: Any, t: Any) -> tuple[Distribution, int, Fraction, Term]:
    """The arguments, read and checked, and the law's mean."""
    law, count, deviation = distribution(law), as_rational(n, "n"), as_rational(t, "t")
    if law.symbols:
        raise InputError(f"give numbers for {', '.join(sorted(law.symbols))} to get a tail's value")
    if count.denominator != 1 or count < 1 or deviation <= 0:
        raise InputError("n must be a positive integer and t must be positive")
    centre = mean(law)
    if centre.enclosure or centre.expr.is_infinite:
        raise Undecided(f"{law.math().text[:80]} has no finite mean in closed form")
    return law, count.numerator, deviation, as_term(centre.expr)


def exact_tail(law: Any, n: Any, t: Any, lower: bool = False) -> Enclosure:
    """The chance that the mean of n draws exceeds its expectation by t or more, or falls that far short if `lower`."""
    if (found := _exact(*_setting(law, n, t), lower)) is None:
        raise Undecided(f"the law of a sum is built in only for {', '.join(SUMS)}")
    return found


def tail_bounds(law: Any, n: Any, t: Any, lower: bool = False) -> TailComparison:
    """The `exact_tail`, beside the value of each bound that applies."""
    law, count, deviation, centre = setting = _setting(law, n, t)
    values = {}
    for name, bound in _applicable(law, centre, lower).items():
        with suppress(InputError):  # t reaches past the end of the support
            if isinstance(value := bound.at(n=count, t=deviation), Enclosure):
                values[name] = value
    return TailComparison(law, count, deviation, lower, _exact(*setting, lower), values)


def _applicable(law: Distribution, centre: Term, lower: bool) -> dict[str, TailBound]:
    bounds = {}
    spread = variance(law)
    varies = spread.expr != 0
    with suppress(Undecided):  # a heavy tail, or no closed form
        if varies and not (best := chernoff(law, lower=lower)).exponent.has(tilt):
            bounds["Chernoff"] = best
    if not isinstance(law, Scalar):
        return bounds
    bounded = law.low != -INFINITY, law.high != INFINITY
    if bounded[not lower] and varies and not (spread.enclosure or spread.expr.is_infinite):
        reach = centre - law.low if lower else law.high - centre
        bounds |= {"Bennett": bennett(spread.expr, reach), "Bernstein": bernstein(spread.expr, reach)}
    if all(bounded) and to_sympy(law.high - law.low) != 0:
        bounds["Hoeffding"] = hoeffding(law.low, law.high)
    return bounds


def _exact(law: Distribution, count: int, deviation: Fraction, centre: Term, lower: bool) -> Enclosure | None:
    if count > 1:
        if not isinstance(law, Named) or law.family not in SUMS:
            return None
        values = {"count" if name == "n" else name: term for name, term in law.parameters.items()}
        law = distribution(SUMS[law.family]).at(values | {"n": lift(count)})
    threshold = count * (centre - deviation if lower else centre + deviation)
    found = mass(law, -INFINITY, threshold) if lower else mass(law, threshold, INFINITY)
    assert isinstance(found, Enclosure)
    return found
