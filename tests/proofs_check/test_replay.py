import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from proofs_check import InvalidCertificate, check
from proofs_check.rules import RULES
from proofs_check.syntax import ReadError, read_hypotheses
from symcons.notation.text import show
from symcons.prover.search import refute

HERE = Path(__file__).parent
# Never regenerate these: they stand for the certificates that users have saved.
STORED = [json.loads(line) for line in (HERE / "format_1.jsonl").read_text().splitlines()]
EVALUATE = {"rule": "evaluate"}
EVIDENT = {"rule": "state", "premises": [{"rule": "evident"}]}


def certificate(claim, given=(), proof=EVIDENT, verdict="proved", integers=()):
    return {"format": 1, "claim": claim, "given": [*given], "integers": [*integers], "verdict": verdict, "proof": proof}


def refutation(claim, given=(), integers=(), **witness):
    return certificate(claim, given, {"witness": witness}, "refuted", integers)


def places(data, path=()):
    yield path
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, child in children:
        yield from places(child, (*path, key))


def at(data, path):
    return at(data[path[0]], path[1:]) if path else data


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["claim"][:30])
def test_stored_certificates_stay_valid(stored):
    check(stored)
    with pytest.raises(InvalidCertificate):
        check(stored | {"verdict": "refuted" if stored["verdict"] == "proved" else "proved"})


def test_each_rule_has_a_stored_certificate():
    used = {at(stored, path) for stored in STORED for path in places(stored) if path[-1:] == ("rule",)}
    assert used == {*RULES, "state", "evaluate"}


EDITS = [(">=", ">"), ("<=", "<"), (">", "<"), ("<", ">"), ("1", "2"), ("2", "3"), ("0", "-1"), ("+", "-"), ("x", "y")]
JUNK = [None, True, -1, 0, 10**9, 1.5, "", "x", "1/0", ">=", [], {}, [[]], {"rule": "evident"}]


@settings(max_examples=400)
@given(st.data())
def test_a_mutated_certificate_is_rejected_or_still_true(data):
    mutant = copy.deepcopy(data.draw(st.sampled_from(STORED)))
    stated = [path for path in places(mutant) if path[:1] in [("claim",), ("given",)]]
    for choices in (stated, list(places(mutant))[1:])[data.draw(st.integers(0, 1)) :][: data.draw(st.integers(1, 2))]:
        *path, key = data.draw(st.sampled_from([path for path in choices if path in places(mutant)]))
        old = at(mutant, path)[key]
        edits = [old.replace(a, b, 1) for a, b in EDITS if a in old] if isinstance(old, str) else []
        at(mutant, path)[key] = copy.deepcopy(data.draw(st.sampled_from(edits * 3 + JUNK)))
    try:
        check(mutant)
    except InvalidCertificate:
        return
    found = refute(mutant["claim"], mutant["given"], mutant["integers"], timeout=60)
    assert (found.status == "refuted") == (mutant["verdict"] == "refuted")


@pytest.mark.parametrize(
    "valid",
    [
        refutation("x/x == 1", x="0"),
        refutation("(x^2 - 2)^2 > 0", x="sqrt(2)"),
        refutation("x*log(x) > -1/E", ["x > 0"], x="1/E"),
        refutation("x^(1/3) == x^(1/3)", x="-8"),
        refutation("0^x == 0", ["x >= 0"], x="0"),
        refutation("gamma(x) == gamma(x)", x="-3"),
        refutation("tan(x) == tan(x)", x="pi/2"),
        certificate("9^9^9 > 10^100", proof=EVALUATE),
        certificate("binomial(3, 5) == 0^0 + (-1)^3", proof=EVALUATE),
        certificate("x > 0", ["log(x) < 5"]),
    ],
    ids=lambda valid: valid["claim"],
)
def test_domains(valid):
    check(valid)


def nested(depth):
    proof = {"rule": "evident"}
    for _ in range(depth):
        proof = {"rule": "cases", "term": "1", "ops": [">"], "premises": [proof]}
    return {"rule": "state", "premises": [proof]}


