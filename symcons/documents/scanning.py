r"""A manuscript as the sequence of its formulas and directives, with `\input` followed and macros expanded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from symcons.documents.macros import MacroLoop, Macros
from symcons.documents.sources import DIRECTIVE, Source, place_of
from symcons.errors import InputError
from symcons.notation.latex_tokens import Token, Unread, spelling, take_argument, tokenize
from symcons.notation.symbols import words

MAX_INPUT_DEPTH = 20
MAX_INPUTS = 1000
MAX_FORMULAS = 50_000
MAX_CHARACTERS = 5_000_000
DISPLAYS = {"$$": "$$", r"\[": r"\]"} | {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}"
    for name in words("equation align gather multline eqnarray flalign alignat displaymath dmath IEEEeqnarray")
    for star in ("", "*")
}
INLINE = {"$": "$", r"\(": r"\)"}
INPUTS = (r"\input", r"\include", r"\subfile")
CONDITIONAL = re.compile(r"\\if(?!f$|thenelse$)[A-Za-z]*")


@dataclass(frozen=True)
class Formula:
    """`opening` is the delimiter that began it, `sentence` the prose around it, and `lead` the part before it.

    A display ends its sentence. `previous` is the one before, unless a display came between, and `sequel` the one
    after. A sentence is a list that grows as the scanner goes on.
    """

    opening: Token
    tokens: list[Token]
    sentence: list[str]
    lead: str
    previous: list[str]
    sequel: list[str]

    @property
    def is_display(self) -> bool:
        return self.opening.text in DISPLAYS


@dataclass(frozen=True)
class Directive:
    token: Token
    tokens: list[Token]


@dataclass(frozen=True)
class Boundary:
    """The start or the end of a file that was included in the body of the document."""

    opens: bool


@dataclass(frozen=True)
class Gap:
    """A part of the manuscript that was passed over."""

    token: Token
    reason: str


Event = Formula | Directive | Boundary | Gap


class Scanner:
    """`files` holds every file that has been read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.root = path.absolute().parent.resolve()
        self.macros = Macros()
        self.files: list[Path] = []
        self.characters = self.formulas = 0
        self.in_preamble = False
        self.sentence: list[str] = []
        self.previous: list[str] = []

    def events(self) -> list[Event]:
        try:
            return list(self._file(Source(self.path), ()))
        except MacroLoop as loop:
            call = loop.args[0]
            raise InputError(
                f"{place_of(call)}: the macro {call.text} expands without end, or past the limit"
            ) from None

    def _file(self, source: Source, parents: tuple[Path, ...]) -> Iterator[Event]:
        parents = (*parents, source.path.resolve())
        self.files.append(source.path)
        self.characters += len(source.text)
        stack = source.tokens()[::-1]
        while stack:
            start = stack[-1]
            try:
                token = self.macros.pop(stack)
                if token is None or token.text in (r"\end{document}", r"\endinput"):
                    return
                if token.text[0] in "\\$%":
                    yield from self._command(token, stack, parents)
                else:
                    self._note_prose(token.text)
            except Unread as error:
                if not source.is_markdown:
                    raise InputError(f"{place_of(start)}: {error}") from None
                yield Gap(start, f"the rest of the file is not read: {error}")

    def _command(self, token: Token, stack: list[Token], parents: tuple[Path, ...]) -> Iterator[Event]:
        text = token.text
        if text in DISPLAYS or text in INLINE:
            yield from self._formula(token, stack)
        elif text.startswith(DIRECTIVE):
            yield self._directive(token)
        elif token.source.is_markdown:
            return
        elif text in (r"\documentclass", r"\begin{document}"):
            self.in_preamble = text == r"\documentclass"
        elif text == r"\iffalse":
            _skip_false_branch(stack)
        elif text in INPUTS:
            yield from self._input(token, _file_name(stack, self.macros), parents)
        elif text == r"\usepackage" and stack and stack[-1].text == "{":
            for name in spelling(take_argument(stack)).split(","):
                if self._find(token, name.strip() + ".sty"):
                    yield from self._input(token, name.strip() + ".sty", parents)

    def _directive(self, token: Token) -> Directive:
        words = [token.reading(part.text) for part in tokenize(token.text.removeprefix(DIRECTIVE))]
        return Directive(token, self.macros.expanded(words))

    def _formula(self, opening: Token, stack: list[Token]) -> Iterator[Event]:
        is_display = opening.text in DISPLAYS
        closing = DISPLAYS.get(opening.text) or INLINE[opening.text]
        self.formulas += 1
        if self.formulas > MAX_FORMULAS:
            raise InputError(f"{place_of(opening)}: a document may have {MAX_FORMULAS} formulas")
        self.macros.renew()
        tokens: list[Token] = []
        while (token := self.macros.pop(stack)) and token.text != closing:
            if token.text.startswith(DIRECTIVE):
                yield self._directive(token)
            elif token.text == r"\iffalse":
                _skip_false_branch(stack)
            elif token.text == "%" and is_display:
                _skip_line(stack)
            elif not is_display and _ends_inline(token, tokens):
                stack.append(token.reading("$") if token.text == "$$" and not token.source.is_markdown else token)
                break
            elif token.text != r"\fi":
                tokens.append(token)
        if token is None and is_display:
            raise InputError(f"{place_of(opening)}: {opening.text} is never closed")
        yield from self._trailing_directive(stack) if is_display else ()
        formula = Formula(opening, tokens, self.sentence, "".join(self.sentence), self.previous, sequel=[])
        if is_display:
            self.previous, self.sentence = [], formula.sequel
        yield formula

    def _trailing_directive(self, stack: list[Token]) -> Iterator[Directive]:
        """A `skip` on the line that ends a display belongs to that display."""
        for index, token in enumerate(stack[:-3:-1], 1):
            if re.match(rf"{DIRECTIVE}\s*skip", token.text):
                yield self._directive(stack.pop(-index))
            if not token.text.isspace() or "\n" in token.text:
                return

    def _note_prose(self, text: str) -> None:
        ends = text.isspace() and self.sentence[-1:] == ["."]
        if ends or len(self.sentence) > 1000:
            self.previous, self.sentence = self.sentence, []
        self.sentence.append(text)

    def _find(self, token: Token, name: str) -> Path | None:
        """The file, if it lies inside the document's folder tree."""
        for folder in (self.path.parent, token.source.path.parent):
            for path in (folder / f"{name}.tex", folder / name):
                try:
                    if path.resolve().is_relative_to(self.root) and path.is_file():
                        return path
                except (OSError, RuntimeError):
                    continue
        return None

    def _input(self, token: Token, name: str, parents: tuple[Path, ...]) -> Iterator[Event]:
        path = self._find(token, name)
        if path is None:
            yield Gap(token, f"{name[:80]} is not a file inside the document's folder, so it is not read")
            return
        if path.resolve() in parents:
            raise InputError(f"{place_of(token)}: {path} includes itself")
        if len(parents) > MAX_INPUT_DEPTH or len(self.files) > MAX_INPUTS or self.characters > MAX_CHARACTERS:
            raise InputError(
                f"{place_of(token)}: a document may include {MAX_INPUTS} files, {MAX_INPUT_DEPTH} deep, "
                f"of {MAX_CHARACTERS // 10**6} MB in all"
            )
        scoped = not self.in_preamble
        yield from [Boundary(opens=True)] * scoped
        yield from self._file(Source(path), parents)
        yield from [Boundary(opens=False)] * scoped


def _ends_inline(token: Token, before: list[Token]) -> bool:
    """An inline formula cannot hold a display or a blank line, so a stray dollar sign does little harm."""
    if token.text.isspace():
        return (token.text + spelling(before[-1:])).count("\n") > 1
    return token.text in DISPLAYS


def _file_name(stack: list[Token], macros: Macros) -> str:
    while stack and stack[-1].text.isspace():
        stack.pop()
    if stack and stack[-1].text == "{":
        return spelling(macros.expanded(take_argument(stack))).strip()
    name = ""
    while stack and not stack[-1].text.isspace() and not stack[-1].text.startswith("\\"):
        name += stack.pop().text
    return name


def _skip_line(stack: list[Token]) -> None:
    while stack and "\n" not in stack[-1].text and stack[-1].text != "$$":
        stack.pop()


def _skip_false_branch(stack: list[Token]) -> None:
    depth = 1
    while stack and depth:
        text = stack.pop().text
        depth += bool(CONDITIONAL.fullmatch(text)) - (text == r"\fi" or (text == r"\else" and depth == 1))
