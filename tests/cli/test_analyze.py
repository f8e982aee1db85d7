import json

import pytest

import proofs_check

MODEL = ("analyze", "--model", "Bernoulli(p=theta)", "--eps", "0.1")
FIRST = (*MODEL, "--prior", "Beta(1, 1)", "--truth", "Bernoulli(p=0.3)")
SECOND = (*MODEL, "--prior", "Mixture([2/7, 5/7], [Uniform(0, 0.2), Uniform(0.5, 1)])", "--truth", "Bernoulli(p=0.3)")


def test_the_first_example_with_sizes_and_certificates(cli, tmp_path):
    done = cli(*FIRST, "--alpha", "0.05", "--delta", "0.05", "--certificates", tmp_path / "proofs")
    assert done.returncode == 0 and done.stdout.startswith("Consistent.")
    assert all(figure in done.stdout for figure in ("0.00125 ", "0.0216009", "n >= 277", "n >= 298", "n >= 7290"))
    certificates = [json.loads(file.read_text()) for file in (tmp_path / "proofs").iterdir()]
    assert len(certificates) == 4 and any(">= 0.02159" in certificate["claim"] for certificate in certificates)
    for certificate in certificates:
        proofs_check.check(certificate)


def test_the_second_example_with_its_plot(cli, tmp_path):
    done = cli(*SECOND, "--plot", tmp_path / "collapse.png")
    assert done.returncode == 0 and done.stdout.startswith("Concentrates elsewhere. The prior misses the truth")
    assert all(figure in done.stdout for figure in ("theta = 0.2", "0.0281676", "0.0822829", "0.0541153"))
    assert (tmp_path / "collapse.png").read_bytes().startswith(b"\x89PNG")


def test_data_with_and_without_a_truth(cli, tmp_path):
    (tmp_path / "trial_#1.csv").write_text(
        "id;Cured\n" + "".join(f"{i};{'yes' if i % 4 == 0 else 'no'}\n" for i in range(40))
    )
    data = ("--data", tmp_path / "trial_#1.csv", "--column", "cured", "--format", "json")
    alone, beside = (json.loads(cli(*start, *data).stdout) for start in (FIRST[:-2], FIRST))
    assert alone["posterior"] == beside["data"]["posterior"] == "Beta(a=11, b=31)"
    assert beside["verdict"] == "consistent" and [row["n"] for row in alone["mass_outside"]] == [1, 3, 10, 30, 40]


def test_undecided_exits_with_3(cli):
    done = cli(
        "analyze", "--model", "Normal(t, sd=1)", "--prior", "Normal(0, sd=1)", "--truth", "Cauchy(0, 1)", "--eps", "1"
    )
    assert done.returncode == 3 and done.stdout.startswith("Undecided.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (FIRST[:-2], "give --truth"),
        ((*FIRST, "--alpha", "0.05"), "both --alpha and --delta"),
        ((*FIRST, "--plot", "figure.bmp"), ".png"),
        ((*FIRST, "--data", "absent.csv"), "cannot read absent.csv"),
        ((*FIRST, "--test", "50"), "a size and two errors"),
        ((*FIRST, "--prior", "Normal(0, sd=1)"), "outside the parameter space"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(cli, tmp_path, arguments, cause):
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert not list(tmp_path.iterdir())
