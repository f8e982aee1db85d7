"""What the package typesets, it reads back."""

from fractions import Fraction

import pytest
import sympy
from flint import arb
from hypothesis import given, settings, strategies as st

from proofs_check.balls import enclose, precision
from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Var, call
from symcons import from_latex
from symcons.notation.latex_reading import read_latex
from symcons.notation.reading import as_term
from symcons.notation.typesetting import latex, math

NAMES = ["x", "n", "p", "f", "K", "theta_0", "sigma", "Xbar_n", "thetahat", "pprime", "mustar", "RSS", "x_ij", "a_post"]
UNARY = [name for name, function in FUNCTIONS.items() if function.arity == 1]
BINARY = ["+", "*", "/", "**", "+", "*", "/", "**", "binomial", "beta", "Min", "Max"]
leaves = st.one_of(
    st.sampled_from(NAMES).map(Var),
    st.sampled_from(["2", "13", "0.25", "1e-25", "2.5e3", "pi", "E"]).map(as_term),
    st.fractions(-3, 3, max_denominator=5).map(Num),
)
terms = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(call, st.sampled_from([*UNARY, *["neg", "log"] * 8]), inner),
        st.builds(call, st.sampled_from(BINARY), inner, inner),
        st.builds(call, st.sampled_from(BINARY), inner, inner),
    ),
    max_leaves=8,
)


@settings(max_examples=400)
@given(terms)
def test_a_term_keeps_its_value(term):
    with precision(200):
        at = {name: arb(3 + number) / 23 for number, name in enumerate(NAMES)}
        before, after = enclose(term, at), enclose(read_latex(latex(term)), at)
        assert before.overlaps(after)
        assert after.is_finite() or not before.is_finite() or before.rad() > 0


x, n, k, t, eps = sympy.symbols("x n k t varepsilon")
data, f = sympy.IndexedBase("y"), sympy.Function("f")


@pytest.mark.parametrize(
    "expr",
    [
        sympy.Integral(x * sympy.exp(-t * x) + 1, (x, 0, sympy.oo)),
        n * sympy.Integral(sympy.log(x), (x, 0, t)) + t,
        sympy.Integral(x * t, (x, 0, t), (t, 0, 1)),
        sympy.Sum((data[k] - t) ** 2, (k, 1, n)) / n,
        sympy.Sum(data[k + 1] * x, (k, 0, n - 1)) ** 2,
        sympy.Product(x * (t + k), (k, 0, n - 1)),
        sympy.Limit((1 + x / n) ** n, n, sympy.oo),
        sympy.Limit(x * sympy.log(x), x, 0, "+"),
        sympy.Derivative(f(x) * t, (x, 2)),
        f(x + 1) * sympy.Symbol("g") * (x + 2),
        sympy.Piecewise((x, (x > 0) & (t <= 1)), (sympy.oo, True)),
        sympy.EulerGamma + sympy.besseli(0, x) + sympy.digamma(x) + sympy.polygamma(2, x),
    ],
    ids=str,
)
def test_an_expression_comes_back_whole(expr):
    assert from_latex(math(expr).latex) == expr


@pytest.mark.parametrize(
    ("value", "typeset"),
    [
        ("p*log(p/q)", r"p \log\frac{p}{q}"),
        ("log(x)*y", r"\log(x) y"),
        ("log(n)^2/n", r"\frac{\log^2 n}{n}"),
        ("exp(log(n)/n)", r"e^{\log(n)/n}"),
        ("x*1e-25", r"x \cdot 10^{-25}"),
        (sympy.exp(-2 * n * eps**2), r"e^{-2 n \varepsilon^2}"),
        (sympy.log(1 + x) + n + 1, r"n + \log(1 + x) + 1"),
        (App("*", (Num(Fraction(2)), Num(Fraction(1, 3)))), r"2 \cdot \frac{1}{3}"),
    ],
    ids=str,
)
def test_formulas_look_as_an_author_writes_them(value, typeset):
    assert math(value).latex == typeset
