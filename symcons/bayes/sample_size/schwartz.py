"""The sample sizes that Schwartz's argument gives, from the constants of a test."""

from collections.abc import Callable

import sympy
from flint import arb

from proofs_check.balls import ball, enclose
from symcons.bayes.exponential_tests import ExponentialTest
from symcons.bayes.neighbourhood import Neighbourhood
from symcons.bayes.projection.risk import ClosedRisk
from symcons.bayes.projection.support import hull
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
