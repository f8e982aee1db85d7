import math
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

import symcons as sc

TRUTH, DECOY = "Mass(2^(-j), j, 1, oo)", "Mass((3/4)^(j - 1), j, 1, oo)"
LEFT_OVER = 1 - sum(Fraction(1, 2**4**k) for k in range(1, 6))


@pytest.fixture(scope="module")
def prior():
    return sc.freedman(TRUTH, DECOY, "2^(-4^k)")


def odds(n, total, largest):
    cut_off = sum(Fraction(1, 2**4**k) / (1 - Fraction(1, 2**k)) ** n for k in range(largest, largest + 2))
    return 3**n * Fraction(2, 3) ** total * cut_off / LEFT_OVER


@settings(max_examples=15)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=30))
def test_the_posterior_has_the_closed_form_odds(prior, data):
    posterior = prior.posterior(data)
    assert float(posterior.family) / float(posterior.rest) == pytest.approx(
        odds(len(data), sum(data), max(data)), 1e-12, 0
    )


def test_the_bound_is_just_above_the_exact_mean(prior):
    samples = Counter({(0, 0): 1.0})
    for _ in range(20):
        samples, before = Counter(), samples
        for (total, largest), chance in before.items():
            for j in (1, 2, 3):  # after a 4 the odds are below 1e-60
                samples[total + j, max(largest, j)] += chance / 2**j
    exact = sum(chance * float(1 - 1 / (1 + odds(20, *sample))) for sample, chance in samples.items())
    assert exact == pytest.approx(0.0031585, abs=5e-8)
    assert exact < prior.bound(20).lower < 1.01 * exact


def test_the_failing_condition_is_named(prior, pdflatex):
    assert float(prior.divergence) == pytest.approx(math.log(4 / 3))
    assert prior.to_json()["converges_to_decoy"] and "Kullback-Leibler support fails" in " ".join(str(prior).split())
    pdflatex(prior.latex(standalone=True))


def test_heavy_weights_are_not_said_to_hide_the_truth():
    assert sc.freedman(TRUTH, DECOY, "4^(-k)").to_json()["converges_to_decoy"] is None


@settings(max_examples=8)
@given(st.lists(st.integers(0, 25), min_size=1, max_size=6))
def test_a_heavy_tailed_index_agrees_with_a_long_sum(data):
    joint = [stats.poisson.pmf(data, k).prod() / k**2 for k in range(1, 200)]
    posterior = sc.countable_posterior("Poisson(rate=k)", "Mass(1/k^2, k, 1, oo)", data)
    assert float(posterior.weight(3)) == pytest.approx(joint[2] / sum(joint), 1e-9, 0)
    assert joint.index(max(joint)) + 1 in posterior.heaviest


def test_a_support_that_grows_with_the_index():
    posterior = sc.countable_posterior("Mass(1, j, 1, k)", "Mass(1/k^2, k, 1, oo)", [2, 3])
    assert 0 in posterior.weight(2)
    assert float(posterior.weight(3)) == pytest.approx(3**-4 / (math.pi**4 / 90 - 1 - 2**-4), 1e-12)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: sc.freedman(TRUTH, TRUTH, "4^(-k)"), "must differ"),
        (lambda: sc.freedman(TRUTH, DECOY, "1/k^2"), "less than 1"),
        (lambda: sc.freedman("Binomial(3, 0.5)", DECOY, "4^(-k)"), "to infinity"),
        (lambda: sc.freedman(TRUTH, "Mass(5^(-j), j, 1, oo)", "4^(-k)"), "tail is too light"),
        (lambda: sc.countable_posterior("Geometric(p=1/k)", "Poisson(2)", [1]), "fails at k = 0"),
        (lambda: sc.countable_posterior("Poisson(rate=k)", "Poisson(2)", [1.5]), "on the integers"),
        (lambda: sc.countable_posterior("Mass(1, j, 1, k)", "Mass(1, k, 1, 3)", [7]), "impossible"),
    ],
)
def test_input_outside_the_hypotheses_is_refused(call, message):
    with pytest.raises(sc.InputError, match=message):
        call()
