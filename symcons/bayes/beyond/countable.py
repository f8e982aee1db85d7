"""The posterior when the prior sits on countably many laws on the integers."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb

from proofs_check.balls import precision
from proofs_check.terms import Relation, Term, Var, call, lift
from symcons.bayes.beyond.inputs import (
    DIGITS,
    about_symbols,
    as_data,
    exact,
    numeric_law,
    observations,
    only_parameter,
    scalar_law,
    whole,
)
from symcons.bayes.posterior_likelihood import EVERYWHERE, Ranges, from_data
from symcons.distributions.laws import Distribution
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import INFINITY
from symcons.notation.text import show
from symcons.numerics.arithmetic import value_of
from symcons.numerics.integrals import signed_total
from symcons.numerics.masses import mass_ball, method_for, require_numeric
from symcons.numerics.measures import Kind, Measure, Span, measure_of
from symcons.numerics.reals import larger, real
from symcons.numerics.refinement import goal_bits
from symcons.prover.search import prove
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Inline, Table
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph
from symcons.results.verdict import Verdict

FIRST_LAWS, MAX_LAWS, SHOWN = 8, 1024, 6
GUARD_BITS = 96


class CountablePrior:
    """The weight `weights` on each `model` by its integer parameter, and what is left of 1 on `rest`.

    `light` says that the weights fall so fast that no formula for the likelihood is needed.
    """

    def __init__(self, model: Any, weights: Any, rest: Any, bits: int, light: bool = False) -> None:
        self.model = scalar_law(model, "model", discrete=True)
        self.weights = scalar_law(weights, "prior on the index", discrete=True)
        self.rest = None if rest is None else numeric_law(rest)
        if self.rest and any(part.kind is Kind.DENSITY for part in measure_of(self.rest).parts):
            raise InputError(f"the remaining law must be on the integers, and {self.rest.math().text} is not")
        self.index, self.bits, self.light = only_parameter(self.model), bits, light
        require_numeric(self.weights)
        if self.weights.low == -INFINITY:
            raise InputError("the index must start somewhere; number the laws from 0 or 1")
        self.measure = measure_of(self.weights)
        self.first, self.last = Span(real(self.weights.low), real(self.weights.high)).integers()
        self._check_parameters()
        self.total = signed_total(self.measure, bits + 16)
        if self.rest is not None and not self.total < 1:
            raise InputError(f"the weights must add up to less than 1, to leave some for {self.rest.math().text}")

    def _at_every_index(self, claim: Relation) -> Verdict:
        k = Var(self.index)
        given = [Relation(k, ">=", lift(self.first)), *[Relation(k, "<=", self.weights.high)] * (self.last < math.inf)]
        return prove(claim, given, [self.index])

    def _check_parameters(self) -> None:
        weight = Relation(self.weights.density_at(Var(self.index)), ">=", lift(0))
        for link in about_symbols(*self.model.constraints, *[weight] * (not self.weights.normalised)):
            if (verdict := self._at_every_index(link)).status != Status.PROVED:
                if verdict.witness:
                    raise InputError(
                        f"{show(link)} is needed, and fails at {self.index} = {verdict.witness[self.index]}"
                    )
                raise Undecided(f"{show(link)} is needed at every {self.index}, and was not proved")

    def joint(self, k: int, counts: Counter[Fraction]) -> arb:
        """The weight of the k-th law times its likelihood."""
        if not self.first <= k <= self.last:
            return arb(0)
        weight = value_of(self.weights.density_at(lift(k)))
        return weight * likelihood(self.model.at({self.index: lift(k)}), counts, self.bits)

    def total_from(self, k: int, factor: Term, ranges: Ranges, head: arb) -> arb:
        """The sum from `k` on of weight times a factor, to the digits that matter beside `head`."""
        parts = (part for low, high in ranges for part in self.measure.times(factor, larger(low, exact(k)), high).parts)
        return signed_total(Measure(tuple(parts)), self.bits + 8, head.abs_lower() / 2 ** (self.bits + 8))

    def beyond(self, k: int, counts: Counter[Fraction], head: arb) -> arb:
        """The sum of `joint` after `k`. For light weights it is enough to know that a likelihood is at most 1."""
        crude = arb(0).union(self.total_from(k + 1, lift(1), EVERYWHERE, head))
        if crude < head / 2 ** (self.bits + 8) or crude.is_zero() or self.light:
            return crude
        formula = from_data(self.model, Var(self.index), as_data(counts))
        factor = formula.factor() * call("exp", formula.constant)
        return self.total_from(k + 1, factor, formula.ranges, head)


def likelihood(law: Distribution, counts: Counter[Fraction], bits: int) -> arb:
    method, goal = method_for(law), bits + 16 + counts.total().bit_length()
    masses = (mass_ball(method, exact(value), exact(value), False, goal) ** count for value, count in counts.items())
    return math.prod(masses, start=arb(1))


@dataclass(frozen=True, repr=False)
class CountablePosterior(Result):
    """`family` is the posterior mass of all the numbered laws together, and `rest` that of the remaining law."""

    prior: CountablePrior
    counts: Counter[Fraction]
    evidence: arb
    family: Enclosure
    rest: Enclosure
    heaviest: tuple[int, ...]

    def weight(self, k: Any) -> Enclosure:
        """The posterior mass of the law with index `k`."""
        index = whole(k, "the index", least=self.prior.first)
        with precision(self.prior.bits + GUARD_BITS + 2 * min(index - self.prior.first, MAX_LAWS)):
            return Enclosure.from_ball(self.prior.joint(index, self.counts) / self.evidence, self.family.digits)

    def blocks(self) -> list[Block]:
        rows: list[list[Inline]] = [[f"{self.prior.index} = {k}", self.weight(k).math(6)] for k in self.heaviest]
        if self.prior.rest is not None:
            rows += [[f"every {self.prior.index}", self.family.math(6)], [self.prior.rest.math(), self.rest.math(6)]]
        lead = paragraph(
            "The posterior over the laws ", self.prior.model, f", after {self.counts.total()} observations:"
        )
        return [lead, Table(["law", "mass"], rows)]

    def to_json(self) -> dict[str, Any]:
        weights = {str(k): self.weight(k).to_json() for k in self.heaviest}
        return {
            "n": self.counts.total(),
            "weights": weights,
            "family": self.family.to_json(),
            "rest": self.rest.to_json(),
        }


def countable_posterior(
    model: Any, weights: Any, data: Any, rest: Any = None, digits: int = DIGITS
) -> CountablePosterior:
    """The posterior over the laws `model` on the integers, whose one parameter is an integer with the law `weights`.

    With `rest`, the weights are taken as typed, and what they leave of 1 goes to that law.
    """
    bits = goal_bits(digits)
    with precision(bits + GUARD_BITS):
        prior = CountablePrior(distribution(model), weights, rest, bits)
    return updated(prior, observations(data), digits)


def updated(prior: CountablePrior, counts: Counter[Fraction], digits: int) -> CountablePosterior:
    if stray := [value for value in counts if value.denominator != 1]:
        raise InputError(f"the laws are on the integers, and the observation {float(stray[0]):g} is not one")
    joints: dict[int, arb] = {}
    while True:
        stop = prior.first + max(FIRST_LAWS, 2 * len(joints))
        with precision(prior.bits + GUARD_BITS + 2 * (stop - prior.first) * prior.light):  # a weight may be 2^(-4^k)
            joints |= {k: prior.joint(k, counts) for k in range(prior.first + len(joints), stop)}
            head = sum(joints.values(), arb(0))
            tail = prior.beyond(stop - 1, counts, head)
            accurate = (head + tail).rel_accuracy_bits() > prior.bits + 2 or (head + tail).is_zero()
            if accurate and (not tail > head / 20 or len(joints) >= MAX_LAWS):  # the heaviest laws are among those seen
                return _posterior(prior, counts, joints, head + tail, digits)
        if len(joints) >= MAX_LAWS:
            raise Undecided(f"after the first {MAX_LAWS} laws, the sum of the others could not be bounded closely")


def _posterior(
    prior: CountablePrior, counts: Counter[Fraction], joints: dict[int, arb], family: arb, digits: int
) -> CountablePosterior:
    rest = arb(0) if prior.rest is None else (1 - prior.total) * likelihood(prior.rest, counts, prior.bits)
    if not (evidence := family + rest) > 0:
        raise InputError("the data are impossible under every law of the prior, so there is no posterior")
    heaviest = sorted((k for k in joints if joints[k] > 0), key=lambda k: joints[k].mid(), reverse=True)[:SHOWN]
    numbered, other = (Enclosure.from_ball(part / evidence, digits) for part in (family, rest))
    return CountablePosterior(prior, counts, evidence, numbered, other, tuple(sorted(heaviest)))
