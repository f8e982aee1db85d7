import json

from proofs_check import check


def test_prove_saves_a_certificate(cli, tmp_path):
    done = cli(
        "prove", "-log(x) >= 1 - x", "--given", "x > 0", "--certificate", tmp_path / "proof.json", "--timeout", 120
    )
    assert (done.returncode, done.stdout[:7]) == (0, "Proved.")
    check(json.loads((tmp_path / "proof.json").read_text()))


def test_exit_statuses(cli, tmp_path):
    refuted = cli("prove", "2^n >= n^2", "--given", "n >= 0", "--integer", "n", "--format", "json")
    assert (refuted.returncode, json.loads(refuted.stdout)["witness"]) == (1, {"n": "3"})
    (kept := tmp_path / "kept.json").write_text("kept")
    assert cli("prove", "x >", "--certificate", kept).returncode == 2
    assert cli("prove", "x != cos(x)", "--certificate", kept).returncode == 3
    assert kept.read_text() == "kept"


def test_threshold(cli):
    done = cli("threshold", "cosh(x) <= exp(c*x^2)", "c", "--digits", 3, "--format", "json", "--timeout", 250)
    assert [json.loads(done.stdout)[end] for end in ("lower", "upper")] == ["0.499", "0.5"]
