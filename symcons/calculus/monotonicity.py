"""Where the likelihood of a one-parameter exponential family rises and falls."""

from dataclasses import dataclass
from typing import Any

from sympy import Rel, Symbol

from proofs_check.terms import Relation, Var, substitute, variables
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.signs import NEGATIVE, POSITIVE
from symcons.calculus.algebra.solving import candidates, vanishes
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.claims import Claim, claim, listed
from symcons.calculus.exponential_family import ExponentialFamily, exponential_family
from symcons.calculus.question import TIMEOUT, Question
from symcons.distributions.laws import fresh
from symcons.distributions.reading import distribution
from symcons.errors import Undecided
from symcons.notation.reading import as_relations, as_term
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result
from symcons.results.blocks import Block, Display, Paragraph, Row
from symcons.results.formula import main_branch


@dataclass(frozen=True, repr=False)
class Monotonicity(Result):
    """The likelihood rises up to its maximiser and falls after it, as long as that is inside the parameter's range.

    `average` is the symbol for the sample mean of the statistic. `maximiser` is None where it has no closed form.
    `score` is the derivative of the log-likelihood over n. The likelihood ratio of a larger parameter to a smaller
    one rises with the statistic if `increasing`, and else falls. `claims` hold the prover's verdicts on these signs.
    """

    family: ExponentialFamily
    average: Symbol
    score: Expr
    maximiser: Expr | None
    increasing: bool
    claims: list[Claim]

    def blocks(self) -> list[Block]:
        theta, average = math(self.family.parameter), math(self.average)
        best = Math(f"{theta.text}_hat", rf"\hat{{{theta.latex}}}")
        peak = (
            Row(best, "==", math(self.maximiser), "maximiser")
            if self.maximiser is not None
            else Row(math(main_branch(self.family.mean)), "==", average, "at the maximiser")
        )
        slope = Math(f"d/d{theta.text} log(L)/n", rf"\frac{{1}}{{n}} \partial_{{{theta.latex}}} \log L")
        return [
            Paragraph("The likelihood rises while ", theta, " is below ", best, " and falls once it is above."),
            *self.family.blocks(),
            Paragraph("With ", average, " the sample mean of the statistic,"),
            Display([Row(slope, "==", math(self.score)), peak]),
            *listed(self.claims),
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "family": self.family.to_json(),
            "score": math(self.score).text,
            "maximiser": None if self.maximiser is None else math(self.maximiser).text,
            "likelihood_ratio": "increasing" if self.increasing else "decreasing",
            "claims": [item.to_json() for item in self.claims],
        }


def monotonicity(
    model: Any, given: Any = (), integers: Any = (), parameter: str | None = None, timeout: float = TIMEOUT
) -> Monotonicity:
    """The maximiser of the likelihood, where it rises and falls, and its monotone ratio, with the signs proved.

    The model must be a one-parameter exponential family; `Undecided` is raised for any other.
    """
    law = distribution(model)
    family = exponential_family(law, given, integers, parameter, timeout)
    if family is None:
        raise Undecided(f"{law.math().text[:80]} was not recognised as a one-parameter exponential family")
    theta, mean = family.parameter, main_branch(family.mean)
    conditions = [*family.conditions, *(as_relations(family.mean.args[0].cond) if family.mean.is_Piecewise else ())]
    average = Symbol(fresh("Tbar", law.symbols))
    question = Question([law], conditions, integers, timeout, [Var(average.name)], holding=False)
    facts = question.facts
    slope, drift = (tidy(part.diff(theta), facts) for part in (family.natural, mean))
    increasing = facts.proves(slope, POSITIVE)
    if not (increasing or facts.proves(slope, NEGATIVE)):
        natural = math(family.natural).text
        raise Undecided(f"the natural parameter {natural} was not shown to be monotone; restrict it with given")
    score = tidy(slope * (average - mean), facts)
    maximiser = _maximiser(mean, theta, average, facts)

    def signed(meaning: str, expr: Expr, positive: bool, *more: Any) -> Claim:
        return claim(
            meaning, Rel(expr, 0, ">" if positive else "<", evaluate=False), [*conditions, *more], question.integers
        )

    way = "rises" if increasing else "falls"
    if maximiser is None:
        below, above = (Rel(mean, average, op, evaluate=False) for op in ("<>" if increasing else "><"))
        inside = []
    else:
        below, above = (Rel(theta, maximiser, op, evaluate=False) for op in "<>")
        inside = _with_parameter(conditions, theta, maximiser)
    claims = [
        signed(f"The likelihood ratio {way} with the statistic", slope, increasing),
        signed(f"The mean of the statistic {way} with the parameter", drift, increasing),
        signed("The likelihood rises", score, True, *inside, below),
        signed("The likelihood falls", score, False, *inside, above),
    ]
    return Monotonicity(family, average, score, maximiser, increasing, claims)


def _with_parameter(conditions: list[Relation], theta: Symbol, value: Expr) -> list[Relation]:
    filling = {theta.name: as_term(value)}
    return [
        Relation(substitute(left, filling), op, substitute(right, filling))
        for left, op, right in conditions
        if theta.name in variables(left, right)
    ]


def _maximiser(mean: Expr, theta: Symbol, average: Symbol, facts: Facts) -> Expr | None:
    """The inverse of the mean: the candidate that gives the parameter back when the average is its mean."""
    inverses = candidates(mean - average, theta, facts)
    found = next((value for value in inverses if vanishes(value.xreplace({average: mean}) - theta, facts)), None)
    return None if found is None else tidy(found, facts)
