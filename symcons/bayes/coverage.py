"""How often credible intervals cover the projection, in the limit."""

from fractions import Fraction
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.landscape import Landscape
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.support import components
from symcons.distributions.laws import Scalar
from symcons.errors import Undecided
from symcons.notation.symbolic import to_sympy


def limiting_coverage(landscape: Landscape, level: Fraction) -> arb:
    """The posterior's variance is 1/(n J) and the estimate's is V/(n J^2), so the coverage is 2 Phi(z sqrt(J/V)) - 1.

    J is the truth's mean curvature of minus the log-density, and V its mean squared score (Kleijn and van der Vaart).
    """
    likelihood, (point, *others) = landscape.likelihood, landscape.points
    if others or likelihood.moves or not _prior_is_smooth(landscape, point):
        raise Undecided(
            "a normal limit needs a fixed sample space, and one projection where the prior's density is positive"
        )
    score = likelihood.log_density.diff(likelihood.parameter)
    curvature, spread = -_mean(landscape, score.diff(likelihood.parameter), point), _mean(landscape, score**2, point)
    if not (curvature > 0 and spread > 0 and (curvature / spread).is_finite()):
        raise Undecided("the score's variance and the curvature at the projection were not shown positive and finite")
    return (ball(level).erfinv() * (curvature / spread).sqrt()).erf()


def _prior_is_smooth(landscape: Landscape, point: Point) -> bool:
    positive = False
    for _, part in components(landscape.prior):
        for piece in (p for p in support(part) if not (point.ball < p.low.ball or point.ball > p.high.ball)):
            if not (isinstance(part, Scalar) and piece.is_interval and piece.low.ball < point.ball < piece.high.ball):
                return False
            density = bounds(to_sympy(part.density), {sympy.Symbol(part.variable): point.range})
            if not density.finite:
                return False
            positive |= density.sign > 0
    return positive


def _mean(landscape: Landscape, expr: Any, point: Point) -> arb:
    """At a kink of the log-density, the curvature is the jump in slope times the truth's density."""
    likelihood, truth = landscape.likelihood, landscape.truth
    theta, x = likelihood.parameter, likelihood.x
    if point.exact is None:
        return (
            truth.rough_mean(expr, x, {theta: point.ball}, 30).ball
            if not expr.has(sympy.sign, sympy.DiracDelta)
            else arb.nan()
        )
    expr, total = expr.subs(theta, point.exact), arb(0)
    for spike in expr.atoms(sympy.DiracDelta):
        slope, weight = spike.args[0].diff(x), sympy.expand(expr).coeff(spike)
        if truth.discrete or len(truth.support) > 1 or slope.has(x) or weight.has(x):
            return arb.nan()
        total += Point.of(weight / abs(slope)).ball * truth.density(-spike.args[0].subs(x, 0) / slope)
        expr = expr.subs(spike, 0)
    return total + truth.mean(expr, x).ball
