"""Blocks as terminal text, as LaTeX and as Markdown."""

import re
import textwrap
from collections.abc import Sequence

from symcons.notation.symbols import escape
from symcons.results.alignment import aligned
from symcons.results.blocks import Block, Display, Heading, Inline, Items, Paragraph, Row, Table

WIDTH = 100
PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\usepackage[margin=1in]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\allowdisplaybreaks
"""
UNBROKEN_SPACE = "\N{NO-BREAK SPACE}"


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in ("\n", UNBROKEN_SPACE) else repr(c)[1:-1] for c in text)


def as_text(blocks: Sequence[Block], width: int = WIDTH, gap: str = "\n\n") -> str:
    return printable(gap.join(_text(block, width) for block in blocks))


def _plain(part: Inline) -> str:
    return part if isinstance(part, str) else part.text


def _text(block: Block, width: int) -> str:
    match block:
        case Heading(title):
            return f"{title}\n{'-' * len(title)}"
        case Paragraph(parts=parts, lead=lead):
            words = "".join(p if isinstance(p, str) else p.text.replace(" ", UNBROKEN_SPACE) for p in parts)
            lines = textwrap.fill(f"{lead} {words}".strip(), width, break_long_words=False, break_on_hyphens=False)
            return lines.replace(UNBROKEN_SPACE, " ")
        case Display(rows):
            return _text_display(rows, width)
        case Table(header, cells):
            grid = [list(map(_plain, row)) for row in (header, *cells)]
            widths = [max(map(len, column)) for column in zip(*grid)]
            return "\n".join("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in grid)
        case Items(items):
            marks = _marks(block)
            return "\n".join(_hanging(m, as_text(item, width - len(m), "\n")) for m, item in zip(marks, items))


def _text_display(rows: Sequence[Row], width: int) -> str:
    lines, indent = [], 0
    for row in rows:
        if row.left:
            indent = len(row.left.text) + 1 if len(row.left.text) < 24 else 2
        line = f"  {row.left.text + ' ' if row.left else ' ' * indent}{row.op.replace('==', '=')} {row.right.text}"
        beside = len(line) + len(row.reason) + 6 <= width
        lines.append(line + (("    " if beside else "\n" + " " * (indent + 6)) + f"[{row.reason}]") * bool(row.reason))
    return "\n".join(lines)


def _marks(block: Items) -> list[str]:
    return [f"{number}. " if block.numbered else "- " for number in range(1, len(block.items) + 1)]


def _hanging(mark: str, text: str) -> str:
    return mark + textwrap.indent(text, " " * len(mark))[len(mark) :]


def as_latex(blocks: Sequence[Block], standalone: bool = False) -> str:
    # A blank line before a display would start a new paragraph.
    body = "".join(("\n" if isinstance(b, Display) else "\n\n") + _latex(b) for b in blocks).lstrip()
    return f"{PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}" if standalone else body


def _tex(part: Inline) -> str:
    return escape(part) if isinstance(part, str) else f"${part.latex}$"


def _environment(name: str, body: str, argument: str = "") -> str:
    return f"\\begin{{{name}}}{argument}\n{body}\n\\end{{{name}}}"


def _latex(block: Block) -> str:
    match block:
        case Heading(title):
            return rf"\subsection*{{{escape(title)}}}"
        case Paragraph(parts=parts, lead=lead):
            return rf"\medskip\noindent\textbf{{{escape(lead)}}} " * bool(lead) + "".join(map(_tex, parts))
        case Display(rows):
            return _environment("align*", aligned(rows))
        case Table(header, cells):
            first, *rest = ("{}" + " & ".join(map(_tex, row)) + r" \\" for row in (header, *cells))
            table = _environment("tabular", "\n".join([first, r"\hline", *rest]), f"{{{'l' * len(header)}}}")
            return _environment("center", table)
        case Items(items, numbered):
            body = "\n".join(r"\item{} " + as_latex(item) for item in items)
            return _environment("enumerate" if numbered else "itemize", body)


def as_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def _marked(part: Inline) -> str:
    if isinstance(part, str):
        return re.sub(r"[\\`*_\[\]<>|$&#~\n]", lambda sign: f"&#{ord(sign[0])};", part)
    return f"${part.latex}$".replace("|", r"\vert ")


def _markdown(block: Block) -> str:
    match block:
        case Heading(title):
            return f"#### {_marked(title)}"
        case Paragraph(parts=parts, lead=lead):
            return f"**{_marked(lead)}** " * bool(lead) + "".join(map(_marked, parts))
        case Display(rows):
            return f"$$\n{_environment('aligned', aligned(rows))}\n$$"
        case Table(header, cells):
            first, *rest = (f"| {' | '.join(map(_marked, row))} |" for row in (header, *cells))
            return "\n".join([first, "|" + "---|" * len(header), *rest])
        case Items(items):
            return "\n\n".join(_hanging(mark, as_markdown(item)) for mark, item in zip(_marks(block), items))
