import json
import math
import random
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from hypothesis import given, strategies as st

from proofs_check.balls import precision
from proofs_check.terms import lift
from symcons import Estimate, InputError, distribution, mass, posterior

CASES = [json.loads(line) for line in Path(__file__).with_name("posteriors.jsonl").open()]
COIN = "Bernoulli(p=theta)"
LOG_SERIES = "Mass(theta^k/k, k, 1, oo)"
ROUGH_PRIORS = ["Abs(x - 1/2)", "Min(x, 1 - x)", "x^(-1/2)*exp(x)", "-log(x)", "2 + sin(50*x)", "exp(-1/(x*(1 - x)))"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['prior']} {case['n']}")
def test_reference_masses_in_both_engines(case):
    law = posterior(case["model"], case["prior"], n=case["n"], total=case["total"])
    enclosure, estimate = (law.mass(case["low"], case["high"], engine=engine) for engine in ("arb", "mpmath"))
    with mpmath.workdps(60):
        value, slack = mpmath.mpf(case["value"]), mpmath.mpf("1e-38")
        assert enclosure.lower * (1 - slack) <= value <= enclosure.upper * (1 + slack)
        assert enclosure.upper - enclosure.lower <= value / 10**30
        assert abs(estimate.mid / value - 1) < 1e-30


@pytest.mark.parametrize(
    ("model", "prior", "sample", "expected"),
    [
        (COIN, "Beta(a, b)", {"n": "n", "total": "S"}, "Beta(a=a + S, b=b + n - S)"),
        (COIN, "Density(3*t^2*(2 - 2*t), t, 0, 1)", {"data": [0, 1, True]}, "Beta(a=5, b=3)"),
        ("Binomial(10, p)", "Uniform(0, 1)", {"n": 2, "total": 3}, "Beta(a=4, b=18)"),
        ("Geometric(p)", "Beta(1, 1)", {"data": [4, 0]}, "Beta(a=3, b=5)"),
        ("Poisson(theta)", "Gamma(shape=a, rate=b)", {"n": "n", "total": "S"}, "Gamma(shape=a + S, rate=b + n)"),
        ("Normal(theta, sd=2)", "Normal(0, var=2)", {"n": 10, "total": 3}, "Normal(mean=1/4, sd=1/sqrt(3))"),
        ("Normal(0, var=v)", "InverseGamma(2, scale=1)", {"n": 2, "total": 4, "statistic": "x^2"},
         "InverseGamma(shape=3, scale=3)"),
        ("Normal(1, var=v)", "InverseGamma(2, scale=1)", {"n": 2, "total": 8, "statistic": "2*(x - 1)^2"},
         "InverseGamma(shape=3, scale=3)"),
        (COIN, "Mixture([1/2, 1/2], [Beta(1, 1), Beta(3, 1)])", {"n": 4, "total": 1},
         "Mixture([7/10, 3/10], [Beta(a=2, b=4), Beta(a=4, b=4)])"),
        ("Normal(theta, sd=1)", "Mixture([1/2, 1/2], [PointMass(0), Normal(0, sd=1)])", {"n": 10, "total": 3},
         "Mixture([0.687801, 0.312199], [PointMass(0), Normal(mean=3/11, sd=1/sqrt(11))])"),
        ("Laplace(1, s)", "InverseGamma(2, scale=1)", {"data": range(30)}, "InverseGamma(shape=32, scale=408)"),
        ("Uniform(0, theta)", "Pareto(shape=2, scale=1)", {"data": [0.5, 3]}, "Pareto(shape=4, scale=3)"),
        ("Pareto(shape=a, scale=1)", "Exponential(rate=1)", {"data": [2]}, "Gamma(shape=2, rate=1 + log(2))"),
        ("Categorical([t^2, 2*t*(1 - t), (1 - t)^2])", "Beta(1, 1)", {"data": [0, 1, 2, 2]}, "Beta(a=4, b=6)"),
        ("Categorical([p, q, 1 - p - q])", "Dirichlet([1, a, 1])", {"data": [0, 1, 1]},
         "Dirichlet(alpha=[2, a + 2, 1])"),
    ],
)  # fmt: skip
def test_conjugate_updates_come_from_the_kernel(model, prior, sample, expected):
    assert str(posterior(model, prior, **sample)) == expected


