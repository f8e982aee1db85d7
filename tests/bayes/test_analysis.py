import json
import math
import pickle

import pytest
from scipy import integrate, optimize, stats

import symcons as sc

WIDE, POSITIVE = "Normal(0, sd=10)", "Gamma(shape=2, rate=1)"
GAPPED = "Mixture([2/7, 5/7], [Uniform(0, 0.2), Uniform(0.5, 1)])"


def binary(a, b):
    return a * math.log(a / b) + (1 - a) * math.log((1 - a) / (1 - b))


def divergence(truth, law):
    """By SciPy's quadrature or summation, which shares nothing with the package."""
    if hasattr(truth, "logpmf"):
        values = range(int(truth.support()[0]), int(truth.ppf(1 - 1e-15)) + 1)
        return sum(truth.pmf(k) * (truth.logpmf(k) - law.logpmf(k)) for k in values)
    cuts = sorted({*truth.ppf([1e-15, 1e-9, 1e-4, 0.1, 0.5, 0.9, 1 - 1e-4, 1 - 1e-9, 1 - 1e-15]), law.median()})

    def integrand(x):
        return truth.pdf(x) * (truth.logpdf(x) - law.logpdf(x))

    return sum(integrate.quad(integrand, a, b, epsabs=1e-13)[0] for a, b in zip(cuts, cuts[1:]))


@pytest.mark.parametrize(
    ("model", "prior", "true", "eps", "peer"),
    [
        ("Bernoulli(p={})", "Beta(1, 1)", 0.3, 0.1, stats.bernoulli),
        ("Geometric(p={})", "Beta(2, 1)", 0.3, 0.1, lambda p: stats.geom(p, loc=-1)),
        ("Poisson(rate={})", "LogNormal(mu=0, sigma=1)", 3, 0.5, stats.poisson),
        ("NegativeBinomial(r={}, p=1/2)", POSITIVE, 3, 0.5, lambda r: stats.nbinom(r, 0.5)),
        ("Mass(({})^k/k, k, 1, oo)", "Beta(1, 1)", 0.5, 0.1, stats.logser),
        ("Normal(mean=1, sd={})", "HalfCauchy(scale=1)", 2, 0.5, lambda s: stats.norm(1, s)),
        ("Normal(mean={0}, sd={0})", POSITIVE, 2, 0.2, lambda t: stats.norm(t, t)),
        ("Gamma(shape={}, rate=2)", POSITIVE, 3, 0.5, lambda a: stats.gamma(a, scale=0.5)),
        ("Laplace(loc={}, scale=1)", WIDE, 1, 0.5, stats.laplace),
        ("Logistic(loc={}, scale=1)", WIDE, 0, 0.5, stats.logistic),
        ("StudentT(df=3, loc={}, scale=1)", WIDE, 0, 0.5, lambda m: stats.t(3, m)),
        ("Weibull(shape={}, scale=1)", POSITIVE, 2, 0.5, stats.weibull_min),
        ("Gumbel(loc=0, scale={})", POSITIVE, 2, 0.5, lambda s: stats.gumbel_r(0, s)),
        ("Density(exp(-({})*x), x, 0, 1)", WIDE, 2, 0.5, lambda r: stats.truncexpon(r, scale=1 / r)),
    ],
)
def test_a_model_that_holds_the_truth_is_consistent_at_the_nearer_edge_s_rate(model, prior, true, eps, peer):
    analysis = sc.analyze(model.format("lambda"), prior, model.format(true), eps)
    assert analysis.verdict == "consistent" and analysis.kl_support
    assert [float(point) for point in analysis.projections] == [true]
    expected = min(divergence(peer(true), peer(true + shift)) for shift in (-eps, eps))
    assert float(analysis.rate) == pytest.approx(expected, abs=1e-9)
    assert 0 < analysis.tests[0].c < float(analysis.rate)


