import json

import pytest

from symcons import check

PAPER = r"""% symcons: assume x > 0
\begin{align}
  (x+1)^2 &= x^2 + 2x + 1 \\
          &= x^2 + 3x
\end{align}
\[ x \asymp y \]
"""


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.tex").write_text(PAPER)
    return tmp_path / "paper.tex"


def test_the_report_reads_like_a_linter(cli, paper):
    done = cli("check", "paper.tex", cwd=paper.parent)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "paper.tex:4:12: refuted: at x = 2, the left side is 9 and the right is 10",
        "              &= x^2 + 3x",
        "               ^",
        "    read as: x^2 + 2*x + 1 = x^2 + 3*x",
        r"paper.tex:6:6: unread: the relation \asymp is not checked",
        "3 steps in 1 file: 1 proved, 1 refuted, 1 unread. Not decided: 1 (33%).",
    ]


def test_json_and_github_formats(cli, paper):
    steps = json.loads(cli("check", paper, "--format", "json").stdout)["steps"]
    assert [(step["file"], step["line"], step["status"]) for step in steps][1] == (str(paper), 4, "refuted")
    error, warning, _ = cli("check", "paper.tex", "--format", "github", cwd=paper.parent).stdout.splitlines()
    assert error.startswith("::error file=paper.tex,line=4,col=12,title=symcons refuted::at x = 2")
    assert warning.startswith("::warning file=paper.tex,line=6")


def test_undecided_steps_fail_only_a_strict_run(cli, paper):
    paper.write_text(r"\[ x \asymp y \]")
    assert [cli("check", paper, *options).returncode for options in ([], ["--strict"])] == [0, 3]


def test_bad_input_gets_one_message(cli, tmp_path):
    done = cli("check", tmp_path / "none.tex")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_manuscript_stays_text_in_every_format(tmp_path, pdflatex):
    path = tmp_path / "a_b&c.tex"
    path.write_text(
        "\\[ \\frac12 = \\frac13 \\] % \x1b[2J\n" + r"\[ \write18{x} = p(y | x_{i,\bullet}) = \Pr(X \le 1) \]"
    )
    report = check(path)
    assert "\x1b" not in str(report)
    assert r"\write" not in report.latex()
    pdflatex(report.latex(standalone=True))
