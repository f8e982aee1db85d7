from fractions import Fraction

import pytest
from hypothesis import find, given, strategies as st

import symcons as sc
from symcons.testing import strategies


@given(strategies.points(["0 <= s <= n", "0 < p < q < 1", "x^2 > 2", "y == 2*p"], integers=["n", "s"]))
def test_points_meet_their_hypotheses(at):
    assert 0 <= at["s"] <= at["n"] and at["s"].denominator == at["n"].denominator == 1
    assert 0 < at["p"] < at["q"] < 1 and at["x"] ** 2 > 2 and at["y"] == 2 * at["p"]


@pytest.mark.parametrize(
    "wanted",
    [lambda x: x == 7, lambda x: 7 < x < 7 + Fraction(1, 10**9), lambda x: x > 10**10],
    ids=["the boundary", "beside it", "far out"],
)
def test_points_reach_the_corners(wanted):
    assert wanted(find(strategies.points("x >= 7"), lambda at: wanted(at["x"]))["x"])


def test_values_shrink_to_simple_ones():
    assert find(strategies.points("0 < p < 1"), lambda _: True) == {"p": Fraction(1, 2)}
    assert str(find(strategies.distributions("Gamma"), lambda _: True)) == "Gamma(shape=1, rate=1)"


@given(strategies.distributions())
def test_distributions_are_valid(law):
    assert str(sc.distribution(law.math().text)) == str(law)


@given(st.data())
def test_a_model_its_prior_and_its_sample_fit_together(data):
    model = data.draw(strategies.models(["Bernoulli", "Poisson", "Normal", "Gamma"]))
    prior = data.draw(strategies.priors(model, scale=10))
    assert model.symbols == {"theta"}
    assert sc.posterior(model, prior, data=[]).n == 0
    sample = data.draw(strategies.samples("Binomial(5, 0.3)"))
    assert set(sample) <= set(range(6))


def test_an_unknown_family_is_named():
    with pytest.raises(sc.InputError, match="Gauss"):
        strategies.distributions("Gauss")