def test_the_article_s_first_example():
    analysis = sc.analyze("Bernoulli(p=theta)", "Beta(1, 1)", "Bernoulli(p=0.3)", 0.1)
    assert analysis.rate.upper - analysis.rate.lower < 1e-25
    assert {test.name: float(test.c) for test in analysis.tests} == {"Chernoff": 0.00553171, "Hoeffding": 0.005}
    low, high = (optimize.brentq(lambda t: binary(0.3, t) - 0.001, *ends) for ends in ((0.1, 0.3), (0.3, 0.5)))
    assert 0.95 * (high - low) < float(analysis.prior_mass(0.001)) <= high - low
    assert float(analysis.coverage(0.9)) == pytest.approx(0.9)


def test_a_prior_that_misses_the_truth():
    analysis = sc.analyze("Bernoulli(p=theta)", GAPPED, "Bernoulli(p=0.3)", 0.05)
    assert (analysis.verdict, analysis.kl_support, analysis.tests) == ("elsewhere", False, [])
    assert float(analysis.least_divergence) == pytest.approx(binary(0.3, 0.2))
    assert float(analysis.rate) == pytest.approx(binary(0.3, 0.15) - binary(0.3, 0.2))
    assert [float(rate) for _, rate in analysis.piece_rates] == pytest.approx([0, binary(0.3, 0.5) - binary(0.3, 0.2)])
    with pytest.raises(sc.Undecided, match="normal limit"):
        analysis.coverage()


