"""The proof that a rate meets both conditions.

Each bound is split into terms. A leading term is held to a multiple of `n*eps^2` by proof. That the others fall
below it is proved from an explicit `n` on. With symbolic parameters no one `n` need serve them all, so the limits are
cited instead, once their powers have been compared.
"""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Any

import sympy

from proofs_check.terms import Relation, Term, Var, call, lift, substitute
from symcons.bayes.beyond.growth import EPS, Monomial, N
from symcons.bayes.beyond.onset import beyond, first_power
from symcons.bayes.beyond.rate_problem import Branch, Condition, RateProblem, plain
from symcons.notation.forms import on_both_sides
from symcons.notation.symbolic import from_sympy
from symcons.notation.text import show
from symcons.prover.derivation import Derivation
from symcons.prover.derivation_step import Step

TITLE = "Why the rate meets the conditions"
NO_SMALLER = "The proposed rate is no smaller, and a larger radius only eases both conditions."
ORDERS = "the order of powers and logarithms"
BUDGET = N * EPS**2
Multiples = Mapping[Branch, Any]


def constant(problem: RateProblem, condition: Condition, multiples: Multiples) -> Any:
    """The multiple of `n*eps^2` that the condition needs, when `eps` is at least `multiples` of the branches."""
    return sympy.Add(*(_slack(problem, term) * _share(problem, term, multiples) for term in condition.terms))


def rate_proof(problem: RateProblem, multiples: Multiples, timeout: float) -> tuple[Derivation, int | None]:
    """The derivation, and the `n` from which it holds if that is explicit."""
    floors = [from_sympy(multiples[branch] * branch.expr) for branch in problem.branches]
    slower = [Relation(problem.proposed, ">=", floor) for floor in floors if problem.proposed is not None]
    if not problem.given:
        d = Derivation("rate", TITLE, timeout=timeout / 5)
        start = _from_a_start(d, problem, multiples, reduce(partial(call, "Max"), floors), slower)
        if d.holds:
            return d, start
    d = Derivation("rate", TITLE, timeout=timeout)
    _in_the_limit(d, problem, multiples, floors, slower)
    return d, None


def _from_a_start(d: Derivation, problem: RateProblem, multiples: Multiples, rate: Term, slower: list[Relation]) -> int:
    needed = _large_n(problem)
    at_the_rate = (on_both_sides(link, lambda side: substitute(side, {"eps": rate})) for link in needed)
    power = max(first_power(*at_the_rate, *slower), 1)
    d.assume(beyond(power), "eps > 0", Relation(Var("eps"), "==", rate))
    large = [_once(d, link, "Since `n` is large.", []) for link in needed]
    for condition in problem.conditions:
        _condition(d, problem, condition, multiples, large)
    for link in slower:
        _once(d, link, NO_SMALLER, [])
    return 10**power


def _in_the_limit(
    d: Derivation, problem: RateProblem, multiples: Multiples, floors: list[Term], slower: list[Relation]
) -> None:
    d.assume(*problem.given, "n >= 3", "eps > 0")
    d.assume(*(Relation(Var("eps"), ">=", floor) for floor in floors), why="Take for `eps` the least number with")
    exponents = [
        d.claim(Relation(from_sympy(branch.exponent), ">", lift(0)), why="The rate falls as a power of `n`.")
        for branch in problem.branches
        if branch.exponent.free_symbols
    ]
    outgrown = "each right side outgrows its left, when `eps` is the rate"
    large = d.cite(ORDERS, *_large_n(problem), why="For all large `n`:", conditions=outgrown, uses=exponents)
    for condition in problem.conditions:
        _condition(d, problem, condition, multiples, [large])
    if slower:
        powers = "`n` is large, and the proposed rate's powers of `n` and of its logarithms are no smaller"
        d.cite(ORDERS, *slower, why=NO_SMALLER, conditions=powers)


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


def _large_n(problem: RateProblem) -> list[Relation]:
    """What the proof needs that holds only for large `n`."""
    terms = [term for condition in problem.conditions for term in condition.terms]
    pairs = [(EPS, sympy.S.Half), *problem.growth.large]
    pairs += [(term.expr, BUDGET) for term in terms if not problem.branch_of(term)]
    if any(_divides_by_log(problem, term) for term in terms):
        pairs.append((EPS, N ** (-_least_exponent(problem) / 2)))
    return [_at_most(*pair) for pair in dict.fromkeys(pairs) if pair[0] != pair[1] and pair != (1, 1 / EPS)]


def _once(d: Derivation, claim: Relation, why: str, uses: list[Step]) -> Step:
    """The two conditions often share steps. After one miss the proof is lost, and more attempts only cost time."""
    earlier = (step for step in d.steps if step.statement == show(claim) or step.flaw)
    return next(earlier, None) or d.claim(claim, why=why, uses=uses)


def _condition(
    d: Derivation, problem: RateProblem, condition: Condition, multiples: Multiples, large: list[Step]
) -> None:
    is_entropy = condition.name == "entropy"
    total = sympy.Add(*(_slack(problem, term) * term.expr for term in condition.terms))
    size, steps = condition.bound if is_entropy else from_sympy(condition.size), list(large)
    if total != condition.size:
        why = f"Bound {'the entropy' if is_entropy else 'minus the log of the prior mass'} term by term."
        steps.append(_once(d, Relation(size, "<=", from_sympy(total)), why, large))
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
        _once(d, floor, "The prior mass condition.", [*large, met])


def _raised(d: Derivation, branch: Branch, multiple: Any) -> list[Step]:
    """A symbolic root is taken off first, which leaves the prover plain algebra."""
    if branch.root.is_Rational:
        return []
    eps, power, radicand = Var("eps"), 2 + branch.term.powers[0], branch.radicand.expr
    exponent = from_sympy(sympy.log(multiple) + branch.root * sympy.log(plain(radicand), evaluate=False))
    logs = _once(d, Relation(call("log", eps), ">=", exponent), "Take logarithms.", [])
    raised = Relation(eps ** from_sympy(power), ">=", from_sympy(multiple**power * radicand))
    return [_once(d, raised, "Clear the root.", [logs])]
