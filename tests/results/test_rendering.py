from symcons.notation.typesetting import math
from symcons.results.blocks import Display, Heading, Items, Paragraph, Row, Table
from symcons.results.rendering import as_latex, as_markdown, as_text

HOSTILE = "\\input{secret} $x$ 100% <b>a_b</b> \x1b[31m θ"
REPORT = [
    Heading(HOSTILE),
    Paragraph(HOSTILE, math("theta0"), lead=HOSTILE),
    Display([Row(math("x"), "<=", math("x^2 + 1"), HOSTILE), Row(None, "==", math("1 + x^2"))]),
    Table([HOSTILE, math("n")], [["[1]", math("Abs(x)")]]),
    Items([[Paragraph("[a] " + HOSTILE)]], numbered=True),
]


def test_prose_stays_text_in_every_format():
    assert "\x1b" not in as_text(REPORT)
    assert "\\input" not in as_latex(REPORT)
    assert "<b>" not in as_markdown(REPORT)


def test_latex_compiles(pdflatex):
    pdflatex(as_latex(REPORT, standalone=True))


def test_a_chain_is_aligned_at_its_relations():
    chain = [Display([Row(math("f"), "<=", math("g"), "why"), Row(None, "==", math("h"))])]
    assert as_text(chain) == "  f <= g    [why]\n    = h"
    assert as_latex(chain) == "\\begin{align*}\nf &\\le g && \\text{why} \\\\\n&= h\n\\end{align*}"


def test_a_long_formula_is_broken_to_fit_the_page(pdflatex):
    long = math(" + ".join(f"a{k}*log(1/x + {k})" for k in range(20)))
    page = as_latex([Display([Row(long, "<=", long, "a reason"), Row(None, "==", math("y"))])], standalone=True)
    assert "Overfull" not in pdflatex(page)
