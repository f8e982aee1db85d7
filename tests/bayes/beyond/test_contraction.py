import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings, strategies as st

import proofs_check
import symcons as sc
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy

quarters = st.integers(1, 12).map(lambda k: Fraction(k, 4))


def read(text):
    return to_sympy(as_term(text))


@pytest.mark.parametrize(
    "entropy, mass, hypotheses, rate, binding",
    [
        ("eps^(-1/b)", "exp(-eps^(-1/b))", "b > 0", "n^(-b/(2*b + 1))", ("entropy", "prior mass")),
        ("d*log(3/eps)", "eps^d/10", (), "sqrt(d*log(n)/n)", ("entropy", "prior mass")),
        ("log(1/eps)/eps^(1/b)", "exp(-eps^(-1/b))", (), "(log(n)/n)^(b/(2*b + 1))", ("entropy",)),
        ("eps^(-1/a)", "exp(-eps^(-1/b))", "a > b > 0", "n^(-b/(2*b + 1))", ("prior mass",)),
        ("K*(1/eps)^(d/s)", "eps^d", (), "(K/n)^(s/(d + 2*s))", ("entropy",)),
        ("(1 + log(1/eps))^2", "erf(eps)", (), "sqrt(log(n)^2/n)", ("entropy",)),
        ("1/(eps*log(1/eps))", "Min(1, eps)", (), "(1/(n*log(n)))^(1/3)", ("entropy",)),
        ("n^(1/3)*log(1/eps)", "eps", (), "sqrt(log(n)/n^(2/3))", ("entropy",)),
        ("log((3/eps)^d)", "eps^d", "d, s > 0", "sqrt(d*log(n)/n)", ("entropy", "prior mass")),
        ("eps", "1", (), "1/sqrt(n)", ()),
    ],
)
def test_known_rates_are_found_and_proved(entropy, mass, hypotheses, rate, binding):
    result = sc.contraction_rate(entropy=entropy, prior_mass=mass, given=hypotheses, timeout=60)
    assert (result.expr, result.binding, result.proved) == (read(rate), binding, True)
    for certificate in result.proof.certificates().values():
        proofs_check.check(certificate)
    point = {"n": sympy.Float(10, 30) ** 400, "a": 2, "b": 1, "d": 3, "s": 2, "K": 5}
    point["eps"] = result.expr.subs(point)
    limits = [link for step in result.proof.steps if step.status == "cited" for link in step.links]
    assert bool(limits) == bool(result.conditions) == (result.start is None)
    assert all(to_sympy(link).subs(point) for link in limits)


def test_without_parameters_the_conditions_hold_from_a_stated_n():
    result = sc.contraction_rate("eps^-2", "exp(-100/eps)")  # 100/eps <= n*eps^2 needs n^(1/4) >= 100
    assert (result.start, result.proof.status, result.to_json()["start"]) == (10**8, "proved", 10**8)
    assert "whenever n >= 1e8" in " ".join(str(result).split())


def test_open_parameters_give_the_slower_of_two_rates():
    result = sc.contraction_rate("eps^(-1/a)", "exp(-eps^(-1/b))")
    for a, b in ((1, 2), (2, 1)):
        assert float(result.at(a=a, b=b, n=10**6)) == pytest.approx(0.01)
    assert "The slowest binds" in str(result)


@settings(max_examples=20)
@given(quarters, st.integers(0, 3), st.integers(1, 9), quarters, st.integers(0, 2), st.integers(1, 9))
def test_the_rate_meets_both_conditions_and_no_faster_order_does(p, q, c, r, s, d):
    entropy, cost = f"{c}*eps^(-{p})*log(2/eps)^{q} + {d}", f"eps^(-{r})*log(1/eps)^{s}"
    result = sc.contraction_rate(entropy, f"eps^{d}*exp(-{cost})")
    sizes = {"entropy": read(entropy), "prior mass": read(f"{cost} + {d}*log(1/eps)")}

    def share(name, digits):
        n = sympy.Float(10, 30) ** digits
        eps = result.expr.subs("n", n)
        return float(sizes[name].subs("eps", eps.evalf(30)) / (n * eps**2))

    assert all(share(name, 400) <= constant * 1.000001 for name, constant in result.constants.items())
    assert share(result.binding[0], 4000) == pytest.approx(share(result.binding[0], 8000), rel=0.02)


