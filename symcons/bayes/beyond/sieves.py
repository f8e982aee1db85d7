"""The sieve conditions for consistency in the Hellinger and the L1 distance."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from proofs_check.terms import Num, Relation, Term, call, substitute, variables
from symcons.bayes.beyond.growth import Growth, Monomial, minus_log
from symcons.bayes.beyond.inputs import decimal, positive
from symcons.bayes.beyond.onset import N, beyond, first_power
from symcons.bayes.beyond.rate_problem import bound_term, parameter_hypotheses, positive_form
from symcons.errors import InputError
from symcons.notation.reading import as_term
from symcons.notation.symbolic import from_sympy
from symcons.notation.text import show
from symcons.notation.typesetting import math
from symcons.prover.search import prove, refute
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Table
from symcons.results.prose import paragraph
from symcons.results.verdict import Verdict

# One ball's test has errors exp(-n*eps^2/divisor): by Le Cam and Birgé, and by Hoeffding on the set where p > p0.
DIVISORS = {"hellinger": 8, "l1": 32}
LARGE = 3  # a counterexample beyond this power of ten confirms what the orders say
LINEAR = Monomial.scale(1)


@dataclass(frozen=True)
class Eventually:
    """A claim about all large `n`. `holds` is what the orders of growth say, and None if they leave it open.

    `verdict` is on the claim from `10^power` on.
    """

    name: str
    claim: Relation
    holds: bool | None
    power: int
    verdict: Verdict

    @property
    def status(self) -> Status:
        """A counterexample alone refutes nothing, since the claim may hold from a later `n`."""
        if self.verdict.status == Status.PROVED or self.holds is False and self.verdict.status == Status.REFUTED:
            return self.verdict.status
        return Status.DERIVED if self.holds else Status.UNKNOWN

    @property
    def start(self) -> int | None:
        return 10**self.power if self.status == Status.PROVED else None


@dataclass(frozen=True, repr=False)
class SieveConditions(Result):
    """`exponent` is that of the tests on the sieve: from `start` on, both errors are at most `exp(-exponent*n)`."""

    metric: str
    eps: Fraction
    exponent: Fraction
    conditions: tuple[Eventually, ...]

    @property
    def status(self) -> Status:
        """`derived` means that the orders of growth are right, but that no one `start` was proved to serve."""
        statuses = [condition.status for condition in self.conditions]
        return next(s for s in (Status.REFUTED, Status.UNKNOWN, Status.DERIVED, Status.PROVED) if s in statuses)

    @property
    def start(self) -> int | None:
        """A power of ten from which on both conditions are proved."""
        return 10 ** max(each.power for each in self.conditions) if self.status == Status.PROVED else None

    def blocks(self) -> list[Block]:
        rows = [
            [each.name, math(each.claim), math(beyond(each.power)) if each.start else "large n", str(each.status)]
            for each in self.conditions
        ]
        return [self._answer(), Table(["condition", "claim", "for", "status"], rows)]

    def _answer(self) -> Block:
        if self.status in (Status.REFUTED, Status.UNKNOWN):
            lead = "The conditions fail." if self.status == Status.REFUTED else "Undecided."
            return paragraph("With these bounds the sieve theorem gives no conclusion.", lead=lead)
        return paragraph(
            "The sieves have tests with errors at most ", _decay(sympy.Rational(self.exponent)), ", and what they "
            "leave out has exponentially small prior mass. So, given Kullback-Leibler support, the posterior mass at "
            f"{'Hellinger' if self.metric == 'hellinger' else '`L_1`'} distance ", decimal(self.eps), " or more from "
            "the truth tends to 0 almost surely (Barron, Schervish and Wasserman; Ghosal, Ghosh and Ramamoorthi). "
            "Consistency asks for this at every radius.",
            lead="Both conditions hold.",
        )  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        conditions = [
            {
                "name": each.name,
                "claim": show(each.claim),
                "status": str(each.status),
                "start": each.start,
                "certificate": each.verdict.certificate if each.status == each.verdict.status else None,
            }
            for each in self.conditions
        ]
        numbers = {"eps": str(self.eps), "exponent": str(self.exponent), "start": self.start}
        return {"status": str(self.status), "metric": self.metric, **numbers, "conditions": conditions}


def sieve_conditions(
    entropy: Any, remainder: Any, eps: Any, metric: str = "hellinger", given: Any = (), timeout: float = 10
) -> SieveConditions:
    """Check that sieves are small enough to be tested at the radius `eps`, and hold nearly all of the prior.

    `entropy` bounds the log covering number of the `n`-th sieve, in `n` and the balls' radius `eps`. A bracketing
    entropy will do, since it is larger. `remainder` bounds the prior mass outside that sieve. The Hellinger distance
    is the L2 distance between root densities.
    """
    metric, radius = str(metric).lower(), positive(eps, "eps")
    if metric not in DIVISORS:
        raise InputError(f"the metric is 'hellinger' or 'l1', not {metric[:40]!r}")
    if radius > 2 or metric == "hellinger" and radius**2 > 2:
        raise InputError(f"no two laws are {eps} apart in this metric, so eps is too large")
    # Balls of radius eps/4 cover; moving their centres among the alternatives doubles it.
    cover = substitute(bound_term(entropy), {"eps": as_term(decimal(radius / 4).text)})
    outside = substitute(bound_term(remainder), {"eps": Num(radius)})
    growth, exponent = Growth(parameter_hypotheses(given, cover, outside)), radius**2 / DIVISORS[metric] / 2
    found = (("entropy", *_small(cover, exponent, growth)), ("remainder", *_vanishing(outside, growth)))
    conditions = tuple(_eventually(*each, growth.given, timeout) for each in found)
    return SieveConditions(metric, radius, exponent, conditions)


def _small(entropy: Term, exponent: Fraction, growth: Growth) -> tuple[Relation, bool | None]:
    sign, terms = growth.magnitude(positive_form(entropy, growth.given))
    if sign < 0:
        raise InputError(f"the entropy is the log of a count, but {show(entropy)} is negative")
    ranks = [growth.compare(term, LINEAR) for term in terms]
    slope = sum(term.coefficient for term, rank in zip(terms, ranks) if rank == 0)
    room = -1 if 1 in ranks else None if None in ranks else growth.sign(sympy.Rational(exponent) - slope)
    return Relation(entropy, "<=", from_sympy(exponent * sympy.Symbol("n"))), room > 0 if room else None


def _vanishing(remainder: Term, growth: Growth) -> tuple[Relation, bool | None]:
    """Any positive rate will do: the claim has half of the bound's own, or 1."""
    mass, rate = positive_form(remainder, growth.given), sympy.S.One
    if mass.is_negative:
        raise InputError(f"the remainder is a probability, but {show(remainder)} is negative")
    sign, terms = (1, [LINEAR]) if mass == 0 else growth.magnitude(minus_log(mass))
    ranks = [growth.compare(term, LINEAR) for term in terms if sign > 0]
    if 0 in ranks and 1 not in ranks:
        rate = terms[ranks.index(0)].coefficient / 2
    holds = True if {0, 1} & set(ranks) else None if None in ranks else False
    return Relation(remainder, "<=", _decay(rate)), holds


def _decay(rate: Any) -> Term:
    return call("exp", from_sympy(-rate * sympy.Symbol("n")))


def _eventually(name: str, claim: Relation, holds: bool | None, given: list[Relation], timeout: float) -> Eventually:
    """With parameters, any one start may be too early for some of their values, so one is tried."""
    if holds is False:
        return Eventually(name, claim, holds, LARGE, refute(claim, [*given, beyond(LARGE)], timeout=timeout))
    symbolic = variables(claim.left, claim.right) - {N.name}
    power = 0 if symbolic else first_power(claim)
    return Eventually(name, claim, holds, power, prove(claim, [*given, beyond(power)], timeout=timeout))
