"""Every kind of bound that the integrator uses must hold the values at points, for random formulas."""

import random
from fractions import Fraction

import pytest
from flint import acb, arb, fmpq

from proofs_check.balls import precision
from proofs_check.terms import call, lift
from symcons.errors import Undecided
from symcons.numerics.algebra import collected, derivative
from symcons.numerics.arithmetic import BOXES, POINTS, hull
from symcons.numerics.ends import germs
from symcons.numerics.integrands import Curve, Node, integrands
from symcons.numerics.programs import Program, Runner, Unresolved, X
from symcons.numerics.ranges import RANGES

FORMULAS = 1500
UNARY = """exp exp log log sqrt sin cos tan atan tanh sinh cosh asin acos asinh acosh atanh erf erfc gamma loggamma
    digamma LambertW Abs floor"""
EXPONENTS = [2, 3, -1, -2, 30, Fraction(1, 2), Fraction(-1, 3), Fraction(3, 2), call("pi")]


def formula(draw, depth=3):
    if depth == 0 or draw.random() < 0.1:
        return draw.choice([X, X, X, 1 / X, 1 - X, lift(1), lift(-2), lift(Fraction(1, 3)), call("sqrt", 2)])
    left, right = formula(draw, depth - 1), formula(draw, depth - 1)
    function = call(draw.choice(UNARY.split()), left)
    extreme = call(draw.choice(["Min", "Max"]), left, right)
    powers = [left ** draw.choice(EXPONENTS), call("Abs", left) ** right]
    return draw.choice([left + right, left - right, left * right, left / right, function, function, extreme, *powers])


def formulas(seed):
    draw = random.Random(seed)
    return [(draw, formula(draw)) for _ in range(FORMULAS)]


def value(term, x):
    """From the term as typed, so that collecting is tested too."""
    with precision(600):
        return Runner(Program([term]), POINTS)(x)[0]


@pytest.fixture(autouse=True)
def _working_precision():
    with precision(128):
        yield


@pytest.mark.parametrize("order", [3, 8])
def test_a_germ_holds_the_function_all_the_way_to_the_end(order):
    checked = 0
    for draw, term in formulas(order):
        reach = arb(2) ** -draw.choice([2, 5, 20])
        try:
            (germ,) = germs(Program([collected(term)]), reach, order)
        except (Unresolved, Undecided):
            continue
        for u in (reach, reach * 0.75, reach / 64, reach / 2**70):
            terms, growth = (
                sum((c * germ.stretch.value(key, -u.log()) for key, c in part.items()), arb(0))
                for part in (germ.terms, germ.growth)
            )
            if (true := value(term, u)).is_finite():
                assert (terms * growth.exp()).overlaps(true), (term, u)
                checked += 1
    assert checked > FORMULAS


def test_ranges_and_boxes_hold_the_values_at_points():
    checked = 0
    for draw, term in formulas(1):
        low = arb(draw.uniform(-3, 3))
        width = arb(10 ** draw.uniform(-3, 1))
        program = Program([collected(term)])
        bounds = Runner(program, RANGES)((low, low + width))
        box = Runner(program, BOXES)(acb(hull(low, low + width), arb(0, width)))
        for share in (0, 0.3, 0.7, 1):
            if (true := value(term, low + width * share)).is_finite():
                assert not bounds or not (true < bounds[0][0] or true > bounds[0][1]), term
                assert not box or box[0].overlaps(acb(true)), term
                checked += bool(bounds) + bool(box)
    assert checked > 2 * FORMULAS


def test_derivatives_match_difference_quotients():
    checked = 0
    for draw, term in formulas(2):
        x, step = arb(draw.uniform(0.1, 0.9)), arb(2) ** -70
        slope = derivative(collected(term), X)
        if slope is not None and abs(exact := value(slope, x)) < 1e6:
            quotient = (value(term, x + step) - value(term, x - step)) / (2 * step)
            assert not abs(quotient - exact) > 1e-20, term
            checked += quotient.is_finite()
    assert checked > FORMULAS / 4


def test_the_bound_on_an_ellipse_holds_on_its_rim():
    checked = 0
    for draw, term in formulas(3):
        peaked = collected(call("exp", draw.choice([1, 40]) * term))
        for piece in integrands(peaked, fmpq(1, 4), fmpq(3, 4)):
            curve, radius, rho = Curve(piece, arb(1)), arb(10 ** draw.uniform(-3, -1)), draw.choice([1.7, 4.5])
            centre = arb(draw.uniform(0.3, 0.7))
            if (bound := curve.log_bound(Node(curve, centre), radius, rho)) is None:
                continue
            for turn in range(8):
                w = acb(turn / 4).exp_pi_i() * rho
                (at_rim,) = Runner(piece.values, BOXES)(centre + radius * (w + 1 / w) / 2) or [acb(0)]
                assert not abs(at_rim).log() > bound, term
            checked += piece.peaked
    assert checked > FORMULAS / 5
