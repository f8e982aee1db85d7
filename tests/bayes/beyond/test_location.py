import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import integrate, stats

import symcons as sc

BASE, PRIOR = "Cauchy(0, 1)", "Normal(0, sd=1)"


@settings(max_examples=10)
@given(st.lists(st.integers(-400, 400).map(lambda k: k / 100), min_size=1, max_size=40))
def test_the_plain_posterior_is_cauchy_in_the_distinct_values(data):
    def kernel(theta):
        return stats.norm.pdf(theta) / np.prod(1 + (np.unique(data) - theta) ** 2)

    left, right = (integrate.quad(kernel, *ends, epsabs=0)[0] for ends in ((-9, 0.5), (0.5, 9)))
    assert float(sc.location_posterior(data, BASE, PRIOR).mass(0.5, "oo")) == pytest.approx(
        right / (left + right), 1e-6
    )


def test_the_atoms_agree_with_a_simulated_urn():
    random, draws, concentration = np.random.default_rng(1), 6_000_000, 2
    theta, first, fresh = random.normal(size=draws), *random.standard_cauchy((2, draws))
    copied = random.random(draws) < 1 / (concentration + 1)
    second = np.where(copied, first * random.choice([-1, 1], draws), fresh)
    near = (abs(theta + first + 0.5) < 0.1) & (abs(theta + second - 1.5) < 0.1)
    posterior = sc.location_posterior([-0.5, 1.5], BASE, PRIOR, concentration, symmetrised=True)
    assert list(posterior.atoms) == [0.5]
    assert float(posterior.atom_share) == pytest.approx(copied[near].mean(), abs=0.025)


def test_repeats_raise_the_odds_of_an_atom():
    once, twice = (sc.location_posterior(data, BASE, PRIOR, symmetrised=True) for data in ([0, 1], [0, 0, 1, 1]))
    odds = [float(each.atom_share) / (1 - float(each.atom_share)) for each in (once, twice)]
    assert odds[1] / odds[0] == pytest.approx(6)  # 3!/(1!*1!), from the urn's law of partitions
    assert 1 in twice.mass("-oo", "oo")


def test_the_limit_points():
    truth = "Mixture([1/2, 1/2], [Uniform(-2.25, -1.75), Uniform(1.75, 2.25)])"
    assert list(map(float, sc.location_limits(truth, BASE))) == pytest.approx([-1.71391, 1.71391], abs=5e-6)
    assert list(map(float, sc.location_limits(truth, "Normal(0, sd=1)"))) == [0]


@pytest.mark.parametrize(
    "data, base, prior, message",
    [
        ([1, 2, 3, 4], BASE, PRIOR, "midpoints of the observations must be distinct"),
        ([1, 2], "Gumbel(0, 1)", PRIOR, "symmetric about 0"),
        ([1, 2], "Exponential(rate=1)", PRIOR, "whole line"),
        ([1, 2], BASE, "Poisson(1)", "must have a density"),
    ],
)
def test_input_outside_the_hypotheses_is_refused(data, base, prior, message):
    with pytest.raises(sc.InputError, match=message):
        sc.location_posterior(data, base, prior, symmetrised=True)


def test_the_command(cli, tmp_path):
    (tmp_path / "x.csv").write_text("id;x\n1;-1,9\n2;2,13\n3;1,771\n")
    options = ["--column", "x", "--symmetrised", "--format", "json", "--plot", tmp_path / "x.svg"]
    done = cli("location", "--data", tmp_path / "x.csv", "--base", BASE, "--prior", PRIOR, *options)
    assert json.loads(done.stdout) == sc.location_posterior([-1.9, 2.13, 1.771], BASE, PRIOR, 1, True).to_json()
    assert "<svg" in (tmp_path / "x.svg").read_text()
