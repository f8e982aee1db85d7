import math

import pytest
from hypothesis import assume, given, settings, strategies as st
from scipy import optimize, stats

import symcons as sc

EXPONENTIAL = ("Exponential(rate=t)", "Exponential(rate=1)", "Gamma(shape=1/2, rate=1)")


def test_the_reference_values(pdflatex):
    test = sc.projection_test(*EXPONENTIAL, against=4)
    assert 2 in test.projection
    assert float(test.mean_ratio) == pytest.approx(2 / math.sqrt(3), 1e-12)
    assert test.exponent.lower <= math.sqrt(math.e * math.log(2) / 2) <= test.exponent.upper
    assert test.exponent.upper - test.exponent.lower < 1e-12
    pdflatex(test.latex(standalone=True))


def test_a_ratio_without_a_mean_still_has_a_test():
    test = sc.projection_test(*EXPONENTIAL, against=0.5)
    least = optimize.minimize_scalar(lambda s: 4**-s / math.sqrt(1 - 1.5 * s), bounds=(0, 0.66)).fun
    assert test.mean_ratio is None and float(test.exponent) == pytest.approx(least)


@settings(max_examples=8)
@given(st.integers(1, 9), st.integers(1, 30), st.integers(1, 6))
def test_the_chance_of_a_wrong_order_is_within_the_bound(tenths, fifths, n):
    p, mean = tenths / 10, 4 * tenths / 10
    assume(abs(fifths / 5 - mean) > 0.01)
    test = sc.projection_test("Poisson(rate=t)", "Exponential(rate=1)", f"Binomial(4, {p})", fifths / 5)
    rejected = [total for total in range(4 * n + 1) if test.rejects([total] + [0] * (n - 1))]
    assert float(test.projection) == pytest.approx(mean)
    assert stats.binom.pmf(rejected, 4 * n, p).sum() <= test.bound(n).upper < 1


def test_a_better_fit_outside_the_support_has_no_test():
    test = sc.projection_test("Bernoulli(p=t)", "Uniform(0, 0.2)", "Bernoulli(0.3)", 0.3)
    assert 1 in test.exponent and "no test" in str(test)


def test_input_outside_the_hypotheses_is_refused():
    with pytest.raises(sc.InputError, match="must be unique"):
        sc.projection_test(
            "Bernoulli(p=t)", "Mixture([1/2, 1/2], [Uniform(0, 0.3), Uniform(0.7, 1)])", "Bernoulli(0.5)", 0.1
        )
    with pytest.raises(sc.InputError, match="rate"):
        sc.projection_test(*EXPONENTIAL, against=-1)
