"""Each guarantee of an analysis, against seeded simulation in NumPy and SciPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import special, stats

import symcons as sc
from symcons.bayes.attempts import in_balls
from symcons.bayes.sample_size.result import Goal
from symcons.bayes.sample_size.schwartz import by_tests
from symcons.notation.symbolic import to_sympy

WIDE, POSITIVE = "Normal(0, sd=3)", "Gamma(shape=2, rate=1)"
PRIORS = {WIDE: stats.norm(0, 3), POSITIVE: stats.gamma(2), "LogNormal(mu=0, sigma=1)": stats.lognorm(1)}


def log_masses_outside(analysis, log_density, prior, grid, sample):
    """After each observation, from the posterior on a grid."""
    with np.errstate(all="ignore"):
        logs = np.cumsum(log_density(sample[:, None], grid), axis=0) + PRIORS[prior].logpdf(grid)
        distances = np.abs(grid[:, None] - [float(point) for point in analysis.projections]).min(axis=1)
        far = distances >= float(analysis.radius)
        return special.logsumexp(logs[:, far], axis=1) - special.logsumexp(logs, axis=1)


def poisson(x, t):
    return x * np.log(t) - t


def cauchy(x, t):
    return -np.log1p((x - t) ** 2)


@pytest.mark.parametrize(
    ("model", "prior", "truth", "eps", "method", "log_density", "law", "span"),
    [
        ("Poisson(rate=t)", "LogNormal(mu=0, sigma=1)", "Poisson(rate=3)", 1, "tails", poisson, stats.poisson(3),
         (0, 8)),
        ("Poisson(rate=t)", POSITIVE, "Geometric(p=1/3)", 1, "exact", poisson, stats.geom(1 / 3, loc=-1), (0, 8)),
        ("Exponential(scale=t)", POSITIVE, "LogNormal(mu=0, sigma=1/2)", 0.6, "tails", lambda x, t: -np.log(t) - x / t,
         stats.lognorm(0.5), (0, 5)),
        ("Laplace(t, 1)", WIDE, "Normal(0, sd=1)", 1, "chords", lambda x, t: -np.abs(x - t), stats.norm(), (-4, 4)),
        ("Cauchy(t, 1)", WIDE, "Cauchy(0, 1)", 2, "cover", cauchy, stats.cauchy(), (-8, 8)),
        ("Cauchy(t, 1)", WIDE, "Exponential(rate=1)", 0.5, "cover", cauchy, stats.expon(), (-3, 4)),
        ("Weibull(shape=t, scale=1)", POSITIVE, "Gamma(shape=2, rate=2)", 0.5, "chords",
         lambda x, t: np.log(t) + t * np.log(x) - x**t, stats.gamma(2, scale=0.5), (0, 4)),
        ("Density(2*(t - x)/t^2, x, 0, t)", POSITIVE, "Beta(1, 2)", 0.3, "chords",
         lambda x, t: np.log(np.maximum(t - x, 0) / t**2), stats.beta(1, 2), (0, 4)),
        ("Normal(mean=t^2, sd=1)", WIDE, "Normal(1, sd=1)", 0.4, "means", lambda x, t: -((x - t**2) ** 2) / 2,
         stats.norm(1), (-3, 3)),
        ("Uniform(0, t)", POSITIVE, "Uniform(0, 1)", 0.2, "chords", lambda x, t: np.log((x <= t) / t),
         stats.uniform(), (0, 4)),
        ("Uniform(t - 1/2, t + 1/2)", WIDE, "Uniform(-1/2, 1/2)", 0.2, "chords",
         lambda x, t: np.log(1.0 * (np.abs(x - t) <= 0.5)), stats.uniform(-0.5), (-1, 1)),
    ],
)  # fmt: skip
def test_simultaneous_sample_sizes_hold(model, prior, truth, eps, method, log_density, law, span):
    analysis = sc.analyze(model, prior, truth, eps)
    size, runs = analysis.sample_size(0.2, 0.1, simultaneous=True), 120
    assert method in size.method
    grid, samples = np.linspace(*span, 201)[1:], law.rvs((runs, 3 * size.n), random_state=0)
    bad = np.array([log_masses_outside(analysis, log_density, prior, grid, s) > math.log(0.1) for s in samples])
    assert bad[:, size.n - 1 :].any(axis=1).sum() <= stats.binom.ppf(0.995, runs, 0.2)
    assert bad.any(axis=1).mean() > 0.3  # the guarantee would be false from n = 1


@pytest.mark.parametrize(("truth", "law"), [("Normal(1, sd=2)", stats.norm(1, 2)), ("Laplace(0, 1)", stats.laplace())])
def test_the_sample_size_for_a_mean_and_an_sd_holds(truth, law):
    analysis = sc.analyze("Normal(mean=m, sd=s)", f"m ~ {WIDE}; s ~ {POSITIVE}", truth, 0.5)
    size, random = analysis.sample_size(0.2, 0.1).n, np.random.default_rng(0)
    m, s = np.meshgrid(law.mean() + np.linspace(-3, 3, 120), np.linspace(0.05, 6, 120))
    far = np.maximum(np.abs(m - law.mean()), np.abs(s - law.std())) >= 0.5
    prior = PRIORS[WIDE].logpdf(m) + PRIORS[POSITIVE].logpdf(s)

    def fails(n):
        sample = law.rvs(n, random_state=random)
        logs = prior - n * (np.log(s) + (sample.var() + (sample.mean() - m) ** 2) / (2 * s**2))
        return special.logsumexp(logs[far]) - special.logsumexp(logs) > math.log(0.1)

    assert np.mean([fails(size) for _ in range(60)]) <= 0.2 < np.mean([fails(size // 30) for _ in range(60)])


def coin_masses_outside(runs, length):
    """Of 0.2 to 0.4, under the uniform prior, after each toss of a coin with chance 0.3."""
    n, heads = np.arange(1, length + 1), stats.bernoulli(0.3).rvs((runs, length), random_state=0).cumsum(axis=1)
    return special.betainc(1 + heads, 1 + n - heads, 0.2) + special.betainc(1 + n - heads, 1 + heads, 0.6)


def test_theorem_2_holds_from_its_own_n():
    analysis = sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.3)", 0.1)
    start = analysis.sample_size(0.05, 0.05, simultaneous=True, method="theorem").n
    masses, n = coin_masses_outside(60, 2 * start), np.arange(1, 2 * start + 1)

    def failure(rate):
        return (masses > np.exp(-rate * n))[:, start - 1 :].any(axis=1).mean()

    assert math.exp(-0.005 / 4 * start) <= 0.05
    assert failure(0.005 / 4) <= 0.05 < failure(float(analysis.rate))  # it would be false at the true rate


def test_schwartz_s_sample_size_holds():
    analysis = sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.3)", 0.1)
    start = in_balls(by_tests)(analysis.tests[0], analysis._prior_mass, Goal.read(0.2, 0.1, simultaneous=True))
    bad = coin_masses_outside(40, 2 * start) > 0.1
    assert bad[:, start - 1 :].any(axis=1).mean() <= 0.2 < bad[:, 99:].any(axis=1).mean()


def test_the_block_test_errs_no_more_than_it_says():
    def chance_to_reject(p):
        """Of the user's test: in 60 tosses, fewer than 15 heads or more than 21."""
        return stats.binom.cdf(14, 60, p) + stats.binom.sf(21, 60, p)

    type_1, type_2 = 0.33, 0.26
    assert chance_to_reject(0.3) <= type_1 and min(map(chance_to_reject, (0.2, 0.4))) >= 1 - type_2
    test = sc.block_test(60, type_1, type_2)
    (share,) = (float(Fraction(part.text)) for part in test.rule if not isinstance(part, str))

    def error(p, n):
        heads = stats.binom(60, p).rvs((4000, n // 60), random_state=0)
        return ((((heads < 15) | (heads > 21)).mean(axis=1) > share) == (p == 0.3)).mean()

    for n in (659, 1500):
        bound = float(to_sympy(test.C)) * math.exp(-test.c * n)
        assert bound / 50 < max(error(p, n) for p in (0.1, 0.2, 0.3, 0.4, 0.5)) <= bound


def test_the_sample_size_holds_for_tied_projections_at_the_ends_of_a_gap():
    prior = "Mixture([1/2, 1/2], [Uniform(-3, -1), Uniform(1, 3)])"
    n = sc.analyze("Laplace(t, 1)", prior, "Laplace(0, 1)", 0.25).sample_size(0.2, 0.1).n
    grid = np.outer([-1, 1], np.linspace(1.005, 2.995, 200)).ravel()

    def failure(n):
        logs = -np.abs(stats.laplace.rvs(size=(200, n, 1), random_state=0) - grid).sum(axis=1)
        return (special.softmax(logs, axis=1)[:, np.abs(grid) >= 1.25].sum(axis=1) > 0.1).mean()

    assert failure(n) <= 0.2 < failure(n // 4)


def test_the_sample_size_for_categories_holds():
    truth = np.array([0.2, 0.3, 0.5])
    n = (
        sc.analyze("Categorical([a, b, 1 - a - b])", "Dirichlet([1, 1, 1])", "Categorical([0.2, 0.3, 0.5])", 0.15)
        .sample_size(0.2, 0.1)
        .n
    )
    random = np.random.default_rng(0)

    def failure(n):
        draws = (random.dirichlet(1 + counts, 400) for counts in random.multinomial(n, truth, 200))
        return np.mean([(np.abs(draw - truth) >= 0.15).any(axis=1).mean() > 0.1 for draw in draws])

    assert failure(n) <= 0.2 < failure(n // 4)


@pytest.mark.parametrize(
    ("model", "prior", "truth", "log_density", "law", "span"),
    [
        ("Poisson(rate=t)", POSITIVE, "NegativeBinomial(r=2, p=2/5)", poisson, stats.nbinom(2, 0.4), (0, 8)),
        ("Cauchy(t, 1)", WIDE, "Normal(1, sd=2)", cauchy, stats.norm(1, 2), (-3, 5)),
    ],
)
def test_the_mass_outside_decays_at_the_rate(model, prior, truth, log_density, law, span):
    analysis, n = sc.analyze(model, prior, truth, 1), 30_000
    logs = log_masses_outside(analysis, log_density, prior, np.linspace(*span, 65)[1:], law.rvs(n, random_state=0))
    assert -logs[-1] / n == pytest.approx(float(analysis.rate), rel=0.1)


def numbers_in(rule):
    return [float(part.text) for part in rule if not isinstance(part, str) and part.text.lstrip("-")[0].isdigit()]


def chernoff(samples, low, high):
    return (samples.mean(axis=1) < low) | (samples.mean(axis=1) > high)


def hoeffding(samples, distance, mean):
    return np.abs(samples.mean(axis=1) - mean) >= distance


def sign(samples, point, distance, share):
    return np.abs((samples < point).mean(axis=1) - share) >= distance


def laplace_ratio(samples, low, high, true):
    low, high, true = (np.abs(samples - t).sum(axis=1) for t in (low, high, true))
    return np.minimum(low, high) <= true


@pytest.mark.parametrize(
    ("model", "prior", "true", "eps", "name", "rejects", "law"),
    [
        ("Poisson(rate={})", POSITIVE, 3, 1, "Chernoff", chernoff, stats.poisson),
        ("Bernoulli(p={})", "Beta(1, 1)", 0.5, 0.2, "Hoeffding", hoeffding, stats.bernoulli),
        ("Cauchy({}, 1)", WIDE, 0, 1, "Sign", sign, stats.cauchy),
        ("Laplace({}, 1)", WIDE, 0, 1, "Hellinger", laplace_ratio, stats.laplace),
    ],
)
def test_the_tests_err_no_more_than_they_say(model, prior, true, eps, name, rejects, law):
    (test,) = (t for t in sc.analyze(model.format("t"), prior, model.format(true), eps).tests if t.name == name)
    n = round(3 / test.c)
    shifts = (0, -eps, eps, 2 * eps)
    errors = [
        (rejects(law(true + s).rvs((3000, n), random_state=0), *numbers_in(test.rule)) != bool(s)).mean()
        for s in shifts
    ]
    assert 0 < max(errors) <= float(test.to_json()["C"]) * math.exp(-test.c * n)


def test_the_moment_test_errs_no_more_than_it_says():
    prior = "mu ~ Normal(0, sd=3); sigma ~ HalfNormal(sd=3)"
    (test,) = sc.analyze("Normal(mean=mu, sd=sigma)", prior, "Normal(0, sd=1)", 0.6).tests
    n, (width,) = round(3 / test.c), numbers_in(test.rule)

    def rejects(mu, sigma):
        samples = stats.norm(mu, sigma).rvs((2000, n), random_state=0)
        return np.maximum(np.abs(samples.mean(axis=1)), np.abs((samples**2).mean(axis=1) - 1) / 2**0.5) > width

    errors = [rejects(0, 1).mean(), *(1 - rejects(*far).mean() for far in ((0.6, 0.8), (0, 1.6), (0, 0.4)))]
    assert 0 < max(errors) <= 4 * math.exp(-test.c * n)


def test_credible_intervals_cover_as_predicted():
    analysis = sc.analyze("Exponential(rate=t)", POSITIVE, "Gamma(shape=1/2, rate=1)", 0.1)
    n, totals = 5000, stats.gamma(2500).rvs(20_000, random_state=0)
    below = stats.gamma(2 + n, scale=1 / (1 + totals)).cdf(float(analysis.projections[0]))
    assert (np.abs(below - 0.5) < 0.475).mean() == pytest.approx(float(analysis.coverage()), abs=0.01)
