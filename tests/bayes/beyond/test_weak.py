from fractions import Fraction

import pytest
from hypothesis import assume, given, settings, strategies as st
from scipy import stats

import proofs_check
import symcons as sc

tenths = st.integers(1, 9).map(lambda k: Fraction(k, 10))


def test_bounds_are_proved_and_set_the_constants(pdflatex):
    test = sc.weak_test(["x/(1 + x^2)", "cos(t)"], "Normal(0, sd=1)", 0.1, timeout=100)
    assert [(each.low, each.high) for each in test.functions] == [(-0.5, 0.5), (-1, 1)]
    assert (test.constant, test.rate) == (4, Fraction(1, 800))
    for verdict in (verdict for each in test.functions for verdict in each.proofs):
        proofs_check.check(verdict.certificate)
    pdflatex(test.latex(standalone=True))


@settings(max_examples=12)
@given(tenths, tenths, st.integers(1, 60))
def test_both_errors_are_within_their_bounds(truth, other, n):
    assume(truth != other)
    test = sc.weak_test("3*x", f"Bernoulli({truth})", 3 * abs(truth - other))
    rejected = [ones for ones in range(n + 1) if test.rejects([1] * ones + [0] * (n - ones))]
    first, second = test.errors(n)
    assert stats.binom.pmf(rejected, n, float(truth)).sum() <= first.upper
    assert 1 - stats.binom.pmf(rejected, n, float(other)).sum() <= second.upper + 1e-12


@pytest.mark.parametrize(
    "function, truth, options, message",
    [
        ("x", "Normal(0, sd=1)", {}, "bounded"),
        ("log(x)", "Beta(2, 2)", {}, "undefined or very large at x = 0"),
        ("x", "Beta(2, 2)", {"space": (0, "oo")}, "bounded"),
        ("x", "Beta(2, 2)", {"space": (0, 0.5)}, "must hold the support"),
        ("floor(2*x)", "Beta(2, 2)", {}, "continuous"),
    ],
)
def test_input_outside_the_hypotheses_is_refused(function, truth, options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.weak_test(function, truth, 0.1, **options)


@settings(max_examples=20)
@given(st.lists(st.integers(-3, 3), max_size=50), st.integers(1, 20), tenths, tenths)
def test_dirichlet_masses_are_beta_and_sub_gaussian(data, concentration, low, width):
    posterior = sc.dirichlet_posterior("Normal(0, sd=1)", concentration, data, 0, 1)
    a = concentration * (stats.norm.cdf(1) - 0.5) + sum(0 <= x <= 1 for x in data)
    law = stats.beta(a, concentration + len(data) - a)
    inside = posterior.mass(low, low + width)
    assert float(inside) == pytest.approx(law.sf(float(low)) - law.sf(float(low + width)), abs=1e-12)
    assert inside.upper - inside.lower <= inside.mid * 1e-15
    mean = Fraction(float(posterior.mean))
    assert posterior.mass(mean - width, mean + width, outside=True).upper <= posterior.deviation_bound(width).lower


def test_a_set_that_nothing_reaches_keeps_mass_zero():
    assert 1 in sc.dirichlet_posterior("Uniform(0, 1)", 1, [0.5], 2, 3).mass(0, 0)
