"""The rows of a display as the body of an `align*`, broken so that they fit the page."""

import re
import textwrap
from collections.abc import Sequence

from symcons.notation.symbols import RELATION_SIGNS, escape
from symcons.results.blocks import Row

PAGE_WIDTH = 74  # about how many characters fit on a line
NEW_LINE = " \\\\\n"
NESTING = re.compile(r"(?P<open>\\left\b|\\begin\b|(?<!\\)\{)|(?P<close>\\right\b|\\end\b|(?<!\\)\})| (?=[-+] )")
INNERMOST = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}|(?<!\\frac)(?<!\})\{([^{}]*)\}")


def _width(latex: str) -> int:
    """A rough count of the characters that a formula takes across the page."""
    latex = re.sub(r"\\(left|right|mathrm|mathbb|operatorname|text|[,;!])|\s", "", latex)
    latex = re.sub(r"\\(?!frac)(log|exp|[A-Za-z]+)", lambda name: "xxx" if name[1] in ("log", "exp") else "x", latex)
    while INNERMOST.search(latex):
        latex = INNERMOST.sub(lambda group: max(group.groups(""), key=len), latex)
    return len(re.sub(r"[_^{}]", "", latex)) + len(re.findall("[-+=]", latex))


def _summands(latex: str) -> list[str]:
    """The formula cut before each plus or minus at which LaTeX allows a new line."""
    depth, cuts = 0, [0]
    for mark in NESTING.finditer(latex):
        depth += bool(mark["open"]) - bool(mark["close"])
        cuts += [mark.start()] * (not depth and not mark.lastgroup)
    return [latex[start:end] for start, end in zip(cuts, [*cuts[1:], None])]


def _broken(pieces: list[str], room: int) -> list[str]:
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if _width(lines[-1] + piece) > room:
            lines.append(r"\qquad")
        lines[-1] += piece
    return lines


def _with_reason(lines: list[str], reason: str, room: int) -> list[str]:
    if not reason:
        return lines
    if _width(lines[-1]) + len(reason) + 4 <= room:
        return [*lines[:-1], rf"{lines[-1]} \qquad \text{{{escape(reason)}}}"]
    return [*lines, *(rf"\qquad \text{{{escape(piece)}}}" for piece in textwrap.wrap(reason, max(room - 4, 40)))]


def aligned(rows: Sequence[Row]) -> str:
    """Rows align at their relations, with reasons in a column, where the page has room. Else they start flush left."""
    lefts = [row.left.latex if row.left else "" for row in rows]
    rights = [f"{RELATION_SIGNS.get(row.op, row.op)} {row.right.latex}" for row in rows]
    room = PAGE_WIDTH - max(map(_width, lefts))
    spare = room - max(map(_width, rights))
    lines = []
    for row, left, right in zip(rows, lefts, rights):
        if spare >= max(len(other.reason) for other in rows):
            lines.append(f"{left} &{right}".lstrip() + rf" && \text{{{escape(row.reason)}}}" * bool(row.reason))
        elif spare >= 0:
            lines.append(f"{left} &".lstrip() + f"{NEW_LINE}&".join(_with_reason([right], row.reason, room)))
        else:
            pieces = _summands(left or r"\quad") + _summands(" " + right)
            lines += ["&" + line for line in _with_reason(_broken(pieces, PAGE_WIDTH), row.reason, PAGE_WIDTH)]
    return NEW_LINE.join(lines)
