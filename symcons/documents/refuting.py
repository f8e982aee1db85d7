"""Counterexamples: a point that the checker confirms, or at which enclosures or exact values of the sides differ."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from flint import arb

from proofs_check.terms import App, Num, Relation, Term, Var, lift
from symcons.documents.claims import Finding
from symcons.documents.estimates import is_infinite
from symcons.documents.goals import Goal, is_analytic
from symcons.documents.scalars import Scalar
from symcons.documents.worlds import Bound, Key, World, compared
from symcons.errors import SymconsError
from symcons.notation.forms import BINDERS, free_variables, heads, opened, replace, written
from symcons.notation.reading import as_term
from symcons.notation.text import show
from symcons.notation.typesetting import math
from symcons.results.base import Status
from symcons.results.enclosure import Enclosure
from symcons.results.evaluation import NAN, ball_of
from symcons.results.limits import Deadline
from symcons.results.verdict import Verdict

DIGITS = 8
SECONDS = 2
MOST_WORLDS = 3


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


def counterexample(goal: Goal, worlds: Sequence[World]) -> Finding | None:
    """A refutation at one of the worlds, or at a rounder point near it."""
    for world in worlds[:MOST_WORLDS]:
        for point in (_simplified(goal, world), world):
            if finding := (_by_checker if goal.is_scalar else _by_values)(goal, point):
                return finding
    return None


def _by_checker(goal: Goal, world: World) -> Finding | None:
    scalar = Scalar(goal.relation, goal.given, goal.integers)
    pins = [Relation(name, "==", Num(_nearby(world.value(term, {})))) for term, name in scalar.names.items()]
    verdict = scalar.prove(scalar.relation, pins, SECONDS, only_refute=True)
    return confirmed(scalar, verdict) if verdict.status == Status.REFUTED else None


def _nearby(value: arb) -> Fraction:
    return Fraction(float(value)).limit_denominator(10**6) if abs(value) < 1e100 else Fraction()


def _by_values(goal: Goal, world: World) -> Finding | None:
    exact = _Exact(world)
    left, right = exact.sides(goal.relation)
    differ = left < right or left > right or (is_infinite(left) and is_infinite(right))
    if not (exact.is_exact and differ) or compared(left, right, goal.relation.op) is not False:
        return None
    reason = "the outcomes [1], [2] and [3] are equally likely" * any("@" in name for name, _ in exact.touched)
    return Finding(Status.REFUTED, reason, witness=shown_point(exact), values=shown_values(left, right))


def _simplified(goal: Goal, world: World) -> World:
    """The world with rounder numbers, as far as the goal fares the same in it."""
    outcome = world.holds(goal.relation)
    for key in list(world.touched)[: 4 if goal.is_analytic else 30]:
        value = world.chosen[key]
        nearby = [value.limit_denominator(limit) for limit in (1, 2, 4)]
        rounder = dict.fromkeys([*nearby, Fraction(1 if value > 0 else -1, 2), value.limit_denominator(10)])
        moved = (
            world.moved({key: number})
            for number in rounder
            if number and (number.denominator == 1 or key[0] not in goal.integers)
        )
        world = next((w for w in moved if goal.admits(w) and w.holds(goal.relation) is outcome), world)
    return world


class _Exact(World):
    """A world in which each estimate gives way to an enclosure or an exact value that agrees with it."""

    def __init__(self, world: World) -> None:
        super().__init__(world.style, world.seed, world.integers)
        self.chosen, self.plain = world.chosen, world

    def binder(self, term: App, bound: Bound) -> arb:
        if term.head not in ("Derivative", "Limit") and not is_analytic(term):
            return super().binder(term, bound)
        self.plain.work = 0
        estimate = self.plain.value(term, bound)
        self.touched |= self.plain.touched
        closed = self._at_point(term, bound)
        for method in (_enclosed, self._closed_form):
            with suppress(SymconsError):
                value = method(closed)
                diverges = is_infinite(value) and estimate.mid() * value > 0 and estimate.rel_accuracy_bits() < 10
                if (value.overlaps(estimate) or diverges) and not (value.is_nan() or estimate.is_nan()):
                    return value
        return NAN

    def _at_point(self, term: App, bound: Bound) -> Term:
        """The term with exact numbers for its free variables."""
        values = {name: self.value(Var(name), bound) for name in free_variables(term)}
        numbers = {name: Num(_nearby(value)) for name, value in values.items()}
        return replace(term, {name: n for name, n in numbers.items() if self.number(n).overlaps(values[name])})

    def _closed_form(self, term: Term) -> arb:
        from symcons.documents.algebra import ALGEBRA_ERRORS, Algebra, Strategy, with_data

        with suppress(*ALGEBRA_ERRORS):
            return ball_of(
                with_data(
                    Algebra((), set(), Strategy(closing=True), Deadline(3 * SECONDS)).reduced(term, {}), self.chosen
                ),
                {},
            )
        return NAN


def _enclosed(term: Term) -> arb:
    from symcons.numerics.integrals import integral, series

    if not isinstance(term, App) or not is_analytic(term):
        return NAN
    body, variable, (low, high) = opened(term)
    if any(head in BINDERS or "#" in head or head == "Piecewise" for head in heads(body, low, high)):
        return NAN
    return (integral if term.head == "Integral" else series)(body, Var(variable), low, high, digits=12).ball
