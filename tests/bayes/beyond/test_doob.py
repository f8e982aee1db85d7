from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

import symcons as sc


@pytest.fixture(scope="module")
def beta_bernoulli():
    return sc.doob("Bernoulli(p=theta)", "Beta(a, b)")


def test_the_reference_value(beta_bernoulli):
    assert Fraction(1, 75) in beta_bernoulli.at(a=2, b=3, n=10)
    assert beta_bernoulli.martingale.status == "proved"


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 30))
def test_the_variance_is_the_average_over_all_samples(beta_bernoulli, a, b, n):
    average = sum(stats.betabinom.pmf(s, n, a, b) * stats.beta.var(a + s, b + n - s) for s in range(n + 1))
    assert float(beta_bernoulli.at(a=a, b=b, n=n)) == pytest.approx(average)


@pytest.mark.parametrize(
    "model, prior, variance",
    [
        ("Poisson(rate=t)", "Gamma(shape=3, rate=2)", Fraction(3, 2 * 12)),
        ("Normal(t, sd=2)", "Normal(5, sd=1)", Fraction(4, 14)),
        ("Exponential(rate=t)", "Gamma(shape=4, rate=1)", Fraction(1, 6 * 13)),
    ],
)
def test_other_conjugate_models(model, prior, variance):
    result = sc.doob(model, prior)
    assert variance in result.at(n=10) and result.martingale.status == "proved"
    posterior_mean = sc.expected_value(result.target, sc.posterior(model, prior, n=10, total=7), variable="t")
    assert float(result.posterior_mean.subs({"n": 10, "S": 7})) == pytest.approx(float(posterior_mean))


@pytest.mark.parametrize(
    "model, prior, message",
    [
        ("Bernoulli(p=t)", "Uniform(0, 1/2)", "must be conjugate"),
        ("Cauchy(t, 1)", "Normal(0, sd=1)", "exponential family"),
        ("Exponential(rate=t)", "Gamma(shape=2, rate=1)", "finite prior variance"),
        ("Bernoulli(p=t)", "Normal(0, sd=1)", "outside the parameter space"),
    ],
)
def test_input_outside_the_hypotheses_is_refused(model, prior, message):
    with pytest.raises(sc.InputError, match=message):
        sc.doob(model, prior)


@settings(max_examples=20)
@given(st.integers(0, 200), st.integers(101, 199))
def test_the_null_set_posterior_is_exact(n, hundredths):
    x = Fraction(hundredths, 100)
    assert (x ** (n + 1) - 1) / (2 ** (n + 1) - 1) in sc.mass(sc.null_set_posterior(n), 1, x)


def test_an_observation_above_1_cuts_the_null_set_posterior():
    assert 0 in sc.mass(sc.null_set_posterior(data=[0.5, 1.6]), 1.25, 2)
    with pytest.raises(sc.InputError, match="impossible"):
        sc.null_set_posterior(data=[2.5])
