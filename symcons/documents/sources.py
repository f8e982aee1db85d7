"""A file as tokens, without its comments, verbatim text and code."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from symcons.errors import InputError
from symcons.notation.latex_tokens import TOKEN, Token

MAX_BYTES = 2_000_000
MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
SUFFIXES = (".tex", ".ltx", *MARKDOWN)
DIRECTIVE = "%symcons:"

TEX_PARTS = re.compile(
    r"(?P<comment>%[^\n]*\n?[ \t]*)"
    r"|(?P<hidden>\\begin\s*\{(?P<name>(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents)\*?)\}"
    r".*?(?:\\end\s*\{(?P=name)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]*?(?:(?P=mark)|$))"
    rf"|\$\$|{TOKEN}",
    re.DOTALL | re.MULTILINE,
)
MARKDOWN_PARTS = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))"
    r"|(?P<formula>^[ \t]*```[ \t]*\{?math\}?[ \t]*\n(?P<body>.*?)(?:^[ \t]*```|\Z))"
    r"|(?P<hidden>\A---[ \t]*\n(?:(?!\$\$).)*?\n---[ \t]*$"
    r"|(?P<fence>```+|~~~+)[^\n`]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?P<ticks>`{1,3})[^\n]{1,500}?(?P=ticks)"
    r"|<(?P<tag>pre|code|script)\b.*?(?:</(?P=tag)>|\Z)"
    r"|^(?:[ \t]*>)+(?= |$))"
    rf"|\$\$|\n|[^\S\n]+|{TOKEN}",
    re.DOTALL | re.MULTILINE,
)
DIRECTIVE_TEXT = re.compile(r"(?:%+|<!--)\s*symcons\s*:(.*?)(?:-->)?\s*", re.DOTALL | re.IGNORECASE)


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Source:
    """The text of one file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_markdown = path.suffix.lower() in MARKDOWN
        try:
            if not path.is_file():
                raise InputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
            self.text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        if "\0" in self.text:
            raise InputError(f"{path} is not UTF-8 text")
        self.starts = [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def place(self, offset: int) -> Place:
        line = bisect_right(self.starts, offset)
        return Place(str(self.path), line, offset - self.starts[line - 1] + 1)

    def line(self, number: int) -> str:
        return self.text[self.starts[number - 1] : self.starts[number] - 1]

    def tokens(self) -> list[Token]:
        """A directive is one token, which starts with `DIRECTIVE`."""
        tokens = []
        for match in (MARKDOWN_PARTS if self.is_markdown else TEX_PARTS).finditer(self.text):
            if match.lastgroup is None:
                tokens.append(Token(match[0], match.start(), self))
            elif match.lastgroup == "formula":
                body = re.compile(TOKEN, re.DOTALL).finditer(self.text, *match.span("body"))
                fence = Token("$$", match.start(), self)
                tokens += [fence, *(Token(part[0], part.start(), self) for part in body), fence]
            elif match.lastgroup == "comment" and (directive := DIRECTIVE_TEXT.fullmatch(match[0].rstrip())):
                tokens.append(Token(DIRECTIVE + directive[1], match.start(), self))
        return tokens


def place_of(token: Token) -> Place:
    source: Source = token.source
    return source.place(token.offset)
