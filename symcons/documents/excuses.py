"""Readings under which a step that fails at a sample point would still be right. While one survives, no alarm."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from proofs_check.terms import App, Num, Relation, Term, Var, call, subterms
from symcons.documents.claims import Claim
from symcons.documents.estimates import is_infinite
from symcons.documents.goals import Goal, runs_over_opaque
from symcons.documents.moments import OUTCOMES, name_of, symbols
from symcons.documents.scalars import Scalar
from symcons.documents.slips import is_misprint, is_slip
from symcons.documents.ties import stated_ties, two_values, usual_tie
from symcons.documents.worlds import World, compared
from symcons.notation.forms import (
    BINDERS,
    MOMENTS,
    free_variables,
    heads,
    is_call,
    is_opaque,
    on_both_sides,
    opened,
    parts,
    rewritten,
    running_families,
    sides,
    stem,
)
from symcons.notation.reading import rational
from symcons.notation.typesetting import latex, math
from symcons.results.base import Status

PIECEWISE = {"Abs", "Min", "Max", "floor", "ceiling", "Piecewise"}
OPPOSITES = {"<": ">=", "<=": ">=", ">": "<=", ">=": "<="}


class Excuse(NamedTuple):
    reason: str
    directive: str = ""


def excuses(goal: Goal, claim: Claim) -> Iterator[Excuse]:
    yield from _undeclared(goal, claim)
    if claim.excuse:
        yield Excuse(claim.excuse, _assumption(goal) * (not claim.strict))
    yield from _notation(goal)
    if _agrees_when_rounded(goal, claim.strict):
        yield Excuse("its decimals may be rounded")
    if not claim.strict:
        yield from _unstated(goal, claim)


def _assumption(goal: Goal) -> str:
    names = sorted(free_variables(*sides(goal.stated)) - {OUTCOMES.name})
    return "assume " + ", ".join(f"{latex(Var(name))} > 0" for name in names[:4]) if names else ""


def _outermost(term: Term, kinds: tuple[str, ...]) -> set[Term]:
    """The opaque calls, and the terms with those heads, that lie inside no other."""
    if not isinstance(term, App):
        return set()
    return {term} if is_call(term) or term.head in kinds else set().union(*(_outermost(a, kinds) for a in term.args))


def _undeclared(goal: Goal, claim: Claim) -> Iterator[Excuse]:
    """Symbols whose meaning the text may fix elsewhere. They do no harm when both sides hold them alike."""
    left, _, right = goal.stated
    known = {part for part in parts(goal.stated) if stem(part) in claim.setting.functions}
    if any(is_call(part) for part in parts(*goal.given)):
        known = set()
    calls = [{part for part in subterms(side) if is_call(part)} - known for side in (left, right)]
    if uneven := sorted(calls[0] ^ calls[1] or (calls[0] if not goal.is_scalar else ()), key=repr):
        yield Excuse(f"nothing is known about {math(uneven[0]).text}", f"let {latex(uneven[0])} = ...")
    for part in parts(goal.stated):
        if any(part.head == f"{getattr(e.left, 'head', '')},#" for e in claim.setting.definitions):
            yield Excuse(f"the index of {math(part).text} may be a product")
    if not claim.strict and (uneven := sorted(symbols(left) ^ symbols(right), key=repr)):
        remedy = rf"assume {latex(uneven[0])} \sim ..." if name_of(uneven[0]) in goal.random else ""
        yield Excuse(f"{math(uneven[0]).text} stands on one side only", remedy or f"let {latex(uneven[0])} = ...")
    if not goal.random or _outermost(left, MOMENTS) == _outermost(right, MOMENTS):
        return
    names = sorted(goal.random)
    listed = ", ".join(latex(Var(name)) for name in names)
    has_laws = {*names} <= {*claim.setting.laws} and goal.is_independent
    if not has_laws and not (_outermost(left, MOMENTS) and _outermost(right, MOMENTS) and claim.strict):
        yield Excuse(
            f"the distribution of {', '.join(names)} is not declared", rf"assume {latex(Var(names[0]))} \sim ..."
        )
    outside = {name_of(symbol) for side in (left, right) for symbol in symbols(side, inside_moments=False)}
    unsure = {name for name in names if not name[0].isupper() or name in outside} - claim.setting.random
    if unsure or {*names} & claim.setting.scalars:
        yield Excuse(f"it is not known which of {', '.join(names)} are random", f"random {listed}")
    unused = {*claim.setting.laws}.union(*claim.setting.independent) & {*names}
    may_be_meant = goal.is_running or unused or ("Covariance" not in heads(right) and _holds_if_independent(goal))
    if not goal.is_independent and may_be_meant:
        yield Excuse("its random variables may be independent", f"independent {listed}")


def _holds_if_independent(goal: Goal) -> bool:
    return bool(Goal(goal.stated, goal.setting, independent=True).holds("moderate"))


def _notation(goal: Goal) -> Iterator[Excuse]:
    """Signs that the step means more than it says."""
    free = [{name_of(symbol) for symbol in symbols(side)} for side in sides(goal.stated)]
    if "i" in free[0] | free[1] and not any(is_opaque(part) and Var("i") in part.args for part in parts(goal.stated)):
        yield Excuse("i may be the imaginary unit")
    for side in sides(goal.stated):
        for part in (part for part in subterms(side) if isinstance(part, App) and part.head in BINDERS):
            yield from _binder_notation(part, free_variables(side), free[0] | free[1])
    running = running_families(*sides(goal.stated))
    for datum in (part for part in parts(goal.stated) if part.head in running and not is_call(part)):
        for other in symbols(goal.stated.left) | symbols(goal.stated.right):
            is_akin = re.fullmatch(rf"{re.escape(stem(datum))}(bar|hat|tilde)*", stem(other))
            if is_akin and getattr(other, "head", "") != datum.head:
                yield Excuse(f"{math(other).text} may depend on {math(datum).text}", f"let {latex(other)} = ...")


def _binder_notation(binder: App, free: set[str], names: set[str]) -> Iterator[Excuse]:
    _, variable, outside = opened(binder)
    if binder.head in ("Sum", "Product", "Limit") and variable in free:
        yield Excuse(f"{variable} also stands outside its {binder.head.lower()}, which may reach further")
    if binder.head == "Integral" and len(outside) < 2:
        yield Excuse("an integral has no limits")
    if binder.head == "Derivative" and any("prime" in name for name in names):
        yield Excuse(f"other symbols may depend on {variable}")
    if binder.head == "Limit" and runs_over_opaque(binder):
        yield Excuse("nothing is known about the sequence")


class _Blurred(World):
    """A decimal of at least `digits` significant digits stands for all that may be rounded or cut to it."""

    def __init__(self, world: World, digits: int) -> None:
        super().__init__(world.style, world.seed, world.integers)
        self.chosen, self.digits = world.chosen, digits

    def number(self, term: Num) -> arb:
        _, point, decimals = term.literal.partition(".")
        is_rounded = point and len(term.literal.replace(".", "").lstrip("0")) >= self.digits
        return super().number(term) + (arb(0, 1) / 10 ** len(decimals) if is_rounded else 0)


def _agrees_when_rounded(goal: Goal, strict: bool) -> bool:
    """With directives, a decimal that is a whole side must be rounded rightly, and a short one is exact."""
    inner = [side for side in sides(goal.relation) if not (strict and isinstance(side, Num))]
    has_decimal = any("." in getattr(part, "literal", "") for side in inner for part in subterms(side))
    worlds = (_Blurred(world, 3 if strict else 1) for world in goal.failures())
    return has_decimal and goal.relation.op == "==" and all(arb.overlaps(*w.sides(goal.relation)) for w in worlds)


def _unstated(goal: Goal, claim: Claim) -> Iterator[Excuse]:
    """With no directives, any hypothesis may have been left out: a step is wrong only if none would mend it."""
    assume = _assumption(goal)
    if any(holds and _agrees_nearby(world, goal.relation) for world, holds in goal.samples()):
        yield Excuse("it holds at some points", assume)
    left, op, right = goal.stated
    if any(is_call(part) or part.head in MOMENTS for part in parts(goal.stated)):
        yield Excuse("its functions and moments may be related to its other symbols", assume)
    if _outermost(left, BINDERS) != _outermost(right, BINDERS):
        if "Derivative" in heads(left, right) and len(symbols(left)) > 1 and not is_misprint(goal):
            yield Excuse("its symbols may depend on one another", assume)
        if _may_turn_on_data(goal) and not is_misprint(goal):
            yield Excuse("it may use a property of the data that is stated elsewhere", assume)
    if heads(left, right) & PIECEWISE or (op != "==" and not _is_reversed(goal)):
        yield Excuse("it may be meant for a narrower range", assume)
    if any(part.head == "**" and (rational(part.args[0]) or 0) < 0 for part in parts(goal.stated)):
        yield Excuse("it may be meant for even or for odd numbers alone")
    if pair := two_values(goal):
        yield Excuse("a variable may take only the values {} and {}".format(*pair), assume)
    for base in (2, 10) if "log" in heads(left, right) else ():
        if Goal(_in_base(goal.stated, base), goal.setting).holds("unit"):
            yield Excuse(f"it holds for logarithms to base {base}")
    yield from (Excuse(f"it may follow from {origin}") for origin in stated_ties(goal, claim))
    if tie := usual_tie(goal):
        yield Excuse(f"it seems to hold where {math(tie).text}", f"assume {math(tie).latex}")
    if isinstance(right, Num) and right.value >= 10 and not symbols(left) and _is_within_one(goal):
        yield Excuse("it may be rounded to a whole number")
    if op == "==" and symbols(left) and not (goal.is_analytic or _recovers(claim) or is_slip(goal)):
        yield Excuse("no small change would make it one, so it may rest on what the text says in words", assume)


def _recovers(claim: Claim) -> bool:
    """Whether the chain is an identity without one of the step's sides, which must then be miswritten."""
    return any(Goal(shortcut, claim.setting).holds("unit") for shortcut in claim.shortcuts)


