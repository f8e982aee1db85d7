"""Run a derivation once for each case that it asks about, and join the cases that agree."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import sympy
from sympy import Abs, Add, And, Or, Piecewise, S, beta, gamma, hyper, log, loggamma, polygamma

from proofs_check.balls import precision
from symcons.calculus.algebra.facts import Facts, Impossible, Split
from symcons.calculus.algebra.polynomials import Expr, factored, line
from symcons.calculus.algebra.proving import excludes
from symcons.calculus.algebra.sampling import Hypothesis, Point, Signs
from symcons.calculus.algebra.signs import ANY, NEGATIVE, POSITIVE, RELATION_OF, ZERO, times
from symcons.calculus.algebra.tidy import size, tidy
from symcons.errors import Undecided
from symcons.results.evaluation import ball_of

MAX_SPLITS = 14


@dataclass(frozen=True)
class Case:
    """`value` holds where the `conditions` do. `facts` are those under which it was derived."""

    value: Expr
    facts: Facts
    conditions: tuple[Hypothesis, ...] = ()


def derive_by_cases(derive: Callable[[Facts], Expr], facts: Facts, depth: int = 0) -> list[Case]:
    """Disjoint cases that cover every allowed point. `derive` raises `Impossible` for points that are not allowed."""
    try:
        value = derive(facts)
        require_defined(value, facts)
        return [Case(value, facts)]
    except Split as raised:
        split = raised
    if depth >= MAX_SPLITS:
        raise Undecided(f"the result depends on more than {MAX_SPLITS} conditions in a row")
    branches: dict[Signs, list[Case]] = {}
    failure = Impossible("the hypotheses contradict one another")
    for signs in _feasible(split, facts):
        try:
            branches[signs] = derive_by_cases(derive, facts.assuming(split.factor, signs), depth + 1)
        except Impossible as impossible:
            failure = impossible
    if not branches:
        raise failure
    open_signs = frozenset().union(*_feasible(split, facts))
    return [
        replace(case, conditions=((split.factor, signs),) * (signs != open_signs) + case.conditions)
        for signs, cases in _joined(branches, split.factor, facts).items()
        for case in cases
    ]


def _feasible(split: Split, facts: Facts) -> list[Signs]:
    """The parts of a split, without those that the prover excludes."""
    key = ("feasible", split.factor, *split.parts)
    if key not in facts.memo:
        seen = facts.sampled(split.factor) if len(split.parts) > 1 and not _is_free(split.factor, facts) else ANY
        facts.memo[key] = [part for part in split.parts if part & seen or not excludes(facts, split.factor, part)]
    return facts.memo[key]


def _is_free(factor: Expr, facts: Facts) -> bool:
    """Linear in symbols whose hypotheses are linear too, so that what is evident is all there is to know."""
    gaps = [factor, *(gap for gap, _ in facts.hypotheses if gap.free_symbols & factor.free_symbols)]
    terms = {term for gap in gaps for term in gap.as_coefficients_dict()}
    return terms <= {S.One, *facts.symbols}


def _hazards(expr: Expr) -> Iterator[Expr]:
    """What must not be zero for the expression to have a value."""
    if expr.is_Piecewise or expr.is_Atom:
        return
    if isinstance(expr, log):
        yield expr.args[0]
    elif expr.is_Pow and not (expr.exp.is_Rational and expr.exp > 0):
        yield expr if not expr.exp.is_Rational else expr.base
    elif type(expr).__name__ in ("Ei", "besselk", "expint"):
        yield expr.args[-1]
    for arg in expr.args:
        yield from _hazards(arg)


def _gamma_arguments(expr: Expr) -> Iterator[Expr]:
    """What must be positive, to keep clear of the poles at 0, -1, -2, ..."""
    if expr.is_Piecewise:
        return
    if isinstance(expr, loggamma | gamma | polygamma):
        yield expr.args[-1]
    elif isinstance(expr, beta | hyper):
        yield from expr.bq if isinstance(expr, hyper) else expr.args
    for arg in expr.args:
        yield from _gamma_arguments(arg)


def require_defined(value: Expr, facts: Facts) -> None:
    """Split off the points where the formula divides by zero. These are its removable singularities."""
    if value.has(S.NaN, S.ComplexInfinity):
        raise Undecided("the derivation met an undefined value")
    for argument in _gamma_arguments(value):
        if (argument.free_symbols or argument.is_Integer) and facts.sign(argument) <= 0:
            raise Undecided(f"no formula was found for the case {argument} <= 0")
    for hazard in _hazards(value) if value.free_symbols else ():
        if hazard.is_Pow and not hazard.exp.is_Rational:
            if -1 not in facts.possible(hazard.exp):
                continue
            hazard = hazard.base
        if 0 not in facts.possible(hazard):
            continue
        for factor, count in factored(hazard)[1]:
            if count > 0 and not _never_vanishes(factor, facts) and facts.is_zero(factor):
                raise Undecided(f"no formula was found for the case {factor} = 0")


def _never_vanishes(factor: Expr, facts: Facts) -> bool:
    """No algebra finds the zeros of a sum of special functions. One that keeps its sign is taken to have none."""
    special = factor.atoms(sympy.Function) or not factor.is_polynomial()
    return bool(special) and facts.sampled(factor) in (POSITIVE, NEGATIVE)


def logarithm_of_total(total: Expr, facts: Facts) -> Expr:
    """The logarithm of an integral of a positive function, which therefore vanishes nowhere."""
    if not total.is_Atom:
        require_defined(total, facts)
        facts.note(total, POSITIVE)
    return log(total)


def _joined(branches: dict[Signs, list[Case]], factor: Expr, facts: Facts) -> dict[Signs, list[Case]]:
    """Fewer branches: one formula often serves on its edge too, or on both sides once it has |factor| in it."""
    for edge in [signs for signs in branches if signs == ZERO]:
        for side in [signs for signs in branches if signs != ZERO]:
            if _extends(branches[side], branches[edge]):
                branches = {s | edge if s == side else s: cases for s, cases in branches.items() if s != edge}
                break
    sides = sorted((signs for signs in branches if signs != ZERO), key=max, reverse=True)
    if len(sides) == 2 and (both := _mirrored(branches[sides[0]], branches[sides[1]], factor, facts)):
        return {sides[0] | sides[1]: both} | {s: cases for s, cases in branches.items() if s == ZERO}
    return branches


def _extends(side: Sequence[Case], edge: Sequence[Case]) -> bool:
    if len(side) > 1 or side[0].conditions:
        return _paired(side, edge) and all(_serves(a.value, b) for a, b in zip(side, edge))
    return all(_serves(side[0].value, case) for case in edge)


def _paired(these: Sequence[Case], those: Sequence[Case]) -> bool:
    return [case.conditions for case in these] == [case.conditions for case in those]


def _mirrored(above: list[Case], below: list[Case], factor: Expr, facts: Facts) -> list[Case] | None:
    if not _paired(above, below):
        return None
    if all(a.value == b.value or _serves(a.value, b) for a, b in zip(above, below)):
        return above
    symbol = min(factor.free_symbols, key=str)
    found = line(factor, symbol)
    if not found or not found[1].is_Rational or any(case.value.is_infinite for case in (*above, *below)):
        return None
    if any(symbol in gap.free_symbols for case in above for gap, _ in case.conditions):
        return None
    folded = {symbol: symbol + (Abs(factor, evaluate=False) - factor) / found[1]}
    joined = []
    for upper, lower in zip(above, below):
        value = upper.value.xreplace(folded)
        if not _agree(value, lower):
            return None
        termwise = Add(*[tidy(part, facts) for part in Add.make_args(value)])
        joined.append(replace(upper, value=min(termwise, tidy(value, facts), key=size)))
    return joined if all(_is_defined(case.value, other.facts) for case, other in zip(joined, below)) else None


def _serves(value: Expr, case: Case) -> bool:
    """Whether a formula from next door is defined in this case, and has its value."""
    if value.is_infinite or case.value.is_infinite:
        return bool(value == case.value)
    return _agree(value, case) and _is_defined(case.facts.reduced(value), case.facts)


def _is_defined(value: Expr, facts: Facts) -> bool:
    try:
        require_defined(value, facts)
    except (Split, Undecided, Impossible):
        return False
    return True


def completed(point: Point, facts: Facts) -> Point:
    """The point with the solved symbols. Call inside `precision`."""
    return point | {symbol: ball_of(value, point) for symbol, value in facts.solved.items()}


def _agree(value: Expr, case: Case) -> bool:
    """Analytic formulas that agree to 50 digits at points chosen at random are the same."""
    samples = list(case.facts.samples(2))
    with precision(256):
        gaps = [ball_of(value, completed(p, case.facts)) - ball_of(case.value, p) for p in samples]
        return bool(gaps) and all(gap.contains(0) and gap.rad() < 1e-50 for gap in gaps)


def relation(factor: Expr, signs: Signs) -> Any:
    """With the terms on the sides where they are positive, and a number on the right."""
    terms = Add.make_args(factor)
    left = Add(*[term for term in terms if not term.could_extract_minus_sign()])
    right = left - factor
    if left.is_number:
        left, right, signs = right, left, times(signs, NEGATIVE)
    return sympy.Rel(left, right, RELATION_OF[signs], evaluate=False)


def essential(conditions: Sequence[Hypothesis], facts: Facts) -> list[Hypothesis]:
    """Without those that the others imply."""
    kept = list(conditions)
    for condition in conditions if len(conditions) > 1 else ():
        others = [other for other in kept if other != condition]
        stronger = reduce(lambda known, other: known.assuming(*other), others, facts)
        if condition[1] != ZERO and stronger.possible(stronger.reduced(condition[0])) <= condition[1]:
            kept = others
    return kept


def _harmless(value: Expr) -> Expr:
    """`subs` evaluates every branch, and mpmath recurses without end on `lowergamma` at a negative argument."""
    return value.replace(sympy.lowergamma, lambda shape, x: gamma(shape) - sympy.uppergamma(shape, x))


def piecewise(cases: Sequence[Case], facts: Facts, gaps: bool = False) -> tuple[Expr, Case, list[Any]]:
    """One expression with the main case first; that case; and the conditions that all cases share.

    With `gaps`, some allowed points have no value, and the expression is nan there.
    """
    shared = [condition for condition in cases[0].conditions if all(condition in case.conditions for case in cases)]
    shared = [] if gaps else shared
    ordered = sorted(cases, key=lambda case: (bool(case.value.is_infinite), len(case.facts.solved)))
    regions: dict[Expr, list[Any]] = {}
    for case in ordered:
        own = essential([condition for condition in case.conditions if condition not in shared], facts)
        value = case.value if case.facts.solved else next((v for v in regions if _serves(v, case)), case.value)
        regions.setdefault(value, []).append(own)
    *first, last = [*regions, S.NaN] if gaps else regions
    pairs = [(value, Or(*[And(*[relation(*c) for c in own]) for own in regions[value]])) for value in first]
    branches = [(_harmless(value), region) for value, region in (*pairs, (last, True))]
    expr = Piecewise(*branches, evaluate=False) if pairs else last
    return expr, ordered[0], [relation(*condition) for condition in essential(shared, facts)]
