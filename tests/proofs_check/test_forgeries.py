"""Attempts to have a false claim accepted. Each forgery is a sound-looking argument with one classical gap."""

import pytest
import sympy

from proofs_check import InvalidCertificate, check
from proofs_check.budget import OutOfWork
from proofs_check.regions import region
from proofs_check.replay import arguments_of
from proofs_check.rules import RULES, state
from proofs_check.scopes import Scope
from proofs_check.syntax import read_hypotheses, read_relations
from symcons.errors import InputError
from symcons.prover.search import prove

EVIDENT = {"rule": "evident"}


def certificate(claim, given, proof, verdict="proved"):
    statement = {"claim": claim, "given": [given] * bool(given), "integers": ["n"]}
    return {"format": 1, **statement, "verdict": verdict, "proof": proof}


def filled(goal, step):
    """The step with as many premises as the checker asks for, so that no forgery fails on a mere count."""
    scope = Scope(goal.region)
    RULES[step["rule"]](goal, scope, **arguments_of(step))
    return {**step, "premises": [EVIDENT] * len(scope.premises)}


def replay(claim, given, step=EVIDENT):
    """Check the claim by one step, with every side condition and premise called evident."""
    scope = Scope(region(["n"]))
    state(scope, read_relations(claim), read_hypotheses(given) if given else [])
    premises = [EVIDENT] * (len(scope.premises) - 1) + [filled(scope.premises[-1], step)]
    check(certificate(claim, given, {"rule": "state", "premises": premises}))


def monotone(point, side, value, slope, order=0, name="x"):
    end = {"point": point, "order": order}
    return {"rule": "monotone", "name": name, "end": end, "side": side, "value": value, "slope": slope}


def induction(name, point, side, value, step, order=0):
    end = {"point": point, "order": order}
    return {"rule": "induction", "name": name, "end": end, "side": side, "value": value, "step": step}


@pytest.mark.parametrize(
    ("claim", "enough", "too_little"),
    [
        ("x/x == 1", "x != 0", ""),
        ("0*log(x) == 0", "x > 0", "x >= 0"),
        ("sqrt(x)^2 == x", "x >= 0", "x >= -1"),
        ("exp(log(x)) == x", "x > 0", "x >= 0"),
        ("log(x^2) == 2*log(x)", "x > 0", "x != 0"),
        ("sqrt(x*y) == sqrt(x)*sqrt(y)", "x >= 0, y >= 0", "x*y >= 0"),
        ("(x^3)^(1/3) == x", "x >= 0", ""),
        ("0^x == 0", "x > 0", "x >= 0"),
        ("x^n > 0", "x > 0", "x != 0"),
        ("x^y*x^(-y) == 1", "x > 0", "x >= 0, y >= 0"),
        ("gamma(x + 1) == x*gamma(x)", "x > 0", "x > -1"),
        ("tan(x)*cos(x) == sin(x)", "0 < x < 1", "0 < x < 2"),
        ("sin(asin(x)) == x", "-1 <= x <= 1", "-1 <= x <= 2"),
        ("floor(x) == 0", "0 <= x < 1", "0 <= x <= 1"),
        ("x < 2", "Abs(1 - 2*x) < 3", "Abs(1 - 2*x) <= 3"),
        ("zeta(x) > 1", "x > 1", "x > 0, x != 1"),
        ("polygamma(2, x) < 0", "x > 0", "-1 < x < 0"),
        ("x >= 0", "x^(1/2) >= 0", "x^n >= 0"),
        ("x > 0", "x*y > 0, y >= 0", "x*y >= 0, y >= 0"),
    ],
)
def test_the_normal_form_forgets_no_condition(claim, enough, too_little):
    replay(claim, enough)
    with pytest.raises(InvalidCertificate):
        replay(claim, too_little)


