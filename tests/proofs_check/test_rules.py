"""Each rule proves a true claim, and fails on the same claim once a hypothesis that it needs is gone."""

import pytest

from proofs_check import InvalidCertificate, check
from proofs_check.budget import metered
from proofs_check.regions import region
from proofs_check.replay import arguments_of
from proofs_check.rules import RULES, state
from proofs_check.scopes import Scope
from symcons.prover.proofs import Prover, as_json
from symcons.prover.statements import read_statement


def end(point, order=0):
    return {"point": point, "order": order}


def monotone(point, order=0, side=">=", value=">=", slope=">="):
    return {"rule": "monotone", "name": "x", "end": end(point, order), "side": side, "value": value, "slope": slope}


def concave(low, high, weight="1", strict=False):
    return {"rule": "concave", "name": "x", "low": end(low), "high": end(high), "weight": weight, "strict": strict}


def induction(name, point, order, side):
    return {"rule": "induction", "name": name, "end": end(point, order), "side": side, "value": ">=", "step": ">="}


def increasing(left, function, power=0):
    return {"rule": "increasing", "left": left, "function": function, "power": power}


TANGENT = {"rule": "instance", "claim": "u^2 >= u", "given": ["u >= 1"], "names": ["u"], "values": ["x*y"]}
SUM = {"rule": "combination", "products": [["x >= 0"], ["y >= 0"]]}
SUBDIVISION = {"rule": "subdivision", "order": 2, "pieces": 200}