INVALID = {
    "not an object": [],
    "no keys": {},
    "another format": certificate("1 > 0") | {"format": 2},
    "a hole": certificate("x/x == 1"),
    "a hole under a zero": certificate("0*log(x) == 0"),
    "a power's domain is not assumed": certificate("x >= 0", ["x^y > 0"]),
    "a pole's side is not assumed": certificate("x > 0", ["gamma(x) > 0"]),
    "witness outside the hypotheses": refutation("x > 1", ["x > 2"], x="0"),
    "witness with an undefined hypothesis": refutation("x > 1", ["1/x != 7"], x="0"),
    "witness not an integer": refutation("n^2 >= n", integers=["n"], n="1/2"),
    "witness undefined": refutation("x == x", x="1/0"),
    "witness missing": refutation("x > y", x="0"),
    "witness circular": refutation("x > 0", x="x"),
    "evaluation with variables": certificate("x > 0", proof=EVALUATE),
    "code": certificate("__import__('os').system('true') == 0"),
    "deep text": certificate("(" * 5000 + "x" + ")" * 5000 + " > 0"),
    "long text": certificate("x + " * 100_000 + "x > 0"),
    "many hypotheses": certificate("x > 0", [f"x + y{k} > {k}" for k in range(1500)]),
    "deep proof": certificate("1 > 0", proof=nested(500)),
    "a tower": certificate("9^9^9^9^9^9 < 2", proof=EVALUATE),
    "a tower of a variable": certificate("(x + 1)^9^9^9 < 2"),
    "a large expansion": certificate("(a + b + c + d + x + y + 1)^60 > 0"),
    "doubling": certificate("Max(" * 30 + "x" + "".join(f", y{k})" for k in range(30)) + " > 0"),
    "long numerals": certificate("+".join(["1e19999"] * 12_000) + " > 0"),
    "many denominators": certificate("+".join(f"x{k}/(10^9999 + {k})" for k in range(400)) + " > 0"),
    "a sum of fractions": certificate("+".join(f"1/(10^9999 + {k})" for k in range(2000)) + " < 0", proof=EVALUATE),
    "a slow Bessel function": certificate("besseli(999999 + 1/3, 999999) < 0", proof=EVALUATE),
    "a long Sturm sequence": certificate(
        "+".join(f"{k**k % 2**28}*x^{k}" for k in range(101)) + " > 0",
        proof=EVIDENT | {"premises": [{"rule": "sturm"}]}
    ),
    "a huge witness": refutation("sin(x) < 2", x="10^10^10"),
    "slow functions": certificate("zeta(3) + trigamma(pi) == zeta(3) + trigamma(pi + 1e-9999)", proof=EVALUATE),
}  # fmt: skip


@pytest.mark.parametrize("name", INVALID)
def test_invalid(name):
    with pytest.raises(InvalidCertificate):
        check(INVALID[name])


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("0 < p < 1, n >= 1", ["0 < p", "p < 1", "n >= 1"]),
        ("a, b > 0 and c != 1", ["a > 0", "b > 0", "c != 1"]),
        ("-oo < x < inf, 1 <= n < oo", ["1 <= n"]),
        ("Min(a, b) > 0", ["Min(a, b) > 0"]),
    ],
)
def test_hypotheses_as_people_type_them(text, links):
    assert list(map(show, read_hypotheses(text))) == links


@pytest.mark.parametrize(
    "text", ["x > oo", "x == oo", "0 < p, q < 1", "x > 0,", "p < 0,5, x > 0", "x", "x < oo + 1", "1/x < oo"]
)
def test_hypotheses_that_are_refused(text):
    with pytest.raises(ReadError):
        read_hypotheses(text)


def test_the_command_needs_neither_sympy_nor_symcons(tmp_path):
    files = {"good": json.dumps(STORED[0]), "bad": json.dumps(certificate("x > 0")), "broken": "[" * 100_000}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for names, status in [(["good"], 0), (["good", "bad"], 1), (["broken"], 2), (["absent"], 2)]:
        command = [sys.executable, "-O", "-X", "importtime", "-m", "proofs_check", *names]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == status
        assert not any(word in done.stderr for word in ("Traceback", " sympy", " symcons"))
