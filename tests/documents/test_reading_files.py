"""From files to located steps."""

import pytest
from hypothesis import given, settings, strategies as st

from symcons import InputError, check
from symcons.documents.manuscript import links
from symcons.documents.scanning import Scanner
from symcons.notation.typesetting import math


@pytest.fixture
def readings(write):
    def read(text, name="paper.tex"):
        return [
            math(link.reading).text if link.reading else None for link in links(Scanner(write(text, name)).events())
        ]

    return read


def test_a_step_is_located_at_its_relation_sign(steps):
    found = steps(r"""
        \newcommand{\same}{=}
        \begin{align}
          2x &= x + x \\
             &\overset{(a)}{\le} 2x + 1 \same 1 + 2x
        \end{align}""")
    assert [(step.line, step.column) for step in found] == [(3, 7), (4, 7), (4, 33)]
    assert found[0].source == r"  2x &= x + x \\"


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\begin{eqnarray} a &=& b \\ & & + c \\ &\le& d \end{eqnarray}", ["a = b + c", "b + c <= d"]),
        (r"\begin{align} a &= b & c &= d \\[2pt] -x &= y \end{align}", ["a = b", "c = d", "-x = y"]),
        (r"\begin{align} a ={}& b \cdot \\ & c \\ ={}& d \end{align}", ["a = b*c", "b*c = d"]),
        (r"\begin{align} &a + b \\ &\quad = c && \text{by (2)} \\ &< d. \end{align}", ["a + b = c", "c < d"]),
        (r"\begin{align} a &= \left( b + \right. \\ & \left. c \right)^2 \end{align}", ["a = (b + c)^2"]),
        (r"\begin{alignat}{2} a &= b, \intertext{so $x=1$} &= c \end{alignat}", ["a = b", "b = c"]),
        (r"\begin{multline*} a + b \\ - c = d \end{multline*}", ["a + b - c = d"]),
        (r"\begin{gather} a = b \\ c = d \tag*{x} \end{gather}", ["a = b", "c = d"]),
        (r"\[ a = b, \quad c = d \quad\text{and}\quad u = v \]", ["a = b", "c = d", "u = v"]),
        (r"\[ a = b \Rightarrow c = d \qquad \text{for } x > 0 \]", ["a = b", "c = d"]),
        (r"\[ \begin{array}{rcl} a &=& b \\ &=& c \end{array} \]", ["a = b", "b = c"]),
        (r"$a=b$$c=d$ and $$ \Pr(X = 1) = p $$", ["Pr(X = 1) = p"]),
    ],
)
def test_layouts_become_chains(readings, display, expected):
    assert readings(display) == expected


def test_macros_of_every_kind_are_expanded(readings):
    assert readings(r"""
        \newcommand*{\pw}[2][2]{{#2}^{#1}} \def\half#1{\frac{#1}{2}} \DeclareMathOperator{\cost}{cost}
        \DeclarePairedDelimiter\abs{\lvert}{\rvert} \let\oldlog\log \renewcommand{\log}{2\oldlog}
        \newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} \newenvironment{eq}{\[}{\]}
        \be \pw{x} + \pw[3]y = \half{\cost(x)} \ee \begin{eq} \abs*{x} = \log x \end{eq}
    """) == ["x^2 + y^3 = cost(x)/2", "Abs(x) = 2*log(x)"]


def test_a_macro_that_is_a_program_is_not_guessed_at(statuses):
    assert statuses(r"\renewcommand{\log}{\ifx a b \fi} \[ \log 1 = 0 \]") == "unread"


def test_what_tex_does_not_typeset_is_skipped(readings):
    assert readings(r"""
        % \[ 1 = 2 \]
        \iffalse \ifx a b \fi \[ 1 = 3 \] \else \[ a \iff b = c \] \fi
        \verb|$$ 1 = 4 $$| costs \$5 or 5\% \[ d = 1 \]
        \begin{comment} \[ 1 = 5 \] \end{comment}
        \end{document} \[ 1 = 6 \]
    """) == ["b = c", "d = 1"]


def test_markdown_code_and_comments_are_skipped(readings):
    text = """
        ---
        title: A note
        ---
        It costs $5, or 10% more. `$$ 1 = 2 $$` <!-- $$ 1 = 3 $$ -->
        ~~~
        $$ 1 = 4 $$
        ~~~
        > $$
        > a > 2b % a remark
        > $$
        ```math
        c = d
        ```
    """
    assert readings(text, "note.md") == ["a > 2*b", "c = d"]


def test_windows_files_read_the_same(tmp_path):
    path = tmp_path / "PAPER.TEX"
    path.write_bytes("\ufeff% symcons: assume x > 0\r\n\\[\r\n\\sqrt{x^2}\r\n= x \\]\r\n".encode() + b"caf\xe9")
    assert [(step.line, step.status) for step in check(path).steps] == [(4, "proved")]


def test_input_is_followed_once_and_only_inside_the_folder(write, tmp_path):
    write(r"\[ 1 = 1 \]", "secret.tex")
    write(r"\newcommand{\two}{2}", "book/macros.sty")
    write("\n" * 2 + r"Text. \[ \two = 1 + 1 \]", "book/a/part.tex")
    write(r"\documentclass{book} \usepackage{macros} \input{a/part} \input ../secret \include{link}", "book/main.tex")
    (tmp_path / "book/link.sty").symlink_to(tmp_path / "secret.tex")
    found = check(tmp_path / "book").steps
    assert [(step.file.rpartition("/")[2], step.status) for step in found] == [
        ("part.tex", "proved"),
        ("main.tex", "unread"),
        ("main.tex", "unread"),
    ]


def test_a_link_out_of_the_folder_is_not_followed(write, tmp_path):
    main = write(r"\input{link}", "book/main.tex")
    (tmp_path / "book/link.tex").symlink_to(write(r"\[ 1 = 1 \]", "secret.tex"))
    assert [step.status for step in check(main).steps] == ["unread"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\a{\a} \[ \a \]", r"paper.tex:1:15: the macro \\a expands without end"),
        (r"\newcommand{\a}[1]{\a{#1#1}} \a{x}", "expands without end"),
        (r"\input{paper}", "includes itself"),
        (r"Text \[ x = 1", r"paper.tex:1:6: \\\[ is never closed"),
        (r"\newcommand{\a}{x", "never closed"),
        ("x" * 2_000_001, "larger than the limit"),
        ("a\0b", "not UTF-8"),
    ],
    ids=lambda text: text[:20],
)
def test_loops_and_bad_files_are_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        check(write(text))


def test_missing_files_and_empty_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        check(tmp_path / "none.tex")
    with pytest.raises(InputError, match="holds no LaTeX"):
        check(tmp_path)


WORDS = r"""\[ \] $$ $ \begin{align} \end{align} \\ & = = := < x y 2 + - ^ _ { } ( ) | , . \quad \text{if} \text
    \overset \frac \sum_i \int \left \right \def \newcommand \let \a #1 [1] \iffalse \fi % \Rightarrow \sim \in
    \begin{matrix} f(x) \top \not ` <!-- -->"""
PIECES = [*WORDS.split(), "\n", "\n% symcons: assume ", "\n% symcons: let ", "\n% symcons: skip\n"]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["{}", r"\[ {} \]"]), st.sampled_from(["tex", "md"])
)
def test_any_file_is_read_or_refused(tmp_path, pieces, frame, suffix):
    path = tmp_path / f"fuzz.{suffix}"
    path.write_text(frame.format(" ".join(pieces)))
    try:
        found = links(Scanner(path).events())
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert all(math(link.reading).latex for link in found if link.reading)