@pytest.mark.parametrize(
    ("step", "true", "false"),
    [
        pytest.param(
            monotone("1", "<=", "==", "=="),
            ("atan(x) + atan(1/x) == pi/2", "0 < x <= 1"),
            ("atan(x) + atan(1/x) == pi/2", "x <= 1, x != 0"),
            id="a zero derivative on both sides of a jump",
        ),
        pytest.param(
            monotone("1", "<=", "==", "=="),
            ("Abs(x)/x == 1", "0 < x <= 1"),
            ("Abs(x)/x == 1", "x <= 1, x != 0"),
            id="a sign as a constant",
        ),
        pytest.param(
            monotone("0", ">=", ">=", ">=", name="n"),
            ("n^2 >= 0", "n >= 0"),
            ("(-1)^n >= 0", "n >= 0"),
            id="a parity as a constant",
        ),
        pytest.param(
            monotone("0", ">=", ">=", ">="),
            ("x^2*y >= 0", "x >= 0, y >= 0"),
            ("x^2 - x >= 0", "x >= 1/2"),
            id="a hypothesis kept on the way to the end",
        ),
        pytest.param(
            monotone(None, "<", ">=", "<=", order=2),
            ("exp(-y*x) + 1 >= 1", "y > 0"),
            ("1 - 2*exp(-y*x) >= 0", "y == 0"),
            id="a limit that depends on a parameter's sign",
        ),
        pytest.param(
            induction("n", "0", ">=", "==", "=="),
            ("floor(n) == n", "n >= 0"),
            ("floor(n/2) == 0", "n >= 0"),
            id="a step that is zero only at the start",
        ),
        pytest.param(
            induction("x", None, "<", ">=", ">=", order=2),
            ("1/x >= 0", "x > 0"),
            ("sin(2*pi*x) >= 0", "x > 0"),
            id="a periodic function with a limit along the integers",
        ),
        pytest.param(
            {"rule": "instance", "claim": "n >= 1", "given": ["n > 0"], "names": ["n"], "values": ["x"]},
            None,
            ("x >= 1", "x > 0"),
            id="a lemma that borrows the name of an integer",
        ),
        pytest.param(
            {"rule": "define", "name": "n", "value": "1/2"},
            None,
            ("x > 0", ""),
            id="an integer defined as a half",
        ),
        pytest.param(
            {"rule": "subdivision", "order": 3, "pieces": 100},
            ("x + 1/x > 1", "1/2 <= x <= 2"),
            ("Abs(x - 1/3) > 0", "0 <= x <= 1"),
            id="a Taylor form across a kink",
        ),
        pytest.param(
            {"rule": "sturm"},
            ("x^2 - 2*x + 1 > 0", "x > 1"),
            ("x^2 - 2*x + 1 > 0", "x >= 0"),
            id="a double root, where the sign does not change",
        ),
    ],
)
def test_a_step_with_a_gap_is_rejected(step, true, false):
    if true:
        replay(*true, step)
    with pytest.raises(InvalidCertificate):
        replay(*false, step)


@pytest.mark.parametrize(
    ("claim", "given", "witness"),
    [
        ("x > 0", "log(x) <= 1", {"x": "-1"}),
        ("x > 0", "log(x) < oo", {"x": "-1"}),
        ("x^2 >= 0", "", {"x": "sqrt(-1)"}),
        ("n^2 >= n", "", {"n": "1/2"}),
        ("n^2 >= n", "", {"n": "1 - exp(-1000)"}),
        ("x^0 == 1", "", {"x": "0"}),
        ("x^n != 0", "x < 0", {"x": "-2", "n": "log(8)/log(2)"}),
        ("sqrt(x) >= 0", "", {"x": "sin(pi)"}),
        ("exp(x) > 0", "", {"x": "-10^100"}),
    ],
)
def test_a_witness_that_is_none_is_rejected(claim, given, witness):
    with pytest.raises(InvalidCertificate):
        check(certificate(claim, given, {"witness": witness}, "refuted"))


x, k, z = sympy.Symbol("x"), sympy.Symbol("k", even=True), sympy.Symbol("z", imaginary=True)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (sympy.Symbol("pi") > 3, []),
        (sympy.Symbol("E") > 0, []),
        (sympy.Symbol("x-x+1") > 0, []),
        (sympy.Eq(sympy.Dummy("x"), sympy.Dummy("x")), []),
        (sympy.Eq(sympy.Symbol("θ"), sympy.Symbol("theta")), []),
        (x + sympy.Symbol("x", positive=True) > 0, []),
        (z**2 + x**2 >= 0, []),
        (k**2 + 1 > 2 * k, []),
        ("p*q < 1", ["0 < p, q < 1"]),
        ("p < 0", ["p < 0,5, x > 0"]),
        ("n > 10", ["n >= 1,500, x > 0"]),
        ("log(e) == 1", []),
    ],
    ids=str,
)
def test_a_statement_that_would_be_misread_is_refused(claim, given):
    with pytest.raises(InputError):
        prove(claim, given)


def test_a_sum_of_vast_numbers_is_refused_before_it_is_added():
    claim = "+".join(f"1/(1e19000 + {2 * i + 1})" for i in range(2000)) + " > 0"
    with pytest.raises(InvalidCertificate, match="digits"):
        check(certificate(claim, "", {"rule": "evaluate"}))


def test_a_vast_product_is_refused_before_it_is_formed():
    factor = "(" + "+".join(f"x^{k}" for k in range(400)) + ")"
    with pytest.raises(InvalidCertificate, match="too many terms"):
        check(certificate(f"{factor}*{factor} >= 0", "", {"rule": "state", "premises": [EVIDENT]}))


def test_vast_powers_count_as_work():
    claim = "+".join(f"1/(10^19000 + {2 * i + 1})" for i in range(2000)) + " > 0"
    with pytest.raises(OutOfWork):
        check(certificate(claim, "", {"rule": "evaluate"}))
