"""Redraw the figures of the theory page and the README."""

from pathlib import Path

import symcons
from symcons.plots.analysis import figure

PRIORS = {"consistent": "Beta(1, 1)", "gap": "Mixture([2/7, 5/7], [Uniform(0, 0.2), Uniform(0.5, 1)])"}

for name, prior in PRIORS.items():
    analysis = symcons.analyze(model="Bernoulli(p=theta)", prior=prior, truth="Bernoulli(p=0.3)", eps=0.1)
    figure(analysis).savefig(Path(__file__).with_name(f"{name}.png"))
