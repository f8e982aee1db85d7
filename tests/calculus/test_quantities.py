import math

import pytest
import sympy
from scipy import special, stats
from sympy import exp, log, oo, pi, polygamma, sqrt

import symcons as sc
from symcons.calculus.expectations import closed_integral, closed_sum
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy

a, b, m, n, p, s, t = sympy.symbols("a b m n p s t")
PATIENT = {"timeout": 120}


def same(left, right):
    return sympy.simplify(left - right) == 0


@pytest.mark.parametrize(
    "frozen",
    [
        stats.beta(2.5, 0.7),
        stats.gamma(3.3, scale=2),
        stats.gumbel_r(1, 2),
        stats.invgamma(4.2, scale=3),
        stats.invgauss(0.7, scale=2),
        stats.logistic(1, 2),
        stats.lognorm(0.6, scale=2),
        stats.maxwell(scale=1.3),
        stats.pareto(3.4, scale=2),
        stats.t(4.4, 1, 2),
        stats.weibull_min(1.7, scale=2),
        stats.geom(0.3),
        stats.poisson(7.5),
    ],
    ids=lambda frozen: frozen.dist.name,
)
def test_moments_and_entropy_against_scipy(frozen):
    found = [float(quantity(frozen, **PATIENT)) for quantity in (sc.mean, sc.variance, sc.entropy)]
    assert found == pytest.approx([frozen.mean(), frozen.var(), float(frozen.entropy())], rel=1e-7)


def test_entropy_of_vectors_against_scipy():
    for frozen in (stats.dirichlet([0.5, 2, 3]), stats.multivariate_normal([0, 1], [[2, 0.5], [0.5, 1]])):
        assert float(sc.entropy(frozen, **PATIENT)) == pytest.approx(frozen.entropy())


def test_a_moment_that_does_not_exist():
    with pytest.raises(sc.InputError, match="does not exist"):
        sc.mean("Cauchy(0, 1)")
    centre = sc.mean("StudentT(v, m, 1)", **PATIENT).expr
    assert (centre.subs("v", 2), centre.subs("v", 1)) == (m, sympy.nan)
    with pytest.raises(sc.Undecided, match="absolutely"):
        sc.expectation("x*cos(x)", "Pareto(shape=1, scale=1)", **PATIENT)
    with pytest.raises(sc.Undecided, match="does not converge absolutely"):
        sc.expectation("s^x", "Geometric(p)", **PATIENT)
    assert sc.variance("Pareto(shape=a, scale=1)", **PATIENT).at(a=2) == math.inf


def test_cumulant_generating_function_is_infinite_past_the_rate():
    formula = sc.cumulant_generating_function("Gamma(a, rate=b)", **PATIENT)
    assert same(formula.main, a * log(b / (b - t)))
    assert formula.at(a=1, b=1, t=1) == math.inf


def test_expectation_of_a_function_with_a_kink():
    assert same(sc.expectation("Abs(x)", "Normal(0, sd=s)", **PATIENT).expr, s * sqrt(2) / sqrt(pi))


@pytest.mark.parametrize(
    ("model", "information"),
    [
        ("Binomial(n, p)", n / (p * (1 - p))),
        ("Cauchy(m, 1)", sympy.S.Half),
        ("Laplace(m, 2)", sympy.Rational(1, 4)),
        ("Density(x^(a - 1), x, 0, 1)", 1 / a**2),
    ],
)
def test_fisher_information(model, information):
    assert same(sc.fisher(model, **PATIENT).expr, information)


def test_fisher_matrix():
    assert sc.fisher("Gamma(a, rate=b)", **PATIENT).expr.tolist() == [[polygamma(1, a), -1 / b], [-1 / b, a / b**2]]
    assert sc.fisher("MultivariateNormal([a, b], [[2, 0], [0, 4]])", **PATIENT).expr == sympy.diag(2, 4).inv()
    with pytest.raises(sc.InputError, match="moves the support"):
        sc.fisher("Uniform(0, b)")


def test_total_variation():
    assert same(sc.total_variation("Bernoulli(a)", "Bernoulli(b)", **PATIENT).expr, abs(a - b))
    shifted = sc.total_variation("Normal(0, sd=1)", "Normal(m, sd=1)", **PATIENT)
    assert float(shifted.at(m=-1)) == pytest.approx(2 * stats.norm.cdf(0.5) - 1)
    counts = sc.total_variation("Binomial(100, 0.3)", "Poisson(30)", **PATIENT)
    wanted = sum(abs(stats.binom.pmf(k, 100, 0.3) - stats.poisson.pmf(k, 30)) for k in range(200)) / 2
    assert float(counts.enclosure) == pytest.approx(wanted)


