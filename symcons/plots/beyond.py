"""Figures for the results beyond Schwartz's theorem. Each function returns a Matplotlib figure."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

from symcons.bayes.beyond.bernstein_von_mises import NormalApproximation
from symcons.bayes.beyond.contraction import ContractionRate
from symcons.bayes.beyond.doob import null_set_posterior
from symcons.bayes.beyond.freedman import FreedmanPrior
from symcons.bayes.beyond.location import LocationPosterior
from symcons.errors import Undecided
from symcons.numerics.summaries import density
from symcons.plots.style import BLUE, GREY, ORANGE, RED, label, panels, shades
from symcons.results.enclosure import Enclosure

POINTS = 300


def _grid(low: float, high: float) -> list[float]:
    """Cell centres, which keep off the ends, where a density may be infinite."""
    return [low + (high - low) * (place + 0.5) / POINTS for place in range(POINTS)]


def _height(law: Any, x: float) -> float:
    try:
        return float(density(law, x, digits=4).mid)
    except Undecided:
        return math.nan


def normal_figure(approximation: NormalApproximation) -> Any:
    """The posterior and its normal approximation. The distance is half of the shaded area."""
    normal = NormalDist(float(approximation.mean), float(approximation.sd))
    points = _grid(normal.mean - 4.5 * normal.stdev, normal.mean + 4.5 * normal.stdev)
    exact, near = [_height(approximation.posterior, x) for x in points], list(map(normal.pdf, points))
    figure, (axes,) = panels(1, 1)
    axes.plot(points, exact, color=BLUE, label="posterior")
    axes.plot(points, near, color=ORANGE, linestyle="--", label="normal")
    axes.fill_between(points, exact, near, color=GREY, alpha=0.3, linewidth=0)
    title = f"Total variation distance {approximation.distance.math(3).text}"
    label(axes, title, approximation.posterior.parameter, "density")
    return figure


def location_figure(posterior: LocationPosterior) -> Any:
    """The posterior of a location above its data, with the atoms gathered into bars."""
    data = [float(value) for value in posterior.counts]
    margin = max((max(data) - min(data)) / 4, 1)
    points = _grid(min(data) - margin, max(data) + margin)
    figure, (axes,) = panels(1, 1)
    axes.plot(points, [float(posterior.density(x).mid) for x in points], color=BLUE, label="density")
    if posterior.atoms:
        edges = points[::5]
        heights = [float(atom.mid) / (edges[1] - edges[0]) for atom in posterior.atoms.values()]
        axes.hist(list(map(float, posterior.atoms)), edges, weights=heights, color=ORANGE, label="atoms")
    axes.plot(data, [0] * len(data), "|", color="black", markersize=12, alpha=0.5, label="observations")
    label(axes, "The posterior of the location", "theta", "mass per unit")
    return figure


def freedman_figure(prior: FreedmanPrior, sizes: Sequence[int] = (5, 10, 20, 50, 100, 200, 500, 1000)) -> Any:
    """The bound on the expected posterior mass of every law but the decoy."""
    figure, (axes,) = panels(1, 1)
    exponents = [float(prior.bound(n).ball.log()) / math.log(10) for n in sizes]
    axes.semilogx(sizes, exponents, "o-", color=BLUE)
    label(axes, "The expected mass off the decoy, at most", "n", "log10 of the bound")
    return figure


def null_set_figure(sizes: Sequence[int] = (1, 5, 20, 50), prior: Any = "Uniform(1, 2)") -> Any:
    """The posteriors of `null_set_posterior`, on their way from the truth."""
    figure, (axes,) = panels(1, 1)
    points = _grid(1, 2)
    for n, shade in zip(sizes, shades(len(sizes))):
        law = null_set_posterior(n, prior=prior)
        axes.plot(points, [_height(law, x) for x in points], color=shade, label=f"n = {n}")
    axes.axvline(1, color=RED, linestyle=":", label="truth")
    label(axes, "A truth in Doob's null set", "theta", "posterior density")
    return figure


def risk_figure(rate: ContractionRate, risks: Mapping[int, Enclosure], **parameters: Any) -> Any:
    """Exact squared risks by sample size, beside the square of a rate at the given parameters."""
    figure, (axes,) = panels(1, 1)
    sizes = sorted(risks)
    axes.loglog(sizes, [float(risks[n]) for n in sizes], "o", color=BLUE, label="exact risk")
    axes.loglog(sizes, [float(rate.at(parameters, n=n)) ** 2 for n in sizes], color=ORANGE, label="rate, squared")
    label(axes, "Expected posterior squared error", "n", "risk")
    return figure
