"""Tests of the truth against everything outside its neighbourhood, with errors of at most C exp(-c n)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

import sympy
from flint import arb

from proofs_check.terms import Num, Term, call, lift
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.points import Point, fraction
from symcons.bayes.projection.support import Piece
from symcons.bayes.projection.weighing import mass_on
from symcons.bayes.sample_size.thresholds import last_true
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_rational, as_term
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Inline, Paragraph
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph


@dataclass(frozen=True, repr=False)
class ExponentialTest(Result):
    """Its error under the truth, and at every parameter outside the neighbourhood, is at most `C * exp(-c * n)`.

    `rule` says when it rejects, and `inequality` names the theorem that bounds the errors. The status is `assumed`
    when the errors rest on the user's word.
    """

    name: str
    C: Term
    c: Fraction
    rule: Sequence[Inline]
    inequality: str
    status: Status = Status.CITED

    @property
    def rule_text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.rule)

    def constants(self) -> Paragraph:
        return paragraph("`C = " + show(self.C) + "` and `c = " + decimal(self.c).text + "`")

    def blocks(self) -> list[Block]:
        errors = paragraph(f". By {self.inequality}, both errors are at most `C*exp(-c*n)`, with ").parts
        return [Paragraph("Reject when ", *self.rule, *errors, *self.constants().parts, ".", lead=f"{self.name} test.")]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "C": show(self.C),
            "c": decimal(self.c).text,
            "rejects_when": self.rule_text,
            "status": str(self.status),
        }


def rounded_down(value: arb | Fraction, digits: int = 6) -> Fraction:
    """A short decimal that is no greater."""
    exact = fraction(value.lower()) if isinstance(value, arb) else value
    return Fraction(Context(digits, ROUND_FLOOR).divide(Decimal(exact.numerator), Decimal(exact.denominator)))


def decimal(value: Fraction) -> Math:
    """A rational of a few digits, written out."""
    return math(f"{float(value):.12g}")


def block_test(size: Any, type_1: Any, type_2: Any) -> ExponentialTest:
    """Turn your own test on `size` observations into one with exponentially small errors, for `analyze(test=...)`.

    `type_1` bounds its chance to reject under the truth, and `type_2` its chance to accept at any parameter outside
    the neighbourhood. Both are taken on trust, and their sum must be below 1.
    """
    m, a, b = as_rational(size, "the test's size"), as_rational(type_1, "type_1"), as_rational(type_2, "type_2")
    if m.denominator != 1 or m < 1:
        raise InputError(f"a test's size is a number of observations, not {size}")
    if min(a, b) < 0 or a + b >= 1:
        raise InputError(f"a test's two errors must be nonnegative with a sum below 1, not {type_1} and {type_2}")
    g = (1 - a - b) ** 2 / 2
    rule: list[Inline] = [
        f"your test, whose errors are taken to be {float(a):g} and {float(b):g} at most, rejects on more than a share ",
        math((a + 1 - b) / 2),
        f" of the blocks of {m} observations",
    ]
    return ExponentialTest(
        "Block", call("exp", Num(g)), rounded_down(g / m), rule, "Hoeffding's inequality", Status.ASSUMED
    )


def constructed_tests(around: Neighbourhood) -> list[ExponentialTest]:
    """Every test that applies when the model holds the truth at its one projection."""
    found = []
    for construct in CONSTRUCTIONS if around.edges else ():
        try:
            found += [test] if (test := construct(around)) and test.c > 0 else []
        except Undecided:
            continue
    return found


def average(statistic: Any, x: Any) -> Math:
    """The sample mean of a statistic."""
    if statistic == x:
        return Math("mean(X)", r"\bar X_n")
    if isinstance(statistic, sympy.KroneckerDelta):
        value = sum(statistic.args) - x
        return Math(f"mean(X == {value})", rf"n^{{-1}}\sum_i \mathbf{{1}}(X_i = {value})")
    inner = math(statistic.subs(x, sympy.Symbol("X_i", real=True)))
    brackets = (r"\bigl(", r"\bigr)") if statistic.is_Add or statistic.could_extract_minus_sign() else ("", "")
    return Math(f"mean({inner.text.replace('X_i', 'X')})", r"n^{-1}\sum_i " + inner.latex.join(brackets))


def hoeffding_test(around: Neighbourhood) -> ExponentialTest | None:
    """On a bounded statistic whose mean rises with the parameter: reject halfway to the nearer edge's mean."""
    family = around.family
    if family is None or not family.values.finite or any(p.exact is None for p in (around.true_mean, *around.edges)):
        return None
    mean, width = around.true_mean, fraction((family.values.high - family.values.low).upper())
    gaps = [abs(family.mean(edge) - mean.ball) for edge in around.edges]
    if not all(gap.is_finite() for gap in gaps):
        return None
    exact = [abs(family.mean_formula.subs(family.theta, edge.exact) - mean.exact) for edge in around.edges]
    gap = min(Fraction(e.p, e.q) if e.is_Rational else rounded_down(ball) for e, ball in zip(exact, gaps))
    c = rounded_down(gap**2 / (2 * width**2))
    rule: list[Inline] = [
        average(family.statistic, family.x),
        " is ",
        Point.of(gap / 2).math(),
        " or more from ",
        mean.math(),
    ]
    return ExponentialTest("Hoeffding", lift(2), c, rule, "Hoeffding's inequality")


