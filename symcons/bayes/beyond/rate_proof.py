"""The proof that a rate meets both conditions.

Each bound is split into terms. A leading term is held to a multiple of `n*eps^2` by proof. That the others fall
below it in the end is a statement about limits, which is cited once their powers have been compared.
"""

from collections.abc import Mapping
from typing import Any

import sympy

from proofs_check.terms import Relation, Var, call, lift
from symcons.bayes.beyond.growth import EPS, Monomial, N
from symcons.bayes.beyond.rate_problem import Branch, Condition, RateProblem, plain
from symcons.notation.symbolic import from_sympy
from symcons.prover.derivation import Derivation
from symcons.prover.derivation_step import Step

BUDGET = N * EPS**2
Multiples = Mapping[Branch, Any]


def constant(problem: RateProblem, condition: Condition, multiples: Multiples) -> Any:
    """The multiple of `n*eps^2` that the condition needs, when `eps` is at least `multiples` of the branches."""
    return sympy.Add(*(_slack(problem, term) * _share(problem, term, multiples) for term in condition.terms))


def rate_proof(problem: RateProblem, multiples: Multiples, timeout: float) -> Derivation:
    d = Derivation("rate", "Why the rate meets the conditions", timeout=timeout)
    d.assume(*problem.given, "n >= 3", "eps > 0")
    floors = [from_sympy(multiples[branch] * branch.expr) for branch in problem.branches]
    d.assume(*(Relation(Var("eps"), ">=", floor) for floor in floors), why="Take for `eps` the least number with")
    large = _large_n(d, problem)
    for condition in problem.conditions:
        _condition(d, problem, condition, multiples, large)
    if problem.proposed is not None:
        d.cite(
            "the order of powers and logarithms",
            *(Relation(problem.proposed, ">=", floor) for floor in floors),
            why="For all large `n` the proposed rate is no smaller, and a larger radius only eases both conditions.",
            conditions="the proposed rate's powers of `n` and of its logarithms are no smaller",
        )
    return d


def _at_most(left: Any, right: Any) -> Relation:
    return Relation(from_sympy(left), "<=", from_sympy(right))


def _least_exponent(problem: RateProblem) -> Any:
    return sympy.Min(*(branch.exponent for branch in problem.branches))


def _divides_by_log(problem: RateProblem, term: Monomial) -> bool:
    return problem.growth.sign(term.powers[2]) == -1


def _slack(problem: RateProblem, term: Monomial) -> Any:
    """`log(1/eps)` is at most `log(n)`, but it is only at least a fraction of it."""
    return term.slack * ((_least_exponent(problem) / 2) ** term.powers[2] if _divides_by_log(problem, term) else 1)


def _share(problem: RateProblem, term: Monomial, multiples: Multiples) -> Any:
    branch = problem.branch_of(term)
    return multiples[branch] ** (-1 / branch.root) if branch else sympy.S.One


def _large_n(d: Derivation, problem: RateProblem) -> Step:
    terms = [term for condition in problem.conditions for term in condition.terms]
    exponents = [
        d.claim(Relation(from_sympy(branch.exponent), ">", lift(0)), why="The rate falls as a power of `n`.")
        for branch in problem.branches
        if branch.exponent.free_symbols
    ]
    pairs = [(EPS, sympy.S.Half), *problem.growth.large]
    pairs += [(term.expr, BUDGET) for term in terms if not problem.branch_of(term)]
    if any(_divides_by_log(problem, term) for term in terms):
        pairs.append((EPS, N ** (-_least_exponent(problem) / 2)))
    needed = [(left, right) for left, right in dict.fromkeys(pairs) if left != right and (left, right) != (1, 1 / EPS)]
    return d.cite(
        "the order of powers and logarithms",
        *(_at_most(left, right) for left, right in needed),
        why="For all large `n`:",
        conditions="each right side outgrows its left, when `eps` is the rate",
        uses=exponents,
    )


def _once(d: Derivation, claim: Relation, why: str, uses: list[Step]) -> Step:
    """The two conditions often share steps. After one miss the proof is lost, and more attempts only cost time."""
    earlier = (step for step in d.steps if step.links == [claim] or step.flaw)
    return next(earlier, None) or d.claim(claim, why=why, uses=uses)


def _condition(d: Derivation, problem: RateProblem, condition: Condition, multiples: Multiples, large: Step) -> None:
    is_entropy = condition.name == "entropy"
    total = sympy.Add(*(_slack(problem, term) * term.expr for term in condition.terms))
    size, steps = condition.bound if is_entropy else from_sympy(condition.size), [large]
    if total != condition.size:
        why = f"Bound {'the entropy' if is_entropy else 'minus the log of the prior mass'} term by term."
        steps.append(_once(d, Relation(size, "<=", from_sympy(total)), why, [large]))
    for term in condition.terms:
        if (branch := problem.branch_of(term)) and term.expr != condition.size:
            claim = _at_most(term.expr, _share(problem, term, multiples) * BUDGET)
            steps.append(_once(d, claim, "The leading term.", _raised(d, branch, multiples[branch])))
        elif branch:
            steps += _raised(d, branch, multiples[branch])
    allowed = constant(problem, condition, multiples) * BUDGET
    met = _once(
        d, Relation(size, "<=", from_sympy(allowed)), "The entropy condition." if is_entropy else "Add up.", steps
    )
    if not is_entropy:
        floor = Relation(condition.bound, ">=", from_sympy(sympy.exp(-allowed)))
        _once(d, floor, "The prior mass condition.", [large, met])


def _raised(d: Derivation, branch: Branch, multiple: Any) -> list[Step]:
    """A symbolic root is taken off first, which leaves the prover plain algebra."""
    if branch.root.is_Rational:
        return []
    eps, power, radicand = Var("eps"), 2 + branch.term.powers[0], branch.radicand.expr
    exponent = from_sympy(sympy.log(multiple) + branch.root * sympy.log(plain(radicand), evaluate=False))
    logs = _once(d, Relation(call("log", eps), ">=", exponent), "Take logarithms.", [])
    raised = Relation(eps ** from_sympy(power), ">=", from_sympy(multiple**power * radicand))
    return [_once(d, raised, "Clear the root.", [logs])]