@pytest.mark.parametrize(
    ("model", "parts"),
    [
        ("Geometric(theta)", "Beta(1/2, 1/2), Density(x^2, x, 0, 1), PointMass(1/3)"),
        ("Poisson(theta)", "Gamma(1/2, rate=3), Exponential(rate=1), PointMass(0)"),
        ("Normal(theta, sd=2)", "Normal(5, sd=3), Normal(-1, var=2), PointMass(1/3)"),
        ("Normal(0, var=theta)", "InverseGamma(2, scale=3), InverseGamma(40, scale=30), PointMass(1/3)"),
        ("Uniform(0, theta)", "Pareto(shape=2, scale=6), Pareto(shape=3, scale=1), Pareto(shape=1, scale=2)"),
    ],
)
def test_the_weights_of_a_conjugate_mixture_agree_with_the_integrator(model, parts):
    law = posterior(model, f"Mixture([1/2, 1/3, 1/6], [{parts}])", data=[1, 2, 5])
    assert len(law.parts) == 3
    for ends in ((0.2, 0.4), (0.5, 6.5)):
        by_weights = mass(distribution(law.math().text), *ends)
        assert str(by_weights) == str(law.mass(*ends)) == law.mass(*ends, engine="mpmath").math().text


@pytest.mark.parametrize("inliers", [3, 30])
def test_how_far_an_outlier_lies_hardly_matters(inliers):
    model = "Mixture([theta, 1 - theta], [Normal(0, sd=1), Cauchy(2, 1)])"
    laws = (posterior(model, "Beta(1/2, 1/2)", data=[k / 10 for k in range(inliers)] + [far]) for far in (30, 300))
    assert len({str(law.mass(0, 0.5, digits=12)) for law in laws}) == 1


def test_a_conjugate_mixture_may_hold_symbols():
    prior = "Mixture([w, 1 - w], [Beta(1, 1), PointMass(1/2)])"
    law = posterior(COIN, prior, n=3, total="x").at({"w": lift(Fraction(1, 2)), "x": lift(1)})
    assert Fraction(3, 5) in mass(law, 0.5, 0.5)


def test_a_posterior_remembers_where_it_came_from():
    law = posterior(COIN, "Beta(1, 1)", data=[1, 0, 0.0])
    assert law == distribution("Beta(2, 3)")
    assert (law.model, law.prior) == (distribution(COIN), distribution("Beta(1, 1)"))
    assert (law.parameter, law.n, law.total, law.data) == ("theta", 3, 1, (1, 0, 0))
    assert posterior(COIN, "Uniform(0, 0.5)", n=3, total=1).to_json()["total"] == "1"


@given(st.integers(0, 12), st.integers(0, 10), st.integers(1, 9))
def test_the_integrator_agrees_with_the_tuned_route(scale, tenths, cut):
    n, total = 10 ** (scale + 1), tenths * 10**scale
    same = ("Beta(1/2, 3)", "Mixture([1], [Beta(1/2, 3)])")
    tuned, general = (mass(posterior(COIN, prior, n=n, total=total), 0, cut / 10) for prior in same)
    assert tuned.ball.overlaps(general.ball)


