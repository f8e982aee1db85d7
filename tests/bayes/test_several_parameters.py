import math

import pytest
from scipy import optimize, special, stats

import symcons as sc
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece
from symcons.bayes.several.space import whole_space

PRODUCT = "mu ~ Normal(0, sd=10); sigma ~ HalfNormal(sd=5)"


def floats(projection):
    return {name: float(value) for name, value in projection.items()}


def test_laplace_data_under_a_normal_model():
    analysis = sc.analyze("Normal(mean=mu, sd=sigma)", PRODUCT, "Laplace(0, 1)", "mu=0.5")
    assert analysis.verdict == "elsewhere"
    assert [floats(place) for place in analysis.projections] == [{"mu": 0, "sigma": math.sqrt(2)}]
    assert float(analysis.rate) == pytest.approx(math.log(1 + 0.25 / 2) / 2, abs=1e-15)


def test_coverage_for_each_parameter():
    """The estimate of the sd has a variance of (kurtosis - 1)/2 times what a normal model expects."""
    coverage = floats(sc.analyze("Normal(mean=mu, sd=sigma)", PRODUCT, "Laplace(0, 1)", 0.5).coverage())
    assert coverage == pytest.approx({"mu": 0.95, "sigma": 2 * stats.norm.cdf(stats.norm.ppf(0.975) / 2.5**0.5) - 1})


def test_a_conjugate_prior_for_mean_and_variance():
    prior = {"mu": "Normal(0, var=4*v)", "v": "InverseGamma(shape=2, scale=1)"}
    analysis = sc.analyze("Normal(mean=mu, var=v)", prior, "Normal(1, sd=2)", {"mu": 0.5, "v": 1})
    assert analysis.verdict == "consistent"
    assert float(analysis.rate) == pytest.approx((math.log(5 / 4) + 4 / 5 - 1) / 2, abs=1e-15)
    assert 0 < analysis.tests[0].c < float(analysis.rate)

    v = stats.invgamma(2).rvs(400_000, random_state=1)
    mu = stats.norm(0, 2 * v**0.5).rvs(random_state=2)
    share = (special.xlogy(0.5, v / 4) + (4 + (mu - 1) ** 2) / (2 * v) - 0.5 < 0.05).mean()
    assert share / 50 < float(analysis.prior_mass(0.05)) < share


def test_a_projection_on_an_edge_of_the_support():
    prior = "mu ~ Uniform(1, 2); sigma ~ HalfNormal(sd=5)"
    analysis = sc.analyze("Normal(mean=mu, sd=sigma)", prior, "Normal(0, sd=1)", "mu=0.2")
    assert [floats(place) for place in analysis.projections] == [{"mu": 1, "sigma": math.sqrt(2)}]
    assert float(analysis.rate) == pytest.approx(math.log(2.44 / 2) / 2, abs=1e-15)


def test_a_projection_that_no_formula_gives():
    prior = "a ~ Exponential(rate=1); b ~ Exponential(rate=1)"
    analysis = sc.analyze("Gamma(shape=a, scale=b)", prior, "LogNormal(mu=0, sigma=1)", "a=0.2")
    shape = optimize.brentq(lambda a: math.log(a) - special.digamma(a) - 0.5, 0.5, 3, xtol=1e-14)

    def profile(a):
        return special.gammaln(a) + a * (0.5 - math.log(a)) + a

    assert floats(analysis.projections[0]) == pytest.approx({"a": shape, "b": math.exp(0.5) / shape}, abs=1e-12)
    assert float(analysis.rate) == pytest.approx(min(profile(shape + 0.2), profile(shape - 0.2)) - profile(shape))


def test_a_mean_and_a_precision():
    prior = "mu ~ Normal(0, var=1/tau); tau ~ Gamma(shape=2, rate=1)"
    analysis = sc.analyze("Normal(mean=mu, var=1/tau)", prior, "Laplace(0, 1)", "tau=0.1")
    assert [floats(place) for place in analysis.projections] == [{"mu": 0, "tau": 0.5}]
    assert float(analysis.rate) == pytest.approx((0.2 - math.log(1.2)) / 2, abs=1e-15)


@pytest.mark.parametrize(
    ("model", "ranges"),
    [
        ("Gamma(shape=a, rate=a/b)", ["[0, oo)", "[0, oo)"]),
        ("Beta(a*b, (1 - a)*b)", ["[0, 1]", "[0, oo)"]),
        ("Normal(mean=a + b, sd=exp(b))", ["(-oo, oo)", "(-oo, oo)"]),
        ("Normal(mean=a, var=b^2)", ["(-oo, oo)", "[0, oo)"]),
        ("Normal(mean=a^2, sd=b)", None),
        ("Normal(mean=a, sd=1 + b)", None),
        ("Gamma(shape=a*b, rate=a*b)", None),
    ],
)
def test_only_a_one_to_one_parametrisation_has_a_whole_space(model, ranges):
    space = whole_space(sc.distribution(model), dict.fromkeys("ab", Piece(Point.of(0), Point.of(1))))
    assert (space and [span.math().text for span in space.values()]) == ranges


def test_a_prior_on_both_signs_of_a_square_is_not_called_consistent():
    prior = "a ~ Normal(0, sd=1); b ~ Normal(0, sd=1)"
    assert sc.analyze("Normal(mean=a, sd=b^2)", prior, "Normal(0, sd=1)", 0.1).verdict == "undecided"


def test_categories_under_a_dirichlet_prior():
    laws, truth = ("Categorical([a, b, 1 - a - b])", "Dirichlet([1, 2, 1/2])"), [0.2, 0.3, 0.5]
    analysis = sc.analyze(*laws, f"Categorical({truth})", 0.1)
    assert analysis.verdict == "consistent"
    assert float(analysis.rate) == pytest.approx(stats.entropy([0.5, 0.5], [0.6, 0.4]))
    assert float(sc.analyze(*laws, f"Categorical({truth})", "a=0.1").rate) == pytest.approx(
        stats.entropy([0.2, 0.8], [0.3, 0.7])
    )
    draws = stats.dirichlet([1, 2, 0.5]).rvs(200_000, random_state=0)
    assert 0 < float(analysis.prior_mass(0.2)) < (special.rel_entr(truth, draws).sum(axis=1) < 0.2).mean()


@pytest.mark.parametrize(
    ("model", "prior", "cause"),
    [
        ("Normal(mean=mu, sd=sigma)", "Normal(0, sd=1)", "write the prior as"),
        ("Normal(mean=mu, sd=sigma)", "mu ~ Normal(0, sd=1)", "no law for sigma"),
        ("Normal(mean=mu, sd=sigma)", "mu ~ Normal(0, sd=1); sigma ~ Normal(1, sd=1)", "outside the parameter space"),
        ("Normal(mean=mu, sd=sigma)", "mu ~ Normal(0, sd=sigma); sigma ~ HalfNormal(sd=mu)", "needs a number"),
        ("Categorical([a, b, 1 - a - b])", "Dirichlet([1, 1])", "3 categories"),
    ],
)
def test_bad_priors(model, prior, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.analyze(model, prior, "Bernoulli(p=0.5)", 0.1)


def test_a_family_that_is_not_exponential_is_undecided():
    assert sc.analyze("Cauchy(mu, sigma)", PRODUCT, "Cauchy(0, 1)", 0.1).verdict == "undecided"
