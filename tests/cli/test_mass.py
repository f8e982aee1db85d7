import json

COIN = ["--model", "Bernoulli(p=theta)", "--prior", "Beta(1, 1)"]


def test_mass_takes_negative_ends_and_prints_certain_digits(cli):
    assert cli("mass", "Normal(0, sd=1)", "-oo", "-1", "--digits", 8).stdout == "0.15865525\n"


def test_mass_outside_as_json(cli):
    answer = json.loads(cli("mass", "Uniform(0, 3)", 1, 2, "--outside", "--digits", 4, "--format", "json").stdout)
    assert (answer["value"], answer["certified"]) == ("0.6667", True)
    assert float(answer["lower"]) < 2 / 3 < float(answer["upper"])


def test_bad_input_exits_with_2_and_the_undecided_with_3(cli):
    assert cli("mass", "Beta(1, 1)", 1, 0).returncode == 2
    undecided = cli("mass", "Density(1/cos(x)^2, x, 0, 2)", 0, 1)
    assert (undecided.returncode, undecided.stdout) == (3, "")
    assert "1.5708" in undecided.stderr


def test_posterior_from_a_file(cli, tmp_path):
    (tmp_path / "flips.csv").write_text("flip\n1\n0\n0\n")
    done = cli("posterior", *COIN, "--data", tmp_path / "flips.csv", "--format", "json")
    answer = json.loads(done.stdout)
    assert (answer["distribution"], answer["mean"]["value"]) == ("Beta(a=2, b=3)", "0.4000000000")


def test_posterior_gives_the_reason_for_a_missing_figure(cli):
    done = cli("posterior", "--model", "Normal(theta, sd=1)", "--prior", "Cauchy(2, 1)", "--n", 0, "--total", 0)
    assert "not given: the integral diverges" in done.stdout
    assert "2.000000000" in done.stdout
