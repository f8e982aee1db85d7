"""Tests for a weak neighbourhood of the truth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb

from proofs_check.balls import ball, enclose, precision
from proofs_check.terms import App, Num, Relation, Term, substitute, subterms
from symcons.bayes.beyond.inputs import (
    DIGITS,
    as_data,
    average,
    decimal,
    function_of_x,
    numeric_law,
    observations,
    positive,
    whole,
)
from symcons.bayes.projection.support import components
from symcons.distributions.laws import Distribution, PointMass
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_list
from symcons.notation.text import show
from symcons.notation.typesetting import math as typeset
from symcons.numerics.arithmetic import value_of
from symcons.numerics.programs import X
from symcons.numerics.reals import Real, as_real, ball_of, compare, larger, real, smaller, term_of
from symcons.numerics.refinement import goal_bits
from symcons.prover.search import prove
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Table
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph
from symcons.results.verdict import Verdict

BITS = 128
LARGEST_BOUND = 1e12


@dataclass(frozen=True)
class Bounded:
    """A function of x, with `proofs` that it stays from `low` to `high`, and its true mean."""

    function: Term
    low: Fraction
    high: Fraction
    proofs: tuple[Verdict, ...]
    mean: Enclosure


@dataclass(frozen=True, repr=False)
class WeakTest(Result):
    """Rejects when some sample mean is `eps/2` or more off. Both errors are at most `constant*exp(-rate*n)`."""

    functions: tuple[Bounded, ...]
    eps: Fraction
    space: tuple[Real, Real]

    @property
    def constant(self) -> int:
        return 2 * len(self.functions)

    @property
    def rate(self) -> Fraction:
        return self.eps**2 / (2 * max(each.high - each.low for each in self.functions) ** 2)

    def errors(self, n: Any) -> tuple[Enclosure, Enclosure]:
        """Bounds on the chance to reject under the truth, and to accept under any law outside the neighbourhood."""
        with precision(BITS):
            miss = ball(-self.rate * whole(n, "n")).exp()
            return Enclosure(self.constant * miss, DIGITS), Enclosure(miss, DIGITS)

    def rejects(self, data: Any) -> bool:
        """A sample mean that is on the threshold, to the digits of the true mean, rejects."""
        counts = observations(data)
        sample = as_data(counts)
        if not counts or compare(sample.values[0], self.space[0]) < 0 or compare(sample.values[-1], self.space[1]) > 0:
            raise InputError("the test needs observations, and each must lie in the sample space")
        with precision(BITS):
            totals = (App("total", (substitute(each.function, {X.name: sample}), sample)) for each in self.functions)
            gaps = [
                abs(value_of(total) / counts.total() - each.mean.ball) for total, each in zip(totals, self.functions)
            ]
            return not all(gap < ball(self.eps / 2) for gap in gaps)

    def blocks(self) -> list[Block]:
        rows = [[typeset(f.function), decimal(f.low), decimal(f.high), f.mean.math(6)] for f in self.functions]
        low, high = map(term_of, self.space)
        return [
            paragraph(
                "Reject when the sample mean of some function is ", decimal(self.eps / 2), " or more from its true "
                "mean. By Hoeffding's inequality both errors are at most `C*exp(-c*n)`, with ",
                f"`C = {self.constant}` and `c = {self.rate}`",
                ", against every law from ", low, " to ", high, " under which a mean is ", decimal(self.eps),
                " or more off. Given Kullback-Leibler support, the posterior mass of those laws is in the end at most "
                "`exp(-c*n/4)`.",
                lead="The neighbourhood has a test.",
            ),
            Table(["function", "proved at least", "proved at most", "true mean"], rows),
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        functions = [
            {
                "function": show(each.function),
                "low": str(each.low),
                "high": str(each.high),
                "mean": each.mean.to_json(),
                "proofs": [verdict.to_json() for verdict in each.proofs],
            }
            for each in self.functions
        ]
        return {"eps": str(self.eps), "constant": self.constant, "rate": str(self.rate), "functions": functions}


def weak_test(functions: Any, truth: Any, eps: Any, space: Any = None, timeout: float = 10) -> WeakTest:
    """A test of `truth` against the laws under which some of `functions` has a mean `eps` or more from its true one.

    Each function is proved to be bounded on `space`, a pair of ends that by default are those of the truth.
    """
    law, radius = numeric_law(truth), positive(eps, "eps")
    terms = [function_of_x(function, "function") for function in as_list(functions)]
    if not terms:
        raise InputError("a weak neighbourhood needs at least one function")
    ends = _space(law, space)
    bounded = tuple(_bounded(term, law, ends, timeout) for term in terms)
    return WeakTest(bounded, radius, ends)


def _space(law: Distribution, space: Any) -> tuple[Real, Real]:
    spans = [(p.point, p.point) if isinstance(p, PointMass) else (p.low, p.high) for _, p in components(law)]
    low, high = reduce(smaller, (real(low) for low, _ in spans)), reduce(larger, (real(high) for _, high in spans))
    if space is None:
        return low, high
    if len(ends := [as_real(end, "each end of space") for end in as_list(space)]) != 2:
        raise InputError("space is a pair of ends, such as (0, 'oo')")
    if compare(ends[0], low) > 0 or compare(ends[1], high) < 0:
        raise InputError(f"the sample space must hold the support of {law.math().text}")
    return ends[0], ends[1]


def _bounded(function: Term, law: Distribution, ends: tuple[Real, Real], timeout: float) -> Bounded:
    if any(isinstance(part, App) and part.head in ("floor", "ceiling") for part in subterms(function)):
        raise InputError(f"a weak neighbourhood needs continuous functions, and {show(function)} may jump")
    given = [Relation(X, op, term_of(end)) for op, end in zip((">=", "<="), ends) if not isinstance(end, float)]
    values = list(_samples(function, ends))
    if not values or max(map(abs, values)) > LARGEST_BOUND:
        raise InputError(f"a weak neighbourhood needs bounded functions, and {show(function)} passes {LARGEST_BOUND:g}")
    if (spread := max(values) - min(values)) == 0:
        raise InputError(f"{show(function)} is constant, so it tells no laws apart")
    step = Fraction(10) ** (math.floor(math.log10(spread)) - 1)
    low, below = _proved_bound(function, ">=", min(values), -step, given, timeout)
    high, above = _proved_bound(function, "<=", max(values), step, given, timeout)
    with precision(BITS):
        mean = Enclosure.from_ball(average(function, law, goal_bits(DIGITS)), DIGITS)
    return Bounded(function, low, high, (below, above), mean)


def _samples(function: Term, ends: tuple[Real, Real]) -> Iterator[float]:
    """Values at all scales around 0 and the finite ends. They only suggest the bounds."""
    with precision(BITS):
        low, high = map(ball_of, ends)
        centres = [arb(0), *(end for end in (low, high) if end.is_finite())]
        offsets = [arb(0), *(side * arb(2) ** (arb(power) / 16) for power in range(-200, 200) for side in (1, -1))]
        offsets += [side * arb(10) ** power for power in (-30, -9, 9, 30) for side in (1, -1)]
        points = [centre + offset for centre in centres for offset in offsets]
        values = [enclose(function, {X.name: x}) for x in points if not (x < low or x > high)]
    return (float(value) for value in values if value.is_finite())


def _proved_bound(
    function: Term, op: str, seen: float, step: Fraction, given: list[Relation], timeout: float
) -> tuple[Fraction, Verdict]:
    """The first round number past the samples that can be proved."""
    start = step * math.ceil(Fraction(seen) / step - Fraction(1, 10**9))
    for margin in (0, 1, 10, 1000, 10**9):
        verdict = prove(Relation(function, op, Num(bound := start + margin * step)), given, timeout=timeout / 5)
        if verdict.status == Status.PROVED:
            return bound, verdict
    if verdict.witness:
        raise InputError(
            f"a weak neighbourhood needs bounded continuous functions, and {show(function)} is undefined or very "
            f"large at x = {verdict.witness.get('x', 'every point')}"
        )
    raise Undecided(f"{show(function)} was not proved to be bounded")
