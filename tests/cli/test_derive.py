import json

import pytest


def test_a_divergence_at_a_point(cli):
    done = cli("derive", "kl", "Bernoulli(p)", "Bernoulli(q)", "--at", "p=0.3", "--at", "q=0.2", "--format", "json")
    assert json.loads(done.stdout)["value"].startswith("0.02816755759528347839")


def test_a_bound_is_inverted(cli):
    assert cli("derive", "hoeffding", "-1", "1", "--at", "t=0.1", "--at", "alpha=0.05").stdout.split() == [
        "n",
        "=",
        "600",
    ]


@pytest.mark.parametrize("arguments", [("monotonicity", "Poisson(theta)"), ("bernstein",), ("fisher", "Beta(a, b)")])
def test_documents_compile(cli, pdflatex, arguments):
    pdflatex(cli("derive", *arguments, "--standalone").stdout)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("kll",), 2, "unknown quantity"),
        (("kl", "Beta(1, 1)"), 2, "takes P Q"),
        (("renyi", "Beta(1, 1)", "Beta(1, 2)"), 2, "needs --order"),
        (("entropy", "Beta(1, 1)", "--lower"), 2, "does not take --lower"),
        (("entropy", "Poisson(r)"), 3, "no closed form"),
    ],
)
def test_refusals(cli, arguments, status, message):
    done = cli("derive", *arguments)
    assert done.returncode == status and message in done.stderr
