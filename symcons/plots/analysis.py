"""The figures of an analysis: the posterior along a sample, its tail mass, and its collapse onto the projection."""

import math
from fractions import Fraction
from typing import Any

import numpy

from symcons.bayes.attempts import attempt, in_balls
from symcons.bayes.data.path import PLOTTED_SIZES, Path, evenly
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import hull
from symcons.bayes.scalar import ScalarAnalysis
from symcons.notation.symbols import symbol_latex
from symcons.plots.grid import Grid
from symcons.plots.style import BLUE, GREEN, GREY, ORANGE, RED, label, panels, shades

SECONDS = 5  # for the certified masses


@in_balls
def figure(analysis: ScalarAnalysis | None, path: Path | None = None) -> Any:
    """A Matplotlib figure. With no `path` the sample is simulated, and with no `analysis` there are two panels."""
    path = path or analysis.along()  # type: ignore[union-attr]
    low, high = _window(analysis, path)
    name, grid = f"${symbol_latex(path.prefixes.likelihood.parameter.name)}$", Grid(path, low, high)
    drawing, axes = panels(2 if analysis else 1, 2)
    _densities(axes[0], grid, path, name, (low, high))
    _tail_mass(axes[1], grid, path, analysis)
    if analysis:
        _divergence(axes[2], analysis, name, (low, high))
        _collapse(axes[3], grid, analysis, path, name, (low, high))
    return drawing


def _window(analysis: ScalarAnalysis | None, path: Path) -> tuple[float, float]:
    """The projections, the truth and the nearest far pieces with some room, or all of a short support."""
    span, eps = hull(support(path.prefixes.prior)), float(path.eps)
    marks = [*path.centres, *(analysis.landscape.true_parameters + analysis.around.edges if analysis else [])]
    first, last = min(map(float, marks)), max(map(float, marks))
    room = max(2.5 * eps, (last - first) / 2) + eps * (analysis is None)
    if float(span.high) - float(span.low) < 2 * (last - first + 2 * room):
        room = math.inf
    return max(first - room, min(float(span.low), first)), min(last + room, max(float(span.high), last))


def _mark_neighbourhood(span: Any, path: Path) -> None:
    for index, centre in enumerate(map(float, path.centres)):
        span(
            centre - float(path.eps),
            centre + float(path.eps),
            color=GREEN,
            alpha=0.12,
            lw=0,
            label=None if index else "neighbourhood",
        )


def _densities(axes: Any, grid: Grid, path: Path, name: str, window: tuple[float, float]) -> None:
    sizes = sorted({max(int(float(f"{path.n / share:.0e}")), 1) for share in (200, 40, 8)} | {path.n})
    # Against the end of a piece the posterior narrows as 1/n, and the last would dwarf the others.
    ends = [float(end) for piece in support(path.prefixes.prior) for end in (piece.low, piece.high)]
    scaled, smooth = any(float(centre) in ends for centre in path.centres), grid.widths > 0
    centres, widths = grid.centres[smooth], grid.widths[smooth]
    gaps = numpy.flatnonzero(numpy.diff(centres) > 0.51 * (widths[1:] + widths[:-1])) + 1
    _mark_neighbourhood(axes.axvspan, path)
    for n, masses, colour in zip(sizes, grid.posteriors(sizes), shades(len(sizes))):
        if smooth.any():
            density = masses[smooth] / widths
            density = density / (density.max() or 1) if scaled else density
            axes.plot(
                *(numpy.insert(side, gaps, math.nan) for side in (centres, density)), color=colour, label=f"n = {n:,}"
            )
        else:
            axes.plot(grid.centres, masses, "o:", color=colour, label=f"n = {n:,}")
    axes.set(xlim=_padded(window), ylim=(0, None))
    quantity = (
        "density" + ", scaled to its peak" * scaled + " (no atoms)" * (not smooth.all()) if smooth.any() else "mass"
    )
    label(axes, "The posterior along " + ("the data" if path.column.observed else "a simulated sample"), name, quantity)


def _padded(window: tuple[float, float]) -> tuple[float, float]:
    margin = (window[1] - window[0]) / 40 or 1
    return window[0] - margin, window[1] + margin


