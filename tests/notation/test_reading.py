import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, strategies as st

from proofs_check.terms import App, Num, Var
from symcons import InputError
from symcons.notation.reading import INFINITY, as_rational, as_relations, as_term, rational
from symcons.notation.text import show

THREE_TENTHS = [0.3, "0.3", "3/10", "3e-1", Fraction(3, 10), Decimal("0.3"), mpmath.mpf(0.3), sympy.Rational(3, 10)]


@pytest.mark.parametrize("value", [*THREE_TENTHS, sympy.Float(0.3)], ids=repr)
def test_numbers_are_exact(value):
    assert as_rational(value, "p") == Fraction(3, 10)


def test_a_long_mpf_is_read_exactly():
    with mpmath.workprec(100):
        assert as_rational(-1 - mpmath.mpf(2) ** -90, "x") == -1 - Fraction(1, 2**90)


@pytest.mark.parametrize("value", ["oo", "inf", "∞", math.inf, mpmath.inf, sympy.oo], ids=repr)
def test_infinity(value):
    assert as_term(value) == INFINITY


def test_text_as_people_type_it():
    assert as_relations("ln(θ₀)^2 ≤ lambda*gamma = gamma(beta)") == as_relations(
        "log(theta0)**2 <= lambda*gamma == gamma(beta)"
    )


@pytest.mark.parametrize(
    "value", ["__import__('os')", "x.real", "2x", "f(x)", "(1", "", "[" * 500, math.nan, mpmath.nan, "NaN", None]
)
def test_anything_else_is_refused(value):
    with pytest.raises(InputError):
        as_term(value)


def test_a_huge_power_is_left_alone():
    assert rational(as_term("9**9**9")) is None


arithmetic = st.recursive(
    st.fractions(-5, 5, max_denominator=4).map(Num),
    lambda terms: st.one_of(
        st.builds(App, st.sampled_from("+*/"), st.tuples(terms, terms)),
        st.builds(lambda a: -a, terms),
        st.builds(lambda a, n: a**n, terms, st.integers(-2, 3)),
    ),
)


@given(arithmetic)
def test_printed_text_reads_back_with_the_same_value(term):
    assert rational(as_term(show(term))) == rational(term)


def test_printing_keeps_the_order_and_the_numerals():
    text = "log(s2/s1) + (s1^2 + (m1 - m2)^2)/(2*s2^2) - 0.5"
    assert show(as_term(text)) == text
    assert show(Var("a") - (Var("b") - 1)) == "a - (b - 1)"


def test_eulers_constant_is_written_with_digamma():
    assert as_term(sympy.EulerGamma) == as_term("-digamma(1)")