def test_chernoff_information():
    assert same(sc.chernoff_information("Normal(0, sd=s)", "Normal(m, sd=s)", **PATIENT).expr, m**2 / (8 * s**2))
    laws = "Dirichlet([1, 2, 3])", "Dirichlet([2, 2, 1])"
    best = sc.chernoff_information(*laws, **PATIENT).enclosure
    curve = sc.renyi(*laws, "s", given="s < 1", **PATIENT)
    highest = max((1 - k / 200) * float(curve.at(s=k / 200)) for k in range(1, 200))
    assert highest <= float(best) < highest + 1e-4


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        (("x^2*exp(-a*x)", "x", 0, "oo", "a > 0"), 2 / a**3),
        (("sqrt(1 - x)*log(1 - x)", "x", 0, 1), sympy.Rational(-4, 9)),
        (("x*sin(x)", "x", 0, "pi"), pi),
        (("1/(1 + x^2)", "x", 1, 0), -pi / 4),
        (("x*log(1 + x)", "x", 0, 1), sympy.Rational(1, 4)),
        (("x^3/(exp(x) - 1)", "x", 0, "oo"), pi**4 / 15),
        (("log(x)/(x - 1)", "x", 0, 1), pi**2 / 6),
        (("log(x)/(1 + x)", "x", 0, 1), -(pi**2) / 12),
        (("atan(x)", "x", 0, 1), pi / 4 - log(2) / 2),
    ],
)
def test_plain_integrals(arguments, value):
    assert same(closed_integral(*arguments, **PATIENT), value)


def test_an_integral_through_a_pole_diverges():
    assert closed_integral("1/x", "x", 0, 1) == closed_integral("1/x^2", "x", -1, 1, **PATIENT) == oo
    with pytest.raises(sc.Undecided, match="both infinite"):
        closed_integral("1/x", "x", -1, 1, **PATIENT)
    formula = sc.expectation("1/(x - a)^2", "Uniform(0, 1)", **PATIENT)
    assert (formula.at(a="1/3"), float(formula.at(a=2))) == (math.inf, 0.5)


def test_a_change_of_sign_far_in_the_tail_is_not_missed():
    root = sqrt(1000)
    value = sc.expectation("Abs(x^2 - 1000)", "Exponential(rate=1)", **PATIENT).at().mid
    assert float(value - 998) == pytest.approx(float(4 * (root + 1) * exp(-root)), rel=1e-2, abs=0)


@pytest.mark.parametrize(
    ("f", "law"), [("x^(log(n) - 30)", "Uniform(1, 2)"), ("Abs(x)", "Uniform((-2)^n, (-2)^n + 1)")]
)
def test_a_formula_that_would_fail_away_from_the_sample_points_is_declined(f, law):
    with pytest.raises(sc.Undecided):
        sc.expectation(f, law, given="n >= 1", integers="n" if "Abs" in f else (), **PATIENT)


def test_plain_sums():
    assert same(closed_sum("k^2", "k", 1, "n", "n >= 1", **PATIENT), n * (n + 1) * (2 * n + 1) / 6)
    assert same(closed_sum("k*a^k/factorial(k)", "k", 0, "oo", "a > 0", **PATIENT), a * exp(a))
    assert closed_sum("1/k", "k", 1, "oo") == oo


@pytest.mark.parametrize(
    ("summand", "first"),
    [
        ("t^k", 0),
        ("t^k", 3),
        ("k*t^k", 0),
        ("k*t^(k-1)", 1),
        ("t^(2*k+1)", 0),
        ("(-t)^k/k", 1),
        ("k*t^k/factorial(k)", 0),
    ],
)
@pytest.mark.parametrize("given", ["-1 < t < 1", "-1 < t < 0"])
def test_power_series_whose_ratio_has_either_sign(summand, first, given):
    closed, term = closed_sum(summand, "k", first, "oo", given, **PATIENT), to_sympy(as_term(summand))
    for ratio in [sympy.Rational(-1, 2), *([0, sympy.Rational(1, 3)] if given.endswith("1") else [])]:
        added = sum(term.xreplace({sympy.Symbol("k"): k}).subs(t, ratio) for k in range(first, 60))
        assert float(closed.subs(t, ratio)) == pytest.approx(float(added), abs=1e-13)


def test_generating_functions_at_negative_arguments():
    assert same(sc.expectation("s^x", "Poisson(a)", **PATIENT).expr, exp(a * (s - 1)))
    assert same(sc.expectation("s^x", "Geometric(p)", "-1 <= s <= 1", **PATIENT).expr, p / (1 - s * (1 - p)))


@pytest.mark.parametrize("given", [(), "s < 0", "s = -2", "s = -3"])
def test_an_alternating_series_that_diverges_has_no_value(given):
    with pytest.raises(sc.Undecided):
        sc.expectation("s^x", "Geometric(1/2)", given, **PATIENT)


@pytest.mark.parametrize(
    ("law", "log_density"),
    [
        ("Logistic(0, 1)", stats.logistic.logpdf),
        (
            "Mixture([1/2, 1/2], [Normal(0, sd=1), Normal(3, sd=1)])",
            lambda x: special.logsumexp(stats.norm.logpdf(x, [0, 3]), b=0.5),
        ),
    ],
)
def test_a_heavy_tail_against_a_sum_of_exponentials(law, log_density):
    expected = stats.t(3).expect(lambda x: stats.t.logpdf(x, 3) - log_density(x))
    assert float(sc.kl("StudentT(3, 0, 1)", law, **PATIENT).at().mid) == pytest.approx(expected, rel=1e-7)
