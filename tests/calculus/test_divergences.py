import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import mpmath
import pytest
import sympy

import symcons as sc

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "divergences.jsonl").read_text().splitlines()]
HYPOTHESIS = {"positive": "{} > 0", "nonnegative": "{} >= 0", "integer": "{} >= 1"}
PARAMETER = r"\ba\b"
PATIENT = 120


def substituted(formula, **values):
    point = {sympy.Symbol(name): sympy.Rational(value) for name, value in values.items()}
    return formula.expr.subs(point, simultaneous=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_tabulated_values(case):
    kinds = case["symbols"]
    formula = getattr(sc, case["kind"])(
        *(case[key] for key in ("p", "q", "order") if key in case),
        given=[HYPOTHESIS[kind].format(name) for name, kind in kinds.items() if kind in HYPOTHESIS],
        integers=[name for name, kind in kinds.items() if kind == "integer"],
        timeout=PATIENT,
    )
    for point in case["points"]:
        value = formula.at(point["at"], digits=22)
        if point["value"] == "oo":
            assert value == float("inf")
        else:
            with mpmath.workdps(40):
                assert mpmath.almosteq(value.mid, mpmath.mpf(point["value"]), 1e-20, 1e-45)


@pytest.mark.parametrize("kind", ["kl", "hellinger2"])
def test_a_sample_of_the_sweep_has_no_wrong_value(kind):
    command = [sys.executable, HERE / "sweep.py", kind, "--pairs", "30", "--points", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "'right'" in done.stdout and "'closed form'" in done.stdout


@pytest.mark.parametrize(
    ("p", "q", "text"),
    [
        ("Normal(m1, sd=s1)", "Normal(m2, sd=s2)", "log(s2/s1) + (s1^2 + (m1 - m2)^2)/(2*s2^2) - 1/2"),
        ("Bernoulli(p)", "Bernoulli(q)", "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"),
        ("Beta(a, b)", "Beta(c, d)", "log(beta(c, d)/beta(a, b))"),
        ("Gamma(a, rate=b)", "Gamma(c, rate=d)", "(a - c)*digamma(a)"),
    ],
)
def test_formulas_read_as_in_the_textbook(p, q, text):
    assert text in str(sc.kl(p, q, timeout=PATIENT)).splitlines()[0]


def test_every_boundary_has_a_value_under_substitution():
    formula = sc.kl("Binomial(n, p)", "Binomial(n, q)", timeout=PATIENT)
    table = {(0, 0): 0, (1, 1): 0, (0, 1): sympy.oo, ("1/2", 0): sympy.oo, (1, "1/2"): 3 * sympy.log(2)}
    assert {key: substituted(formula, n=3, p=key[0], q=key[1]) for key in table} == table
    assert substituted(formula, n=0, p="1/2", q=0) == 0


def test_a_removable_singularity_has_its_own_branch():
    formula = sc.hellinger2("Laplace(0, a)", "Laplace(1, b)", timeout=PATIENT)
    assert float(substituted(formula, a=1, b=1)) == pytest.approx(float(formula.at(a=1, b="1 + 1e-20")))


def test_an_integer_between_two_bounds_is_pinned_down():
    formula = sc.hellinger2("Bernoulli(p)", "Binomial(n, q)", given="n >= 1", timeout=PATIENT)
    assert substituted(formula, n=1, p="1/4", q=1) == sympy.S.Half


def test_semicircles_of_different_widths():
    formula = sc.kl(*(f"Density(sqrt({r}^2 - x^2), x, -{r}, {r})" for r in "ab"), given="a, b > 0", timeout=PATIENT)
    wanted = mpmath.quad(lambda x: (1 - x * x) ** 0.5 * mpmath.log(16 * (1 - x * x) / (4 - x * x)), [-1, 1]) / mpmath.pi
    assert (float(formula.at(a=1, b=2)), formula.at(a=2, b=1)) == (pytest.approx(float(wanted)), float("inf"))


def test_a_symbolic_order_covers_kl_and_divergence():
    formula = sc.renyi("Exponential(rate=a)", "Exponential(rate=b)", "r", timeout=PATIENT)
    assert substituted(formula, a=1, b=2, r=1) == 1 - sympy.log(2)
    assert substituted(formula, a=1, b=2, r=2) == sympy.oo
    assert float(formula.at(a=1, b=2, r="1/2")) == pytest.approx(-2 * mpmath.log(2 * mpmath.sqrt(2) / 3))


@pytest.mark.parametrize(
    ("density", "ends"),
    [
        ("a*exp(x + a - a*exp(x))", (0, "oo")),
        ("exp(-a/(2*x))/x^(3/2)", (0, "oo")),
        ("exp(-Abs(x)^a)", ("-oo", "oo")),
        ("x/(1 + x^2)^(a + 1)", (0, "oo")),
        ("2*a*(1 - x)*(x*(2 - x))^(a - 1)", (0, 1)),
        ("sin(x)^a", (0, "pi")),
        ("x*exp(-a*x)", (0, 1)),
        ("exp(-a*Abs(log(x)))/x", (0, "oo")),
        ("1/(a^2 + x^2)", (0, "oo")),
        ("1/(a^2 + x^2)^2", ("-oo", "oo")),
        ("1 + a + a*cos(x)", ("-pi", "pi")),
        ("1/(1 + a + a*sin(x))", (0, "2*pi")),
    ],
)
def test_typed_densities_against_mpmath(density, ends):
    laws = [f"Density({re.sub(PARAMETER, name, density)}, x, {ends[0]}, {ends[1]})" for name in "uv"]
    formula = sc.kl(*laws, given="u, v > 0", timeout=PATIENT)
    x = sympy.Symbol("x")
    p, q = (sympy.lambdify(x, sympy.sympify(density).subs("a", a), "mpmath") for a in (2, 3))
    low, high = (float(sympy.sympify(end)) for end in ends)
    cuts = [low, *(c for c in (-30, 0, 1, 5, 30) if low < c < high), 30 if "exp(x)" in density else high]
    first, second = mpmath.quad(p, cuts), mpmath.quad(q, cuts)
    wanted = mpmath.quad(lambda x: p(x) * mpmath.log(p(x) * second / (q(x) * first)), cuts) / first
    assert float(formula.at(u=2, v=3)) == pytest.approx(float(wanted), rel=1e-6)


def test_large_numbers_are_not_spelled_out():
    formula = sc.kl("Beta(300001, 700001)", "Beta(1/1000, 70)", timeout=PATIENT)
    assert len(str(formula.expr)) < 300
    general = sc.kl("Beta(a, b)", "Beta(c, d)", timeout=PATIENT).at(a=300001, b=700001, c="1/1000", d=70)
    assert formula.at().ball.overlaps(general.ball)


def test_numbers_without_a_closed_form_give_an_enclosure():
    formula = sc.kl("StudentT(4, 0, 1)", "StudentT(5, 1, 1)", timeout=PATIENT)
    assert formula.expr.has(sympy.Integral) and "No closed form" in str(formula)

    def t(df, x):
        return (1 + x * x / df) ** (-(df + 1) / 2) / (mpmath.sqrt(df) * mpmath.beta(df / 2, 0.5))

    wanted = mpmath.quad(lambda x: t(4, x) * mpmath.log(t(4, x) / t(5, x - 1)), [-mpmath.inf, 0, mpmath.inf])
    assert float(formula) == pytest.approx(float(wanted), rel=1e-10)


def test_symbols_without_a_closed_form_are_declined():
    with pytest.raises(sc.Undecided, match="no closed form"):
        sc.kl("Normal(m, sd=s)", "Logistic(0, 1)", timeout=PATIENT)


def test_a_wrong_rule_is_caught_by_quadrature(monkeypatch):
    from symcons.calculus.kernels import integrals

    right = integrals.gamma_kernel
    monkeypatch.setitem(integrals.RULES, "gamma", lambda term: (value := right(term)) and value * 1001 / 1000)
    for p in ("Gamma(a, rate=b)", "Gamma(0.001, rate=1e6)"):
        with pytest.raises(sc.Undecided, match="withheld"):
            sc.kl(p, "Exponential(rate=c)", timeout=PATIENT)


def test_a_false_divergence_is_caught_by_quadrature(monkeypatch):
    monkeypatch.setattr("symcons.calculus.kernels.engine.divergence", lambda *_: sympy.oo)
    with pytest.raises(sc.Undecided, match="withheld"):
        sc.kl("Gamma(a, rate=b)", "Exponential(rate=c)", timeout=PATIENT)


def test_atoms_and_densities_are_told_apart():
    slab = "Mixture([w, 1 - w], [PointMass(0), Normal(0, sd=1)])"
    formula = sc.kl("Normal(0, sd=1)", slab, timeout=PATIENT)
    assert (substituted(formula, w="1/2"), substituted(formula, w=1)) == (sympy.log(2), sympy.oo)
    assert sc.hellinger2("Poisson(1)", "Exponential(rate=1)").expr == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sc.kl("Dirichlet([1, 2])", "Beta(1, 2)"), "same space"),
        (lambda: sc.renyi("Beta(1, 2)", "Beta(2, 1)", -1), "order must be positive"),
        (lambda: sc.kl("Normal(0, sd=s)", "Normal(0, sd=1)", given="s < 0"), "s < 0"),
        (lambda: sc.entropy("Density(x^a, x, 0, oo)"), "not integrable"),
        (lambda: sc.entropy("Density(x - 1, x, 0, 3)"), "negative"),
        (lambda: sc.mean("Density((100 - x)*exp(-a*x), x, 0, oo)", given="a > 1"), "negative towards oo"),
    ],
)
def test_bad_questions_are_refused(call, message):
    with pytest.raises(sc.InputError, match=message):
        call()


