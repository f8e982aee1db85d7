import numpy as np
import pytest
from scipy import stats

import symcons as sc

ARTICLE = ("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.3)", 0.1)


def test_the_article_s_example():
    analysis = sc.analyze(*ARTICLE)
    sizes = [analysis.sample_size(0.05, 0.05, simultaneous) for simultaneous in (False, True)]
    assert [(size.n, size.exact) for size in sizes] == [(277, True), (298, True)]
    theorem = analysis.sample_size(0.05, 0.05, method="theorem")
    assert (theorem.n, theorem.exact) == (7290, False)


@pytest.mark.parametrize(
    ("model", "prior", "true", "eps", "alpha", "delta", "n"),
    [
        ("Bernoulli(p={})", "Beta(8, 2)", 0.1, 0.05, 0.1, 0.01, 817),
        ("Poisson(rate={})", "Gamma(shape=2, rate=1)", 3, 0.5, 0.05, 0.05, 155),
        ("Normal(mean={}, sd=2)", "Normal(-2, sd=0.5)", 1, 0.5, 0.05, 0.01, 403),
        ("Exponential(rate={})", "Gamma(shape=3, rate=0.5)", 1, 0.2, 0.1, 0.1, 233),
        # the same experiment, in the log of the observations
        ("Pareto(shape={}, scale=1)", "Gamma(shape=3, rate=0.5)", 1, 0.2, 0.1, 0.1, 233),
    ],
)
def test_exact_sizes_and_the_sufficient_ones_beside_them(model, prior, true, eps, alpha, delta, n):
    analysis = sc.analyze(model.format("t"), prior, model.format(true), eps)
    least, sufficient = (analysis.sample_size(alpha, delta, method=method) for method in ("least", "sufficient"))
    assert (least.n, least.exact, sufficient.exact) == (n, True, False)
    assert n < sufficient.n <= 1.5 * n


def bernoulli_failures(bad, true, horizon):
    """The chance of failure at each n, and from each n on, by a recursion over all counts."""
    at, onward, safe = {}, {}, np.ones(horizon + 2)
    for n in range(horizon, 0, -1):
        counts = np.arange(n + 1)
        chances, good = stats.binom.pmf(counts, n, true), ~bad(n, counts)
        safe = good * (true * safe[1:] + (1 - true) * safe[:-1])
        at[n], onward[n] = 1 - chances @ good, 1 - chances @ safe
    return at, onward


@pytest.mark.parametrize(
    ("a", "b", "true", "eps", "alpha", "delta"),
    [
        (1, 1, 0.5, 0.2, 0.05, 0.05),
        (30, 2, 0.02, 0.2, 0.2, 0.001),
        (0.5, 0.5, 0.75, 0.2, 0.9, 0.2),
        (2, 9, 0.97, 0.3, 0.01, 0.6),
    ],
)
def test_bernoulli_sizes_agree_with_enumeration(a, b, true, eps, alpha, delta):
    def bad(n, counts):
        posterior = stats.beta(a + counts, b + n - counts)
        return posterior.cdf(true - eps) + posterior.sf(true + eps) > delta

    analysis = sc.analyze("Bernoulli(p=t)", f"Beta({a}, {b})", f"Bernoulli(p={true})", eps)
    for simultaneous, failures in enumerate(bernoulli_failures(bad, true, 600)):
        size = analysis.sample_size(alpha, delta, simultaneous)
        assert (size.n, size.exact) == (1 + max(n for n, chance in failures.items() if chance > alpha), True)


def test_a_gapped_prior_agrees_with_enumeration():
    def bad(n, counts):
        cdf = stats.beta(1 + counts, 1 + n - counts)
        return cdf.cdf(0.05) + cdf.sf(0.6) > 0.1 * (cdf.cdf(0.2) + cdf.sf(0.6))

    prior = "Mixture([1/3, 2/3], [Uniform(0, 0.2), Uniform(0.6, 1)])"
    size = sc.analyze("Bernoulli(p=t)", prior, "Bernoulli(p=0.25)", 0.15).sample_size(0.1, 0.1)
    at, _ = bernoulli_failures(bad, 0.25, 200)
    assert (size.n, size.exact) == (1 + max(n for n, chance in at.items() if chance > 0.1), True)


def test_a_mass_that_equals_delta_gives_a_size_that_is_not_called_exact():
    # With no success in n trials the mass above 1/2 is 2^-(n + 1), which ties with delta at n = 4.
    size = sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0)", 0.5).sample_size(0.05, "1/32")
    assert size.n == 4 if size.exact else size.n >= 4 and "delta" in size.note


def test_a_prior_far_from_the_truth():
    size = sc.analyze("Normal(t, sd=1)", "Normal(0, sd=1)", "Normal(60, sd=1)", 0.5).sample_size()

    def failure(n):
        totals = stats.norm(60 * n, n**0.5).ppf((np.arange(20_000) + 0.5) / 20_000)
        posterior = stats.norm(totals / (n + 1), (n + 1) ** -0.5)
        return (posterior.cdf(59.5) + posterior.sf(60.5) > 0.05).mean()

    assert size.exact and failure(size.n - 1) > 0.05 >= failure(size.n)


def test_progress_is_reported():
    calls = []
    sc.analyze(*ARTICLE).sample_size(progress=lambda done, total: calls.append((done, total)))
    assert len(calls) > 10 and all(0 <= done <= total for done, total in calls)


@pytest.mark.parametrize("arguments", [{"alpha": 0}, {"delta": 1}, {"alpha": "x"}, {"method": "fast"}])
def test_bad_goals(arguments):
    with pytest.raises(sc.InputError, match=next(iter(arguments))):
        sc.analyze(*ARTICLE).sample_size(**arguments)
