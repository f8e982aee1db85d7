import json

import pytest

import proofs_check
import symcons as sc
from symcons.theory.catalogue import NAMES

# For each derivation: a claim, and the same claim with one constant changed.
CHANGES = {
    "beta-bernoulli": ("1/(4*(a + b + n + 1))", "1/(5*(a + b + n + 1))"),
    "lemma-1": (">= exp(n*beta/4)", ">= exp(n*beta/3)"),
    "theorem-2": ("N/D <= exp(-3*c*n/8)", "N/D <= exp(-4*c*n/8)"),
    "block-tests": ("tau - r0 >= (1 - a - b)/2", "tau - r0 >= (1 - a - b)/1.9"),
    "bernoulli-tests": ("2*exp(-n*eps^2/2)", "2*exp(-n*eps^2/1.9)"),
    "missing-truth": ("0.0541 < rate", "0.05412 < rate"),
    "doob": (">= 1/2", ">= 0.51"),
    "freedman": ("(j - 1)) <= 2", "(j - 1)) <= 1.99"),
    "diaconis-freedman": ("t - 1.71391", "t - 1.71393"),
    "bernstein-von-mises": ("<= 15*h^4", "<= 10*h^4"),
    "weak-consistency": ("2*m*exp(-n*eps^2/(2*r^2))", "1.9*m*exp(-n*eps^2/(2*r^2))"),
    "hellinger-tests": ("exp(-gap^2/2)", "exp(-gap^2/1.9)"),
    "contraction": ("<= 3/x", "<= 2/x"),
    "kleijn-van-der-vaart": ("m >= 0.9706", "m >= 0.9707"),
}


@pytest.fixture(scope="module")
def verification():
    return sc.verify()


@pytest.mark.parametrize("name", NAMES)
def test_every_step_stands(verification, name):
    steps = verification[name].steps
    assert [step for step in steps if step.status in ("refuted", "unknown")] == []
    assert sum(step.status == "proved" for step in steps) >= 3
    for step in steps:
        assert all(number < step.number for number in step.uses)
        assert bool(step.conditions) == (step.status == "cited")
        if step.status == "proved":
            proofs_check.check(step.certificate)
            assert step.certificate["claim"] == step.statement


class Changed(Exception):
    pass


@pytest.mark.parametrize("name", NAMES)
def test_a_changed_constant_is_refuted(name, monkeypatch):
    (old, new), claim = CHANGES[name], sc.Derivation.claim

    def altered(derivation, statement, *arguments, **options):
        step = claim(derivation, statement.replace(old, new), *arguments, **options)
        if old in statement:
            raise Changed(step)
        return step

    monkeypatch.setattr(sc.Derivation, "claim", altered)
    with pytest.raises(Changed) as changed:
        sc.verify(name)
    (step,) = changed.value.args
    assert step.status == "refuted"
    proofs_check.check(step.certificate)


def test_the_threshold_of_theorem_2_is_exact(verification):
    givens = [step["given"] for step in verification["theorem-2"].to_json()["steps"]]
    assert ["c*n >= 8*log((1 + sqrt(5))/2)"] in givens and ["c*n < 8*log((1 + sqrt(5))/2)"] in givens


def test_the_pages_compile_and_fit(verification, pdflatex):
    document = verification.latex(standalone=True)
    assert "[U+" not in document and "Overfull" not in pdflatex(document)


def test_the_command_writes_certificates(cli, tmp_path):
    done = cli("verify", "lemma-1", "Missing_Truth", "--format", "json", "--certificates", tmp_path / "new")
    derivations = json.loads(done.stdout)["derivations"]
    assert done.returncode == 0 and [each["name"] for each in derivations] == ["lemma-1", "missing-truth"]
    proved = [step["statement"] for each in derivations for step in each["steps"] if step["status"] == "proved"]
    assert [json.loads(path.read_text())["claim"] for path in sorted((tmp_path / "new").iterdir())] == proved


def test_an_unknown_name_lists_the_known(cli):
    done = cli("verify", "lemma-2")
    assert done.returncode == 2 and "choose from beta-bernoulli, lemma-1" in done.stderr
