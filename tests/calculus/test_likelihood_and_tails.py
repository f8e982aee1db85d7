import math

import pytest
import sympy
from scipy import stats
from sympy import log

import symcons as sc

theta, average, x = sympy.symbols("theta Tbar x")


@pytest.mark.parametrize(
    ("model", "statistic", "maximiser", "increasing"),
    [
        ("Bernoulli(theta)", x, average, True),
        ("Exponential(rate=theta)", x, 1 / average, False),
        ("Normal(0, sd=theta)", x**2, sympy.sqrt(average), True),
        ("Density(x^(theta - 1), x, 0, 1)", log(x), -1 / average, True),
        ("Gamma(theta, rate=1)", log(x), None, True),
    ],
)
def test_monotonicity(model, statistic, maximiser, increasing):
    result = sc.monotonicity(model, timeout=120)
    assert (result.family.statistic, result.maximiser, result.increasing) == (statistic, maximiser, increasing)
    assert [claim.status for claim in result.claims] == ["proved"] * 4


def test_the_exponential_form_gives_the_density_back():
    form = sc.exponential_family("NegativeBinomial(3, theta)", timeout=120)
    density = sympy.exp(form.natural * form.statistic - form.log_normaliser + form.log_base)
    assert float(density.subs({theta: 0.4, x: 5})) == pytest.approx(stats.nbinom.pmf(5, 3, 0.4))


@pytest.mark.parametrize("model", ["Cauchy(theta, 1)", "Uniform(0, theta)", "Normal(theta, sd=theta)"])
def test_other_models_are_not_exponential_families(model):
    assert sc.exponential_family(model) is None
    with pytest.raises(sc.Undecided, match="exponential family"):
        sc.monotonicity(model)


@pytest.mark.parametrize("make", [sc.hoeffding, sc.bennett, sc.bernstein])
def test_the_lemmas_are_proved(make):
    assert {claim.status for claim in make().claims} == {"proved"}


def test_chernoff_for_a_coin_is_its_divergence():
    bound = sc.chernoff("Bernoulli(p)").at(p=0.3, n=10, t=0.1)
    assert float(bound) == pytest.approx(math.exp(-10 * float(sc.kl("Bernoulli(0.4)", "Bernoulli(0.3)"))))


@pytest.mark.parametrize(
    "make",
    [
        lambda: sc.hoeffding(-1, 2),
        lambda: sc.bennett(0.2, 3),
        lambda: sc.bernstein(0.2, 3),
        lambda: sc.chernoff("Gamma(2, rate=3)"),
        lambda: sc.chernoff("Gamma(2, rate=3)", lower=True),
        lambda: sc.chernoff("Bernoulli(0.3)"),
    ],
)
def test_both_inverses_undo_the_bound(make):
    bound = make()
    assert float(bound.at(n=100, t=float(bound.deviation(100, 0.05)))) == pytest.approx(0.05)
    size = round(float(bound.sample_size(0.1, 0.05)))
    assert float(bound.at(n=size, t=0.1)) <= 0.05 < float(bound.at(n=size - 1, t=0.1))


def test_the_bounds_lie_in_order_above_the_exact_tail():
    table = sc.tail_bounds("Bernoulli(0.3)", 100, 0.1)
    assert float(table.exact) == pytest.approx(stats.binom.sf(39, 100, 0.3))
    values = [float(table.exact), *(float(table.bounds[name]) for name in ("Chernoff", "Bennett", "Bernstein"))]
    assert values == sorted(values) and float(table.bounds["Hoeffding"]) == pytest.approx(math.exp(-2))
    assert float(sc.tail_bounds("Poisson(0)", 5, 0.1).exact) == 0


def test_a_heavy_tail_has_no_chernoff_bound():
    with pytest.raises(sc.Undecided, match="too heavy"):
        sc.chernoff("LogNormal(0, sigma=1)")
