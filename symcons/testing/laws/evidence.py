"""Lemma 1 at finite n: the evidence D_n is neither much too small nor much too large.

B is `experiment.near`, and Z the prior average of log(p0/p) over B, with mean k, variance v and range r.
Where no candidate is at a finite divergence there is no B, and the lower bounds claim nothing.
"""

from fractions import Fraction
from functools import reduce

from flint import arb

from symcons.testing.experiment import Counts, Experiment, dot, prior_mass
from symcons.testing.laws.comparison import Number, as_ball, assert_at_most, law

TENTH = Fraction(1, 10)


def loss(experiment: Experiment) -> tuple[list[arb], arb]:
    """Z in each cell, and its mean k."""
    z = experiment.log_ratios(experiment.near)
    return z, experiment.mean(z)


def hoeffding_bound(experiment: Experiment, m: int, t: arb) -> arb:
    """exp(-2 m t^2 / r^2). A larger r only weakens it, and keeps it defined when Z is constant."""
    possible = [z for z, q in zip(loss(experiment)[0], experiment.truth) if not q.is_zero()]
    spread = (reduce(arb.max, possible) - reduce(arb.min, possible)).upper().max(arb(2) ** -60)
    return (-2 * m * t * t / (spread * spread)).exp()


def _falls_below(experiment: Experiment, counts: Counts, exponent: arb) -> bool:
    return bool(experiment.evidence(counts) < prior_mass(experiment.near) * (-exponent).exp())


@law
def evidence_lower_bound(experiment: Experiment, *, strength: Number = 1) -> None:
    """On every sample, D_n >= Pi(B) exp(-sum Z(X_i)). (Jensen)"""
    if experiment.near:
        z, _ = loss(experiment)
        for counts in experiment.samples(experiment.n):
            bound = prior_mass(experiment.near) * (-dot(counts, z)).exp()
            assert_at_most("Pi(B) exp(-sum Z) <= D_n", as_ball(strength) * bound, experiment.evidence(counts))


@law
def evidence_by_markov(experiment: Experiment, alpha: Number = TENTH, *, strength: Number = 1) -> None:
    """P(D_n < Pi(B) exp(-(nk + sqrt(nk/2))/alpha)) <= alpha. (Markov and Pinsker)"""
    if experiment.near:
        total = (experiment.n * loss(experiment)[1]).abs_upper()
        exponent = (total + (total / 2).sqrt()) / as_ball(alpha) / as_ball(strength)
        chance = experiment.expectation(lambda counts: _falls_below(experiment, counts, exponent))
        assert_at_most("Markov's bound on a small D_n", chance, as_ball(alpha))


@law
def evidence_by_cantelli(experiment: Experiment, t: Number = TENTH, *, strength: Number = 1) -> None:
    """P(D_n < Pi(B) exp(-n(k + t))) <= v/(v + n t^2). (Cantelli)"""
    if experiment.near:
        (z, k), n, margin = loss(experiment), experiment.n, as_ball(t)
        v = experiment.mean((value - k) * (value - k) for value in z)
        chance = experiment.expectation(lambda counts: _falls_below(experiment, counts, n * (k + margin)))
        assert_at_most("Cantelli's bound on a small D_n", chance * as_ball(strength), v / (v + n * margin * margin))


@law
def evidence_by_hoeffding(experiment: Experiment, t: Number = TENTH, *, strength: Number = 1) -> None:
    """P(some n >= m has D_n < Pi(B) exp(-n(k + t))) <= exp(-2 m t^2/r^2). (Hoeffding's maximal inequality)"""
    if experiment.near:
        rate, m = loss(experiment)[1] + as_ball(t), (experiment.n + 1) // 2
        chance = experiment.chance_ever(lambda counts: _falls_below(experiment, counts, sum(counts) * rate), m)
        bound = hoeffding_bound(experiment, m, as_ball(t))
        assert_at_most("Hoeffding's bound on a small D_n", chance * as_ball(strength), bound)


@law
def evidence_by_ville(experiment: Experiment, alpha: Number = TENTH, tilt: Number = 1, *, strength: Number = 1) -> None:
    """P(some n has D_n < Pi(B) exp(-(n psi - log alpha)/tilt)) <= alpha, where psi = log E exp(tilt Z). (Ville)"""
    if experiment.near:
        level, slope = as_ball(alpha), as_ball(tilt)
        psi = experiment.mean((slope * value).exp() for value in loss(experiment)[0]).log()
        chance = experiment.chance_ever(lambda c: _falls_below(experiment, c, (sum(c) * psi - level.log()) / slope))
        assert_at_most("Ville's bound on a small D_n", chance * as_ball(strength), level)


@law
def evidence_has_mean_at_most_one(experiment: Experiment, *, strength: Number = 1) -> None:
    """E D_n <= 1, with equality when no candidate has mass where the truth has none."""
    mean = experiment.expectation(experiment.evidence)
    assert_at_most("E D_n <= 1", mean * as_ball(strength), arb(1))
    if all(q.is_zero() for p in experiment.candidates for q, q0 in zip(p.cells, experiment.truth) if q0.is_zero()):
        assert_at_most("1 <= E D_n", arb(1), mean)


@law
def evidence_is_rarely_large(experiment: Experiment, alpha: Number = TENTH, *, strength: Number = 1) -> None:
    """P(some n has D_n >= 1/alpha) <= alpha. (Ville)"""
    chance = experiment.chance_ever(lambda counts: bool(experiment.evidence(counts) * as_ball(alpha) >= 1))
    assert_at_most("Ville's bound on a large D_n", chance * as_ball(strength), as_ball(alpha))
