"""Random terms, held against their values at points."""

from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings, strategies as st

from proofs_check.balls import precision
from proofs_check.bounds import Balls, ball_signs
from proofs_check.budget import InvalidCertificate, metered
from proofs_check.derivatives import derivative, require_smooth
from proofs_check.functions import FUNCTIONS
from proofs_check.points import Point, Undefined, Unsure
from proofs_check.regions import region
from proofs_check.rules import state
from proofs_check.scopes import Scope
from proofs_check.signs import ZERO
from proofs_check.terms import App, Num, Relation, Var, call, lift
from symcons.prover import proofs, samples

NUMBERS = [Fraction(n, d) for n in (0, 1, -1, 2, -2, 3, -3, 5, 7) for d in (1, 2, 3)]
UNARY = "exp log sqrt Abs sin cos tan atan asin tanh erf gamma loggamma digamma floor acosh LambertW".split()  # noqa: SIM905
numbers = st.sampled_from(NUMBERS).map(Num)
terms = st.recursive(
    numbers | st.sampled_from([Var("x"), Var("x"), Var("y"), Var("n"), App("pi")]),
    lambda inner: st.one_of(
        st.builds(lambda head, a, b: App(head, (a, b)), st.sampled_from(["+", "*", "/", "**", "Min"]), inner, inner),
        st.builds(lambda a, b: a - b, inner, inner),
        st.builds(lambda a, b: a**b, inner, numbers),
        st.builds(call, st.sampled_from(UNARY), inner),
    ),
    max_leaves=6,
)
ops = st.sampled_from(["<", "<=", ">", ">=", "!=", "=="])
points = st.fixed_dictionaries({"x": numbers, "y": numbers, "n": st.integers(-3, 4).map(lift)})
hypotheses = st.lists(
    st.builds(Relation, st.sampled_from([Var("x"), Var("y"), Var("n")]) | terms, ops, numbers | terms), max_size=4
)


def outcome(relation, at):
    try:
        with precision(200):
            return Point(at).holds(relation)
    except Undefined:
        return "undefined"
    except (Unsure, InvalidCertificate):
        return "unsure"


def met(relations, at):
    """The hypotheses that hold at the point, and the opposites of those that fail there."""
    opposite = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
    both = [form for link in relations for form in (link, link._replace(op=opposite[link.op]))]
    return [link for link in both if outcome(link, at) is True]


def balls_at(at, **shifts):
    return Balls({name: arb(v.value.numerator) / v.value.denominator + shifts.get(name, 0) for name, v in at.items()})


def holds_clearly(goals, at):
    with precision(200):
        return all(not ball_signs(balls_at(at).of(goal.poly)) & ~goal.signs for goal in goals)


@settings(max_examples=400)
@given(terms, hypotheses, points)
def test_normal_form_keeps_the_value_and_evident_signs_are_right(term, relations, at):
    scope = Scope(region(["n"]))
    try:
        with metered(100_000):
            state(scope, [Relation(term, "==", lift(0))], met(relations, at))
            *conditions, goal = scope.premises
            signs = goal.region.signs(goal.poly)
    except InvalidCertificate:
        return
    if not holds_clearly(conditions, at) or (seen := outcome(Relation(term, "==", lift(0)), at)) == "unsure":
        return
    assert seen != "undefined"
    with precision(200):
        value = arb(Point(at).value(term))
        assert balls_at(at).of(goal.poly).overlaps(value)
        assert signs & (ZERO if value.is_zero() else ball_signs(value))


@settings(max_examples=200)
@given(terms, points)
def test_derivative_matches_a_difference_quotient(term, at):
    scope = Scope(region())
    try:
        with metered(100_000):
            poly = scope.read(term)
            require_smooth(poly, "x", scope)
            slope = derivative(poly, "x", scope)
    except InvalidCertificate:
        return
    if holds_clearly(scope.premises, at):
        with precision(600):
            step = arb(2) ** -200
            quotient = (balls_at(at, x=step).of(poly) - balls_at(at, x=-step).of(poly)) / (2 * step)
            assert not abs(quotient - balls_at(at).of(slope)) > (1 + abs(quotient)) * 1e-9


@pytest.mark.parametrize("x", [100_001, 10**9, 10**40])
def test_erfc_keeps_its_digits_far_out(x):
    with precision(1000):
        value, square = FUNCTIONS["erfc"].ball(arb(x)), arb(x) ** 2
        assert value.overlaps((-square).exp() * square.hypgeom_u(0.5, 0.5) / arb.pi().sqrt())
        assert value.rel_accuracy_bits() > 500


@settings(max_examples=120)
@given(st.builds(Relation, terms, ops, terms), hypotheses, points)
def test_the_rules_prove_nothing_that_fails_at_a_point(claim, relations, at):
    """The search is blinded, so that it tries its hardest on a false claim."""
    if outcome(claim, at) not in (False, "undefined"):
        claim = claim._replace(op="<" if claim.op in (">", ">=", "==") else ">")
    if outcome(claim, at) not in (False, "undefined"):
        return
    scope, proofs.looks_false = Scope(region(["n"])), lambda goal: False
    try:
        with metered(40_000) as meter:
            state(scope, [claim], met(relations, at))
            assert proofs.Prover(meter).prove(scope.premises, 5) is None
    except InvalidCertificate:
        pass
    finally:
        proofs.looks_false = samples.looks_false