@pytest.mark.parametrize(
    ("model", "prior", "truth", "eps", "verdict", "projections", "rate"),
    [
        # the nearer piece is not the projection
        ("Poisson(rate=t)", "Mixture([1/2, 1/2], [Uniform(1, 2), Uniform(4.2, 6)])", "Poisson(rate=3)", 0.5,
         "elsewhere", [4.2], 0.025812034188131605),
        ("Bernoulli(p=t)", "Mixture([1/2, 1/2], [Uniform(0, 0.3), Uniform(0.7, 1)])", "Bernoulli(p=0.5)", 0.1,
         "elsewhere", [0.3, 0.7], 0.13596685774182088),
        # a near tie is no tie
        ("Bernoulli(p=t)", "Mixture([1/2, 1/2], [Uniform(0, 0.3), Uniform(0.7 + 1e-11, 1)])", "Bernoulli(p=0.5)", 0.1,
         "elsewhere", [0.3], binary(0.5, 0.7 + 1e-11) - binary(0.5, 0.3)),
        ("Poisson(rate=t)", POSITIVE, "NegativeBinomial(r=2, p=2/5)", 0.5, "elsewhere", [3], 0.037547960518224954),
        ("Poisson(rate=t)", "Geometric(p=0.1)", "Poisson(rate=3.5)", 1, "elsewhere", [4], 3.5 * math.log(4 / 3) - 1),
        ("Normal(mean=t^2, sd=1)", WIDE, "Normal(2, sd=1)", 0.2, "unidentified", [-(2**0.5), 2**0.5],
         ((2**0.5 - 0.2) ** 2 - 2) ** 2 / 2),
        ("Normal(mean=t^2, sd=1)", POSITIVE, "Normal(1, sd=1)", 0.2, "consistent", [1], 0.0648),
        ("Normal(mean=t^2, sd=1)", WIDE, "Normal(0, sd=1)", 0.2, "consistent", [0], 0.0008),
        ("Normal(mean=t^3, sd=1)", WIDE, "Normal(1, sd=1)", 0.1, "consistent", [1], (1 - 0.9**3) ** 2 / 2),
        ("Normal(mean=1/t, sd=1)", WIDE, "Normal(1, sd=1)", 0.1, "consistent", [1], (1 - 1 / 1.1) ** 2 / 2),
        ("Normal(mean=t*exp(-t^2/2), sd=1)", "Uniform(1, 9)", "Normal(0, sd=1)", 1, "elsewhere", [9],
         32 * math.exp(-64)),
        ("Bernoulli(p=1/(1 + exp(-12345*t)))", WIDE, "Bernoulli(p=0.5)", 1e-4, "consistent", [0],
         binary(0.5, 1 / (1 + math.exp(-1.2345)))),
        ("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0)", 0.1, "consistent", [0], -math.log(0.9)),
        ("Bernoulli(p=t)", "Uniform(0, 0.3)", "Bernoulli(p=0.3)", 0.1, "consistent", [0.3], binary(0.3, 0.2)),
        ("Bernoulli(p=t)", "Density(Max(0, x - 1/2), x, 0, 1)", "Bernoulli(p=0.3)", 0.1, "elsewhere", [0.5],
         binary(0.3, 0.6) - binary(0.3, 0.5)),
        ("Bernoulli(p=t)", "Mixture([1/3, 1/3, 1/3], [PointMass(0), PointMass(0.3), PointMass(0.6)])",
         "Bernoulli(p=0.3)", 0.1, "consistent", [0.3], binary(0.3, 0.6)),
        # an end of the support that is exactly eps away has no mass, unless an atom sits there
        ("Bernoulli(p=t)", "Uniform(0.1, 0.4)", "Bernoulli(p=0.3)", 0.1, "consistent", [0.3], binary(0.3, 0.2)),
        ("Bernoulli(p=t)", "Mixture([1/2, 1/2], [Uniform(0.1, 0.4), PointMass(0.4)])", "Bernoulli(p=0.3)", 0.1,
         "consistent", [0.3], binary(0.3, 0.4)),
        ("Categorical([t^2, 2*t*(1 - t), (1 - t)^2])", "Beta(1, 1)", "Categorical([0.09, 0.42, 0.49])", 0.1,
         "consistent", [0.3], 2 * binary(0.3, 0.4)),
        ("Mass((1 - t)^(k - 1)*t, k, 1, oo)", "Beta(1, 1)", "Mass((3/4)^k, k, 1, oo)", 0.1, "consistent", [0.25],
         4 * binary(0.25, 0.35)),
        ("Bernoulli(p=t^2)", "Uniform(-1, 1)", "Bernoulli(p=1/4)", 0.1, "unidentified", [-0.5, 0.5],
         binary(0.25, 0.16)),
        ("Mixture([t, 1 - t], [PointMass(0), Poisson(rate=3)])", "Beta(1, 1)",
         "Mixture([1/5, 4/5], [PointMass(0), Poisson(rate=3)])", 0.1, "consistent", [0.2],
         binary(0.8 * -math.expm1(-3), 0.7 * -math.expm1(-3))),
        ("Mixture([t, 1 - t], [Uniform(0, 1), Uniform(0, 2)])", "Beta(1, 1)", "Uniform(0, 1.5)", 0.1, "elsewhere",
         [1 / 3], binary(2 / 3, 37 / 60)),
        # the divergence is infinite, but its differences are not
        ("Laplace(t, 1)", WIDE, "Cauchy(1, 1)", 0.5, "elsewhere", [1], (math.atan(0.5) - math.log(1.25)) / math.pi),
        ("Uniform(0, t)", "Exponential(rate=1)", "Uniform(0, 1)", 0.1, "consistent", [1], math.log(1.1)),
        ("Uniform(0, 2/t)", "Uniform(1, 2)", "Uniform(0, 1)", 0.1, "consistent", [2], math.log(2 / 1.9)),
        ("Pareto(shape=3, scale=t)", POSITIVE, "Pareto(shape=3, scale=2)", 0.5, "consistent", [2], 3 * math.log(4 / 3)),
        ("Cauchy(0, t)", POSITIVE, "Cauchy(0, 1)", 0.5, "consistent", [1], math.log(2.5**2 / 6)),
        ("Laplace(t, 1)", WIDE, "Exponential(rate=1)", 0.5, "elsewhere", [math.log(2)], math.exp(-0.5) - 0.5),
        ("Density(exp(t*x), x, 0, 1)", WIDE, "Uniform(0, 1)", 0.5, "consistent", [0],
         math.log(2 * math.expm1(0.5)) - 0.25),
    ],
)  # fmt: skip
def test_projections_and_rates(model, prior, truth, eps, verdict, projections, rate):
    analysis = sc.analyze(model, prior, truth, eps)
    assert analysis.verdict == verdict
    assert [float(point) for point in analysis.projections] == pytest.approx(projections, abs=1e-14)
    assert float(analysis.rate) == pytest.approx(rate, abs=1e-14)
    assert analysis.ties_are_exact


