"""Theorem 2 at finite n: tests keep the posterior mass outside U small.

phi is `experiment.rejects`. Its exact errors stand for C exp(-cn), which makes each law as sharp as it can be.
"""

import math
from fractions import Fraction

from flint import arb

from symcons.testing.experiment import Candidate, Counts, Experiment, dot, prior_mass
from symcons.testing.laws.comparison import Number, as_ball, assert_at_most, law
from symcons.testing.laws.evidence import TENTH, hoeffding_bound, loss

HALF = Fraction(1, 2)


def _accepted_numerator(experiment: Experiment, counts: Counts) -> arb:
    """(1 - phi) N_n(U^c)."""
    return arb(0) if experiment.rejects(counts) else experiment.numerator(counts, experiment.outside)


@law
def errors_are_exponential(experiment: Experiment, *, strength: Number = 1) -> None:
    """Both errors of the test on the mean are at most 2 exp(-n gap^2/2), where gap is the separation. (Hoeffding)"""
    exponent = as_ball(strength) * experiment.n * experiment.separation * experiment.separation / 2
    assert_at_most("error <= 2 exp(-n gap^2/2)", max(experiment.errors(experiment.n)), 2 * (-exponent).exp())


@law
def posterior_splits_on_the_test(experiment: Experiment, *, strength: Number = 1) -> None:
    """On every sample, Pi_n(U^c) <= phi + (1 - phi) N_n(U^c)/D_n."""
    for counts in experiment.samples(experiment.n):
        if (evidence := experiment.evidence(counts)) > 0:
            bound = int(experiment.rejects(counts)) + _accepted_numerator(experiment, counts) / evidence
            assert_at_most("the split on the test", experiment.mass_outside(counts) * as_ball(strength), bound)


@law
def numerator_is_small(experiment: Experiment, *, strength: Number = 1) -> None:
    """E[(1 - phi) N_n(U^c)] <= Pi(U^c) times the test's worst error outside U. (Fubini)"""
    mean = experiment.expectation(lambda counts: _accepted_numerator(experiment, counts))
    bound = prior_mass(experiment.outside) * experiment.errors(experiment.n)[1]
    assert_at_most("the bound on the numerator", mean * as_ball(strength), bound)


@law
def mass_outside_is_small(
    experiment: Experiment, d: Number = TENTH, delta: Number = TENTH, *, strength: Number = 1
) -> None:
    """With e the larger error, E Pi_n(U^c) <= e + P(D_n < d) + Pi(U^c) e/d.

    With the last term over delta, the same bounds P(Pi_n(U^c) > delta).
    """
    error = max(experiment.errors(experiment.n))
    shared = error + experiment.expectation(lambda counts: not experiment.evidence(counts) >= as_ball(d))
    last = prior_mass(experiment.outside) * error / as_ball(d)
    mean = experiment.expectation(experiment.mass_outside)
    chance = experiment.expectation(lambda counts: bool(experiment.mass_outside(counts) > as_ball(delta)))
    assert_at_most("the bound on E Pi_n(U^c)", mean * as_ball(strength), shared + last)
    assert_at_most("the bound on P(Pi_n(U^c) > delta)", chance * as_ball(strength), shared + last / as_ball(delta))


@law
def mass_outside_decays(experiment: Experiment, c: Number = HALF, *, strength: Number = 1) -> None:
    """P(some n >= m has Pi_n(U^c) > exp(-cn/4)) <= 2C exp(-cm/2)/(1 - exp(-c/2)) + exp(-2 m t^2/r^2).

    It needs cm >= 8 log((1 + sqrt 5)/2), and t = c/8 - k + log Pi(B)/m > 0. C is the least that suits the test.
    """
    rate, m = as_ball(c), experiment.n - experiment.n // 8
    if not (experiment.near and rate * m >= 8 * ((1 + arb(5).sqrt()) / 2).log()):
        return
    t = rate / 8 - loss(experiment)[1] + prior_mass(experiment.near).log() / m
    if not t > 0:
        return
    constant = max((max(experiment.errors(n)) * (rate * n).exp()).upper() for n in range(m, experiment.n + 1))
    bound = 2 * constant * (-rate * m / 2).exp() / (1 - (-rate / 2).exp()) + hoeffding_bound(experiment, m, t)
    claimed = rate * as_ball(strength) / 4
    chance = experiment.chance_ever(lambda counts: experiment.mass_outside(counts) > (-claimed * sum(counts)).exp(), m)
    assert_at_most("Theorem 2's rate", chance, bound)


def _mixture_affinity(experiment: Experiment, candidates: list[Candidate], s: arb) -> arb:
    """A bound on E (q/p0)^s over all mixtures q of the candidates: it is concave in q, so below each tangent plane."""
    possible = [i for i, q0 in enumerate(experiment.truth) if not q0.is_zero()]
    bounds = [arb(1)]
    for q in (q.cells for q in candidates if all(q.cells[i] > 0 for i in possible)):
        terms = [experiment.truth[i] ** (1 - s) * q[i] ** s for i in possible]
        planes = (dot(terms, (1 - s + s * p.cells[i] / q[i] for i in possible)) for p in candidates)
        bounds.append(max(plane.upper() for plane in planes))
    return min(bounds)


@law
def numerator_decays_without_tests(
    experiment: Experiment, alpha: Number = TENTH, s: Number = HALF, *, strength: Number = 1
) -> None:
    """For A on one side of U, P(some n has N_n(A) > Pi(A) (rho^n/alpha)^(1/s)) <= alpha. (Ville)

    rho bounds E (q/p0)^s over the mixtures q of A.
    """
    for sign in (-1, 1):
        side = [p for p in experiment.outside if sign * (p.theta - experiment.centre) > 0]
        rho = _mixture_affinity(experiment, side, as_ball(s))
        limits = [prior_mass(side) * (rho**n / as_ball(alpha)) ** as_ball(1 / s) for n in range(experiment.n + 1)]

        def exceeds(counts: Counts, side: list[Candidate] = side, limits: list[arb] = limits) -> bool:
            return bool(experiment.numerator(counts, side) > limits[sum(counts)])

        assert_at_most("Ville's bound on N_n(A)", experiment.chance_ever(exceeds) * as_ball(strength), as_ball(alpha))


@law
def blocks_amplify_a_test(experiment: Experiment, *, strength: Number = 1) -> None:
    """A test on m observations with errors a + b < 1 gives errors of at most exp(-g floor(n/m)), g = (1 - a - b)^2/2.

    The new test rejects when more than (a + 1 - b)/2 of the blocks do.
    """
    for m in range(1, min(experiment.n, 4) + 1):
        (a, b), blocks = experiment.errors(m), experiment.n // m
        if a + b < 1:
            bound = (-as_ball(strength) * blocks * (1 - a - b) * (1 - a - b) / 2).exp()
            for error, other in ((a, b), (b, a)):
                wrong = [j for j in range(blocks + 1) if j >= blocks * (error + 1 - other) / 2]
                chance = sum((math.comb(blocks, j) * error**j * (1 - error) ** (blocks - j) for j in wrong), arb(0))
                assert_at_most("the error of the test on blocks", chance, bound)
