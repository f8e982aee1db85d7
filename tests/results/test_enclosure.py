import pickle
from fractions import Fraction

import mpmath
import pytest
from flint import arb

from proofs_check.balls import precision
from symcons import Enclosure, Estimate, Undecided


def enclosure(text, digits=30):
    with precision(200):
        return Enclosure(arb(text), digits)


@pytest.mark.parametrize(
    ("ball", "text"),
    [
        ("0", "0"),
        ("0.25", "0.25"),
        ("100", "100"),
        ("0.123456789 +/- 2e-7", "0.123457"),
        ("0.1234565 +/- 1e-9", "0.12345650"),
        ("0.12345 +/- 2e-5", "0.123"),
        ("-1234567.8 +/- 20", "-1.235e6"),
        ("0.99999999 +/- 1e-6", "1.0000"),
        ("1.5e-20000000 +/- 1e-20000004", "1.500e-20000000"),
        ("0 +/- 1e-40", "[-1.01e-40, 1.01e-40]"),
    ],
)
def test_only_certain_digits_are_printed(ball, text):
    assert str(enclosure(ball)) == text


def test_latex_and_json():
    result = enclosure("1.23456789e-30 +/- 1e-45", digits=4)
    assert result.latex() == r"$1.235 \times 10^{-30}$"
    assert result.to_json() == {
        "value": "1.235e-30",
        "lower": "1.234567e-30",
        "upper": "1.234568e-30",
        "certified": True,
    }


def test_ends_are_not_rounded_to_mpmaths_precision():
    with precision(200):
        third = Enclosure(arb(1) / 3)
    with mpmath.workprec(5):
        lower, upper = third.lower, third.upper
    with mpmath.workprec(400):
        assert 0 < mpmath.mpf(1) / 3 - lower < upper - lower < 1e-58
    assert Fraction(1, 3) in third
    assert Fraction(1, 3) + Fraction(1, 10**50) not in third


def test_a_float_is_never_silently_zero():
    assert float(enclosure("0.25")) == 0.25
    assert float(enclosure("0")) == 0
    for text in ("1e-400", "1e400"):
        with pytest.raises(Undecided, match="outside the range of a float"):
            float(enclosure(text))


def test_pickling_keeps_the_ball():
    original = enclosure("0.1 +/- 1e-50")
    assert pickle.loads(pickle.dumps(original)).ball.contains(original.ball)


def test_an_estimate_says_what_it_is():
    estimate = Estimate.from_mpf(mpmath.mpf(-1) / 3, 5)
    assert str(estimate) == "-0.33333 (estimate)"
    assert estimate.to_json()["certified"] is False
