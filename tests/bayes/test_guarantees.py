"""Each guarantee of an analysis, against seeded simulation in NumPy and SciPy."""

import math

import numpy as np
import pytest
from scipy import special, stats

import symcons as sc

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
        ("Laplace(t, 1)", WIDE, "Normal(0, sd=1)", 1, "Ville", lambda x, t: -np.abs(x - t), stats.norm(), (-4, 4)),
        ("Cauchy(t, 1)", WIDE, "Cauchy(0, 1)", 2, "Schwartz", cauchy, stats.cauchy(), (-8, 8)),
        ("Normal(mean=t^2, sd=1)", WIDE, "Normal(1, sd=1)", 0.4, "means", lambda x, t: -((x - t**2) ** 2) / 2,
         stats.norm(1), (-3, 3)),
        ("Uniform(0, t)", POSITIVE, "Uniform(0, 1)", 0.2, "Ville", lambda x, t: np.log((x <= t) / t), stats.uniform(),
         (0, 4)),
        ("Uniform(t - 1/2, t + 1/2)", WIDE, "Uniform(-1/2, 1/2)", 0.2, "rules out",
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
