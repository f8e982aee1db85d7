"""A check that cannot fail proves nothing, so each law is strengthened until it is false, and must be caught."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

import symcons as sc
from symcons.testing import laws, strategies
from symcons.testing.test_laws import free_constants

COIN = "Bernoulli(p=theta)"
STRENGTH = {laws.evidence_by_markov: 8, laws.errors_are_exponential: 8, laws.blocks_amplify_a_test: 8}
STRENGTH |= {laws.evidence_by_cantelli: 4, laws.evidence_by_hoeffding: 3, laws.mass_outside_decays: 8}


@pytest.fixture(scope="module")
def coins():
    """Truths in and beside a prior on two points, from one toss to many."""
    return [
        laws.discretise(
            COIN, f"Mixture([1/2, 1/2], [PointMass({near}), PointMass({far})])", f"Bernoulli({truth})",
            centre=truth, eps=0.15, n=n, atoms=2,
        )
        for truth, near, far in [(0.5, 0.5, 0.99), (0.1, 0.1, 0.9), (0.5, 0.3, 0.2), (0.5, 0.4, 0.9), (0.1, 0.02, 0.01)]
        for n in (1, 4, 40)
    ]  # fmt: skip


@pytest.mark.parametrize("law", [*laws.LEMMA_1, *laws.THEOREM_2])
def test_a_stronger_finite_sample_law_is_caught(law, coins):
    def apply(strength):
        for experiment, tenths in itertools.product(coins, (1, 3, 5, 9)):
            law(experiment, **dict.fromkeys(free_constants(law), Fraction(tenths, 10)), strength=strength)

    apply(1)
    with pytest.raises(AssertionError, match="fails"):
        apply(STRENGTH.get(law, 2))


@pytest.mark.parametrize(
    ("law", "strength"), [(laws.pinsker, 1.1), (laws.hellinger_ordering, 2.1), (laws.renyi_ordering, 1.6)]
)
def test_a_stronger_ordering_is_caught(law, strength):
    law("Bernoulli(0.5)", "Bernoulli(0.45)")
    with pytest.raises(AssertionError, match="fails"):
        law("Bernoulli(0.5)", "Bernoulli(0.45)", strength=strength)


def test_a_stronger_bound_on_the_evidence_is_caught():
    problem = ("Poisson(rate=theta)", "Gamma(shape=200, rate=100)", [1, 3, 2])
    laws.evidence_exceeds_its_geometric_mean(*problem)
    with pytest.raises(AssertionError, match="fails"):
        laws.evidence_exceeds_its_geometric_mean(*problem, strength=1.01)


@pytest.mark.parametrize("mistake", [lambda k: k + 0.01, lambda k: -k, lambda k: math.nan])
def test_gibbs_catches_a_wrong_implementation(mistake):
    laws.gibbs("Poisson(1)", "Poisson(2)", kl=lambda p, q: float(sc.kl(p, q)))
    with pytest.raises(AssertionError, match="fails"):
        laws.gibbs("Poisson(1)", "Poisson(2)", kl=lambda p, q: mistake(float(sc.kl(p, q))))


def test_additivity_catches_a_divergence_that_does_not_add():
    coins = ("Bernoulli(0.3)", "Bernoulli(0.6)", "Binomial(2, 0.1)", "Binomial(2, 0.5)")
    laws.additivity(*coins)
    with pytest.raises(AssertionError, match="fails"):
        laws.additivity(*coins, kl=sc.hellinger2)


@settings(max_examples=10)
@given(st.data())
def test_the_laws_apply_to_a_typed_model_and_a_truth_outside_it(data):
    model = "Density(theta*x^(theta - 1), x, 0, 1)"
    experiment = data.draw(strategies.experiments(model, prior="LogNormal(mu=0, sigma=1)", truth="Beta(2, 3)"))
    for law in (*laws.LEMMA_1, *laws.THEOREM_2):
        law(experiment)


def test_an_experiment_with_a_coin_is_the_coin_itself():
    prior = "Mixture([1/2, 1/2], [PointMass(0.3), PointMass(0.6)])"
    experiment = laws.discretise(COIN, prior, "Bernoulli(0.3)", centre=0.3, eps=0.1, n=10, atoms=2)
    posterior = sc.posterior(COIN, prior, n=10, total=4)
    assert float(experiment.mass_outside((6, 4))) == pytest.approx(float(posterior.mass(0.5, 1)))
    assert float(experiment.evidence((6, 4))) == pytest.approx(float(posterior.evidence_ratio(0.3)))
    assert float(experiment.chance_ever(lambda counts: counts[1] > 0)) == pytest.approx(1 - 0.7**10)


@settings(max_examples=10)
@given(strategies.priors(COIN, scale=10), st.integers(1, 9), st.integers(1, 8))
def test_the_evidence_has_mean_one_under_a_continuous_prior(prior, tenths, n):
    truth, mean = Fraction(tenths, 10), 0
    for total in range(n + 1):
        try:
            ratio = sc.posterior(COIN, prior, n=n, total=total).evidence_ratio(truth, digits=15)
        except sc.InputError:  # a prior on the ends alone rules the sample out
            continue
        mean += float(ratio) * math.comb(n, total) * truth**total * (1 - truth) ** (n - total)
    assert mean == pytest.approx(1)


def test_a_tail_bound_that_is_too_small_is_caught():
    laws.bounds_exceed_the_tail("Bernoulli(0.5)", 100, 0.1, bound=lambda n, t: math.exp(-2 * n * t * t))
    with pytest.raises(AssertionError, match="the bound fails"):
        laws.bounds_exceed_the_tail("Bernoulli(0.5)", 100, 0.1, bound=lambda n, t: math.exp(-4 * n * t * t))
    with pytest.raises(AssertionError, match="Chernoff fails"):
        laws.bounds_exceed_the_tail("Bernoulli(0.5)", 100, 0.1, strength=5)
