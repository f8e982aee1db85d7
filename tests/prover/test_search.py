import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

import symcons as sc
from proofs_check import check
from symcons.prover.assumptions import Assumptions
from symcons.results.rendering import as_latex

KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
UNIT_SQUARE = "0 < p < 1, 0 < q < 1"
OUT_OF_REACH = ("t-pinsker-quartic",)


def claims(file):
    lines = (Path(__file__).parent / file).read_text().splitlines()
    rows = [[cell.strip() for cell in f"{line}||".split("|")] for line in lines if not line.startswith("#")]
    return [pytest.param(*row[:4], id=row[0]) for row in rows if row[0] not in OUT_OF_REACH]


@pytest.mark.parametrize(("name", "claim", "given", "integers"), claims("literature.txt") + claims("kinds.txt"))
def test_claims_are_decided_with_certificates_and_can_be_told(name, claim, given, integers):
    verdict = sc.prove(claim, [text for text in given.split(";") if text], integers.split(), timeout=120)
    assert verdict.status == ("proved" if name.startswith("t") else "refuted")
    check(json.loads(json.dumps(verdict.certificate)))
    assert verdict.status in str(verdict).lower()


@pytest.mark.parametrize(
    ("claim", "given", "witness", "words"),
    [
        ("x/x == 1", [], {"x": "0"}, "x/x is undefined"),
        ("(97*x - 31)^2 > 0", [], {"x": "31/97"}, "The left side is 0 and the right side is 0."),
        ("(x^2 - 2)^2 > 0", ["x > 0"], {"x": "sqrt(2)"}, "x = sqrt(2)"),
        ("p*(1 - p) <= 1/4 - 1e-25", [], {"p": "1/2"}, "differ by about 1e-25"),
        ("x^3 <= 10^40*(1 + x^2)", [], {"x": "10**41"}, "about 1e123"),
        ("exp(1) < 2.7", [], {}, "about 2.718281828"),
    ],
)
def test_witnesses_are_exact_and_simple(claim, given, witness, words):
    verdict = sc.prove(claim, given, timeout=120)
    assert verdict.witness == witness
    assert words in " ".join(str(verdict).split())


def test_a_proof_reads_as_a_person_would_give_it():
    verdict = sc.prove(f"{KL} >= 2*(p - q)^2", UNIT_SQUARE, timeout=120)
    text = " ".join(str(verdict).split())
    assert "Both sides agree at q = p" in text
    assert "has the sign of q - p" in text
    assert r"\frac{(1 - 2 q)^2 (q - p)}{q (1 - q)}" in verdict.latex()


def test_verdicts_compile(pdflatex):
    statements = [("digamma(x_0) < log(x_0)", "x_0 > 0"), ("1/θ > 0", ()), ("x > 1", "1 < x < 0"), ("x != cos(x)", ())]
    pdflatex(as_latex([block for pair in statements for block in sc.prove(*pair, timeout=120).blocks()], True))


def test_cited_lemmas_are_listed():
    assert "Stirling's series" in sc.prove("digamma(x) < log(x)", "x > 0", timeout=120).lemmas
    assert sc.prove("log(x) < x", "x > 0", timeout=120).lemmas == ()


@pytest.mark.parametrize(
    "given", ["x > 2, x < 1", "x < y, y < z, z < x", "exp(x) < x", "0 < n < 1", "1 > 2", "x^2 < 0"]
)
def test_contradictory_hypotheses_prove_nothing(given):
    verdict = sc.prove("1 + 1 == 2", given, "n", timeout=120)
    assert (verdict.status, verdict.certificate) == ("unknown", None)
    assert "contradict" in verdict.reason


def test_unknown_says_where_it_stopped_and_what_was_tested():
    reason = sc.prove("(x^5 - x - 1)^2 > 0", timeout=120).reason
    assert "stopped at" in reason
    assert "points tested" in reason


def test_numbers_beyond_floats():
    assert sc.prove("x - E^1e400 >= 1", "x > 0", timeout=120).status == "refuted"