@pytest.mark.parametrize(
    ("model", "prior", "true", "edges", "peer"),
    [
        ("Density(2*({0} - x)/({0})^2, x, 0, {0})", POSITIVE, 2, [2.5], lambda t: stats.triang(0, 0, t)),
        ("Binomial(n={}, p=0.3)", "Poisson(rate=10)", 8, [9], lambda n: stats.binom(n, 0.3)),
        ("Density(exp(-x^2/2)*(1 + erf({}*x/sqrt(2))), x, -oo, oo)", WIDE, 1, [0.5, 1.5], stats.skewnorm),
        ("Density(exp(-sqrt(1 + (x - {})^2)), x, -oo, oo)", WIDE, 0, [0.5], lambda t: stats.genhyperbolic(1, 1, 0, t)),
        ("Lomax(shape={0}, scale={0})", POSITIVE, 2, [1.5, 2.5], lambda t: stats.lomax(t, scale=t)),
        ("StudentT(df={})", POSITIVE, 2, [1, 3], stats.t),
    ],
)
def test_models_with_little_structure(model, prior, true, edges, peer):
    analysis = sc.analyze(model.format("t"), prior, model.format(true), abs(edges[0] - true))
    assert analysis.verdict == "consistent" and [float(point) for point in analysis.projections] == [true]
    assert float(analysis.rate) == pytest.approx(min(divergence(peer(true), peer(t)) for t in edges), abs=1e-7)


def test_a_log_density_with_a_moving_pole_is_not_taken_for_concave():
    """Its curvature is negative wherever it is defined, yet the likelihood has a peak between any two observations."""
    model = "Density((x - t)^2*exp(-(x - t)^2/2), x, -oo, oo)"
    assert "Wald" in sc.analyze(model, WIDE, "Uniform(-1/2, 1/2)", 0.5).reason


def test_projections_without_a_closed_form_are_found_globally():
    truth = "Mixture([1/2, 1/2], [Uniform(-2.25, -1.75), Uniform(1.75, 2.25)])"
    analysis = sc.analyze("Cauchy(t, 1)", WIDE, truth, 0.5)

    def risk(t):
        return sum(integrate.quad(lambda x: math.log1p((x - t) ** 2), a, a + 0.5)[0] for a in (-2.25, 1.75))

    best = optimize.minimize_scalar(risk, bounds=(1, 3), options={"xatol": 1e-10})
    assert [float(point) for point in analysis.projections] == pytest.approx([-best.x, best.x], abs=1e-6)
    assert float(analysis.rate) == pytest.approx(min(risk(best.x - 0.5), risk(best.x + 0.5)) - best.fun, abs=1e-6)
    assert analysis.verdict == "elsewhere" and analysis.ties_are_exact


def test_a_true_parameter_that_no_formula_gives_is_still_found():
    analysis = sc.analyze("Normal(mean=t^5 + t, sd=1)", WIDE, "Normal(1, sd=1)", 0.1)
    (point,) = map(float, analysis.projections)
    assert analysis.verdict == "consistent" and point**5 + point == pytest.approx(1, abs=1e-14)


def test_a_failed_sufficient_condition_is_not_inconsistency():
    analysis = sc.analyze("Uniform(t - 1/2, t + 1/2)", WIDE, "Uniform(-1/2, 1/2)", 0.1)
    assert (analysis.verdict, analysis.kl_support) == ("consistent", False)
    assert analysis.rate.mid == float(pickle.loads(pickle.dumps(analysis.rate))) == math.inf
    assert json.loads(json.dumps(analysis.to_json()))["rate"]["value"] == "oo"


