"""The posterior of one set's mass under a Dirichlet process prior."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from proofs_check.balls import ball, precision
from proofs_check.terms import Num, Var, call
from symcons.bayes.beyond.inputs import DIGITS, exact, numeric_law, observations, positive
from symcons.bayes.projection.points import fraction
from symcons.distributions.laws import Named, PointMass
from symcons.errors import InputError
from symcons.notation.reading import as_rational
from symcons.notation.typesetting import Math
from symcons.numerics.masses import mass
from symcons.numerics.measures import Span
from symcons.numerics.reals import as_real, compare, term_of
from symcons.numerics.refinement import goal_bits
from symcons.results.base import Result
from symcons.results.blocks import Block
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph

GUARD_DIGITS = 15


@dataclass(frozen=True, repr=False)
class DirichletPosterior(Result):
    """The mass of the set has a Beta posterior with parameters `a` and `b`, whose sum is `size`."""

    span: Span
    a: Enclosure
    b: Enclosure
    size: Fraction

    def _precision(self) -> Any:
        return precision(goal_bits(self.a.digits + 2 * GUARD_DIGITS))

    @property
    def mean(self) -> Enclosure:
        with self._precision():
            return Enclosure(self.a.ball / ball(self.size), self.a.digits)

    def mass(self, low: Any, high: Any, outside: bool = False) -> Enclosure:
        """The posterior chance that the set's mass lies from `low` to `high`, or with `outside` that it does not."""
        low, high = as_rational(low, "low"), as_rational(high, "high")
        if self.a.ball.is_zero() or self.b.ball.is_zero():
            return mass(PointMass(Num(Fraction(self.b.ball.is_zero()))), low, high, self.a.digits, outside=outside)
        if low > high:
            raise InputError("low must not exceed high")
        with self._precision():
            if outside:
                total = self._tail(0, low) + self._tail(high, 1)
            elif self.mean.ball > ball(high):
                total = self._tail(0, high) - self._tail(0, low)
            else:
                total = self._tail(low, 1) - self._tail(high, 1)
        return Enclosure.from_ball(total, self.a.digits)

    def _tail(self, low: Fraction | int, high: Fraction | int) -> arb:
        """A tail is monotone in each parameter, so two corners of their balls bracket it."""
        if low >= high:
            return arb(0)
        a, b = self.a.ball, self.b.ball
        corners = {(fraction(a.lower()), fraction(b.upper())), (fraction(a.upper()), fraction(b.lower()))}
        laws = (Named("Beta", {"a": Num(first), "b": Num(second)}) for first, second in corners)
        first, *others = (mass(law, low, high, self.a.digits + GUARD_DIGITS).ball for law in laws)
        return first.union(others[0]) if others else first

    def deviation_bound(self, distance: Any) -> Enclosure:
        """The sub-Gaussian bound on the chance that the set's mass is `distance` or more from its posterior mean."""
        with self._precision():
            return Enclosure(2 * ball(-2 * (self.size + 1) * positive(distance, "distance") ** 2).exp(), self.a.digits)

    def blocks(self) -> list[Block]:
        a, b = self.a.math(8), self.b.math(8)
        law = Math(f"Beta({a.text}, {b.text})", rf"\mathrm{{Beta}}({a.latex}, {b.latex})")
        low, high = term_of(self.span.low), term_of(self.span.high)
        return [
            paragraph(
                "The mass from ", low, " to ", high, " has the posterior ", law, ", with mean ", self.mean.math(6),
                ". It is `x` or more from that mean with chance at most ",
                2 * call("exp", -(2 * (self.size + 1) * Var("x") ** 2)), ".",
            )
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        return {"a": self.a.to_json(), "b": self.b.to_json(), "mean": self.mean.to_json()}


def dirichlet_posterior(
    base: Any, concentration: Any, data: Any, low: Any, high: Any, digits: int = DIGITS
) -> DirichletPosterior:
    """The posterior of P(low <= X <= high), when the law P of the data has a Dirichlet process prior."""
    law, weight, counts = numeric_law(base), positive(concentration, "the concentration"), observations(data)
    span = Span(as_real(low, "low"), as_real(high, "high"))
    if compare(span.low, span.high) > 0:
        raise InputError("low must not exceed high")
    inside = sum(count for value, count in counts.items() if span.holds(exact(value)))
    fine = digits + GUARD_DIGITS + len(str(counts.total()))
    shares = [mass(law, low, high, fine, outside=outside).ball for outside in (False, True)]
    with precision(goal_bits(fine) + 16):
        a, b = (ball(weight) * share + count for share, count in zip(shares, (inside, counts.total() - inside)))
    return DirichletPosterior(span, Enclosure(a, digits), Enclosure(b, digits), weight + counts.total())
