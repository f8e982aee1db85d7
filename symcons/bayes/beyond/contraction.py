"""Posterior contraction rates, from an entropy bound and a prior mass bound."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy

from symcons.bayes.beyond.rate_problem import ONE, Branch, RateProblem, plain
from symcons.bayes.beyond.rate_proof import constant, rate_proof
from symcons.notation.typesetting import Math, math
from symcons.prover.derivation import Derivation
from symcons.results.base import Status
from symcons.results.blocks import Block, Display, Row
from symcons.results.formula import Formula
from symcons.results.prose import paragraph

RATE = Math("eps_n", r"\varepsilon_n")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ContractionRate(Formula):
    """`expr` is the rate. What was proposed, if anything, is judged in `meets`, `constants` and `proof`."""

    problem: RateProblem = field(repr=False)
    timeout: float

    @property
    def binding(self) -> tuple[str, ...]:
        """Which of `"entropy"` and `"prior mass"` set the rate."""
        return self.problem.binding()

    @cached_property
    def _comparisons(self) -> dict[Branch, tuple[int | None, Any]]:
        own = self.problem.proposed is None
        return {
            branch: (0, sympy.S.One) if own else self.problem.comparison(branch) for branch in self.problem.branches
        }

    @property
    def _multiples(self) -> dict[Branch, Any]:
        return {branch: multiple for branch, (_, multiple) in self._comparisons.items()}

    @property
    def meets(self) -> bool | None:
        """Whether the rate is slow enough for both conditions, by its order. None if that depends on the parameters."""
        ranks = [rank for rank, _ in self._comparisons.values()]
        return False if -1 in ranks else None if None in ranks else True

    @property
    def constants(self) -> dict[str, Any]:
        """For each condition, the multiple of `n*eps^2` that it needs."""
        conditions = self.problem.conditions if self.meets else []
        return {each.name: plain(constant(self.problem, each, self._multiples)) for each in conditions}

    @cached_property
    def _attempt(self) -> tuple[Derivation | None, int | None]:
        return rate_proof(self.problem, self._multiples, self.timeout) if self.meets else (None, None)

    @property
    def proof(self) -> Derivation | None:
        """The attempt to prove both conditions, made when first asked for. None for a rate that is not slow enough."""
        return self._attempt[0]

    @property
    def start(self) -> int | None:
        """A power of ten from which on both conditions are proved. None where the proof cites limits instead."""
        return self._attempt[1] if self.proved else None

    @property
    def proved(self) -> bool:
        """Whether every inequality of `proof` has a certificate."""
        return self.proof is not None and self.proof.holds

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [
            paragraph("The posterior contracts at the rate"),
            Display([Row(RATE, "==", math(self.expr))]),
            paragraph(*self._binding(), *self._hypotheses()),
            *self._judgement(),
            paragraph(
                "The theorem of Ghosal, Ghosh and van der Vaart also needs the prior mass outside the covered set "
                "to be at most `exp(-(C + 4)*n*eps^2)`, where `C` is the prior mass condition's constant. Then the "
                "posterior mass beyond a large multiple of the rate tends to 0 in probability."
            ),
        ]
        return blocks + (self.proof.blocks() if self.proof and self.proved else [])

    def _binding(self) -> list[Any]:
        branches = self.problem.branches
        if all(self.problem.growth.compare(branch.term, ONE) == 0 for branch in branches):
            return ["Both bounds stay bounded, so the multiple of the rate has to grow, however slowly."]
        if len(branches) > 1:
            words: list[Any] = ["The slowest binds:"]
            for branch in branches:
                names = [c.name for c in self.problem.conditions if branch in map(self.problem.branch_of, c.terms)]
                words += [" ", branch.expr, f" from the {' and the '.join(names)}", ".;"[branch != branches[-1]]]
            return words
        return ["Both conditions bind." if len(self.binding) > 1 else f"The {self.binding[0]} condition binds."]

    def _hypotheses(self) -> list[Any]:
        listed = [part for link in self.conditions for part in (", ", link)][1:]
        return [" This assumes ", *listed, "."] if listed else []

    def _judgement(self) -> list[Block]:
        subject = ["This rate"] if self.problem.proposed is None else ["The proposed rate ", self.problem.proposed]
        if self.meets is None:
            return [
                paragraph(*subject, " may or may not be slow enough: the hypotheses leave it open.", lead="Unknown.")
            ]
        if self.proof is None:
            return [paragraph(*subject, " is of smaller order, so no constants make it meet them.", lead="Too fast.")]
        entropy, mass = (value * sympy.Symbol("n") * sympy.Symbol("eps_n") ** 2 for value in self.constants.values())
        claim = [*subject, " holds the entropy to ", entropy, " and the prior mass above ", sympy.exp(-mass)]
        if self.start:
            return [paragraph(*claim, ", whenever ", self.proof.steps[0].links[0], ".", lead="Proved.")]
        if self.proved:
            return [paragraph(*claim, ", for all large `n`. Only limits are cited in the proof below.", lead="Proved.")]
        missed = next(step for step in self.proof.steps if step.status in (Status.UNKNOWN, Status.REFUTED))
        return [
            paragraph(
                *subject,
                " has the right order, by computer algebra, but no certificate was found for ",
                missed.notation.chain(missed.statements[0]),
                ".",
                lead="Not proved.",
            )
        ]

    def to_json(self) -> dict[str, Any]:
        proposed = self.problem.proposed
        return super().to_json() | {
            "binding": list(self.binding),
            "proposed": proposed and math(proposed).text,
            "meets": self.meets,
            "constants": {name: math(value).text for name, value in self.constants.items()},
            "proved": self.proved,
            "start": self.start,
            "proof": self.proof and self.proof.to_json(),
        }


def contraction_rate(
    entropy: Any, prior_mass: Any, given: Any = (), rate: Any = None, timeout: float = 10
) -> ContractionRate:
    """The fastest order `eps_n` at which `entropy` and `-log(prior_mass)` are at most a multiple of `n*eps^2`.

    `entropy` is the log covering number at radius `eps`, and `prior_mass` is a lower bound on the prior's mass in the
    Kullback-Leibler ball of radius `eps`. Both may involve `n` and parameters, which count as positive unless `given`
    settles their sign. `rate` is a rate in `n` to check against them. `timeout` is the seconds for each proof.
    """
    problem = RateProblem(entropy, prior_mass, given, rate)
    rates = [branch.expr for branch in problem.branches]
    expr = rates[0] if len(rates) == 1 else sympy.Max(*rates, evaluate=False)
    result = ContractionRate(expr, name=RATE, conditions=problem.given, problem=problem, timeout=timeout)
    _ = result.meets  # a proposal that is no rate is refused now
    return result