def _tail_mass(axes: Any, grid: Grid, path: Path, analysis: ScalarAnalysis | None) -> None:
    """Logarithms are drawn, since the masses may be too small for floats."""
    sizes = evenly(path.n, PLOTTED_SIZES)
    axes.plot(sizes, grid.log_masses_outside(sizes) / math.log(10), lw=1, color=BLUE)
    masses = attempt(lambda: path.masses_at(sizes if path.prefixes.family else sizes[::-8][::-1], SECONDS)) or {}
    logs = {n: float(mass.ball.log()) / math.log(10) for n, mass in masses.items() if mass.ball > 0}
    axes.plot(list(logs), list(logs.values()), "o", ms=3.5, color=BLUE, label="certified mass" if logs else None)
    ends, lines = numpy.array([0, path.n]), []
    if analysis and (rate := analysis.known_rate) and rate.ball.is_finite():
        lines.append((float(rate), f"true rate, {rate.math(3).text}", ORANGE, "--"))
    if analysis and analysis.kl_support and analysis.tests:
        lines.append(
            (float(analysis.tests[0].c / 4), f"Theorem 2's rate, {float(analysis.tests[0].c / 4):.3g}", GREY, ":")
        )
    for slope, text, colour, dashes in lines:
        axes.plot(ends, -slope * ends / math.log(10), dashes, color=colour, label=text)
    if len(logs) < len(masses):
        axes.text(
            0.98, 0.5, f"exactly zero from n = {min(set(masses) - set(logs)):,}", ha="right", transform=axes.transAxes
        )
    bottom = min(axes.get_ylim()[0], -1.05)
    axes.set(xlim=(0, 1.02 * path.n), ylim=(bottom, -bottom / 25))
    axes.yaxis.set_major_formatter(lambda power, _: f"$10^{{{power:g}}}$" if power else "1")
    axes.locator_params(axis="y", integer=True)
    label(axes, "Its mass outside the neighbourhood", "n", "mass")


def _divergence(axes: Any, analysis: ScalarAnalysis, name: str, window: tuple[float, float]) -> None:
    landscape, least = analysis.landscape, attempt(lambda: analysis.least_divergence)
    base = float(least) if least and least.ball.is_finite() else 0.0
    low, high = map(float, landscape.feasible)
    places = numpy.linspace(max(window[0], low), min(window[1], high), 200 if landscape.likelihood.separated else 30)
    values = numpy.array([base + float(landscape.excess_over(Point.of(Fraction(x))).ball) for x in places])
    axes.plot(places, values, color=BLUE)
    if low > window[0] or high < window[1]:
        axes.text(0.02, 0.5, "K is infinite where it is not drawn", fontsize=8.5, transform=axes.transAxes)
    for index, piece in enumerate(landscape.support):
        start, stop = max(float(piece.low), _padded(window)[0]), min(float(piece.high), _padded(window)[1])
        if start <= stop:
            axes.axvspan(
                start, stop, color=GREY, alpha=0.15, lw=2 * piece.is_atom, label=None if index else "prior's support"
            )
    axes.plot(
        list(map(float, landscape.points)),
        [base] * len(landscape.points),
        "o",
        color=RED,
        clip_on=False,
        zorder=3,
        label="projection",
    )
    highest = numpy.max(values[numpy.isfinite(values)], initial=base + 1e-3 * (low == high) + 1e-12)
    rise = min(1.05 * (highest - base), 6 * float(analysis.gap) if analysis.gap.is_finite() else math.inf)
    floor = None if base == 0 and True not in analysis.fits else base - rise / 4 if base > rise else 0
    axes.set(xlim=_padded(window), ylim=(floor, base + rise))
    label(
        axes, "The divergence from the truth", name, "K" if base or True in analysis.fits else "K, less its least value"
    )


def _collapse(
    axes: Any, grid: Grid, analysis: ScalarAnalysis, path: Path, name: str, window: tuple[float, float]
) -> None:
    """Each column is a posterior, scaled to its own peak, so that two peaks show as two."""
    sizes = sorted({round(n) for n in numpy.geomspace(1, path.n, 120)})
    bins = numpy.linspace(*_padded(window), 101)
    columns = numpy.array(
        [numpy.diff(numpy.interp(bins, *_cumulative(grid, masses))) for masses in grid.posteriors(sizes)]
    )
    steps = [0.8, *numpy.sqrt(numpy.multiply(sizes[1:], sizes[:-1])), path.n]
    peaks = columns.max(axis=1, keepdims=True).clip(1e-300)
    axes.pcolormesh(steps, bins, (columns / peaks).T, cmap="Blues", rasterized=True)
    missed = [] if True in analysis.fits else analysis.landscape.true_parameters
    for points, colour, text in ((analysis.landscape.points, RED, "projection"), (missed, GREY, "truth")):
        if points:  # in the margin, where they hide nothing
            place = {"transform": axes.get_yaxis_transform(), "clip_on": False}
            axes.plot([1.02] * len(points), list(map(float, points)), "<", color=colour, label=text, **place)
    axes.set(xscale="log", xlim=(1, max(path.n, 2)))
    label(axes, "The collapse onto the projection", "n", name)


def _cumulative(grid: Grid, masses: Any) -> tuple[Any, Any]:
    """The corners of the distribution function."""
    after = numpy.cumsum(masses)
    places = numpy.column_stack([grid.centres - grid.widths / 2, grid.centres + grid.widths / 2]).ravel()
    return numpy.maximum.accumulate(places), numpy.column_stack([after - masses, after]).ravel()