# The step, then a claim and hypotheses for which it works, then some for which it must not.
CASES = [
    ({"rule": "evident"}, "x*y >= 0", "x >= 0, y >= 0", "x*y >= 0", "x >= 0"),
    ({"rule": "evident"}, "x > 0", "x > 0", "x > 0", "x >= 0"),
    ({"rule": "evident"}, "n >= 1", "n > 0", "x >= 1", "x > 0"),
    ({"rule": "evident"}, "sqrt(x^2) == x", "x >= 0", "sqrt(x^2) == x", "x >= -1"),
    ({"rule": "evident"}, "sin(x) > 0", "0 < x < pi", "sin(x) > 0", "0 < x <= pi"),
    ({"rule": "evident"}, "x > 0", "Abs(2*x - 1) < 1", "x > 0", "Abs(2*x - 1) <= 1"),
    ({"rule": "have", "fact": "x > 1"}, "log(x) > 0", "x^3 > 1", "log(x) > 0", "x^3 >= 1"),
    ({"rule": "cases", "term": "x", "ops": [">", "<"]}, "x^2 > 0", "x != 0", "x^2 > 0", "y > 0"),
    ({"rule": "cases", "term": "1/x", "ops": [">", "<"]}, "x^2 > 0", "x != 0", "x^2 > 0", "y > 0"),
    ({"rule": "contradiction", "index": 0}, "y > 0", "x < 1, exp(x) < x", "y > 0", "x < 1, exp(x) > x"),
    ({"rule": "factors", "ops": [">=", ">="]}, "x*y >= 0", "x >= 0, y >= 0", "x*y > 0", "x >= 0, y >= 0"),
    (SUM, "x + y >= 0", "x, y >= 0", "x - y >= 0", "x, y >= 0"),
    (SUM, "x + y >= 0", "x, y >= 0", "x + y >= 0", "x >= 0"),
    (increasing("x", "power", 2), "x >= y", "x^2 >= y^2, x, y >= 0", "x >= y", "x^2 >= y^2, y >= 0"),
    (increasing("x", "log"), "x >= y", "x >= y > 0", "x >= y", "0 > y >= x"),
    ({"rule": "angles", "parts": 1}, "sin(2*x) == 2*sin(x)*cos(x)", "x > 0", "sin(2*x) == 2*sin(x)", "x > 0"),
    ({"rule": "eliminate", "name": "x", "value": "1"}, "x^2 == 1", "x == 1", "x^2 == 1", "x >= 1"),
    ({"rule": "define", "name": "t", "value": "1"}, "x^2 >= 0", "x > 0", "t == 1", "x > 0"),
    ({"rule": "define", "name": "t", "value": "1/x"}, "x != 0", "x > 0", "x != 0", "x >= 0"),
    (TANGENT, "x^2*y^2 >= x*y", "x*y >= 1", "x^2*y^2 >= x*y", "x*y >= 0"),
    (monotone("0"), "x >= sin(x)", "x >= 0", "x >= sin(x)", "x >= -1"),
    (monotone("0", value=">"), "1 + x > sin(x)", "x >= 0", "x > sin(x)", "x >= 0"),
    (monotone("0", slope=">"), "exp(x) >= 1", "x >= 0", "exp(x) > 1", "x >= 0"),
    (monotone("-1"), "1 - 1/x >= 0", "-1 <= x < 0", "-1/x >= 0", "x >= 1"),  # across a pole
    (monotone("0"), "x >= 0", "x >= 0", "x/2 - floor(x) >= 0", "x >= 0"),  # across a jump
    (monotone(None, 2, "<", slope="<="), "1/x >= 0", "x > 0", "1/x - 1 >= 0", "x > 0"),
    (monotone("0", 2, ">"), "x - sin(x) >= 0", "x > 0", "log(x) >= 0", "x > 0"),  # an infinite limit
    (concave("0", "1"), "x - x^2 >= 0", "0 <= x <= 1", "x - x^2 >= 0", "0 <= x <= 2"),
    (concave("0", "1", strict=True), "x - x^2 > 0", "0 < x < 1", "x - x^2 > 0", "0 <= x < 1"),
    (concave("0", "1", weight="y"), "x - x^2 >= 0", "0 <= x <= 1, y > 0", "x^2 - x >= 0", "0 <= x <= 1, y < 0"),
    (induction("n", "0", 0, ">="), "n^2 >= n", "n >= 0", "n^2 >= 2*n", "n >= 0"),
    (induction("x", "0", 0, ">="), None, None, "x^2 >= x", "x >= 0"),  # not an integer
    (induction("x", None, 2, "<"), "log(x) >= digamma(x)", "x > 0", "log(x) >= digamma(x) + 1/100", "x > 0"),
    ({"rule": "sturm"}, "x^3 - x + 1 > 0", "x >= -1", "x^3 - x + 1 > 0", "x >= -2"),
    ({"rule": "sturm"}, "x^3 - x > 0", "x > 1", "x^3 - x > 0", "x >= 1"),
    ({"rule": "sturm"}, "x^4 + x + 1 > 0", "x < 9", "(x^2 - 2)^2 > 0", "x < 9"),
    (SUBDIVISION, "exp(x) > 2.7*x", "0 <= x <= 2", "exp(x) > 2.72*x", "0 <= x <= 2"),
    (SUBDIVISION, "cos(x) + 2 > x", "0 <= x <= 1", "cos(x) + 2 > x", "0 <= x"),
    (SUBDIVISION, "Abs(x) > 1/100", "1/50 <= x <= 1", "Abs(x) > 1/100", "-1/50 <= x <= 1"),  # across a corner
]  # fmt: skip


def works(step, claim, given):
    """Apply the step to the claim, let the search do the rest, and replay the whole."""
    statement = read_statement(claim, [given], ["n"])
    scope = Scope(region(statement.integers))
    try:
        with metered(400_000) as meter:
            state(scope, statement.claim, statement.given)
            *conditions, goal = scope.premises
            inner = Scope(goal.region)
            RULES[step["rule"]](goal, inner, **arguments_of(step))
            found = Prover(meter).prove(conditions + inner.premises, 6)
        if found is None:
            return False
        premises = [*found[: len(conditions)], step | {"premises": found[len(conditions) :]}]
        check(statement.certificate("proved", as_json({"rule": "state", "premises": premises})))
    except InvalidCertificate:
        return False
    return True


@pytest.mark.parametrize(("step", "claim", "given", "false_claim", "weaker"), CASES)
def test_rule_needs_its_side_conditions(step, claim, given, false_claim, weaker):
    assert claim is None or works(step, claim, given)
    assert not works(step, false_claim, weaker)


def test_every_rule_is_covered():
    assert {case[0]["rule"] for case in CASES} == set(RULES)
