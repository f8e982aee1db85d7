import json

import pytest

import proofs_check
import symcons as sc


@pytest.fixture
def d():
    derivation = sc.Derivation("example", "An example", "About `x^2`.", timeout=60)
    derivation.assume("x > 0")
    return derivation


def test_the_printed_statement_is_the_certified_one(d):
    step = d.claim("log(x) ≤ x - 1 < x")
    proofs_check.check(step.certificate)
    assert step.status == "proved"
    assert step.certificate["claim"] == step.statement == d.to_json()["steps"][1]["statement"]
    assert step.statement in str(d)
    assert d.certificates() == {2: step.certificate}


def test_a_claim_sees_only_the_steps_that_it_names(d):
    cited = d.cite("a theorem", "y <= x/2", conditions="it applies")
    assert d.claim("y < x", uses=cited).status == "proved"
    assert d.claim("y < x").status == "refuted"
    assert d.status == "refuted" and not d.holds


def test_a_later_assumption_does_not_reach_back(d):
    step = d.claim("x > 1")
    d.assume("x > 2")
    assert step.status == "refuted" and "It fails at x = " in str(step)


def test_assumptions_about_other_symbols_still_count(d):
    d.assume("y >= z", "z >= 1")
    assert d.claim("y >= 1").uses == (2,)
    assert d.holds


def test_what_rests_on_a_flaw_is_flagged(d):
    wrong = d.claim("x > 1")
    follows = d.claim("x^2 > 1", uses=wrong)
    cited = d.cite("a theorem", why="Words.", conditions="it applies", uses=follows)
    assert (follows.status, cited.status) == ("unknown", "unknown")
    assert "step 2, which is refuted" in follows.flaw
    assert follows.certificate is None


@pytest.mark.parametrize("hypotheses", [["x < 0"], ["y > exp(x)", "y < 1 + x"], ["y == x + 1", "y < 1"]])
def test_a_contradiction_proves_nothing(d, hypotheses):
    d.timeout = 2
    cited = d.cite("a false theorem", *hypotheses, conditions="none hold")
    assert d.claim("x >= 0", uses=cited).status == "unknown"


def test_local_hypotheses_are_not_forgotten(d):
    large = d.claim("x^2 > 4", given="x > 2")
    with pytest.raises(sc.InputError, match="step 2 holds only where x > 2"):
        d.claim("x^2 > 3", uses=large)
    supplied = d.cite("a theorem", "x > 2", conditions="it applies")
    assert d.claim("x^2 > 3", uses=[large, supplied]).status == "proved"


def test_a_definition_assumes_nothing(d):
    d.define("y", "log(x)")
    assert d.claim("exp(y) == x").status == "proved"
    assert d.define("z", "log(x - 1)").status == "refuted"
    assert d.claim("x > exp(z)").status == "unknown"
    with pytest.raises(sc.InputError, match="x is already in use"):
        d.define("x", "1")


def test_a_derived_step_keeps_its_conditions(d):
    step = d.derive("K", sc.kl("Exponential(rate=x)", "Exponential(rate=y)"))
    assert step.status == "derived" and step.to_json()["given"] == ["y > 0"]
    assert d.claim("K >= 0", uses=step, given="y > 0").status == "proved"
    assert d.status == "derived"


def test_an_enclosure_is_rounded_outward(d):
    step = d.derive("I", sc.integral("-1/(1 + t^2)", "t", 0, 1))
    bounds = step.statement.replace("I", "-pi/4")
    assert sc.prove(bounds).status == "proved"
    assert d.claim("I < -0.785398", uses=step).status == "proved"


def test_misuse_is_refused(d):
    foreign = sc.Derivation("other").assume("y > 0")
    for misuse, message in [
        (lambda: d.claim("y > 0", uses=foreign), "earlier steps of the same derivation"),
        (lambda: d.cite("a theorem", "y > 0", conditions=[]), "list the conditions"),
        (lambda: d.claim("x > 0", why="See `x +`."), "expected"),
        (lambda: d.derive("y", "x + 1"), "Formula or an Enclosure"),
        (lambda: d.assume(), "needs a statement"),
    ]:
        with pytest.raises(sc.InputError, match=message):
            misuse()
    assert len(d.steps) == 1


def test_prose_stays_text_and_notation_is_typeset(d, pdflatex):
    d.let("W", "a mass", latex=r"\Pi_n(U^c)")
    d.cite(r"100% of \input{x}", "W^2 <= x", conditions="a_b & c")
    assert r"{\Pi_n(U^c)}^2" in d.latex() and r"\input" not in d.latex()
    assert "W^2 <= x" in str(d)
    json.dumps(d.to_json())
    pdflatex(d.latex(standalone=True))
