from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, strategies as st

from proofs_check.balls import precision
from symcons import InputError, Undecided, credible_interval, density, expected_value, mass, moment, quantile

LAWS = ["Beta(3e11, 7e11)", "Gamma(shape=0.01, rate=1)", "Cauchy(-3, 2)", "Density(exp(-x^4), x, -oo, oo)"]


@given(st.sampled_from(LAWS), st.sampled_from(["1e-40", "0.025", "0.3", "0.999999"]), st.integers(3, 30))
def test_a_quantile_brackets_its_level(law, level, digits):
    found = quantile(law, level, digits)
    assert found.ball.rel_accuracy_bits() > 3.32 * digits
    with precision(400):
        low, high = (mass(law, "-oo", end.fmpq(), 80).ball for end in (found.ball.lower(), found.ball.upper()))
        assert low < arb(level) < high


@pytest.mark.parametrize(
    ("law", "level", "value"),
    [
        ("Normal(0, sd=1)", 0.5, 0),
        ("Uniform(1, 4)", 0.25, Fraction(7, 4)),
        ("Density(x, x, 0, 1)", "4/9", Fraction(2, 3)),
        ("Binomial(5, 1/2)", 0.5, 2),
        ("Poisson(1e9)", 0.5, 10**9),
        ("Mixture([0.3, 0.7], [PointMass(1/3), Uniform(0, 1)])", 0.4, Fraction(1, 3)),
    ],
)
def test_exact_quantiles(law, level, value):
    found = quantile(law, level)
    assert value in found
    assert found.ball.rad() < 1e-29


def test_a_quantile_on_a_flat_stretch_is_refused():
    with pytest.raises(Undecided, match="cannot be told from the level"):
        quantile("Mixture([1/3, 2/3], [Beta(2, 2), Uniform(5, 6)])", "1/3")


def test_a_credible_interval_leaves_equal_tails():
    interval = credible_interval("Normal(0, sd=1)", digits=12)
    assert str(interval) == "[-1.95996398454, 1.95996398454]"
    assert [end.to_json()["value"] for end in interval] == ["-1.95996398454", "1.95996398454"]
    with pytest.raises(InputError, match="strictly between 0 and 1"):
        credible_interval("Normal(0, sd=1)", 95)


def test_moments_and_expectations():
    a, b = 3 * 10**9, 7 * 10**9
    assert Fraction(a * b, (a + b) ** 2 * (a + b + 1)) in moment(f"Beta({a}, {b})", 2, central=True)
    assert Fraction(1000, 9) in moment("Gamma(1000, rate=3)", 2, central=True)
    assert Fraction(1, 12 * 10**200) in moment("Uniform(1, 1 + 1e-100)", 2, central=True)
    assert 0 in moment("Normal(3, sd=2)", 3, central=True)
    assert 12 in expected_value("k^2", "Poisson(3)", variable="k")
    assert Fraction(4, 3) in moment("Mixture([1/2, 1/2], [PointMass(2), Density(t, t, 0, 1)])")
    with pytest.raises(Undecided, match="diverges"):
        moment("Cauchy(0, 1)")


def test_densities_are_normalised():
    assert Fraction(3, 4) in density("Density(x^2, x, 0, 1)", 0.5)
    assert 0 in density("Density(x^2, x, 0, 1)", 2)
    assert Fraction(3, 10) in density("Mass(k, k, 1, 4)", 3)
    with pytest.raises(Undecided, match="infinite or undefined at 0"):
        density("Beta(1/2, 1/2)", 0)
