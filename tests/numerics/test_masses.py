import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, strategies as st

from proofs_check.balls import precision
from symcons import Estimate, InputError, distribution, mass
from symcons.distributions.families import FAMILIES
from symcons.numerics.pearson import Pearson

CASES = [json.loads(line) for line in Path(__file__).with_name("masses.jsonl").open()]
shapes = st.builds(lambda m, e: m * Fraction(10) ** e, st.integers(1, 99), st.integers(-3, 12))
deviations = st.floats(-40, 40).map(lambda z: Fraction(round(z * 64), 64))


@st.composite
def laws_and_points(draw):
    """A tuned family, and two points within 40 standard deviations."""
    a, b, p = draw(shapes), draw(shapes), Fraction(draw(st.integers(1, 99)), 100)
    n = math.ceil(a)
    law, mean, variance = draw(
        st.sampled_from(
            [
                (f"Beta({a}, {b})", a / (a + b), a * b / (a + b) ** 2 / (a + b + 1)),
                (f"Gamma(shape={a}, rate={b})", a / b, a / b**2),
                (f"Normal({p}, var={a})", p, a),
                (f"StudentT({a}, {p}, 1)", p, 1),
                (f"Binomial({n}, {p})", n * p, n * p * (1 - p)),
                (f"NegativeBinomial({a}, {p})", a * (1 - p) / p, a * (1 - p) / p**2),
                (f"Poisson({a})", a, a),
            ]
        )
    )
    return law, *sorted(mean + draw(deviations) * Fraction(math.sqrt(variance)) for _ in range(2))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['dist']} {case['low']}")
def test_reference_masses_in_both_engines(case):
    problem = case["dist"], case["low"], case["high"]
    enclosure, estimate = mass(*problem), mass(*problem, engine="mpmath")
    with mpmath.workdps(60):
        value = mpmath.mpf(case["value"])
        assert enclosure.lower <= value * (1 + mpmath.mpf("1e-38"))
        assert enclosure.upper >= value * (1 - mpmath.mpf("1e-38"))
        assert enclosure.upper - enclosure.lower <= value / 10**30
        assert abs(estimate.mid / value - 1) < 1e-30


@given(laws_and_points(), st.integers(1, 80))
def test_enclosures_at_two_precisions_overlap(problem, digits):
    assert mass(*problem, digits=digits).ball.overlaps(mass(*problem, digits=90).ball)


@given(laws_and_points())
def test_pieces_sum_to_one(problem):
    law, low, high = problem
    tiny = Fraction(1, 10**60) * distribution(law).discrete
    pieces = [mass(law, "-oo", low - tiny), mass(law, low, high), mass(law, high + tiny, "oo")]
    with precision(200):
        assert sum(piece.ball for piece in pieces).contains(1)
        assert mass(law, low, high, outside=True).ball.overlaps(pieces[0].ball + pieces[2].ball)


@given(st.integers(1, 400), st.integers(1, 400), st.integers(1, 99), st.sampled_from([3, 30]))
def test_beta_and_binomial_agree_with_exact_rationals(a, b, percent, digits):
    n, x = a + b - 1, Fraction(percent, 100)
    exact = Fraction(sum(math.comb(n, k) * percent**k * (100 - percent) ** (n - k) for k in range(a, n + 1)), 100**n)
    assert exact in mass(f"Beta({a}, {b})", 0, x, digits)
    assert exact in mass(f"Binomial({n}, {x})", a, n, digits)
    assert 1 - exact in mass(f"Binomial({n}, {x})", a, n, digits, outside=True)


def on_side(tail, below):
    return tail.mass if tail.below == below else 1 - tail.mass


@pytest.mark.parametrize("goal", [4, 16, 100])
@pytest.mark.parametrize(("a", "b"), [(3000, 5000), (9000, 4000), (5000, None), (Fraction(1, 3), 900)])
def test_the_routes_agree_with_the_series(a, b, goal):
    """A low goal makes the truncation bounds matter."""
    answered = set()
    with precision(700):
        law = Pearson(arb(fmpq(*a.as_integer_ratio())), b and arb(b))
        for z in (-20, -6, -3, -0.5, 0.5, 3, 6, 20, 200):
            x = law.a / law.pull * (1 + z / law.a.sqrt() / 2)
            if x > 0 and (b is None or x < 1):
                y, below = 1 - law.bend * x, z < 0
                true = on_side(law._by_series(x, y, 600), below)
                assert on_side(law._by_series(x, y, goal), below).overlaps(true)
                for route in (law._by_fraction, law._by_detour):
                    if (found := route(x, y, below, goal)) is not None:
                        assert found.overlaps(true)
                        answered.add(route.__name__)
    assert len(answered) == (2 if a > 1 else 1) or goal == 100


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_agrees_with_its_density(family):
    """The mpmath engine integrates the density, and never takes a tuned route."""
    values = {"p": "3/10", "n": 12, "low": 0, "high": 7, "scale": "1/4", "loc": "1/5"}
    names = FAMILIES[family].parameters.split()
    law = f"{family}({', '.join(f'{name}={values.get(name, 1.5 + i)}' for i, name in enumerate(names))})"
    for problem in ((0.4, 0.9), (0.5, "oo"), ("-oo", 2)):
        for outside in (False, True):
            enclosure, estimate = (mass(law, *problem, 20, engine, outside) for engine in ("arb", "mpmath"))
            assert abs(estimate.mid - enclosure.mid) <= enclosure.mid * 1e-19


