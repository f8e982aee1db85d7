import re
import subprocess
import sys

import pytest
import sympy
import sympy.stats
from scipy import stats

import symcons as sc
from symcons.distributions import foreign
from symcons.distributions.families import FAMILIES
from symcons.notation.symbolic import to_sympy

SCIPY_SHAPES = {"bernoulli": [0.3], "binom": [7, 0.3], "geom": [0.3], "nbinom": [2.5, 0.3], "randint": [0, 6]}
SCIPY_SHAPES |= {"erlang": [3]}


def density(law, x):
    return float(to_sympy(law.density).subs(law.variable, x))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_integrates_to_one_and_reads_back(family):
    values = {"p": "3/10", "n": "5", "low": "1", "high": "4"}
    names = FAMILIES[family].parameters.split()
    law = sc.distribution(f"{family}({', '.join(f'{k}={values.get(k, 1.5 + i)}' for i, k in enumerate(names))})")
    total = (sc.series if law.discrete else sc.integral)(law.density, law.variable, law.low, law.high, 12)
    assert (1 in total) == law.normalised
    assert sc.distribution(str(law)).to_json() == law.to_json()


@pytest.mark.parametrize("name", foreign.SCIPY)
@pytest.mark.parametrize("loc", [0, 1])
def test_scipy_conventions(name, loc):
    family = getattr(stats, name)
    discrete = isinstance(family, stats.rv_discrete)
    shapes = SCIPY_SHAPES.get(name, [2.5, 1.5][: family.numargs])
    frozen = family(*shapes, loc=loc) if discrete else family(*shapes, loc=loc, scale=1.7)
    law, x = sc.distribution(frozen), frozen.ppf(0.8)
    assert density(law, int(x) if discrete else x) == pytest.approx(frozen.pmf(x) if discrete else frozen.pdf(x))
    assert [float(to_sympy(end)) for end in (law.low, law.high)] == pytest.approx(frozen.support())


@pytest.mark.parametrize("name", [*foreign.SYMPY, "Geometric", "Frechet"])
def test_sympy_conventions(name):
    one = name in ("ChiSquared", "Exponential", "Poisson", "Rayleigh", "StudentT", "Frechet")
    arguments = [sympy.Rational(1, 3)] if name == "Geometric" else [3] if one else [sympy.Rational(1, 3), 3]
    variable = getattr(sympy.stats, {"GaussianInverse": "Wald"}.get(name, name))("X", *arguments)
    law = sc.distribution(variable)
    x = 2 if law.discrete else sympy.Rational(3, 5)
    assert density(law, x) == pytest.approx(float(sympy.stats.density(variable)(x)))


def test_finite_sympy_variables():
    assert sc.mean(sympy.stats.Die("D", 6)).expr == sympy.Rational(7, 2)
    assert str(sc.distribution(sympy.stats.Binomial("B", 5, sympy.Rational(1, 3)))) == "Binomial(n=5, p=1/3)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Gamma(2, 1)", "rate= or scale="),
        ("Normal(0, 2)", "sd= or var="),
        ("Gama(2, rate=1)", "did you mean Gamma"),
        ("Gaussian(0, sd=1)", "did you mean Normal"),
        ("Beta(1, 2, 3)", "takes 2 argument"),
        ("Beta(a=1, a=2)", "given a twice"),
        ("Beta(1)", "needs b="),
        ("Beta(alpha=1, b=1)", "no parameter 'alpha'"),
        ("Gamma(shape=1, rate=1, scale=1)", "not both"),
        ("Beta(-1, 1)", "needs a > 0, but a is -1"),
        ("Bernoulli(pi)", "needs p <= 1"),
        ("Normal(0, var=-1)", "needs var > 0"),
        ("Poisson(oo)", "must be finite"),
        ("Poisson(log(-1))", "undefined"),
        ("Binomial(2.5, 0.5)", "integer n"),
        ("Beta([1], 2)", "not a list"),
        ("Mixture([0.5, 0.6], [Beta(1, 1), Beta(2, 2)])", "sum to 1, not to 1.1"),
        ("Mixture([1], [Beta(1, 1), Beta(2, 2)])", "one weight for each part"),
        ("Categorical([p, q])", "sum to 1"),
        ("Categorical([2, -1])", "negative"),
        ("MultivariateNormal([0, 0], [[1, 2], [2, 1]])", "positive definite"),
        ("MultivariateNormal([0, 0], [[1, 0], [0.5, 1]])", "symmetric"),
        ("Density(x, x, 1, 0)", "1 < 0"),
        ("Density(x, x, -1, 2)", "negative"),
        ("Density(1/x, x, 0, 1)", "diverges"),
        ("Mass(1, k, 0.5, 3)", "integer"),
        ("", "expected a distribution"),
    ],
)
def test_messages_name_the_cause(text, message):
    with pytest.raises(sc.InputError, match=re.escape(message)):
        sc.distribution(text)


def test_letter_case_does_not_matter():
    assert sc.distribution("student_t(3, Loc=0, scale=1)") == sc.distribution("StudentT(3, 0, 1)")


def test_constructors():
    x = sympy.Symbol("x")
    law = sc.Mixture([1 / 3] * 3, [sc.Density(x, x, 0, 1), sc.Mass(1, "k", 1, 3), sc.PointMass(0.5)])
    assert sc.mean(law).expr == sympy.Rational(19, 18)


def test_reading_a_family_loads_neither_sympy_nor_the_prover():
    code = "import sys, symcons; symcons.distribution('Gamma(2, scale=3)'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "sympy" not in loaded and "symcons.prover" not in loaded


def test_a_sympy_variable_with_gaps_in_its_support_is_refused():
    x, k = sympy.Symbol("x"), sympy.Symbol("k", integer=True)
    apart = sympy.stats.ContinuousRV(x, sympy.S.Half, set=sympy.Interval(0, 1) + sympy.Interval(2, 3))
    even = sympy.stats.DiscreteRV(k, 3 / sympy.S(2) ** (k + 2), set=sympy.Range(0, sympy.oo, 2))
    for variable in (apart, even):
        with pytest.raises(sc.InputError, match="without gaps"):
            sc.distribution(variable)
