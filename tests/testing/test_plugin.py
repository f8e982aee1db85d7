import subprocess
import sys

import pytest

PAPER = r"""
% symcons: assume x > 0
\begin{align}
(x + 1)^2 &= x^2 + 2x + 1 \\
&= x^2 + 1
\end{align}
\[ x \heartsuit 1 = 2 \]
"""


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    return lambda *flags: subprocess.run([*command, *flags], cwd=tmp_path, capture_output=True, text=True).stdout


def test_steps_are_collected_when_asked(run_pytest):
    printed = run_pytest("--symcons")
    assert "1 failed, 1 passed, 1 skipped" in printed
    assert "paper.tex:5:" in printed


def test_strict_fails_what_is_undecided(run_pytest):
    assert "2 failed, 1 passed" in run_pytest("--symcons-strict")


def test_otherwise_nothing_is_collected_or_loaded(run_pytest, tmp_path):
    (tmp_path / "test_light.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    assert 'symcons.testing.plugin' in sys.modules\n"
        "    assert not {'sympy', 'flint', 'symcons.documents'} & set(sys.modules)\n"
    )
    assert "1 passed in" in run_pytest()
