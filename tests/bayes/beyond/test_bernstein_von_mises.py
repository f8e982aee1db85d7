import json
import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import optimize, stats

import symcons as sc

DATA = [0.31, 1.9, 0.77, 2.6, 1.15, 0.52, 4.4, 1.33]


def on_a_grid(kernel, mean, sd, low, high):
    """The distance by the midpoint rule, in floats."""
    width = (high - low) / 100_000
    x = low + width * (np.arange(100_000) + 0.5)
    density = kernel(x) / (kernel(x).sum() * width)
    return np.maximum(density - stats.norm.pdf(x, mean, sd), 0).sum() * width


def test_the_reference_values():
    distance = sc.bernstein_von_mises(sc.posterior("Bernoulli(p=t)", "Beta(1, 1)", n=10_000, total=3000))
    assert float(distance) * 100 == pytest.approx(0.23272, abs=5e-6)
    assert distance.upper - distance.lower < distance.mid * 1e-30
    assert float(sc.bernstein_von_mises_constant("Bernoulli(p=t)", "Beta(1, 1)", 0.3)) == pytest.approx(
        0.232150, abs=5e-7
    )


@settings(max_examples=20)
@given(st.integers(1, 60), st.integers(1, 60), st.integers(2, 16), st.integers(2, 16))
def test_beta_posteriors_agree_with_a_grid(ones, zeros, a, b):
    n, t = ones + zeros, ones / (ones + zeros)
    distance = sc.bernstein_von_mises(sc.posterior("Bernoulli(p=t)", f"Beta({a}/2, {b}/2)", n=n, total=ones), 12)
    expected = on_a_grid(stats.beta(a / 2 + ones, b / 2 + zeros).pdf, t, math.sqrt(t * (1 - t) / n), 0, 1)
    assert float(distance) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    "model, prior, likelihood, prior_density, information, ends",
    [
        ("Cauchy(t, 1)", "Normal(0, sd=2)", stats.cauchy, stats.norm(0, 2).pdf, lambda t: 1 / 2, (-9, 11)),
        ("Logistic(t, 1)", "Laplace(1, 1)", stats.logistic, stats.laplace(1).pdf, lambda t: 1 / 3, (-9, 11)),
        (
            "Normal(0, sd=t)", "Mixture([1/2, 1/2], [Uniform(1, 2), Density(t, t, 1.5, 4)])",
            lambda t: stats.norm(0, t),
            lambda t: (t < 2) + (t > 1.5) * t / 6.875, lambda t: 2 / t**2, (1, 4),
        ),
    ],
)  # fmt: skip
def test_other_models_agree_with_a_grid(model, prior, likelihood, prior_density, information, ends):
    def joint(t):
        return np.prod([likelihood(t).pdf(x) for x in DATA], axis=0)

    mean = optimize.minimize_scalar(lambda t: -np.log(joint(t)), bounds=(0.5, 3), options={"xatol": 1e-9}).x
    expected = on_a_grid(lambda t: joint(t) * prior_density(t), mean, (8 * information(mean)) ** -0.5, *ends)
    found = sc.normal_approximation(sc.posterior(model, prior, data=DATA), digits=10)
    assert (float(found.mean), float(found.distance)) == pytest.approx((mean, expected), rel=1e-4)


@settings(max_examples=12)
@given(
    st.sampled_from(["Poisson(rate=t)", "Exponential(scale=t)", "Normal(t, sd=2)"]),
    st.sampled_from(["Gamma(shape=5, rate=1)", "LogNormal(0, sigma=1)", "Exponential(rate=2)"]),
    st.integers(1, 7),
)
def test_the_distance_tends_to_its_derived_constant(model, prior, at):
    distance = sc.bernstein_von_mises(sc.posterior(model, prior, n=10**12, total=at * 10**12), digits=8)
    constant = float(sc.bernstein_von_mises_constant(model, prior, at))
    assert float(distance) * 10**6 == pytest.approx(constant, abs=1e-4)


@pytest.mark.parametrize(
    "model, options, estimate",
    [
        ("Normal(0, var=t)", {"statistic": "x^2"}, 0.25),
        ("Bernoulli(p=1/(1 + exp(-t)))", {}, math.log(1 / 3)),
    ],
)
def test_the_estimate_is_sought_in_the_models_own_space(model, options, estimate):
    found = sc.normal_approximation(sc.posterior(model, "Uniform(0.1, 1)", n=40, total=10, **options), digits=8)
    assert float(found.mean) == pytest.approx(estimate)


def test_a_symbolic_constant_is_right_on_both_branches():
    formula = sc.bernstein_von_mises_constant("Bernoulli(p=theta)", "Beta(a, b)", "t", given="0 < t < 1")
    for a, b, t in [(3, 1, 0.3), (1, 5, 0.3), (3, 1, 0.5)]:
        distance = sc.bernstein_von_mises(
            sc.posterior("Bernoulli(p=t)", f"Beta({a}, {b})", n=10**12, total=t * 10**12), 8
        )
        assert float(formula.at(a=a, b=b, t=t)) == pytest.approx(float(distance) * 10**6, abs=1e-4)


@pytest.mark.parametrize(
    "model, prior, data, message",
    [
        ("Bernoulli(p=t)", "Beta(1, 1)", [0, 0], "inside the parameter space"),
        ("Uniform(0, t)", "Pareto(shape=1, scale=1)", DATA, "moves with its parameter"),
        ("Laplace(t, 1)", "Normal(0, sd=1)", DATA, "smooth in its parameter"),
        ("Cauchy(t, 1)", "Normal(0, sd=1)", [-3, 3], "must be unique"),
        ("Poisson(rate=t)", "Mass(1, k, 1, 3)", [1, 2], "prior must have a density"),
        ("Poisson(rate=t)", "Exponential(rate=1)", [], "at least one observation"),
    ],
)
def test_input_outside_the_hypotheses_is_refused(model, prior, data, message):
    with pytest.raises(sc.InputError, match=message):
        sc.bernstein_von_mises(sc.posterior(model, prior, data=data))


def test_a_bare_law_and_a_prior_without_mass_there_are_refused():
    with pytest.raises(sc.InputError, match="pass a result of posterior"):
        sc.bernstein_von_mises("Beta(3, 4)")
    with pytest.raises(sc.InputError, match="positive density"):
        sc.bernstein_von_mises_constant("Bernoulli(p=t)", "Uniform(0, 0.2)", 0.3)


def test_the_command(cli, tmp_path):
    (tmp_path / "x.csv").write_text("count\r\n3\r\n1\r\n\r\n4\r\n")
    arguments = ["bvm", "--model", "Poisson(rate=t)", "--prior", "Exponential(rate=1)", "--format", "json"]
    from_file = cli(*arguments, "--data", tmp_path / "x.csv", "--plot", tmp_path / "x.png")
    assert json.loads(from_file.stdout) == json.loads(cli(*arguments, "--n", 3, "--total", 8).stdout)
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")
