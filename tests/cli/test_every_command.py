"""What holds for every command: a light start, each format, clean refusals and a clean interrupt."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from symcons.cli import COMMANDS
from symcons.cli.output import replacing

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
COIN = ["--model", "Bernoulli(p=theta)", "--prior", "Beta(1, 1)"]
# Each has one argument that the tests also spoil: the last.
USES = {
    "analyze": [*COIN, "--eps", "0.1", "--truth", "Bernoulli(0.3)"],
    "bvm": [*COIN, "--n", "20", "--total", "6"],
    "check": [EXAMPLES / "slip.tex"],
    "derive": ["kl", "Poisson(a)", "Poisson(b)"],
    "location": ["--data", EXAMPLES / "two-humps.csv", "--base", "Cauchy(0, 1)", "--prior", "Normal(0, sd=1)"],
    "mass": ["Normal(0, sd=1)", "-oo", "-40"],
    "posterior": [*COIN, "--n", "20", "--total", "6"],
    "prove": ["--given", "x > 0", "-log(x) >= 1 - x"],
    "rate": ["--entropy", "1/eps", "--prior-mass", "exp(-1/eps)"],
    "sieve": ["--entropy", "sqrt(n)*log(1 + 2/eps)", "--remainder", "exp(-n/10)", "--eps", "0.1"],
    "threshold": ["--digits", "3", "--given", "x > 0", "x^2 >= 2"],
    "verify": ["block-tests"],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_json(cli, command):
    done = cli(command, *USES[command], "--format", "json")
    assert done.returncode == (command == "check")
    assert json.loads(done.stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_latex_compiles(cli, pdflatex, command):
    pdflatex(cli(command, *USES[command], "--format", "latex", "--standalone").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_bad_input_gets_one_line(cli, command):
    done = cli(command, *USES[command][:-1], "\x1b[31m__import__('os')" + "(" * 100)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "flint"), (["mass", *USES["mass"]], "sympy"), (["prove", *USES["prove"]], "sympy")],
)
def test_the_start_is_light(cli, arguments, unwanted):
    imported = cli(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "click" in imported
    assert unwanted not in imported


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyse"], "choose from analyze"),
        (["mass", "Beta(1, 1)", "0"], "HIGH"),
        (["mass", "Beta(1, 1)", "0", "1", "--digits", "many"], "--digits"),
        (["prove", "x > 0", "--giveen", "x > 1"], "--giveen"),
    ],
)
def test_a_mistyped_command_gets_one_line(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (target := tmp_path / "result.json").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_an_interrupt_leaves_no_worker():
    script = """
import os, signal, time
from symcons.results.limits import run_limited
signal.signal(signal.SIGINT, signal.default_int_handler)
print(run_limited(60, os.getpid), flush=True)
run_limited(600, time.sleep, 600)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(signal.SIGINT)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@pytest.mark.parametrize("command", ["check", "derive", "prove", "threshold"])
def test_a_time_limit_must_be_positive(cli, command):
    done = cli(command, *USES[command], "--timeout", "0")
    assert done.returncode == 2 and "positive number of seconds" in done.stderr