@given(st.sampled_from(ROUGH_PRIORS), st.integers(0, 9), st.integers(0, 10), st.integers(1, 19), st.integers(1, 12))
def test_pieces_sum_to_one_under_rough_priors(density, scale, tenths, cut, digits):
    law = posterior(COIN, f"Density({density}, x, 0, 1)", n=10**scale, total=tenths * 10**scale // 10)
    inside = law.mass(0, cut / 20)
    with precision(200):
        assert (inside.ball + law.mass(0, cut / 20, outside=True).ball).contains(1)
    assert law.mass(0, cut / 20, digits).ball.overlaps(inside.ball)


def test_point_masses_in_the_prior():
    prior = "Mixture([1/2, 1/4, 1/4], [Beta(1, 1), PointMass(0), PointMass(1/2)])"
    weights = [Fraction(1, 22), Fraction(1, 4), Fraction(1, 4096)]
    assert weights[1] / sum(weights) in posterior(COIN, prior, n=10, total=0).mass(0, 0)
    assert 0 in posterior(COIN, prior, n=10, total=1).mass(0, 0)


def test_a_support_that_moves_with_the_parameter():
    law = posterior("Uniform(0, 2/theta)", "Uniform(1, 2)", data=[0.3, 0.7, 0.1])
    assert (Fraction(3, 2) ** 4 - 1) / (2**4 - 1) in law.mass(1, 1.5)
    assert 0 in posterior("Uniform(theta - 1/2, theta + 1/2)", "Cauchy(0, 1)", data=[0.3, 0.7]).mass(
        0.2, 0.8, outside=True
    )


def test_updating_twice_is_updating_once():
    first = posterior("Poisson(theta)", "HalfCauchy(1)", n=4, total=9)
    twice, once = (
        posterior("Poisson(mu)", first, n=6, total=11),
        posterior("Poisson(mu)", "HalfCauchy(1)", n=10, total=20),
    )
    assert twice.mass(0, 2).ball.overlaps(once.mass(0, 2).ball)


@pytest.mark.parametrize(
    ("model", "log_density", "edges"),
    [
        ("Cauchy(theta, 1)", lambda x, t: -math.log1p((x - t) ** 2), (-2, 5)),
        ("Laplace(theta, 1)", lambda x, t: -abs(x - t), (-2, 5)),
        ("Cauchy(0, theta)", lambda x, t: math.log(t / (t * t + x * x)), (0, 12)),
        ("Weibull(shape=theta, scale=2)", lambda x, t: math.log(t) + t * math.log(x / 2) - (x / 2) ** t, (0, 12)),
        ("Gamma(shape=theta, rate=1)", lambda x, t: t * math.log(x) - math.lgamma(t), (0, 12)),
    ],
)
def test_models_of_raw_data_against_a_riemann_sum(model, log_density, edges):
    draw = random.Random(1)
    data = [round(draw.uniform(0.1, 3), 3) for _ in range(40)]
    grid = [edges[0] + (k + 0.5) / 1000 for k in range(1000 * (edges[1] - edges[0]))]
    heights = {t: math.exp(sum(log_density(x, t) for x in data) - abs(t)) for t in grid}
    expected = sum(height for t, height in heights.items() if t > 1.6) / sum(heights.values())
    law = posterior(model, "Laplace(0, 1)" if edges[0] else "Exponential(rate=1)", data=data)
    enclosure = law.mass(1.6, "oo", 15)
    assert float(enclosure) == pytest.approx(expected, rel=1e-4)
    assert float(law.mass(1.6, "oo", 15, "mpmath")) == pytest.approx(float(enclosure), rel=1e-14)


def test_a_posterior_with_two_modes():
    law = posterior("Cauchy(theta, 1)", "Normal(0, sd=100)", data=[-50, 50] * 3)
    assert Fraction(1, 2) in law.mass(0, "oo")
    assert law.mass(-40, 40).upper < 1e-4


def test_a_mass_whose_exponent_needs_more_precision():
    law = posterior("Normal(theta, sd=1)", "Gumbel(5, 0.1)", n=3, total=-6)
    assert float(law.mass(-9.5, -9.4, 10).ball.log()) == pytest.approx(-math.exp(144))


def test_observations_with_a_gap_between_them():
    data = [side * (1.75 + k / 600) for k in range(300) for side in (-1, 1)] + [0]
    assert Fraction(1, 2) in posterior("Cauchy(t, 1)", "Normal(0, sd=10)", data=data).mass(0, "oo", 8)


def test_links_and_typed_models():
    logit = posterior("Bernoulli(1/(1 + exp(-theta)))", "Logistic(0, 1)", n=10**6, total=4 * 10**5)
    assert logit.mass("-oo", "log(2/3)").ball.overlaps(mass("Beta(400001, 600001)", 0, 0.4).ball)
    typed = posterior("Density(exp(-theta*t), t, 0, oo)", "HalfCauchy(1)", data=[1, 2])
    assert typed.mean().ball.overlaps(posterior("Exponential(rate=r)", "HalfCauchy(1)", data=[1, 2]).mean().ball)


def share_below(log_density, cut, points):
    """By mpmath's quadrature between the points, of which `cut` is one."""
    with mpmath.workdps(30):
        top = log_density(mpmath.mpf(cut))
        below, above = (
            mpmath.quad(lambda t: mpmath.exp(log_density(t) - top), side)
            for side in ([p for p in points if p <= cut], [p for p in points if p >= cut])
        )
        return pytest.approx(float(below / (below + above)), rel=1e-12, abs=0)


@pytest.mark.parametrize("n", [30, 3000])
def test_the_log_series_model(n):
    def log_density(t):
        return 3 * n // 2 * mpmath.log(t) - n * mpmath.log(-mpmath.log1p(-t))

    law = posterior(LOG_SERIES, "Beta(1, 1)", n=n, total=3 * n // 2)
    assert float(law.mass(0, 0.5).mid) == share_below(log_density, 0.5, [0, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 1])


def test_the_scale_of_a_student_model():
    data = [-3.5, -1.25, -0.75, -0.5, 0.125, 0.25, 0.5, 1, 1.5, 6]

    def log_density(s):
        return -9 * mpmath.log(s) - s - 2 * sum(mpmath.log1p((x / s) ** 2 / 3) for x in data)

    law = posterior("StudentT(df=3, loc=0, scale=s)", "Gamma(shape=2, rate=1)", data=data)
    assert float(law.mass(0, 0.5).mid) == share_below(log_density, 0.5, [0, 0.5, 1, 2, 5, mpmath.inf])


def test_evidence_and_its_ratio():
    law = posterior(COIN, "Density(7, x, 0, 1)", n=10, total=3)
    assert Fraction(1, 1320) in law.evidence()
    assert Fraction(1024, 1320) in law.evidence_ratio(0.5)
    assert Fraction(1024, 1320) in law.evidence_ratio("Bernoulli(1/2)")
    counts = [posterior("Poisson(theta)", "Exponential(rate=1)", **s) for s in ({"data": [2, 1]}, {"n": 2, "total": 3})]
    assert Fraction(1, 27) in counts[0].evidence()
    assert counts[0].evidence_ratio(2).ball.overlaps(counts[1].evidence_ratio(2).ball)
    with pytest.raises(InputError, match="data="):
        counts[1].evidence()


def test_summaries_of_a_general_posterior():
    law = posterior(COIN, "Uniform(0, 1/2)", n=1, total=1)  # the density is 8t
    assert Fraction(1, 3) in law.mean()
    assert Fraction(1, 72) in law.variance()
    assert 2 in law.pdf(0.25)
    assert Fraction(1, 4) in law.quantile(0.25)
    assert Fraction(1, 10) in law.credible_interval(0.92).low


@pytest.mark.parametrize("prior", ["Density(1/(sqrt(x)*(1 + x)), x, 0, oo)", "Geometric(1/4)"])
def test_the_mpmath_engine_gives_every_summary(prior):
    law = posterior("Poisson(theta)", prior, data=[3, 0, 7])
    for method, *arguments in [("mean",), ("variance",), ("quantile", 0.9), ("evidence",), ("evidence_ratio", 2)]:
        enclosure, estimate = (getattr(law, method)(*arguments, engine=engine) for engine in ("arb", "mpmath"))
        assert isinstance(estimate, Estimate)
        with mpmath.workdps(50):
            assert abs(estimate.mid / enclosure.mid - 1) < 1e-30, method


def test_dirichlet_marginals_and_evidence():
    law = posterior("Categorical([p, q, 1 - p - q])", "Dirichlet([1, 1, 1])", n=3, total=[1, 1, 1])
    assert law.marginal(1) == distribution("Beta(2, 4)")
    assert Fraction(1, 60) in law.evidence()


@pytest.mark.parametrize(
    ("model", "prior", "sample", "cause"),
    [
        (COIN, "Beta(1, 1)", {"n": 2, "total": 3}, "an integer from 0 to 2"),
        (COIN, "Beta(1, 1)", {"n": 2, "total": 0.5}, "an integer from 0 to 2"),
        (COIN, "Beta(1, 1)", {"n": -1, "total": 0}, "n must be a whole number"),
        (COIN, "Beta(1, 1)", {"n": 2}, "both n= and total="),
        (COIN, "Beta(1, 1)", {"data": [0, 2]}, "cannot give the observation 2"),
        (COIN, "Beta(1, 1)", {"data": [0, 0.5, 1]}, "cannot give the observation 0.5"),
        (COIN, "Beta(1, 1)", {"data": [math.nan]}, "NaN"),
        (COIN, "Beta(1, 1)", {"data": "0101"}, "list of numbers"),
        (COIN, "Cauchy(0, 1)", {"data": [1]}, "outside the parameter space"),
        (COIN, "Uniform(0, 1.0000001)", {"data": [1]}, "outside the parameter space"),
        (COIN, "Density(x - 1/2, x, 0, 1)", {"data": [1]}, "negative at"),
        (COIN, "Density(1/x, x, 0, 1)", {"data": [1]}, "diverges at 0"),
        (COIN, "PointMass(0)", {"data": [1]}, "impossible at every value"),
        (COIN, "Uniform(0, c)", {"data": [1]}, "needs a value for c"),
        ("Exponential(rate=r)", "Pareto(shape=1, scale=1)", {"n": 5, "total": 0}, "not integrable"),
        ("Weibull(shape=3/2, scale=s)", "HalfCauchy(1)", {"data": [0, 1]}, "0 or infinite at the observation 0"),
        (LOG_SERIES, "Uniform(0, 2)", {"data": [1]}, "no finite total"),
        (LOG_SERIES, "Uniform(-1, 1)", {"data": [1]}, "negative at theta = -"),
        ("Density(exp(-r*x), x, 0, oo)", "Normal(0, sd=1)", {"data": [1]}, "no finite total"),
        ("Bernoulli(0.3)", "Beta(1, 1)", {"data": [1]}, "has no parameter"),
        ("Exponential(rate=r)", "Poisson(3)", {"data": [1]}, "outside the parameter space"),
        ("Binomial(n, 0.5)", "Uniform(0, 9)", {"data": [1]}, "an integer n"),
        ("Uniform(0, theta)", "Uniform(1, 2)", {"data": [3]}, "impossible at every value"),
        ("Uniform(0, theta)", "Uniform(1, 2)", {"n": 1, "total": 1}, "pass data="),
        ("Cauchy(theta, 1)", "Cauchy(0, 1)", {"n": 2, "total": 1}, "pass data="),
        ("Normal(0, var=v)", "HalfCauchy(1)", {"n": 2, "total": 1}, "statistic='x\\^2'"),
        ("Normal(m, sd=s)", "Cauchy(0, 1)", {"n": 2, "total": 1}, "parameter="),
    ],
)
def test_bad_input_names_its_cause(model, prior, sample, cause):
    with pytest.raises(InputError, match=cause):
        posterior(model, prior, **sample)
