"""How often credible intervals cover the projection, in the limit."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from flint import arb, arb_mat

from proofs_check.balls import ball
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.support import components
from symcons.bayes.projection.truth import Truth
from symcons.distributions.laws import Distribution, Scalar
from symcons.errors import Undecided
from symcons.notation.symbolic import to_sympy


def limiting_coverage(
    likelihood: Likelihood,
    truth: Truth,
    priors: Mapping[str, Distribution],
    places: list[dict[str, Point]],
    level: Fraction,
) -> dict[str, arb]:
    """For each parameter, 2 Phi(z sqrt(ratio)) - 1, with the ratio of its posterior variance to that of its estimate.

    Their covariance matrices are J^-1/n and J^-1 V J^-1/n. J is the truth's mean curvature of minus the log-density,
    and V its mean squared score (Kleijn and van der Vaart).
    """
    place, *others = places
    if others or likelihood.moves or not all(_prior_is_smooth(priors[name], point) for name, point in place.items()):
        raise Undecided(
            "a normal limit needs a fixed sample space, and one projection where the prior's density is positive"
        )
    at = {likelihood.symbols[name]: point for name, point in place.items()}
    scores = [likelihood.log_density.diff(symbol) for symbol in at]
    curvature = arb_mat([[-_mean(truth, score.diff(symbol), likelihood.x, at) for symbol in at] for score in scores])
    spread = arb_mat([[_mean(truth, score * other, likelihood.x, at) for other in scores] for score in scores])
    posterior = curvature.inv(nonstop=True)
    estimate = posterior * spread * posterior
    ratios = {name: posterior[i, i] / estimate[i, i] for i, name in enumerate(place)}
    if not (curvature.det() > 0 and all(ratio > 0 and ratio.is_finite() for ratio in ratios.values())):
        raise Undecided("the score's variance and the curvature at the projection were not shown positive and finite")
    return {name: (ball(level).erfinv() * ratio.sqrt()).erf() for name, ratio in ratios.items()}


def _prior_is_smooth(prior: Distribution, point: Point) -> bool:
    positive = False
    for _, part in components(prior):
        for piece in (p for p in support(part) if not (point.ball < p.low.ball or point.ball > p.high.ball)):
            if not (isinstance(part, Scalar) and piece.is_interval and piece.low.ball < point.ball < piece.high.ball):
                return False
            density = bounds(to_sympy(part.density), {sympy.Symbol(part.variable): point.range})
            if not density.finite:
                return False
            positive |= density.sign > 0
    return positive


def _mean(truth: Truth, expr: Any, x: Any, at: Mapping[Any, Point]) -> arb:
    """At a kink of the log-density, the curvature is the jump in slope times the truth's density."""
    expr = expr.subs({symbol: point.exact for symbol, point in at.items() if point.exact is not None})
    if enclosed := {symbol: point.ball for symbol, point in at.items() if expr.has(symbol)}:
        return arb.nan() if expr.has(sympy.sign, sympy.DiracDelta) else truth.rough_mean(expr, x, enclosed, 30).ball
    total = arb(0)
    for spike in expr.atoms(sympy.DiracDelta):
        slope, weight = spike.args[0].diff(x), sympy.expand(expr).coeff(spike)
        if truth.discrete or len(truth.support) > 1 or slope.has(x) or weight.has(x):
            return arb.nan()
        total += Point.of(weight / abs(slope)).ball * truth.density(-spike.args[0].subs(x, 0) / slope)
        expr = expr.subs(spike, 0)
    return total + truth.mean(expr, x).ball
