"""Steps with sums, integrals, limits, derivatives and moments: computer algebra first, and then the prover."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from proofs_check.terms import App, Num, Relation, Term, Var, lift
from symcons.documents.algebra import ALGEBRA_ERRORS, Algebra, Strategy, Total, vanishes
from symcons.documents.goals import Goal, instances
from symcons.documents.moments import OUTCOMES, symbols
from symcons.documents.scalars import Scalar, attempts
from symcons.documents.signs import ZERO, sign_sensitive, splittable
from symcons.documents.termwise import summands
from symcons.errors import InputError
from symcons.notation.forms import (
    RANGED,
    flattened,
    free_variables,
    heads,
    is_opaque,
    on_both_sides,
    opened,
    parts,
    replace as substituted,
    running_families,
    sides,
)
from symcons.notation.reading import COMPARE, INFINITY, as_relations
from symcons.notation.symbolic import from_sympy
from symcons.notation.typesetting import math
from symcons.results.base import Status
from symcons.results.limits import Deadline


class Derived(NamedTuple):
    """The omitted hypotheses that algebra used, and apart from them those under which a sum or an integral exists."""

    conditions: list[str]
    convergence: list[str]


def derive(goal: Goal, strict: bool, closing: bool, deadline: Deadline) -> Derived | None:
    """With `closing`, sums and integrals may be evaluated; without, only linearity is used."""
    if not closing and _by_signs(goal, deadline):
        return Derived([], [])
    if closing and _by_unit_intervals(goal, deadline):
        return Derived([], [])
    return _by_algebra(goal, strict, closing, deadline) or (_by_induction(goal, deadline) if closing else None)


def _by_signs(goal: Goal, deadline: Deadline) -> bool:
    """Whether an inequality needs no more than that a variance, or a sum or a mean of squares, is nonnegative."""
    if goal.stated.op == "==":
        return False
    running = running_families(*sides(goal.stated))
    stated = on_both_sides(goal.stated, lambda side: flattened(side, running))
    signs = [Relation(part, ">=", ZERO) for part in parts(stated) if _is_nonnegative(part, goal)]
    scalar = Scalar(stated, [*goal.given, *signs], goal.integers)
    return bool(signs) and scalar.prove(scalar.relation, [], deadline.seconds / 10).status == Status.PROVED


def _is_nonnegative(part: App, goal: Goal) -> bool:
    if part.head not in ("Sum", "Expectation"):
        return part.head == "Variance"
    scalar = Scalar(Relation(part.args[0], ">=", ZERO), goal.given, goal.integers)
    return scalar.implies([], scalar.relation)


def _by_unit_intervals(goal: Goal, deadline: Deadline) -> bool:
    """The integral test: whether each term of a sum is bounded by the integrand over an interval of length 1."""
    left, op, right = goal.relation
    binders = {side.head: side for side in (left, right) if isinstance(side, App)}
    if op not in ("<=", ">=") or {*binders} != {"Sum", "Integral"}:
        return False
    match opened(binders["Sum"]), opened(binders["Integral"]):
        case (summand, index, (first, last)), (integrand, x, (low, high)) if "oo" not in heads(first, low):
            k, share = Var("#k"), Var("#u")
        case _:
            return False
    is_endless, same_length = last == high == INFINITY, Relation(high - low, "==", last - first + 1)
    if not is_endless and ("oo" in heads(last, high) or not _follows(goal, same_length)):
        return False
    terms = {"Sum": substituted(summand, {index: k}), "Integral": substituted(integrand, {x: low + k - first + share})}
    given = [Relation(k, ">=", first), Relation(share, ">", ZERO), Relation(share, "<", lift(1))]
    given += [Relation(k, "<=", last)] * (not is_endless)
    before, after = (terms[head] for head in binders)
    scalar = Scalar(Relation(before, op, after), [*goal.given, *given], goal.integers | {k.name})
    return scalar.prove(scalar.relation, [], deadline.seconds / 5).status == Status.PROVED


def _by_induction(goal: Goal, deadline: Deadline) -> Derived | None:
    """For sums from a number up to n: the step holds at the first n, and the gap between its sides keeps its sign."""
    ranges = {opened(part)[2] for part in parts(goal.stated) if part.head == "Sum"}
    match [*ranges]:
        case [(Num() as first, Var(n) as count)] if goal.stated.op != "!=":
            bounds = [link for link in goal.given if n in free_variables(*sides(link))]
        case _:
            return None
    if any({*sides(link)} != {first, count} and {*sides(link)} != {ZERO, count} for link in bounds):
        return None  # a hypothesis that ties n to something else may fail for the smaller n
    left, op, right = goal.stated
    start = on_both_sides(goal.stated, lambda side: substituted(side, {n: first}))
    step = Relation(substituted(left - right, {n: count + 1}), {"<": "<=", ">": ">="}.get(op, op), left - right)
    found = [_by_algebra(Goal(part, goal.setting), True, goal.is_analytic, deadline) for part in (start, step)]
    return Derived([], []) if all(part == Derived([], []) for part in found) else None


def _by_algebra(goal: Goal, strict: bool, closing: bool, deadline: Deadline) -> Derived | None:
    known = [symbol for symbol in _symbols(goal) if _follows(goal, Relation(symbol, ">", ZERO))]
    small = frozenset(_key(symbol) for symbol in known if _follows(goal, Relation(symbol, "<", lift(1))))
    for positive, plan in _plans(goal, closing, known):
        deadline.check()
        strategy = replace(plan, positive=frozenset(map(_key, [*known, *positive])), small=small)
        algebra = Algebra(goal.given, goal.integers, strategy, deadline)
        added = [Relation(term, ">", ZERO) for term in positive]
        with suppress(*ALGEBRA_ERRORS):
            domain = _shown(goal, algebra, added, strict)
            if domain is not None:
                omitted = [math(link).text for link in added if not _follows(goal, link)]
                return Derived(
                    list(dict.fromkeys([*omitted, *_nonempty(goal), *domain])),
                    _unproved(goal, algebra.conditions, added),
                )
    return None


def _nonempty(goal: Goal) -> Iterator[str]:
    """That a sum has terms, where this is not the usual n >= 1 and does not follow from the hypotheses."""
    stated = [hypothesis for hypothesis in goal.given if hypothesis not in goal.presupposed]
    for link in goal.presupposed:
        scalar = Scalar(link, stated, goal.integers)
        if link.left not in (ZERO, lift(1)) and not scalar.implies([], scalar.relation):
            yield math(link).text


def _key(term: Term) -> str:
    """The name under which algebra knows a variable, or a whole family of data."""
    return term.name if isinstance(term, Var) else term.head if isinstance(term, App) and is_opaque(term) else ""


def _symbols(goal: Goal) -> list[Term]:
    """The variables, and the families of data, that the hypotheses speak of."""
    names = free_variables(*sides(*goal.given)) & free_variables(*sides(goal.relation))
    return [*map(Var, sorted(names)), *dict.fromkeys(filter(is_opaque, parts(*goal.families)))]


def _follows(goal: Goal, link: Relation, added: list[Relation] | None = None) -> bool:
    """Whether the hypotheses, and the ranges of the bound variables, imply a relation."""
    bound = free_variables(*sides(link)) - free_variables(*sides(goal.relation))
    ranges = {opened(p)[1:] + (p.head,) for p in parts(goal.relation) if p.head in RANGED and opened(p)[1] in bound}
    given = [*goal.given, *(added or ()), *(found for family in goal.families for found in instances(family, link))]
    for name, ends, head in ranges:
        if len(ends) == 2 and sum(other == name for other, *_ in ranges) == 1:
            op = "<" if head == "Integral" else "<="
            links = Relation(ends[0], op, Var(name)), Relation(Var(name), op, ends[1])
            given += [end for end in links if "oo" not in heads(*sides(end))]
    scalar = Scalar(link, given, goal.integers)
    return scalar.implies([], scalar.relation)


def _plans(goal: Goal, closing: bool, known: list[Term]) -> Iterator[tuple[list[Term], Strategy]]:
    """What to take for positive, and how to proceed: first nothing, and last every symbol whose sign may matter."""
    relation, leaves = goal.relation, splittable(goal.relation)
    open_ended = [part for part in parts(relation) if part.head in ("Limit", *(RANGED if closing else ()))]
    free = free_variables(*sides(relation)) - {OUTCOMES.name, *map(_key, known)}
    loose = {s for term in (*sign_sensitive(relation), *open_ended) for s in symbols(term) if _key(s) in free}
    plans = [(leaves, True)] * bool(leaves)
    plans += [([*leaves, *sorted(loose - {*leaves}, key=repr)], True)] * bool(loose - {*leaves})
    is_defined = not leaves or all(holds is not None for _, holds in goal.samples(formal=True))
    plans.insert(0 if is_defined else len(plans), ([], False))
    for positive, splitting in plans:
        yield positive, Strategy(splitting=splitting, closing=closing)
        if "Sum" in heads(*sides(relation)) and (closing or not goal.is_analytic):
            yield positive, Strategy(splitting=splitting, shifting=True)


def _shown(goal: Goal, algebra: Algebra, added: list[Relation], strict: bool) -> list[str] | None:
    """What it takes for the reduced sides to be defined, if the goal follows from that; None if it does not."""
    left, right = (algebra.reduced(side, {}) for side in sides(goal.relation))
    op = goal.relation.op
    if sympy.Tuple(left, right).has(sympy.nan, sympy.zoo, sympy.Limit, sympy.AccumBounds):
        return None
    if left.is_infinite or right.is_infinite:
        is_known = not sympy.Tuple(left, right).has(Total, sympy.core.function.AppliedUndef)
        return [] if is_known and COMPARE[op](*(side if side.is_infinite else 0 for side in (left, right))) else None
    if op in ("==", "<=", ">=") and algebra.expanded(left - right) == 0:
        outer = Scalar(goal.relation, [*goal.given, *added, *_relations(algebra.conditions)], goal.integers)
        return [outer.shown(condition) for condition in outer.domain() if condition.left in outer.names]
    given = [_reduced(hypothesis, algebra) for hypothesis in (*goal.given, *added)] + _relations(algebra.conditions)
    for relation, bounds in _sufficient(left, op, right, algebra):
        members = [member for hypothesis in (*goal.families, *added) for member in instances(hypothesis, relation)]
        indices = free_variables(*(bound.right for bound in bounds[:1] if bound.op == "<="))
        scalar = Scalar(relation, [*given, *bounds, *members], goal.integers | indices)
        for verdict, extra in attempts(scalar, strict, algebra.deadline, algebra.deadline.seconds / 5):
            if verdict.status == Status.PROVED and not (bounds and any("#" in condition for condition in extra)):
                return [condition for condition in extra if "#" not in condition]
            if verdict.status == Status.REFUTED and not bounds:
                goal.suspect(scalar.point(verdict))
    return [] if op == "==" and vanishes(left - right, algebra.strategy.splitting) else None


def _relations(conditions: list[Any]) -> list[Relation]:
    links = []
    for condition in conditions:
        with suppress(InputError):
            links += as_relations(condition)
    return links


def _unproved(goal: Goal, conditions: list[Any], added: list[Relation]) -> list[str]:
    """Those of SymPy's conditions that the hypotheses are not shown to imply."""
    links = {part: _relations([part]) for condition in conditions for part in sympy.And.make_args(condition)}
    return [math(c).text for c, own in links.items() if not (own and all(_follows(goal, link, added) for link in own))]


def _reduced(hypothesis: Relation, algebra: Algebra) -> Relation:
    """A hypothesis about sums must name them as the goal does."""
    left, op, right = hypothesis
    if not heads(left, right) & {*RANGED}:
        return hypothesis
    return Relation(from_sympy(algebra.reduced(left, {})), op, from_sympy(algebra.reduced(right, {})))


def _sufficient(left: Any, op: str, right: Any, algebra: Algebra) -> Iterator[tuple[Relation, list[Relation]]]:
    """Relations free of binders from which the goal follows, each with the bounds on its own variable."""
    yield Relation(from_sympy(left), op, from_sympy(right)), []
    for summand, bounds, orientation in summands(left, right, algebra) if op != "!=" else ():
        algebra.conditions += [orientation] * (op != "==" and orientation is not sympy.true)
        yield Relation(from_sympy(summand), op, ZERO), bounds
