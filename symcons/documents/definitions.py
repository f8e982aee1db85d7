"""Putting definitions in place of the symbols that they define."""

from collections.abc import Iterator, Sequence
from itertools import islice

from proofs_check.terms import App, Num, Relation, Term, Var, lift, subterms
from symcons.documents.claims import Equation
from symcons.documents.moments import symbols
from symcons.errors import Undecided
from symcons.notation.forms import (
    BINDERS,
    evaluated,
    free_variables,
    heads,
    is_call,
    is_opaque,
    opened,
    ranged,
    rebound,
    replace,
    stem,
)

MAX_UNFOLDINGS = 500
MAX_SIZE = 5000
MAX_DEPTH = 70
MAX_VARIANTS = 40
INDEX_LETTERS = set("ijklmnt")
OVERLOADED = ("p", "P", "Pr", "Pbb", "q")  # p(x) and p(y) are the densities of two variables, not one function


def _parameters(equation: Equation) -> list[str]:
    """The names on the left that stand for any value: the `x` of `f(x)`, and the `i` of `z_i`."""
    left = equation.left
    if not isinstance(left, App) or not is_opaque(left) or (equation.origin and stem(left) in OVERLOADED):
        return []
    names = [arg.name for arg in left.args if isinstance(arg, Var)]
    if len(set(names)) < len(names):
        return []
    if is_call(left):
        return names
    is_recurrence = left.head in heads(equation.right)
    return [] if is_recurrence else [name for name in names if name in INDEX_LETTERS & free_variables(equation.right)]


def _matched(equation: Equation, term: Term) -> dict[str, Term] | None:
    """The values of the equation's parameters that make its left side `term`."""
    left = equation.left
    if left == term:
        return {}
    match left, term:
        case App(head), App(pair, (Num(multiple) as factor, index)) if pair == f"{head},#" and multiple > 1:
            term = App(head, (factor * index,))  # where a_n is defined, a_{2n} has one index
    if not (isinstance(left, App) and isinstance(term, App) and left.head == term.head and is_opaque(term)):
        return None
    if not is_call(term) and lift(0) in term.args:
        return None  # theta_0 is a name of its own, not the first of the theta_n
    parameters = _parameters(equation)
    values = {
        own.name: arg for own, arg in zip(left.args, term.args) if isinstance(own, Var) and own.name in parameters
    }
    return values if replace(left, values) == term else None


class _Unfolding:
    """A definition's free variables fall under the binders around its use: d/dt sees the t inside `u := 2t`."""

    def __init__(self, equations: Sequence[Equation]) -> None:
        self.equations = equations[::-1]
        self.is_plain = any(equation.origin for equation in equations)
        self.used: list[Equation] = []

    def of(self, term: Term, bound: frozenset[str] = frozenset(), active: tuple[Term, ...] = ()) -> Term:
        for equation in self.equations:
            values = _matched(equation, term)
            if values is None or equation.left in active or (isinstance(term, Var) and term.name in bound):
                continue
            self.used.append(equation)
            if len(self.used) > MAX_UNFOLDINGS:
                raise Undecided("its definitions unfold to too large a formula")
            parameters = _parameters(equation) if is_call(term) or values else []
            body = self.of(equation.right, frozenset(parameters), (*active, equation.left))
            values = {name: self.of(values.get(name, Var(name)), bound, active) for name in parameters}
            result = replace(body, values)
            if getattr(result, "depth", 0) > MAX_DEPTH or next(islice(subterms(result), MAX_SIZE, None), None):
                raise Undecided("its definitions unfold to too large a formula")
            return result
        if not isinstance(term, App) or (is_call(term) and " = " in term.head and self.is_plain):
            return term  # the equation inside Pr(X = 1) is an event
        if term.head not in BINDERS:
            return App(term.head, tuple(self.of(arg, bound, active) for arg in term.args))
        body, variable, outside = opened(term)
        if term.head == "Derivative" and isinstance(body, Var):  # df/dx for df(x)/dx
            calls = (e.left for e in self.equations if is_call(e.left) and variable in _parameters(e))
            body = next((left for left in calls if stem(left) == body.name), body)
        outside = tuple(self.of(part, bound, active) for part in outside)
        result = rebound(term, self.of(body, bound | {variable}, active), variable, outside)
        if term.head == "Derivative" and (point := self.of(Var(variable), bound, active)) != Var(variable):
            return evaluated(result, variable, point)
        return result


def unfolded(relation: Relation, equations: Sequence[Equation]) -> tuple[Relation, list[Equation]]:
    """The relation with every equation applied throughout, the latest first, and the equations that applied."""
    unfolding = _Unfolding(equations)
    result = Relation(unfolding.of(relation.left), relation.op, unfolding.of(relation.right))
    return result, list(dict.fromkeys(unfolding.used))


def variants(relation: Relation, equations: Sequence[Equation]) -> Iterator[tuple[Relation, list[Equation]]]:
    """The relation under one choice of equations after another, small choices first."""
    queue: list[tuple[Relation, list[Equation]]] = [(relation, [])]
    seen = {relation}
    for current, used in queue:
        parts = {part for side in (current.left, current.right) for part in subterms(side)}
        families = {part.head for part in parts if isinstance(part, App) and is_opaque(part)}
        usable = [e for e in equations if e.left in parts or getattr(e.left, "head", "") in families]
        usable = [e for e in usable if all(e.left != other.left for other in used) and _was_used(e, relation)]
        for choice in [*([equation] for equation in reversed(usable)), usable]:
            result, applied = unfolded(current, choice)
            if result not in seen:
                seen.add(result)
                queue.append((result, used + applied))
                yield queue[-1]
            if len(seen) > MAX_VARIANTS:
                return


def _was_used(equation: Equation, relation: Relation) -> bool:
    """Whether the step may have used the equation. An author who puts in a number leaves the symbol behind."""
    return bool(symbols(equation.right)) or equation.left not in subterms(relation.right)


def customary(relation: Relation) -> list[Equation]:
    r"""That \bar x is the mean of the x_i, wherever both occur."""
    equations = []
    for total in (part for side in (relation.left, relation.right) for part in subterms(side)):
        if not isinstance(total, App) or total.head != "Sum":
            continue
        body, index, ends = opened(total)
        if len(ends) != 2 or ends[0] != lift(1):
            continue
        for datum in subterms(body):
            if isinstance(datum, App) and datum.args == (Var(index),) and datum.head == f"{stem(datum)}_#":
                mean, name = ranged("Sum", datum, index, *ends) / ends[1], f"{stem(datum)}bar"
                equations += [
                    Equation(left, mean, "the usual mean") for left in (Var(name), App(name + "_#", ends[1:]))
                ]
    return list(dict.fromkeys(equations))
