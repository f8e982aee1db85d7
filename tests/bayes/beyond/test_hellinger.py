import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from scipy import stats

import proofs_check
import symcons as sc

twentieths = st.integers(1, 19).map(lambda k: k / 20)


def angle(p):
    return math.asin(math.sqrt(p))


@settings(max_examples=15)
@given(twentieths, twentieths, st.floats(-1, 1), st.integers(1, 40))
def test_both_errors_are_within_their_bounds(truth, centre, place, n):
    width = 2 * math.asin(0.05)
    assume(abs(angle(truth) - angle(centre)) > width)
    test = sc.cover_test(f"Bernoulli({truth})", f"Bernoulli({centre})", 0.1)
    rejected = [ones for ones in range(n + 1) if test.rejects([1] * ones + [0] * (n - ones))]
    first, second = test.errors(n)
    assert float(second) == pytest.approx(math.cos(abs(angle(truth) - angle(centre)) - width) ** n)
    assert stats.binom.pmf(rejected, n, truth).sum() <= first.upper
    assert 1 - stats.binom.pmf(rejected, n, math.sin(angle(centre) + place * width) ** 2).sum() <= second.upper


def test_a_ball_that_holds_the_truth_is_refused():
    with pytest.raises(sc.InputError, match="no ball may hold the truth"):
        sc.cover_test("Normal(0, sd=1)", ["Laplace(3, 1)", "Normal(0.1, sd=1)"], 0.2)


def packing(points, eps, norm):
    """A set of points more than eps apart, which no cover of radius eps/2 can have fewer balls than."""
    kept = points[:1]
    for point in points:
        if np.linalg.norm(kept - point, norm, axis=1).min() > eps:
            kept = np.vstack([kept, point])
    return len(kept)


@settings(max_examples=10)
@given(st.integers(2, 4), st.integers(3, 9))
def test_no_packing_beats_the_covering_bounds(size, tenths):
    random, eps = np.random.default_rng(0), tenths / 10
    walks = np.cumsum(random.choice([-1, 1], (500, 10)) / 10, axis=1)
    for kind, sizes, points, norm, radius in [
        ("ball", {"dimension": size}, random.uniform(-1, 1, (500, size)), np.inf, eps),
        ("simplex", {"cells": size}, np.sqrt(random.dirichlet([0.5] * size, 500)), 2, eps),
        ("histogram", {"bins": size}, random.dirichlet([0.5] * size, 500), 1, eps),
        ("interval", {"length": size}, np.linspace(0, size, 500)[:, None], 2, eps / 2),
        ("Hölder", {"smoothness": 1}, walks, np.inf, eps / 2),
    ]:
        assert math.log(packing(points, eps, norm)) <= sc.covering_bound(kind, **sizes).at(eps=radius).upper


def test_a_covering_bound_gives_the_known_rate():
    entropy = sc.covering_bound("holder", smoothness="s", dimension="d")
    assert str(sc.contraction_rate(entropy, "eps").expr) == "(K/n)**(s/(d + 2*s))"


@pytest.mark.parametrize(
    "kind, sizes, message",
    [("cube", {}, "choose from"), ("ball", {}, "needs dimension="), ("ball", {"dimension": 1.5}, "whole")],
)
def test_a_malformed_set_is_refused(kind, sizes, message):
    with pytest.raises(sc.InputError, match=message):
        sc.covering_bound(kind, **sizes)


def test_sieves_are_proved_from_a_start(pdflatex):
    result = sc.sieve_conditions(sc.covering_bound("histogram", bins="sqrt(n)"), "exp(-n/10)", 0.1, timeout=60)
    assert (result.status, result.start, result.exponent) == ("proved", 10**8, Fraction(1, 1600))
    for condition in result.conditions:
        proofs_check.check(condition.verdict.certificate)
    pdflatex(result.latex(standalone=True))


@pytest.mark.parametrize(
    "entropy, remainder, metric, statuses",
    [
        ("n/100", "0", "hellinger", ["proved", "proved"]),
        ("n/100", "exp(-sqrt(n))", "L1", ["refuted", "refuted"]),
        ("c*sqrt(n)", "3*exp(-c*n)", "hellinger", ["derived", "derived"]),  # no one start serves every c
        ("c*n", "2^(-n^2)", "hellinger", ["unknown", "proved"]),
    ],
)
def test_each_sieve_condition_has_its_own_status(entropy, remainder, metric, statuses):
    result = sc.sieve_conditions(entropy, remainder, 0.5, metric, timeout=60)
    assert [condition.status for condition in result.conditions] == statuses


def test_the_command(cli):
    assert cli("sieve", "--entropy", "n", "--remainder", "exp(-n)", "--eps", "0.5").returncode == 1
