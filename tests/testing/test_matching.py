import math

import mpmath
import pytest

import symcons as sc
from symcons.testing import assert_matches


@pytest.fixture(scope="module")
def poisson_kl():
    return sc.kl("Poisson(a)", "Poisson(b)")


def careful(a, b):
    if a == 0 or b == 0:
        return b if a == 0 else math.inf
    with mpmath.workdps(60):
        return a * mpmath.log(mpmath.mpf(a) / b) + b - a


def test_a_right_implementation_passes(poisson_kl):
    assert_matches(careful, poisson_kl)


def test_a_missed_boundary_fails_at_the_simplest_input(poisson_kl):
    with pytest.raises(AssertionError, match=r"at a=0.0, b=1.0 the function gives nan, but the formula is 1.0"):
        assert_matches(lambda a, b: math.nan if a == 0 < b else careful(a, b), poisson_kl)


def test_an_exception_is_a_failure(poisson_kl):
    with pytest.raises(AssertionError, match="raises ZeroDivisionError"):
        assert_matches(lambda a, b: a * math.log(a / b) + b - a, poisson_kl)


def test_lost_digits_are_found_at_extreme_scales():
    assert_matches(lambda x: math.expm1(x) / x, "(exp(x) - 1)/x", given="x < 700")
    with pytest.raises(AssertionError) as failure:
        assert_matches(lambda x: (math.exp(x) - 1) / x, "(exp(x) - 1)/x", given="x < 700")
    assert abs(failure.value.arguments["x"]) < 1e-6


def test_an_overflow_is_right_only_where_the_value_overflows():
    assert_matches(lambda x: math.exp(x), "exp(x)")
    with pytest.raises(AssertionError, match="OverflowError"):
        assert_matches(lambda x: math.log1p(math.exp(x)), "log(1 + exp(x))")


def test_integers_arrive_as_integers():
    assert_matches(lambda n, k: math.comb(n, k), "binomial(n, k)", given="0 <= k <= n <= 60", integers=["n", "k"])


def test_comparing_nothing_is_not_a_pass():
    with pytest.raises(sc.InputError, match="no point"):
        assert_matches(lambda x: 0, "log(x)", given="x < 0", examples=20)


def test_points_where_the_quantity_does_not_exist_are_passed_over():
    mean = sc.mean("StudentT(df=nu)")
    assert_matches(lambda nu: 0.0 if nu > 1 else math.nan, mean)
    with pytest.raises(AssertionError, match="gives 1.0"):
        assert_matches(lambda nu: 1.0, mean)


def test_a_complex_value_is_a_mismatch():
    with pytest.raises(AssertionError, match="x=-1.0"):
        assert_matches(lambda x: x**0.5, "sqrt(Abs(x))")


def test_a_matrix_is_refused():
    with pytest.raises(sc.InputError, match="one entry at a time"):
        assert_matches(lambda s: s, sc.fisher("Normal(m, sd=s)"))
