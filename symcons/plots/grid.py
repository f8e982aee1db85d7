"""The posterior on a grid, in floats. It is good enough to draw, and certifies nothing."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

import numpy
import sympy
from flint import arb

from proofs_check.balls import precision
from symcons.bayes.data.path import Path
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import Range, bounds
from symcons.bayes.projection.support import Piece, components, restricted
from symcons.bayes.projection.weighing import mass_on

CELLS = 360
EDGE_STEPS = numpy.append(0, numpy.geomspace(1e-4, 0.1, 12))  # the mass outside hugs the edges
IN_NUMPY = (sympy.exp, sympy.log, sympy.Abs, sympy.sign, sympy.sin, sympy.cos, sympy.tan, sympy.cosh, sympy.tanh)
IN_FLOATS: dict[Any, Callable[..., float]] = {
    sympy.loggamma: lambda z: math.lgamma(z) if z > 0 else math.inf,
    sympy.factorial: lambda z: math.gamma(z + 1) if -1 < z < 170 else math.inf,
    sympy.erf: math.erf,
    sympy.KroneckerDelta: lambda a, b: float(a == b),
}


def _function(symbols: Sequence[Any], expr: Any) -> Any:
    """The expression is a tree of known functions, and its symbols are replaced, so no text of the user's is run."""
    heads = {call.func for call in expr.atoms(sympy.Function) if not isinstance(call, IN_NUMPY)}
    table = {}
    for place, head in enumerate(heads):
        table[f"special{place}"] = numpy.vectorize(IN_FLOATS.get(head) or partial(_in_balls, head), otypes=[float])
        expr = expr.replace(head, sympy.Function(f"special{place}"))
    return sympy.lambdify(symbols, expr, [table, "numpy"], dummify=True)


def _in_balls(head: Any, *values: float) -> float:
    box = {sympy.Dummy(real=True): Range.of(arb(float(value))) for value in values}
    with precision(64):
        return float(bounds(head(*box, evaluate=False), box).ball)


class Grid:
    """Cells from `low` to `high`, finest near the centres, with the prior's mass and the log-likelihood in each."""

    def __init__(self, path: Path, low: float, high: float) -> None:
        self.path, self.likelihood = path, path.prefixes.likelihood
        width = min(float(path.eps), 30 * float(path.eps) / math.sqrt(path.n)) / 3
        beyond = (high - low + width) * numpy.geomspace(0.005, 100, 40)  # so that hardly any mass is off the grid
        marks = [numpy.linspace(low, high, CELLS // 2), low - beyond, high + beyond]
        for centre in map(float, path.centres):
            first, last = math.asinh((low - centre) / width), math.asinh((high - centre) / width)
            marks.append(centre + float(path.eps) * numpy.outer([-1, 1], 1 + EDGE_STEPS).ravel())
            marks.append(centre + width * numpy.sinh(numpy.linspace(first, last, CELLS // 2)))
        points = [Point.of(Fraction(mark)) for mark in numpy.unique(numpy.concatenate(marks))]
        rows = sorted(
            row
            for weight, part in components(path.prefixes.prior)
            for row in _cells(part, float(Point.of(weight)), points)
        )
        self.centres, self.widths, self.prior = map(numpy.array, zip(*_merged(rows)))
        self.data = numpy.array(path.column.values, dtype=float)

    def log_likelihoods(self, sizes: Sequence[int]) -> list[Any]:
        """At each cell, for each of the ascending sizes."""
        model, theta = self.likelihood, self.likelihood.parameter
        total, found = numpy.zeros(len(self.centres)), []
        low, high = (_function([theta], end)(self.centres) for end in (model.low, model.high))
        summed = self._summed
        for start, stop in zip([0, *sizes], sizes):
            block = self.data[start:stop]
            total = numpy.where((low <= block.min()) & (block.max() <= high), total + summed(block), -math.inf)
            found.append(numpy.nan_to_num(total, nan=-math.inf, neginf=-math.inf))
        return found

    @cached_property
    def _summed(self) -> Any:
        """From a block of observations to their log-likelihood at each cell."""
        model, theta, x = self.likelihood, self.likelihood.parameter, self.likelihood.x
        if (form := model.separated) is None:
            terms = sympy.Add(*(term for term in sympy.Add.make_args(model.log_density) if term.has(theta)))
            fixed, varying = terms.as_independent(x, as_Add=True)
            common, each = _function([theta], fixed)(self.centres), _function([theta, x], varying)
            single = cache(lambda value: common + each(self.centres, value))
            return lambda block: sum(map(single, block))
        pairs = [
            (_function([theta], a)(self.centres), _function([x], b)) for a, b in zip(form.natural, form.statistics)
        ]
        normaliser = _function([theta], form.normaliser)(self.centres)
        return lambda block: (
            sum(natural * numpy.sum(statistic(block)) for natural, statistic in pairs) - len(block) * normaliser
        )

    def log_masses_outside(self, sizes: Sequence[int]) -> Any:
        far = numpy.any(
            [(float(p.low) <= self.centres) & (self.centres <= float(p.high)) for p in self.path.far], axis=0
        )
        with numpy.errstate(all="ignore"):
            logs = numpy.array(self.log_likelihoods(sizes)) + numpy.log(self.prior)
            outside = numpy.where(far, logs, -math.inf)
            return numpy.logaddexp.reduce(outside, axis=1) - numpy.logaddexp.reduce(logs, axis=1)

    def posteriors(self, sizes: Sequence[int]) -> list[Any]:
        """The mass of each cell."""
        with numpy.errstate(all="ignore"):
            logs = [values + numpy.log(self.prior) for values in self.log_likelihoods(sizes)]
            weights = [numpy.exp(values - values.max()) for values in logs]
            return [values / values.sum() for values in weights]


def _cells(law: Any, weight: float, points: list[Point]) -> list[tuple[float, float, float]]:
    """The centre, the width and the mass of each cell."""
    cells: list[Piece] = []
    for piece in restricted(support(law), points[0], points[-1]):
        if piece.is_interval:
            inner = [point for point in points if piece.low.ball < point.ball < piece.high.ball]
            cells += map(Piece, [piece.low, *inner], [*inner, piece.high])
        else:
            whole = range(int(float(piece.low)), int(float(piece.high)) + 1)
            cells += (
                [piece]
                if piece.is_atom
                else [Piece(point, point) for point in map(Point.of, whole[:: 1 + len(whole) // 2000])]
            )
    return [
        ((float(c.low) + float(c.high)) / 2, float(c.high) - float(c.low), weight * float(mass_on(law, [c], 3)))
        for c in cells
    ]


def _merged(rows: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    """The parts of a mixture may share cells."""
    masses: dict[tuple[float, float], float] = {}
    for centre, width, mass in rows:
        masses[centre, width] = masses.get((centre, width), 0) + mass
    return [(*cell, mass) for cell, mass in masses.items()]
