"""Counterexamples: a point that the checker confirms, or at which enclosures or exact values of the sides differ."""

from contextlib import suppress
from fractions import Fraction

from flint import arb

from proofs_check.terms import App, Num, Relation, Term, Var, lift
from symcons.documents.claims import Finding
from symcons.documents.goals import Goal, is_analytic
from symcons.documents.scalars import Scalar
from symcons.documents.worlds import Bound, Key, World
from symcons.errors import SymconsError
from symcons.notation.forms import BINDERS, free_variables, heads, opened, replace, written
from symcons.notation.reading import as_term
from symcons.notation.text import show
from symcons.notation.typesetting import math
from symcons.results.base import Status
from symcons.results.enclosure import Enclosure
from symcons.results.evaluation import DECIDE, NAN, ball_of
from symcons.results.verdict import Verdict

DIGITS = 8
SECONDS = 2


def shown_values(left: arb, right: arb) -> tuple[str, str]:
    """With as many digits as it takes to tell them apart."""
    for digits in (DIGITS, 20, 60):
        texts = tuple(_shown(value, digits) for value in (left, right))
        if texts[0] != texts[1] or left.overlaps(right):
            break
    return texts[0], texts[1]


def _shown(value: arb, digits: int) -> str:
    if not value.is_finite():
        return "oo" if value > 0 else "-oo" if value < 0 else "undefined"
    if value.contains(0) and value.rad() < 1e-100:
        return "0"
    text = Enclosure(value).math(digits).text
    return text.rstrip("0").rstrip(".") if "." in text and text.replace(".", "").lstrip("-").isdigit() else text


def shown_point(world: World) -> dict[str, str]:
    """The values that the latest evaluation used."""

    def name(key: Key) -> str:
        return show(written(App(key[0].lstrip("@"), tuple(map(lift, key[1]))))) if key[1] else key[0]

    return {name(key): str(world.chosen[key]) for key in sorted(world.touched)}


def confirmed(scalar: Scalar, verdict: Verdict) -> Finding | None:
    """The prover's counterexample, unless all that it shows is that a side is undefined."""
    world = World("moderate", 0, ())
    at = {name: world.value(as_term(value), {}) for name, value in (verdict.witness or {}).items()}
    left, right = world.value(scalar.relation.left, at), world.value(scalar.relation.right, at)
    if not (left.is_finite() and right.is_finite()):
        return None
    names = {name.name: math(term).text for term, name in scalar.names.items()}
    witness = {names.get(name, name): value for name, value in sorted((verdict.witness or {}).items())}
    return Finding(Status.REFUTED, witness=witness, values=shown_values(left, right), certificate=verdict.certificate)


def counterexample(goal: Goal, strict: bool) -> Finding | None:
    """For a goal that fails in some sample world."""
    if goal.is_scalar:
        return _scalar_counterexample(goal, strict)
    for world in goal.failures():
        for point in (_simplified(goal, world), world):
            exact = _Exact(point, goal)
            left, right = exact.sides(goal.relation)
            gap = left - right
            if exact.is_exact and (gap > 0 or gap < 0) and not DECIDE[goal.relation.op](gap):
                reason = "Each outcome in square brackets has probability 1/3." * any(
                    "@" in k[0] for k in exact.touched
                )
                return Finding(Status.REFUTED, reason, witness=shown_point(exact), values=shown_values(left, right))
    return None


def _scalar_counterexample(goal: Goal, strict: bool) -> Finding | None:
    scalar = Scalar(goal.relation, goal.given, goal.integers)
    for failing in goal.failures():
        world = _simplified(goal, failing)
        pins = [
            Relation(name, "==", Num(Fraction(float(world.value(term, {}))).limit_denominator(10**6)))
            for term, name in scalar.names.items()
            if world.value(term, {}).is_finite()
        ]
        verdict = scalar.prove(scalar.relation, pins, SECONDS, only_refute=True)
        if verdict.status == Status.REFUTED and (finding := confirmed(scalar, verdict)):
            return finding
    return None


def _simplified(goal: Goal, world: World) -> World:
    """The world with rounder numbers, as far as the goal still fails in it."""
    simple = World(world.style, world.seed, world.integers)
    simple.chosen = dict(world.chosen)
    world.sides(goal.relation)
    for key in list(world.touched)[: 4 if goal.is_analytic else 30]:
        value = simple.chosen[key]
        for rounder in dict.fromkeys(value.limit_denominator(limit) for limit in (1, 2, 4, 10)):
            simple.chosen[key] = rounder
            if all(map(simple.holds, goal.hypotheses)) and simple.holds(goal.relation) is False:
                break
            simple.chosen[key] = value
    return simple


class _Exact(World):
    """A world in which each estimate gives way to an enclosure or an exact value that agrees with it."""

    def __init__(self, world: World, goal: Goal) -> None:
        super().__init__(world.style, world.seed, world.integers)
        self.chosen, self.goal = world.chosen, goal
        self.plain = World(world.style, world.seed, world.integers)
        self.plain.chosen = world.chosen

    def binder(self, term: App, bound: Bound) -> arb:
        if term.head not in ("Derivative", "Limit") and not is_analytic(term):
            return super().binder(term, bound)
        estimate = self.plain.value(term, bound)
        self.touched |= self.plain.touched
        closed = self._numbers(term, bound)
        with suppress(SymconsError):
            for value in (_enclosed(closed), None):
                value = value if value is not None and value.is_finite() else self._closed_form(closed)
                if value.overlaps(estimate) and not estimate.is_nan() and not value.is_nan():
                    return value
        return NAN

    def _numbers(self, term: App, bound: Bound) -> Term:
        """The term with exact numbers for its free variables."""
        values: dict[str, Term] = {}
        for name in free_variables(term):
            value = self.value(Var(name), bound)
            number = Fraction(float(value)).limit_denominator(10**6) if value.is_finite() else Fraction()
            values[name] = Num(number) if self.value(Num(number), {}).overlaps(value) else Var(name)
        return replace(term, values)

    def _closed_form(self, term: Term) -> arb:
        from symcons.documents.algebra import Algebra
        from symcons.documents.deriving import ALGEBRA_ERRORS

        try:
            expr = Algebra((), set(), set(), closing=True).reduced(term, {})
            data = {
                part: self.chosen[part.name, tuple(map(int, part.args))]
                for part in expr.atoms(_applied_function())
                if "(" not in part.name
            }
            return ball_of(expr.subs(data), {})
        except ALGEBRA_ERRORS:
            return NAN


def _applied_function() -> type:
    from sympy.core.function import AppliedUndef

    return AppliedUndef


def _enclosed(term: Term) -> arb | None:
    from symcons.numerics.integrals import integral, series

    if not isinstance(term, App) or not is_analytic(term):
        return None
    body, variable, ends = opened(term)
    if any(head in BINDERS or "#" in head or head == "Piecewise" for head in heads(body, *ends)):
        return None
    with suppress(SymconsError):
        return (integral if term.head == "Integral" else series)(body, Var(variable), *ends, digits=12).ball
    return None