def _is_within_one(goal: Goal) -> bool:
    return all(abs(arb.__sub__(*world.sides(goal.relation))) < 1 for world in goal.failures())


def _may_turn_on_data(goal: Goal) -> bool:
    """False when the sides differ by the same amount, or products by the same factor, whatever the data."""
    if not any(is_opaque(part) for part in parts(goal.relation)):
        return False
    world = goal.failures()[0]
    redrawn = World("large", world.seed + 1, world.integers)
    redrawn.chosen = {(name, at): x for (name, at), x in world.chosen.items() if not at or name in world.integers}
    (a, b), (c, d) = world.sides(goal.relation), redrawn.sides(goal.relation)
    change = (a / b) / (c / d) - 1 if "Product" in heads(*sides(goal.relation)) else (a - b) / (c - d) - 1
    return not (abs(change) < 1e-30 and (a < c or a > c))


def _agrees_nearby(world: World, relation: Relation) -> bool:
    """An agreement is a coincidence if it does not recur, or if the sides are too large or small to tell apart."""
    values = enumerate(world.chosen.items(), 1)
    nudged = world.moved({key: x + (k if x.denominator == 1 else x * Fraction(k, 997)) for k, (key, x) in values})
    left, right = nudged.sides(relation)
    is_sharp = (left - right).rad() < min(1, abs(right.mid()) / 100) or (left.contains(0) and right.contains(0))
    return bool(compared(left, right, relation.op)) and (relation.op != "==" or is_infinite(left) or is_sharp)


def _in_base(relation: Relation, base: int) -> Relation:
    def rescaled(term: Term) -> Term:
        return term / call("log", base) if isinstance(term, App) and term.head == "log" else term

    return on_both_sides(relation, lambda side: rewritten(side, rescaled))


def _is_reversed(goal: Goal) -> bool:
    """Whether the opposite inequality is a theorem."""
    left, op, right = goal.relation
    if not goal.is_scalar or op not in OPPOSITES:
        return False
    scalar = Scalar(Relation(left, OPPOSITES[op], right), goal.given, goal.integers)
    verdict = scalar.prove(scalar.relation, scalar.domain(), 1)
    return verdict.status == Status.PROVED