def test_the_derivation_is_shown_and_typeset(pdflatex):
    formula = sc.kl("Gamma(a, rate=b)", "Weibull(shape=k, scale=s)", timeout=PATIENT)
    assert any("gamma kernel" in row.reason for row in formula.steps)
    assert str(pickle.loads(pickle.dumps(formula))) == str(formula)
    pdflatex(formula.latex(standalone=True))
    pdflatex(sc.kl("Bernoulli(p)", "Bernoulli(q)", timeout=PATIENT).latex(standalone=True))


def test_the_steps_name_both_densities_and_the_case_that_they_take():
    steps = str(sc.kl("Laplace(a, 1)", "Laplace(b, 2)", timeout=PATIENT))
    assert "a > b" in steps and "q1(x) :=" in steps and "log(p1(x)/q1(x)) =" in steps
    assert "binomial series" in str(sc.kl("Binomial(n, p)", "Binomial(n, q)", timeout=PATIENT))


def test_parameters_that_make_a_typed_density_negative_are_left_out():
    formula = sc.mean("Density(1 + r*x, x, -1, 1)", timeout=PATIENT)
    assert float(formula.at(r=-1)) == pytest.approx(-1 / 3)
    with pytest.raises(sc.InputError, match="needs r <= 1"):
        formula.at(r=2)


@pytest.mark.parametrize("order", [2, "a"])
@pytest.mark.parametrize("simultaneous", [True, False])
def test_substitution_on_an_edge_where_other_branches_are_undefined(order, simultaneous):
    formula = sc.renyi("Geometric(p)", "NegativeBinomial(r, q)" if order == 2 else "Geometric(q)", order)
    point = dict(zip(sympy.symbols("a p q r"), (2, 1, 1, 3)))
    assert formula.expr.subs(point, simultaneous=simultaneous) == 0


def test_substitution_survives_the_branches_that_do_not_apply():
    formula = sc.renyi("Gamma(a, rate=b)", "Laplace(m, s)", 2)
    for m in (-1, 1):
        point = {sympy.Symbol(name): sympy.Rational(sevenths, 7) for name, sevenths in zip("abms", (27, 16, m, 8))}
        numeric = sc.renyi("Gamma(27/7, rate=16/7)", f"Laplace({m}/7, 8/7)", 2)
        assert float(formula.expr.subs(point, simultaneous=True)) == pytest.approx(float(numeric))
