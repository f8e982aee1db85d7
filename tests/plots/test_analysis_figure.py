import math

import numpy as np
import pytest
from scipy import stats

import symcons as sc
from symcons.plots import figure


def test_the_panels_show_the_posterior_its_tail_and_the_divergence():
    analysis = sc.analyze("Bernoulli(p=t)", "Beta(1, 1)", "Bernoulli(p=0.3)", 0.1)
    path = analysis.along([1, 0, 0] * 100)
    densities, tail, divergence, collapse = figure(analysis, path).axes
    places, values = densities.lines[-1].get_data()
    assert values == pytest.approx(stats.beta(101, 201).pdf(places), abs=0.05)
    curve, certified = (line.get_xydata() for line in tail.lines[:2])
    assert certified[-1] == pytest.approx([300, math.log10(path.masses[300])])
    assert curve == pytest.approx(certified, abs=0.01)
    places, values = (np.array(side[1:-1]) for side in divergence.lines[0].get_data())
    assert values == pytest.approx(0.3 * np.log(0.3 / places) + 0.7 * np.log(0.7 / (1 - places)))
    assert collapse.lines[0].get_ydata()[0] == 0.3
    assert collapse.figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("model", "prior", "truth"),
    [
        ("Poisson(rate=t)", "Geometric(p=0.1)", "Poisson(rate=3)"),
        ("Uniform(t - 1/2, t + 1/2)", "Normal(0, sd=1)", "Uniform(0, 1)"),
        ("Logistic(t, 1)", "Mixture([1/2, 1/2], [PointMass(0), Normal(0, sd=1)])", "Logistic(0, 1)"),
        ("Mixture([t, 1 - t], [PointMass(0), Poisson(rate=3)])", "Beta(1, 1)", "Poisson(rate=2)"),
        ("Mixture([t, 1 - t], [Poisson(rate=1), Poisson(rate=5)])", "Beta(1, 1)", "Poisson(rate=2)"),
        ("ContinuousBernoulli(p=t)", "Beta(1, 1)", "Beta(2, 3)"),
    ],
)
def test_other_kinds_of_model_and_prior_are_drawn(model, prior, truth):
    analysis = sc.analyze(model, prior, truth, 0.3)
    densities = figure(analysis, analysis.along(16)).axes[0]
    assert np.nanmax(densities.lines[-1].get_ydata()) > 0


def test_data_without_a_truth_get_two_panels():
    assert len(figure(None, sc.posterior_path("Normal(t, sd=1)", "Normal(0, sd=1)", [0.5, 1.5, 1], 0.5)).axes) == 2