@pytest.mark.parametrize(
    ("law", "low", "high", "value"),
    [
        ("Mixture([2/7, 5/7], [Uniform(0, 0.2), Uniform(0.5, 1)])", 0.1, 0.6, Fraction(2, 7)),
        ("Mixture([1/4, 3/4], [PointMass(1/3), Density(x, x, 0, 1)])", "1/3", "2/3", Fraction(1, 2)),
        ("Categorical([0.2, 0.3, 0.5])", 1, 2, Fraction(4, 5)),
        ("Mass(k, k, 1, 4)", 1.5, 3, Fraction(1, 2)),
        ("Mass(1/(k*(k + 1)), k, 1, oo)", 10, "oo", Fraction(1, 10)),
        ("Density(Min(x, 2 - x), x, 0, 2)", 0.5, 1.5, Fraction(3, 4)),
        ("Binomial(3, 1)", 3, 3, 1),
        ("Geometric(1)", 0, 0, 1),
        ("Poisson(0)", 1, "oo", 0),
        ("Beta(2, 2)", 0.5, 0.5, 0),
        ("Uniform(0, sqrt(2))", "sqrt(2)/2", 5, Fraction(1, 2)),
    ],
)
def test_mixtures_atoms_and_typed_laws(law, low, high, value):
    assert value in mass(law, low, high)
    assert 1 - value in mass(law, low, high, outside=True)
    assert abs(mass(law, low, high, engine="mpmath").mid * value.denominator - value.numerator) < 1e-14


def test_the_complement_keeps_its_digits():
    assert mass("Beta(3e8, 7e8)", 0.2, 0.4, outside=True).math(5).text == mass("Beta(3e8, 7e8)", 0.4, 1).math(5).text


def test_a_thousand_digits():
    coarse, fine = (mass("Beta(3e11, 7e11)", 0, "0.3000001", digits) for digits in (30, 1000))
    assert coarse.ball.contains(fine.ball)
    assert len(str(fine)) == 1002


@pytest.mark.parametrize(
    ("law", "digits"),
    [
        ("Normal(0, sd=1/100)", 600),
        ("StudentT(3, 0, 1)", 120),
        ("Mass(1/(1 + Abs(k))^2, k, -oo, oo)", 110),
        ("Density((2 + sin(3*x + 1))/(1 + x^2), x, -oo, oo)", 30),
        ("Density(2 + sin(1/x), x, 0, 1)", 30),
        ("Density((exp(x) - 1)/x^1.999, x, 0, 1)", 30),
    ],
)
def test_the_mpmath_engine_has_the_digits_asked_for_at_hard_ends(law, digits):
    enclosure, estimate = mass(law, 0.5, "oo", digits + 3), mass(law, 0.5, "oo", digits, "mpmath")
    assert abs(estimate.mid - enclosure.mid) * 10**digits < enclosure.mid


def test_far_beyond_flints_error_function():
    assert str(mass("Normal(0, sd=1)", "1e50", "oo", digits=3)).startswith("1.02e-21714724095")


def test_the_callers_precision_neither_matters_nor_changes():
    problems = [("Density(exp(-x^4), x, -oo, oo)", 0, k, 10 + 9 * k, e) for k in (1, 2, 3) for e in ("arb", "mpmath")]
    expected = [str(mass(*problem)) for problem in problems]
    with mpmath.workprec(9), ThreadPoolExecutor(4) as pool:
        before = ctx.prec, ctx.cap
        assert list(pool.map(lambda problem: str(mass(*problem)), problems)) == expected
        assert (mpmath.mp.prec, ctx.prec, ctx.cap) == (9, *before)


def test_an_estimate_claims_no_bound():
    estimate = mass("Beta(2, 3)", 0, 0.5, engine="mpmath")
    assert isinstance(estimate, Estimate)
    assert not hasattr(estimate, "lower")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("Beta(1, 1)", 1, 0), "low must not exceed high"),
        (("Beta(a, 1)", 0, 1), "needs a value for a"),
        (("Beta(1, 1)", "y", 1), "low must be a real number"),
        (("Beta(1, 1)", 0, 1, 0), "digits must be"),
        (("Beta(1, 1)", 0, 1, 30, "scipy"), "engine must be"),
        (("Beta(1, 1)", 0, 1, 1001, "mpmath"), "1000 digits at most"),
        (("Dirichlet([1, 1])", 0, 1), "not a distribution on the real line"),
        (("Density(sin(x), x, 0, 4)", 0, 1), "negative at x = 3"),
        (("Density((x - 0.3)^2 - 1e-12, x, 0, 1)", 0, 1), "negative at x = 0.[23]"),
        (("Density(1 + sin(20*x) - 1e-25, x, 0, 1)", 0, 1), "negative at x = 0.2356"),
        (("Density(exp(x) - E*x - 1e-12, x, -1, 2.3)", 0, 1), "negative at x = (1|0.9999)"),
        (("Density(log(x), x, -1, 4)", 0, 1), "undefined at x = -"),
        (("Density(1/x, x, 0, 1)", 0, 1), "diverges at 0"),
        (("Density(0, x, 0, 1)", 0, 1), "0 everywhere"),
        (("Mass(k - 2, k, 0, 5)", 0, 1), "negative at k = 0"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        mass(*arguments)


def test_masses_and_posteriors_do_not_load_sympy():
    script = """
import sys, symcons as sc
sc.mass(sc.posterior("Poisson(theta)", "HalfCauchy(1)", n=5, total=9), 0, 1)
sc.posterior("Bernoulli(theta)", "Beta(a, b)", n="n", total="S")
sys.exit("sympy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
