"""The examples of the manual and the README run, and print what is shown."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(p for p in (ROOT / "docs").rglob("*.md") if "examples" not in p.parts)]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PROGRAMS = {"symcons": ["-m", "symcons"], "pytest": ["-m", "pytest"], "python": []}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return [pytest.param(page, id=str(page.relative_to(ROOT))) for page in PAGES if blocks(page, language)]


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples"))


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pytest.mark.parametrize("page", pages_with("console"))
def test_command_examples(page):
    transcript = "".join(blocks(page, "console"))
    for typed, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE):
        program, *arguments = shlex.split(typed.replace("\\\n", " "), comments=True)
        done = subprocess.run([sys.executable, *PROGRAMS[program], *arguments], capture_output=True, encoding="utf-8")
        printed = done.stdout + done.stderr
        assert doctest.OutputChecker().check_output(shown.strip(), printed.strip(), FLAGS) or (
            not shown.strip() and done.returncode == 0
        ), f"$ {typed}\n{printed}"
