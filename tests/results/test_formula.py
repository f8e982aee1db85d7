import json
import math

import pytest
import sympy

import symcons as sc


@pytest.fixture(scope="module")
def coins():
    return sc.kl("Bernoulli(p)", "Bernoulli(q)", timeout=120)


def test_digits_survive_cancellation(coins):
    value = coins.at(p=0.3, q="0.3 + 1e-40")
    assert value.math(25).text == "2.380952380952380952380952e-80"  # (q - p)^2 / (2 p (1 - p))


def test_exact_zeros_and_infinities(coins):
    assert coins.at(p=0.3, q=0.3).ball.is_zero()
    assert coins.at(p=0.3, q=1) == math.inf
    assert float(coins.at({sympy.Symbol("p"): 0, "q": 0.5})) == pytest.approx(math.log(2))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"p": 0.3}, "no value is given for q"),
        ({"p": 2, "q": 0.3}, "needs p <= 1"),
        ({"p": "z", "q": 0}, "real number"),
    ],
)
def test_points_that_are_not_allowed(coins, values, message):
    with pytest.raises(sc.InputError, match=message):
        coins.at(values)


def test_the_main_formula_leads(coins):
    assert not coins.main.has(sympy.Piecewise)
    assert "0 < p < 1, 0 < q < 1" in str(coins)
    assert json.loads(json.dumps(coins.to_json()))["main"] == "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