@pytest.mark.parametrize(
    ("model", "prior", "truth", "cause"),
    [
        # the posterior goes to 1, though the least divergence with prior mass is at 2
        ("Uniform(0, t)", "Mixture([1/2, 1/2], [Uniform(0.5, 1), Uniform(2, 3)])", "Uniform(0, 1)", "touches"),
        ("Normal(mean=t, sd=1)", WIDE, "Cauchy(0, 1)", "mean of x"),
        ("Normal(mean=exp(t), sd=1)", WIDE, "Normal(-1, sd=1)", "no minimum"),
        ("Uniform(0, t)", POSITIVE, "Exponential(rate=1)", "infinite at every parameter"),
        ("Uniform(t, t + 1)", WIDE, "Uniform(0, 1/2)", "do not identify"),
        ("Laplace(t, 1)", WIDE, "Mixture([1/2, 1/2], [Uniform(-2, -1), Uniform(1, 2)])", "may not be unique"),
        ("Mixture([1/2, 1/2], [Exponential(rate=1), Exponential(rate=t)])", POSITIVE, "Exponential(rate=2)", "Wald"),
    ],
)
def test_undecided_names_what_is_missing(model, prior, truth, cause):
    analysis = sc.analyze(model, prior, truth, 0.1)
    assert analysis.verdict == "undecided" and cause in analysis.reason
    assert str(analysis).startswith("Undecided.") and analysis.to_json()["rate"] is None
    for part in (lambda: analysis.rate, analysis.sample_size, analysis.certificates):
        with pytest.raises(sc.Undecided, match=cause):
            part()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": "Bernoulli(p=0.3)"}, "has no parameter"),
        ({"model": "Bernouli(p=t)"}, "in the model"),
        ({"model": "Bernoulli(p=sqrt(t - 1/2))"}, "outside the parameter space"),
        ({"model": "Density((1 + 4*t*x)/2, x, -1, 1)", "truth": "Uniform(-1, 1)"}, "is negative"),
        ({"prior": WIDE}, "outside the parameter space"),
        ({"prior": "Density(1/x, x, 0, 1)"}, "normalised"),
        ({"truth": "Bernoulli(p=q)"}, "needs a number in place of q"),
        ({"truth": "Poisson(rate=1)"}, "posterior undefined"),
        ({"truth": "Beta(2, 2)"}, "only integers"),
        ({"eps": 0}, "eps must be positive"),
        ({"eps": "s=0.1"}, "the parameters are t"),
    ],
)
def test_bad_input_is_refused_at_once(change, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.analyze(
            **{"model": "Bernoulli(p=t)", "prior": "Beta(1, 1)", "truth": "Bernoulli(p=0.3)", "eps": 0.1} | change
        )


@pytest.mark.parametrize(
    ("model", "prior", "truth", "coverage"),
    [
        ("Exponential(rate=t)", POSITIVE, "Gamma(shape=2, rate=1)", 0.99443),
        ("Exponential(rate=t)", POSITIVE, "Gamma(shape=1/2, rate=1)", 0.83422),
        (
            "Laplace(t, 1)",
            WIDE,
            "Normal(0, sd=2)",
            2 * stats.norm.cdf(1.959964 * (2 * stats.norm(0, 2).pdf(0)) ** 0.5) - 1,
        ),
    ],
)
def test_limiting_coverage(model, prior, truth, coverage):
    assert float(sc.analyze(model, prior, truth, 0.1).coverage()) == pytest.approx(coverage, abs=1e-5)


def test_a_block_test_joins_the_others_as_an_assumption():
    own = sc.block_test(50, 0.2, 0.3)
    analysis = sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.3)", 0.1, test=own)
    assert own.to_json() | {"rejects_when": ""} == {
        "name": "Block",
        "C": "exp(1/8)",
        "c": "0.0025",
        "rejects_when": "",
        "status": "assumed",
    }
    assert [test.name for test in analysis.tests] == ["Chernoff", "Hoeffding", "Block"]
    with pytest.raises(sc.InputError, match="sum below 1"):
        sc.block_test(50, 0.5, 0.5)
