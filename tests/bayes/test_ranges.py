import math

import sympy
from flint import arb
from hypothesis import given, strategies as st

from proofs_check.balls import precision
from symcons.bayes.projection.ranges import Bounded, Range

x = sympy.Symbol("x", real=True)
OPERATIONS = [
    sympy.exp, sympy.Abs, sympy.atan, sympy.sin, lambda a: sympy.log(sympy.Abs(a)), lambda a: 1 / a, lambda a: a**2,
    lambda a: a**-3, lambda a: sympy.sqrt(sympy.Abs(a)), lambda a: a * x, lambda a: a - x, lambda a: 1 - 2 * a,
    lambda a: sympy.Max(a, 1),
]  # fmt: skip
ENDS = st.sampled_from([-math.inf, -3, -1, -0.25, 0, 0.5, 1, 2, math.inf])


@given(st.lists(st.sampled_from(OPERATIONS), max_size=4), st.lists(ENDS, min_size=2, max_size=2, unique=True))
def test_bounds_hold_every_value(operations, ends):
    expr, (low, high) = x, sorted(ends)
    for operation in operations:
        expr = operation(expr)
    with precision(100):
        found = Bounded(expr).over({x: Range(arb(low), arb(high))})
    for point in (-3.5, -2, -0.7, -0.1, 0.1, 0.6, 1.3, 2.5):
        value = expr.subs(x, point) if low < point < high else sympy.nan
        if value.is_real:
            slack = 1e-9 * (1 + abs(value))
            assert float(found.low) <= value + slack and value - slack <= float(found.high)


def test_factoring_finds_a_sign_on_a_half_line():
    with precision(100):
        assert Bounded(x**3 - x**2 - x).over({x: Range(arb(2), arb.pos_inf())}).sign == 1
