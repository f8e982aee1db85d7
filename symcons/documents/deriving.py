"""Steps with sums, integrals, limits, derivatives and moments: computer algebra first, and then the prover."""

from collections.abc import Iterator
from typing import Any

import sympy

from proofs_check.terms import Relation, Var, lift, variables
from symcons.documents.algebra import Algebra, Total, termwise, vanishes
from symcons.documents.goals import Goal, instances, parts, sides
from symcons.documents.scalars import Scalar, attempts
from symcons.notation.forms import heads, is_opaque
from symcons.notation.reading import COMPARE
from symcons.notation.symbolic import from_sympy
from symcons.notation.typesetting import math
from symcons.results.base import Status
from symcons.results.limits import Deadline

# What SymPy raises on input that it cannot handle.
ALGEBRA_ERRORS = (ArithmeticError, AttributeError, LookupError, NotImplementedError, RecursionError, TypeError, ValueError,
    sympy.PolynomialError, sympy.PoleError)  # fmt: skip
POSITIVE = "the arguments of its logarithms, roots and powers are positive"


def algebra_for(goal: Goal, **options: bool) -> Algebra:
    """An algebra that knows which symbols the hypotheses make positive."""
    scalar = Scalar(goal.relation, [*goal.given, *goal.families], goal.integers)
    bounded = variables(*sides(*scalar.given))
    signed = {
        term.name if isinstance(term, Var) else term.head  # type: ignore[attr-defined]
        for term, name in scalar.names.items()
        if name.name in bounded
        and (isinstance(term, Var) or (is_opaque(term) and any(term in parts(h) for h in goal.families)))
        and scalar.implies([], Relation(name, ">", lift(0)))
    }
    return Algebra(goal.given, goal.integers, signed, **options)


def derive(goal: Goal, strict: bool, closing: bool, deadline: Deadline) -> list[str] | None:
    """The omitted hypotheses under which algebra shows the goal to hold; None if it does not."""
    for options in _strategies(goal, closing):
        deadline.check()
        try:
            conditions = _derive(goal, algebra_for(goal, **options), strict, deadline)
        except ALGEBRA_ERRORS:
            continue
        if conditions is not None:
            return conditions
    return None


def _strategies(goal: Goal, closing: bool) -> Iterator[dict[str, bool]]:
    found = heads(*sides(goal.relation))
    has_signs = bool(found & {"log", "sqrt", "**", "Product", "Abs", "Limit"}) or closing
    is_general = goal.holds("signed", formal=not closing) or goal.given or goal.families or not has_signs
    for positive in [False] * bool(is_general) + [True] * has_signs:
        yield {"positive": positive, "closing": closing}
        if "Sum" in found and (closing or not goal.is_analytic):
            yield {"positive": positive, "shifting": True}


def _derive(goal: Goal, algebra: Algebra, strict: bool, deadline: Deadline) -> list[str] | None:
    left, right = (algebra.reduced(side, {}) for side in sides(goal.relation))
    op = goal.relation.op
    if sympy.Tuple(left, right).has(sympy.nan, sympy.zoo, sympy.Limit, sympy.AccumBounds):
        return None
    conditions = [math(condition).text for condition in dict.fromkeys(algebra.conditions)]
    conditions += [POSITIVE if not algebra.closing else "its parameters are positive"] * algebra.positive
    if left.is_infinite or right.is_infinite:
        is_known = not sympy.Tuple(left, right).has(Total, sympy.core.function.AppliedUndef)
        return conditions if is_known and _compares_infinite(left, op, right) else None
    if op in ("==", "<=", ">=") and algebra.expanded(left - right) == 0:
        return conditions
    for relation, bounds in _sufficient(left, op, right, algebra):
        given = [*_reduced(goal.given, algebra), *bounds]
        given += [instance for hypothesis in goal.families for instance in instances(hypothesis, relation)]
        for verdict, extra in attempts(Scalar(relation, given, goal.integers), strict, deadline, deadline.seconds / 5):
            if verdict.status == Status.PROVED and not (bounds and any("#" in condition for condition in extra)):
                return conditions + [condition for condition in extra if "#" not in condition]
    return conditions if op == "==" and vanishes(left - right, algebra.positive) else None


def _compares_infinite(left: Any, op: str, right: Any) -> bool:
    return bool(COMPARE[op](*(side if side.is_infinite else 0 for side in (left, right))))


def _reduced(given: list[Relation], algebra: Algebra) -> list[Relation]:
    """Hypotheses about sums must name them as the goal does."""
    return [
        Relation(from_sympy(algebra.reduced(left, {})), op, from_sympy(algebra.reduced(right, {})))
        if heads(left, right) & {"Sum", "Integral", "Product"}
        else Relation(left, op, right)
        for left, op, right in given
    ]


def _sufficient(left: Any, op: str, right: Any, algebra: Algebra) -> Iterator[tuple[Relation, list[Relation]]]:
    """Relations free of binders from which the goal follows, each with the bounds on its own variable."""
    yield Relation(from_sympy(left), op, from_sympy(right)), []
    if op != "!=" and (left - right).has(Total):
        for summand, bounds in termwise(algebra.expanded(left - right)):
            yield Relation(from_sympy(summand), op, lift(0)), bounds
