"""Sufficient sample sizes for models that are not one-parameter exponential families."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product

import sympy
from flint import arb

from proofs_check.balls import ball, enclose
from symcons.bayes.exponential_tests import ExponentialTest, rounded_down
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.risk import ClosedRisk
from symcons.bayes.projection.support import hull
from symcons.bayes.sample_size.deviations import Deviations
from symcons.bayes.sample_size.result import Goal
from symcons.bayes.sample_size.thresholds import least_integer
from symcons.errors import Undecided
from symcons.notation.reading import as_term
from symcons.numerics.integrals import signed_total
from symcons.numerics.measures import in_x, measure_of
from symcons.numerics.reals import as_real


def by_tests(test: ExponentialTest, prior_mass: Callable[[arb], arb], goal: Goal) -> int:
    """Schwartz's argument at finite n, which needs only the tests and the prior mass of B = {K < k}.

    The evidence is at least Pi(B) exp(-n Z), where Z is a running mean with E Z^+ <= k + sqrt(k/(2n)) by Pinsker's
    inequality. Doob's inequality for reverse martingales keeps Z below t from n on. The test and the numerator then
    fail with a chance of C exp(-c n) and C exp(-(c - t) n)/(delta Pi(B)).
    """
    c, constant, alpha = ball(test.c), enclose(test.C, {}), ball(goal.alpha)
    k = c * alpha * alpha / 5
    numerator = constant / (ball(goal.delta) * prior_mass(k))

    def failure(n: int, t: arb) -> arb:
        errors = [(constant, c), (numerator, c - t)]
        tests = sum(size * (-rate * n).exp() / (-(-rate).expm1() if goal.simultaneous else 1) for size, rate in errors)
        return tests + (k + (k / (2 * n)).sqrt()) / t

    return least_integer(lambda n: any(failure(n, c * share / 20) <= alpha for share in range(1, 12)))


def by_ratios(around: Neighbourhood, goal: Goal) -> int:
    """For a likelihood with one peak, whatever the truth. It holds at all n at once.

    Take a short interval B at the projection. If the likelihood at each edge is below r times that at both ends of B,
    the odds of the outside are below r Pi(outside)/Pi(B). Ville's inequality bounds the chance that this ever fails.
    """
    sizes = []
    for share in (20, 300):
        core = around.sublevel(around.gap.min(arb(1)) / share, accuracy=0.3)
        ratio = (ball(goal.delta / (1 - goal.delta)) * around.prior_mass(core) / around.prior_mass(around.far)).min(
            arb(0.99)
        )
        ends = hull(core).low, hull(core).high
        powers = [around.affinity(edge, end) for edge in around.edges for end in ends[: 2 - hull(core).is_atom]]

        def enough(n: int, powers: list[tuple[arb, Fraction]] = powers, ratio: arb = ratio) -> bool:
            return bool(sum(mean.upper() ** n / ratio ** ball(s) for mean, s in powers) <= ball(goal.alpha))

        sizes.append(least_integer(enough))
    return min(sizes)


def by_exclusion(around: Neighbourhood, goal: Goal) -> int:
    """When the divergence is infinite outside: one observation that an edge cannot give rules out all beyond it."""
    survivals = [around.survival(edge) for edge in around.edges]
    return least_integer(lambda n: bool(sum(chance.upper() ** n for chance in survivals) <= ball(goal.alpha)))


def by_means(around: Neighbourhood, goal: Goal) -> int:
    """For a curved or unidentified exponential family, whatever the truth. It holds at all n at once.

    While the statistics' means stay in a box, the log-likelihood outside is below that on a short interval B at a
    projection by a margin, which is least at a corner. The odds of the outside are then below exp(-n margin)/Pi(B).
    """
    landscape, likelihood = around.landscape, around.landscape.likelihood
    assert likelihood.separated
    (means, constants), core = landscape.averages, around.sublevel(around.gap.min(arb(1)) / 100, accuracy=0.3)
    steps = [
        Point.of(hull(core).low.below + (hull(core).high.above - hull(core).low.below) * k / 200) for k in range(201)
    ]
    odds = ball(goal.delta / (1 - goal.delta)) * around.prior_mass(core)
    paths = [
        [
            Deviations(sign * statistic, likelihood.x, landscape.truth, sign * bounds(mean, constants).ball)
            for sign in (-1, 1)
        ]
        for statistic, mean in zip(likelihood.separated.statistics, means)
    ]
    sizes = []
    for scale in (0.8 * 0.7**k for k in range(10)):
        widths = [
            rounded_down((2 * around.gap.min(arb(1)) * up.variance.upper()).sqrt() * scale / len(paths), 3)
            for _, up in paths
        ]
        corners = product(*([mean - width, mean + width] for mean, width in zip(means, widths)))
        margin = min(landscape.margin(around.far, steps, list(corner)).lower() for corner in corners)

        def enough(n: int, margin: arb = margin, widths: list[Fraction] = widths) -> bool:
            straying = sum(path.chance(n, ball(width)) for both, width in zip(paths, widths) for path in both)
            return bool((-n * margin).exp() <= odds and straying <= ball(goal.alpha))

        sizes += [least_integer(enough)] if margin > 0 else []
        if len(sizes) > 1 and sizes[-1] > sizes[-2]:
            break
    if not sizes:
        raise Undecided("no box of sample means was found on which the projection stays ahead")
    return min(sizes)


def by_theorem(around: Neighbourhood, test: ExponentialTest, goal: Goal) -> int:
    """Theorem 2 with its own constants, for a bounded statistic: the mass outside is below exp(-c n/4) from n on.

    Let Z be the prior's average over B = {K < c/16} of the log-likelihood ratio, with mean k and range r. With
    t = c/8 - k + log(Pi(B))/n, that fails with a chance of 2 C exp(-c n/2)/(1 - exp(-c/2)) + exp(-2 n t^2/r^2) at most.
    """
    family, landscape, c = around.family, around.landscape, ball(test.c)
    if family is None or not family.values.finite or not isinstance(landscape.risk, ClosedRisk):
        raise Undecided("the theorem's own constants need a bounded statistic")
    core = hull(around.sublevel(c / 16, accuracy=1e-7))
    weight, truth = around.prior_mass([core], 12), landscape.points[0]

    def averaged(expr: sympy.Expr) -> arb:
        ends = (as_real(as_term(end.exact), "the end") for end in (core.low, core.high))
        measure = measure_of(landscape.prior)
        total = 1 if measure.normalised else signed_total(measure, 60)
        return signed_total(measure.times(in_x(as_term(expr), family.theta.name), *ends), 50) / (total * weight)

    k = averaged(landscape.risk.expr) - landscape.minima[0].value.ball
    r = abs(averaged(family.natural_formula) - family.natural(truth)) * (family.values.high - family.values.low)

    def enough(n: int) -> bool:
        t = c / 8 - k + weight.log() / n
        tests = 2 * enclose(test.C, {}) * (-c * n / 2).exp() / -(-c / 2).expm1()
        large = c * n > 8 * ((1 + arb(5).sqrt()) / 2).log() and (-c * n / 4).exp() <= ball(goal.delta)
        return bool(large and t > 0 and tests + (-2 * n * t * t / (r.upper() ** 2 + 1e-300)).exp() <= ball(goal.alpha))

    return least_integer(enough)