def chernoff_test(around: Neighbourhood) -> ExponentialTest | None:
    """Reject when the estimate passes a cut that is about as far, in divergence, from the truth as from the edge."""
    family, truth = around.family, around.landscape.points[0]
    if family is None:
        return None
    cuts, exponents = [], []
    for edge in around.edges:

        def nearer_truth(u: float, edge: Point = edge) -> bool:
            return not family.divergence(Point(arb(u)), truth) > family.divergence(Point(arb(u)), edge)

        balanced = Fraction(last_true(nearer_truth, float(truth), float(edge), 40))
        decimals = 6 - Decimal(float(edge) - float(truth)).adjusted()
        cuts.append(cut := Point.of(round(balanced, decimals)))
        exponents += [family.divergence(cut, truth), family.divergence(cut, edge)]
    if not all(exponent.is_finite() for exponent in exponents):
        return None
    sides = [" below " if cut < truth else " above " for cut in cuts]
    places = [part for side, cut in zip(sides, cuts) for part in (" or", side, decimal(cut.below))][1:]
    c = min(map(rounded_down, exponents))
    return ExponentialTest(
        "Chernoff", lift(len(cuts)), c, ["the maximum-likelihood estimate is", *places], "Chernoff's bound"
    )


def ratio_test(around: Neighbourhood) -> ExponentialTest | None:
    """When the truth beats an edge, a likelihood with one peak is no higher beyond that edge than at it.

    So the errors are those of two tests between simple hypotheses, which Markov's inequality bounds by affinities.
    """
    landscape = around.landscape
    if not landscape.likelihood.unimodal or chernoff_test(around):
        return None
    affinities = [_affinity(around, around.nearer(edge)) for edge in around.edges]
    c = min((rounded_down(-value.log()) for value in affinities if value > 0), default=Fraction(1))
    places = [part for edge in around.edges for part in (" or ", around.nearer(edge).math())][1:]
    rule: list[Inline] = ["the likelihood at ", *places, " is at least that at ", landscape.points[0].math()]
    return ExponentialTest("Hellinger", lift(len(affinities)), c, rule, "Markov's inequality on the likelihood ratio")


def _affinity(around: Neighbourhood, edge: Point) -> arb:
    """The truth's mean of a power, at most 1, of the likelihood ratio of the edge to the truth."""
    landscape, likelihood = around.landscape, around.landscape.likelihood
    if not landscape.feasible.holds(edge):
        return around.survival(edge)
    if landscape.points[0].exact is None:
        raise Undecided("the true parameter is not known exactly")
    log_ratio = likelihood.log_ratio(edge, landscape.points[0])
    power = log_ratio / 2 if log_ratio.has(likelihood.x) else log_ratio
    if not (value := landscape.truth.mean(sympy.exp(sympy.expand(power)), likelihood.x, 14)).high < 1:
        raise Undecided("the affinity of the edge with the truth was not shown to be below 1")
    return value.ball


def sign_test(around: Neighbourhood) -> ExponentialTest | None:
    """In a location family, the chance of falling below a fixed point is monotone in the parameter."""
    likelihood, truth = around.landscape.likelihood, around.landscape.points[0]
    if likelihood.noise is None or around.family or truth.exact is None:
        return None
    lower_half = [Piece(Point.of(-sympy.oo), truth)]
    laws = [likelihood.model.at({likelihood.parameter.name: as_term(p.exact)}) for p in (truth, *around.edges)]
    share, *others = (mass_on(law, lower_half, 15) for law in laws)
    gap = min(rounded_down(abs(other - share)) for other in others)
    rule: list[Inline] = [
        "the share of observations below ",
        truth.math(),
        " is ",
        decimal(gap / 2),
        " or more from ",
        Enclosure(share).math(6),
    ]
    return ExponentialTest("Sign", lift(2), rounded_down(gap**2 / 2), rule, "Hoeffding's inequality")


CONSTRUCTIONS: tuple[Callable[[Neighbourhood], ExponentialTest | None], ...] = (
    hoeffding_test,
    chernoff_test,
    ratio_test,
    sign_test,
)