@pytest.mark.parametrize(
    "rate, meets",
    [("n^(-1/3)/2", True), ("1/log(n)", True), ("n^(-0.34)", False), ("n^(-1/3)/log(n)", False), ("n^(-a)", None)],
)
def test_a_proposed_rate_is_judged(rate, meets):
    result = sc.contraction_rate("1/eps", "exp(-1/eps)", rate=rate, timeout=60)
    assert result.meets is meets and result.proved == bool(meets)
    assert result.to_json()["meets"] is meets


def test_a_smaller_multiple_costs_larger_constants():
    assert sc.contraction_rate("1/eps", "exp(-2/eps)", rate="n^(-1/3)/2").constants["prior mass"] == 16


def test_a_missed_proof_is_not_passed_off():
    result = sc.contraction_rate("eps^(-1/b)*log(1/eps)", "eps", timeout=1e-9)
    assert not result.proved and "Not proved." in str(result)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (("1/eps", "1/eps"), "give the mass itself"),
        (("log(eps)", "eps"), "log of a count"),
        (("1/eps", "0"), "positive mass"),
        (("1/eps", "eps - 1"), "negative"),
        (("1/r", "exp(-1/r)"), "write eps in place of r"),
        (("n", "eps"), "power of n below 1"),
        (("b/eps", "eps", ["b > 1", "b < 1"]), "no parameters were found"),
        (("1/eps", "eps", (), "log(n)"), "tends to 0"),
    ],
)
def test_input_outside_the_hypotheses_is_refused(arguments, message):
    with pytest.raises(sc.InputError, match=message):
        sc.contraction_rate(*arguments)


def test_the_risks_have_their_reference_values():
    assert float(sc.histogram_risk("Density(1/2 + x, x, 0, 1)", 1000, 5)) == pytest.approx(0.011110, abs=5e-7)
    scaled = [float(sc.sequence_risk("i^(-3/2)", 1, n)) * n ** (2 / 3) for n in (1000, 10**6)]
    assert scaled == pytest.approx([2.3184, 2.4084], abs=5e-5)


@settings(max_examples=15)
@given(st.integers(0, 12), st.integers(1, 4), st.integers(1, 4))
def test_the_histogram_risk_is_the_average_over_all_samples(n, a, b):
    truth = f"Beta({a}, {b})"
    p, square = float(sc.mass(truth, 0, 0.5)), float(sc.expected_value(sc.distribution(truth).density, truth))
    risk = square - 2 * (p**2 + (1 - p) ** 2)
    for count in range(n + 1):
        mean = (1 + count) / (n + 2)
        chance = math.comb(n, count) * p**count * (1 - p) ** (n - count)
        risk += chance * 4 * ((mean - p) ** 2 + mean * (1 - mean) / (n + 3))
    assert float(sc.histogram_risk(truth, n, 2)) == pytest.approx(risk)


@pytest.mark.parametrize("a, b", [(1, 2), (2, 1), (Fraction(1, 2), Fraction(1, 2))])
def test_the_sequence_risk_falls_at_the_solved_rate(a, b):
    mass = f"exp(-eps^(-1/({a})) - eps^(-(1 + 2*({a}) - 2*({b}))/({b})))"
    rate = sc.contraction_rate(f"eps^(-1/({a}))", mass)
    ratios = [float(sc.sequence_risk(f"i^(-1/2 - {b})", a, n, 4)) / float(rate.at(n=n)) ** 2 for n in (10**6, 10**8)]
    assert ratios[0] == pytest.approx(ratios[1], rel=0.05)


def test_the_histogram_risk_is_within_the_solved_rate():
    rate = sc.contraction_rate("log(1/eps)/eps", "eps^(1/eps)")
    for n in (10**3, 10**5, 10**7):
        eps = float(rate.at(n=n))
        assert 0.05 < float(sc.histogram_risk("Beta(2, 2)", n, round(1 / eps), 4)) / eps**2 < 2


def test_the_command(cli, pdflatex):
    arguments = ["rate", "--entropy", "1/eps", "--prior-mass", "eps^d"]
    pdflatex(cli(*arguments, "--standalone").stdout)
    assert cli(*arguments, "--check", "n^(-1/2)").returncode == 1


def test_an_entropy_that_keeps_pace_with_the_exponent_is_declined():
    with pytest.raises(sc.Undecided, match="overtakes"):
        sc.contraction_rate("n*eps^2", "eps")