def test_e_is_a_variable_in_algebra():
    assert sc.prove("Abs(d + e) <= Abs(d) + Abs(e)", timeout=120).status == "proved"


def test_refute_never_proves():
    assert sc.refute("x^2 >= 0").status == "unknown"
    assert sc.refute("0 > 1", ["t == exp(-n)", "0 < u < t", "n > 1000"], ["n"], timeout=120).status == "refuted"


def test_the_time_limit_holds_in_threads():
    hard = f"{KL} >= 2*(p - q)^2 + 4*(p - q)^4/9"
    with ThreadPoolExecutor(3) as pool:
        stopped = pool.submit(sc.prove, hard, UNIT_SQUARE, timeout=0.01)
        others = [pool.submit(sc.prove, f"cosh(x) <= exp(x^2/{k})", timeout=120) for k in (2, 3)]
    assert "within 0.01 s" in stopped.result().reason
    assert [future.result().status for future in others] == ["proved", "refuted"]


def test_a_verdict_has_no_truth_value_and_pickles():
    verdict = sc.prove("0 <= x^2 < exp(x^2)", timeout=120)
    with pytest.raises(TypeError, match="status"):
        bool(verdict)
    assert str(pickle.loads(pickle.dumps(verdict))) == str(verdict)


def test_sympy_input_keeps_its_assumptions():
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", integer=True)
    certificate = sc.prove(sympy.log(x) <= x - 1 + n**2 - n, timeout=120).certificate
    assert (certificate["verdict"], certificate["given"], certificate["integers"]) == ("proved", ["x > 0"], ["n"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["e^x >= 1 + x"], "exp"),
        (["log(e) == 1"], "Euler"),
        (["(1 + 1/n)^n < e", ["n >= 1"]], "Euler"),
        (["2x > 0"], "product needs"),
        (["x + 1"], "relation"),
        (["x < oo"], "infinity"),
        (["x > 0", ["x >"]], "character"),
        (["x > 0", [], ["2"]], "variable"),
        (["x > 0", [], [], 0], "time limit"),
        ([True], "relation"),
        ([sympy.Symbol("pi") > 3], "rename"),
        ([sympy.Eq(sympy.Symbol("θ"), sympy.Symbol("theta"))], "rename"),
        ([sympy.Symbol("x") + sympy.Symbol("x", positive=True) > 0], "two different"),
        ([sympy.Symbol("k", even=True) ** 2 > sympy.Symbol("x")], "assumptions"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.prove(*arguments)


def test_assumptions_answer_sign_questions():
    known = Assumptions(["0 < p < 1, a, b > 0"])
    assert [known.sign(term) for term in ("a*(1 - p)/(a + b)", "log(p)", "a - b", "1/x^2")] == [">", "<", None, None]
    assert not known.imply("log(a) <= a - 1")
    assert known.imply("log(a) <= a - 1", effort=4)


@pytest.mark.parametrize(
    ("arguments", "holds_from", "fails_at"),
    [
        (["exp(-x/2) + exp(-3*x/8) <= exp(-x/4)"], "3.8497", "3.84969"),
        ([f"{KL} >= c*(p - q)^2", "c", UNIT_SQUARE], "2", "2.00001"),
        (["2^n >= n^2", None, "n >= 0", "n"], "4", "3"),
        (["x - sin(x) <= c*x^3", "c", "x > 0"], "1/6", "0.166666"),
    ],
)
def test_threshold(arguments, holds_from, fails_at):
    found = sc.threshold(*arguments, timeout=900)
    assert (found.holds_from, found.fails_at) == (Fraction(holds_from), Fraction(fails_at))
    assert (found.proof.status, found.refutation.status) == ("proved", "refuted")
    assert Fraction(found.to_json()["holds_from"]) == found.holds_from


@pytest.mark.parametrize(
    ("claim", "error", "cause"),
    [("x > c", sc.InputError, "parameter"), ("c^2 >= 0", sc.Undecided, "none"), ("c^2 < 1", sc.Undecided, "both ends")],
)
def test_threshold_declines(claim, error, cause):
    with pytest.raises(error, match=cause):
        sc.threshold(claim)
