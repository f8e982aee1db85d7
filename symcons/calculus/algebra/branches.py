"""The cases of a derivation, written as one expression with short conditions."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import sympy
from sympy import Add, And, Or, S

from symcons.calculus.algebra.cases import Case, serves
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.sampling import Hypothesis, Signs
from symcons.calculus.algebra.signs import NEGATIVE, RELATION_OF, ZERO, times


class Piecewise(sympy.Piecewise):
    """Substitution leaves alone the branches that do not apply. SymPy's own evaluates them, and may then raise."""

    def _xreplace(self, rule: Any) -> tuple[Expr, bool]:
        filled = rule[self] if self in rule else self._filled(lambda part: part.xreplace(rule))
        return filled, filled is not self

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        return self._filled(lambda part: part._subs(old, new))

    def _filled(self, fill: Callable[[Expr], Expr]) -> Expr:
        pairs = []
        for value, region in self.args:
            if (region := _filled_region(region, fill)) is not S.false:
                pairs.append((fill(value), region))
            if region is S.true:
                break
        return self if pairs == list(map(tuple, self.args)) else self.func(*pairs) if pairs else S.NaN


def _filled_region(region: Any, fill: Callable[[Expr], Expr]) -> Any:
    """A relation with an undefined side does not hold."""
    if isinstance(region, And | Or):
        return region.func(*[_filled_region(part, fill) for part in region.args])
    try:
        return fill(region)
    except TypeError:
        return S.false


def relation(factor: Expr, signs: Signs) -> Any:
    """With the terms on the sides where they are positive, and a number on the right."""
    terms = Add.make_args(factor)
    left = Add(*[term for term in terms if not term.could_extract_minus_sign()])
    right = left - factor
    if left.is_number:
        left, right, signs = right, left, times(signs, NEGATIVE)
    return sympy.Rel(left, right, RELATION_OF[signs], evaluate=False)


def _essential(conditions: Sequence[Hypothesis], facts: Facts) -> list[Hypothesis]:
    """Without those that the others imply."""
    kept = list(conditions)
    for condition in conditions if len(conditions) > 1 else ():
        others = [other for other in kept if other != condition]
        stronger = reduce(lambda known, other: known.assuming(*other), others, facts)
        if condition[1] != ZERO and stronger.possible(stronger.reduced(condition[0])) <= condition[1]:
            kept = others
    return kept


def _widened(conditions: Sequence[Hypothesis], later: Sequence[Case]) -> list[Hypothesis]:
    """Without those that are not needed to keep out the later branches. The earlier ones have had their turn."""
    kept = list(conditions)
    for condition in sorted(conditions, key=lambda condition: condition[1] == ZERO):
        rest = [other for other in kept if other != condition]
        if all(any(f == g and not s & t for f, s in rest for g, t in case.conditions) for case in later):
            kept = rest
    return kept


def piecewise(cases: Sequence[Case], facts: Facts, gaps: bool = False) -> tuple[Expr, Case, list[Any]]:
    """One expression with the main case first; that case; and the conditions that all cases share.

    With `gaps`, some allowed points have no value, and the expression is nan there.
    """
    shared = [condition for condition in cases[0].conditions if all(condition in case.conditions for case in cases)]
    shared = [] if gaps else shared
    ordered = sorted(cases, key=lambda case: (bool(case.value.is_infinite), len(case.facts.solved)))
    regions: dict[Expr, list[Case]] = {}
    for case in ordered:
        value = case.value if case.facts.solved else next((v for v in regions if serves(v, case)), case.value)
        regions.setdefault(value, []).append(case)
    *first, last = values = [*regions, S.NaN] if gaps else list(regions)

    def region(case: Case, place: int) -> Any:
        own = [condition for condition in case.conditions if condition not in shared]
        if place and len(regions[values[place]]) > 1 and not gaps:
            own = _widened(own, [later for value in values[place + 1 :] for later in regions[value]])
        return And(*[relation(*condition) for condition in _essential(own, facts)])

    pairs = [(value, Or(*[region(case, place) for case in regions[value]])) for place, value in enumerate(first)]
    expr = Piecewise(*pairs, (last, True), evaluate=False) if pairs else last
    return expr, ordered[0], [relation(*condition) for condition in _essential(shared, facts)]
