"""Kleijn and van der Vaart: likelihood ratios and tests against the projection, in place of the truth."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from proofs_check.balls import ball, precision
from proofs_check.terms import App, Num, Term, call, substitute
from symcons.bayes.attempts import BITS as SEARCH_BITS
from symcons.bayes.beyond.inputs import as_data, decimal, numeric_law, observations, only_parameter, whole
from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.projection.points import Point
from symcons.distributions.laws import Distribution, Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_rational
from symcons.notation.symbolic import from_sympy
from symcons.numerics.algebra import collected, log, sub
from symcons.numerics.arithmetic import value_of
from symcons.numerics.integrals import signed_total
from symcons.numerics.measures import Measure, Span, measure_of
from symcons.numerics.programs import Within, X
from symcons.numerics.reals import real
from symcons.numerics.tails import Divergent
from symcons.results.base import Result
from symcons.results.blocks import Block
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph

DIGITS, BITS, BISECTIONS = 12, 46, 24
WORKING_BITS = 128


@dataclass(frozen=True, repr=False)
class ProjectionTest(Result):
    """With r the ratio of the density at `against` to that at `projection`, under the truth:

    `mean_ratio` is E r, or None when that is infinite; `exponent` is the least E r^s for s from 0 to 1; and `power`
    is about where that is reached.
    """

    projection: Enclosure
    against: Fraction
    mean_ratio: Enclosure | None
    exponent: Enclosure
    power: float
    log_ratio: Term
    span: Span

    def bound(self, n: Any) -> Enclosure:
        """A bound on the chance that `against` is at least as likely as the projection after `n` observations."""
        with precision(WORKING_BITS):
            return Enclosure.from_ball(self.exponent.ball ** whole(n, "n"), 6)

    def rejects(self, data: Any) -> bool:
        """Whether `against` is at least as likely as the projection, to the digits of the projection."""
        sample = as_data(observations(data))
        if not sample.values:
            raise InputError("the test needs at least one observation")
        if not all(map(self.span.holds, sample.values)):
            return False
        with precision(WORKING_BITS):
            total = value_of(App("total", (substitute(self.log_ratio, {X.name: sample}), sample)))
        if not total.is_finite():
            raise InputError("each observation must have a positive density under both parameters")
        return not total < 0

    def blocks(self) -> list[Block]:
        mean = "infinite" if self.mean_ratio is None else self.mean_ratio.math(6)
        fails = self.mean_ratio is None or self.mean_ratio.ball > 1
        ratio = paragraph(
            "The projection is ", self.projection.math(6), ". Let `r` be the ratio of the density at ",
            decimal(self.against), " to the density there. Its true mean is ", mean,
            ". Against the truth it would be at most 1." if fails else ".",
        )  # fmt: skip
        if not self.exponent.ball < 1:
            return [ratio, paragraph("No power `r^s` has a mean below 1, so no test prefers the projection.")]
        test = paragraph(
            "The least mean of `r^s` is `rho`, which is ", self.exponent.math(6), f", near `s = {self.power:.4f}`. "
            "So the chance that the likelihood ratio of `n` observations reaches 1 is at most `rho^n`."
        )  # fmt: skip
        return [ratio, test]

    def to_json(self) -> dict[str, Any]:
        return {
            "projection": self.projection.to_json(),
            "against": str(self.against),
            "mean_ratio": self.mean_ratio.to_json() if self.mean_ratio else {"value": "oo"},
            "exponent": self.exponent.to_json(),
            "power": self.power,
        }


def projection_test(model: Any, prior: Any, truth: Any, against: Any) -> ProjectionTest:
    """Test the Kullback-Leibler projection of `truth` on the prior's support against the parameter value `against`."""
    family, law, other = distribution(model), numeric_law(truth), as_rational(against, "against")
    if not isinstance(family, Scalar):
        raise InputError(f"the model must have one formula for its density, and {family.math().text} has not")
    name = only_parameter(family)
    rival = distribution(family.at({name: Num(other)}).math().text)  # reading it back checks the parameter
    assert isinstance(rival, Scalar)
    point = _projection(family, numeric_law(prior), law)
    best = family.at({name: Within(point.ball) if point.exact is None else from_sympy(point.exact)})
    assert isinstance(best, Scalar)
    with precision(WORKING_BITS):
        log_ratio, span = sub(_log_density(rival), _log_density(best)), Span(real(rival.low), real(rival.high))
        moments = _Moments(measure_of(law), log_ratio, span)
        power, exponent = moments.least()
        mean = moments.value(Fraction(1))
    return ProjectionTest(
        Enclosure(point.ball, DIGITS),
        other,
        None if mean is None else Enclosure.from_ball(mean, DIGITS),
        Enclosure.from_ball(exponent, DIGITS),
        float(power),
        log_ratio,
        span,
    )


def _projection(model: Scalar, prior: Distribution, truth: Distribution) -> Point:
    with precision(SEARCH_BITS):
        points = Landscape(model, prior, truth).points
    if len(points) > 1:
        raise InputError(f"the projection must be unique, but {' and '.join(p.math().text for p in points)} tie")
    return points[0]


def _log_density(law: Scalar) -> Term:
    scale = [] if law.normalised else [Within(signed_total(measure_of(law), BITS + 8))]
    return log(collected(law.density_at(X) / scale[0] if scale else law.density_at(X)))


class _Moments:
    """The convex function s -> E r^s. A value of None is infinite."""

    def __init__(self, truth: Measure, log_ratio: Term, span: Span) -> None:
        self.truth, self.log_ratio, self.span = truth, log_ratio, span
        self.total = arb(1) if truth.normalised else signed_total(truth, BITS + 8)

    def _mean(self, term: Term) -> arb | None:
        try:
            weighted = self.truth.times(term, self.span.low, self.span.high)
            return signed_total(weighted, BITS, self.total.abs_lower() / 2 ** (BITS + 8)) / self.total
        except Divergent:
            return None

    def value(self, s: Fraction) -> arb | None:
        return self._mean(call("exp", s * self.log_ratio))

    def slope(self, s: Fraction) -> arb | None:
        return self._mean(self.log_ratio * call("exp", s * self.log_ratio))

    def least(self) -> tuple[Fraction, arb]:
        """Bisect on the slope's sign. The function lies above its tangent, which bounds the least value from below."""
        low, high = Fraction(0), Fraction(1)
        for end, outward in ((low, -1), (high, 1)):
            if (
                (slope := self.slope(end)) is not None
                and slope * outward <= 0
                and (value := self.value(end)) is not None
            ):
                return end, value
        best = low
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            slope = self.slope(middle)
            best = best if slope is None else middle
            if slope is not None and slope.contains(0):
                break
            low, high = (middle, high) if slope is not None and slope < 0 else (low, middle)
        value, slope = self.value(best), self.slope(best)
        if value is None or slope is None:
            raise Undecided("no positive power of the likelihood ratio has a finite mean")
        return best, value.union(value - abs(slope) * ball(max(high - best, best - low)))
