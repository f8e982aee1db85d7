"""Steps with sums, integrals, limits, derivatives and moments: computer algebra first, and then the prover."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from proofs_check.terms import App, Relation, Term, Var, lift, subterms, variables
from symcons.documents.algebra import ALGEBRA_ERRORS, Algebra, Strategy, Total, termwise, vanishes
from symcons.documents.goals import Goal, instances, parts, sides
from symcons.documents.scalars import Scalar, attempts, sign_sensitive
from symcons.errors import InputError
from symcons.notation.forms import RANGED, free_variables, heads, is_opaque, opened
from symcons.notation.reading import COMPARE, as_relations
from symcons.notation.symbolic import from_sympy
from symcons.notation.typesetting import math
from symcons.results.base import Status
from symcons.results.limits import Deadline

SPLITTING = "its logarithms and powers have positive factors"


class Derivation(NamedTuple):
    """The omitted hypotheses that algebra used, and apart from them those under which a sum or an integral exists."""

    conditions: list[str]
    convergence: list[str]


def derive(goal: Goal, strict: bool, closing: bool, deadline: Deadline) -> Derivation | None:
    known = _known_positive(goal)
    for strategy in _strategies(goal, closing, known):
        deadline.check()
        with suppress(*ALGEBRA_ERRORS):
            algebra = Algebra(goal.given, goal.integers, replace(strategy, positive=strategy.positive | known))
            added = [Relation(_symbol(name), ">", lift(0)) for name in sorted(strategy.positive)]
            domain = _shown(goal, algebra, added, strict, deadline)
            if domain is not None:
                conditions = [math(h).text for h in added] + [SPLITTING] * strategy.splitting + domain
                return Derivation(conditions, _unproved(goal, algebra.conditions, added))
    return None


def _key(symbol: Term) -> str:
    return symbol.name if isinstance(symbol, Var) else getattr(symbol, "head", "")


def _symbol(key: str) -> Term:
    """A variable, or a typical member of a family."""
    letters = "xyzuvw" if "(" in key else "ijklmn"
    return App(key, tuple(Var(letters[k % 6]) for k in range(key.count("#")))) if "#" in key else Var(key)


def _known_positive(goal: Goal) -> frozenset[str]:
    """The variables and the families of data that the hypotheses make positive."""
    scalar = Scalar(goal.relation, [*goal.given, *goal.families], goal.integers)
    bounded, members = variables(*sides(*scalar.given)), set(parts(*goal.families))
    return frozenset(
        _key(term)
        for term, name in scalar.names.items()
        if name.name in bounded and (isinstance(term, Var) or (is_opaque(term) and term in members))
        if scalar.implies([], Relation(name, ">", lift(0)))
    )


def _strategies(goal: Goal, closing: bool, known: frozenset[str]) -> Iterator[Strategy]:
    """With no added hypothesis first, and then with the symbols whose sign may matter taken for positive."""
    relation = goal.relation
    open_ended = ("Limit", "Product", *(RANGED if closing else ()))
    within = [*sign_sensitive(relation), *(opened(part)[0] for part in parts(relation) if part.head == "Product")]
    everywhere = [*within, *(part for part in parts(relation) if part.head in open_ended)]
    choices = [frozenset[str]()] * bool(goal.given or goal.families or not within or goal.holds("signed", not closing))
    choices += [frozenset(_signed_symbols(terms, goal)) - known for terms in (within, everywhere)]
    plans = [Strategy(positive, closing=closing) for positive in dict.fromkeys(choices)]
    if any(isinstance(term, App) and term.head in ("*", "/", "**", "+") for term in within):
        plans.append(Strategy(choices[-2], splitting=True, closing=closing))
    for plan in plans:
        yield plan
        if "Sum" in heads(*sides(relation)) and (closing or not goal.is_analytic):
            yield replace(plan, closing=False, shifting=True)


def _signed_symbols(terms: list[Term], goal: Goal) -> set[str]:
    """Their free variables and opaque terms, but for the indices and arguments of those."""
    names = free_variables(*sides(goal.relation)) - {"all outcomes"}
    opaque = {part for term in terms for part in subterms(term) if is_opaque(part)}
    return (free_variables(*terms) - free_variables(*opaque)) & names | set(map(_key, opaque))


def _shown(goal: Goal, algebra: Algebra, added: list[Relation], strict: bool, deadline: Deadline) -> list[str] | None:
    """What it takes for the reduced sides to be defined, if the goal follows from that; None if it does not."""
    left, right = (algebra.reduced(side, {}) for side in sides(goal.relation))
    op = goal.relation.op
    if sympy.Tuple(left, right).has(sympy.nan, sympy.zoo, sympy.Limit, sympy.AccumBounds):
        return None
    if left.is_infinite or right.is_infinite:
        is_known = not sympy.Tuple(left, right).has(Total, sympy.core.function.AppliedUndef)
        return [] if is_known and COMPARE[op](*(side if side.is_infinite else 0 for side in (left, right))) else None
    if op in ("==", "<=", ">=") and algebra.expanded(left - right) == 0:
        return []
    given = [*(_reduced(hypothesis, algebra) for hypothesis in goal.given), *added, *_relations(algebra.conditions)]
    for relation, bounds in _sufficient(left, op, right, algebra):
        members = [instance for hypothesis in (*goal.families, *added) for instance in instances(hypothesis, relation)]
        indices = {name for name in free_variables(*sides(relation)) if name.startswith("#")}
        scalar = Scalar(
            relation, [*given, *bounds, *members], goal.integers | indices if _is_discrete(bounds) else goal.integers
        )
        for verdict, extra in attempts(scalar, strict, deadline, deadline.seconds / 5):
            if verdict.status == Status.PROVED and not (bounds and any("#" in condition for condition in extra)):
                return [condition for condition in extra if "#" not in condition]
            if verdict.status == Status.REFUTED and not bounds:
                goal.suspect(scalar.point(verdict))
    return [] if op == "==" and vanishes(left - right, algebra.strategy.splitting) else None


def _is_discrete(bounds: list[Relation]) -> bool:
    return any(bound.op == "<=" for bound in bounds)


def _relations(conditions: list[Any]) -> Iterator[Relation]:
    for condition in conditions:
        with suppress(InputError):
            yield from as_relations(condition)


def _unproved(goal: Goal, conditions: list[Any], added: list[Relation]) -> list[str]:
    """Those of SymPy's conditions that the hypotheses are not shown to imply."""

    def follows(link: Relation) -> bool:
        scalar = Scalar(link, [*goal.given, *added], goal.integers)
        return scalar.implies([], scalar.relation)

    links = {condition: list(_relations([condition])) for condition in conditions}
    return [math(condition).text for condition, own in links.items() if not (own and all(map(follows, own)))]


def _reduced(hypothesis: Relation, algebra: Algebra) -> Relation:
    """A hypothesis about sums must name them as the goal does."""
    left, op, right = hypothesis
    if not heads(left, right) & {*RANGED}:
        return hypothesis
    return Relation(from_sympy(algebra.reduced(left, {})), op, from_sympy(algebra.reduced(right, {})))


def _sufficient(left: Any, op: str, right: Any, algebra: Algebra) -> Iterator[tuple[Relation, list[Relation]]]:
    """Relations free of binders from which the goal follows, each with the bounds on its own variable."""
    yield Relation(from_sympy(left), op, from_sympy(right)), []
    if op != "!=" and (left - right).has(Total):
        for summand, bounds in termwise(algebra.expanded(left - right)):
            yield Relation(from_sympy(summand), op, lift(0)), bounds
