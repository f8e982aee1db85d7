"""Whether a model holds the truth, and where."""

from collections.abc import Mapping
from itertools import chain, islice
from typing import Any

import sympy

from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point, vanishes
from symcons.bayes.projection.ranges import Box, Range, bounds
from symcons.bayes.projection.signs import exact_zeros, probes
from symcons.bayes.projection.support import hull
from symcons.bayes.projection.truth import Truth
from symcons.distributions.laws import Distribution, Mixture, Named, PointMass
from symcons.notation.symbolic import to_sympy


def is_truth(truth: Truth, model: Likelihood, point: Mapping[Any, Point]) -> bool | None:
    """Whether the model at the point is the truth. None when that is neither shown nor refuted."""
    exact = {symbol.name: at.exact for symbol, at in point.items()}
    if None not in exact.values() and _same_member(model.model, truth.law, exact):
        return True
    if None in exact.values() and _crosses(truth, model, point):
        return True
    if _differs(truth, model, {symbol: at.range for symbol, at in point.items()}):
        return False
    if None in exact.values():
        return None
    values = {symbol: at.exact for symbol, at in point.items()}
    log_density = model.log_density.subs(values)
    if truth.finite:
        gaps = (sympy.exp(model.log_density.subs(model.x, k)).subs(values) - p for k, p in truth.chances.items())
        return all(map(vanishes, gaps)) or None
    shape = truth.shape
    if shape is None or (shape.low, shape.high) != (model.low.subs(values), model.high.subs(values)):
        return None
    gap = log_density - shape.log_density.subs(shape.x, model.x)
    if truth.discrete:  # the ratio of neighbouring masses is rational for the usual laws
        step = gap.subs(model.x, model.x + 1) - gap
        return vanishes(step) or sympy.gammasimp(sympy.exp(step).rewrite(sympy.gamma)) == 1 or None
    return vanishes(gap.diff(model.x)) or None


def _crosses(truth: Truth, model: Likelihood, point: Mapping[Any, Point]) -> bool:
    """Whether, within the enclosure, the model's one varying parameter passes the truth's."""
    gaps = [gap for gap in _parameter_gaps(model.model, truth.law, model.symbols) if not vanishes(gap)]
    if len(gaps) != 1 or len(point) != 1 or not bounds(gaps[0], {s: at.range for s, at in point.items()}).finite:
        return False
    ((symbol, at),) = point.items()
    first, last = (bounds(gaps[0], {symbol: Range(end, end)}).sign for end in at.range)
    return first * last < 0


def _differs(truth: Truth, model: Likelihood, box: Box) -> bool:
    """Whether the two densities certainly differ somewhere."""
    if truth.discrete != model.discrete or (not truth.discrete and len(truth.support) > 1):
        return True
    values = hull(truth.support)
    for end, own in ((model.low, values.low), (model.high, values.high)):
        reach = bounds(end, box) if end.is_finite is not False else Point.of(end).range
        if not truth.discrete and (reach.high < own.ball or reach.low > own.ball):
            return True
    for piece in truth.support[:20]:
        for probe in islice(probes(piece), 12):
            x = probe.exact if truth.discrete else probe.exact + sympy.Rational(1, 10**9 + 7)  # off any jump
            theirs = bounds(sympy.exp(model.log_density.subs(model.x, x), evaluate=False), box)
            ours = Range.of(truth.density(x))
            if Point.of(x) in piece and (theirs.high < ours.low or theirs.low > ours.high):
                return True
    return False


def parameters_in(truth: Truth, model: Distribution, name: str) -> list[Point]:
    """Solutions of the equations between the parameters, when the truth is of the model's family."""
    theta = sympy.Symbol(name, real=True)
    gaps = _parameter_gaps(model, truth.law, {name: theta})
    zeros = next((exact_zeros(gap, theta) for gap in gaps if gap.has(theta)), [])
    return sorted(Point.of(zero) for zero in zeros if _same_member(model, truth.law, {name: zero}))


def _parameter_gaps(model: Distribution, law: Distribution, values: Mapping[str, Any]) -> list[Any]:
    """Empty unless the two are of one built-in family, or are mixtures of such pairs."""
    if isinstance(model, Mixture) and isinstance(law, Mixture) and len(model.parts) == len(law.parts):
        parts = [_parameter_gaps(ours, theirs, values) for ours, theirs in zip(model.parts, law.parts)]
        weights = [to_sympy(ours, values) - to_sympy(theirs) for ours, theirs in zip(model.weights, law.weights)]
        return [*weights, *chain(*parts)] if all(parts) else []
    if isinstance(model, PointMass) and isinstance(law, PointMass):
        return [to_sympy(model.point, values) - to_sympy(law.point)]
    if not (isinstance(model, Named) and isinstance(law, Named) and model.family == law.family):
        return []
    return [to_sympy(term, values) - to_sympy(law.parameters[key]) for key, term in model.parameters.items()]


def _same_member(model: Distribution, law: Distribution, values: Mapping[str, Any]) -> bool:
    return bool(gaps := _parameter_gaps(model, law, values)) and all(map(vanishes, gaps))
