"""The layout of a display: its rows, and the pieces into which commas, words and wide spaces cut them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symcons.notation.latex_grammar import RELATIONS
from symcons.notation.latex_names import is_prose
from symcons.notation.latex_tokens import Token, spelling, take_argument, take_option, word
from symcons.notation.symbols import words

DEFINES, DEFINED, REQUIRED = r"\coloneqq", r"\eqqcolon", r"\overset{!}{=}"
OTHER_SIGNS = r"""\approx \equiv \sim \propto \in \notin \to \subset \subseteq \supset \supseteq \ll \gg
    \lesssim \gtrsim \asymp \simeq \cong \doteq \mapsto \leftarrow \gets \preceq \succeq \prec \succ \perp
    \rightsquigarrow \leadsto \uparrow \downarrow \nleq \ngeq \not"""
SIGNS = {*RELATIONS, DEFINES, DEFINED, REQUIRED, *OTHER_SIGNS.split()}
ARROWS = words(r"\Rightarrow \Leftrightarrow \Leftarrow \iff \implies \impliedby \therefore \Longrightarrow")
ARROWS |= {r"\Longleftrightarrow", r"\Longleftarrow", r"\leftrightarrow"}
OPERATORS = {"+", "-", r"\cdot", "/", "*", r"\pm"}
OPENERS = {"(", "[", "{", r"\{", r"\lvert", r"\langle", r"\lfloor", r"\lceil"}
CLOSERS = {")", "]", "}", r"\}", r"\rvert", r"\rangle", r"\rfloor", r"\rceil"}
LAYOUT = re.compile(r"\\(begin|end)\{(split|aligned|gathered|alignedat|multlined|align|gather|equation|eqnarray)\*?\}")
COLUMNED = re.compile(r"\\begin\{(alignedat|alignat|IEEEeqnarray|array)\*?\}")


@dataclass
class Sign:
    """A relation sign, and what is written over it."""

    token: Token
    label: str = ""


@dataclass
class Piece:
    """A stretch of a row. `before` is the arrow or the words that introduce it."""

    before: str = ""
    items: list[Token | Sign] = field(default_factory=list)
    aligned_at: int | None = None

    @property
    def is_aside(self) -> bool:
        return self.tokens[0].text in ("(", "[", r"\eqref", r"\square", r"\blacksquare", r"\qed")

    @property
    def has_sign(self) -> bool:
        return any(isinstance(item, Sign) for item in self.items)

    @property
    def tokens(self) -> list[Token]:
        return [item.token if isinstance(item, Sign) else item for item in self.items]


def _items(stack: list[Token]) -> Iterator[tuple[Token | Sign, bool]]:
    """Each token or relation sign, and whether it stands outside all brackets."""
    depth = enclosed = 0  # brackets may span rows; braces and environments hide them
    is_table = bool(stack) and stack[-1].text == r"\begin{array}"
    while stack:
        token = stack.pop()
        text = token.text
        if not enclosed and (LAYOUT.fullmatch(text) or (is_table and text.endswith("{array}"))):
            _drop_layout_options(text, stack)
        elif not enclosed and text in (r"\\", r"\cr", r"\intertext", r"\shortintertext"):
            _drop_row_options(text, stack)
            depth *= not any(token.text in RELATIONS for token in stack[-2:])
            yield token.reading(r"\\"), depth <= 0
        elif not enclosed and depth <= 0 and (sign := _sign(token, stack)):
            yield sign, True
        elif enclosed or depth <= 0 or text not in ("&", r"\quad"):
            enclosed += (text == "{" or text.startswith(r"\begin")) - (text == "}" or text.startswith(r"\end"))
            depth += (text in OPENERS) - (text in CLOSERS)
            if text != r"\quad" or not enclosed:
                yield token, not enclosed and depth <= 0


def _drop_layout_options(command: str, stack: list[Token]) -> None:
    if spelling(stack[:-4:-1]) in ("[t]", "[b]", "[c]"):
        take_option(stack)
    if COLUMNED.fullmatch(command):
        take_argument(stack)


def _drop_row_options(command: str, stack: list[Token]) -> None:
    if command.endswith("intertext"):
        take_argument(stack)
    elif stack and stack[-1].text == "*":
        stack.pop()
    if re.match(r"\[-?[0-9.]+(pt|em|ex|[mc]m|in|\\\w+)\]", spelling(stack[:-12:-1])):
        take_option(stack)


def _sign(token: Token, stack: list[Token]) -> Sign | None:
    pair = token.text + spelling(stack[-1:])
    if joint := {":=": DEFINES, "=:": DEFINED, r"\not=": r"\ne", "<=": r"\le", ">=": r"\ge"}.get(pair):
        stack.pop()
        return Sign(token.reading(joint))
    if token.text == "{" and [t.text in SIGNS for t in stack[-2:]] == [False, True] and stack[-2].text == "}":
        sign, _ = stack.pop(), stack.pop()
        return Sign(sign)
    if token.text in (r"\overset", r"\underset"):
        label, under = take_argument(stack), take_argument(stack)
        if len(under) == 1 and under[0].text in SIGNS:
            return _labelled(token.reading(under[0].text), spelling(label))
        if spelling(under) == ":=":
            return Sign(token.reading(DEFINES))
    if token.text == r"\xrightarrow":
        under = take_option(stack) or []
        over = take_argument(stack) if spelling(stack[-1:]) == "{" else []  # empty braces are gone
        return _labelled(token.reading(r"\to"), spelling(under + over))
    return Sign(token) if token.text in SIGNS else None


def _labelled(token: Token, label: str) -> Sign:
    plain = re.sub(r"\\(mathrm|text|mathcal)|[{}. ]", "", label)
    if token.text == "=" and plain.lower() in ("def", r"\delta", r"\triangle"):
        return Sign(token.reading(DEFINES))
    if plain in ("!", "?", "set"):
        return Sign(token.reading(REQUIRED))
    if plain in ("d", "D", "L", "law", "p", "P"):
        return Sign(token.reading(rf"\overset{{{plain}}}{{{token.text}}}"))
    return Sign(token, label)


def rows(stack: list[Token]) -> Iterator[list[Piece]]:
    """Each row, cut at its commas, words, arrows and wide spaces."""
    items = list(_items(stack))
    row = [Piece()]
    for index, (item, outside) in enumerate(items):
        piece, text = row[-1], item.text if isinstance(item, Token) else ""
        if text == r"\\" and outside:
            yield row
            row = [Piece()]
        elif not outside or not text:
            piece.items += [item] * (text != r"\\" or _is_enclosed(piece))
        elif text in ARROWS or text in (",", ";", ":", r"\forall") or is_prose(text):
            row.append(Piece(word(text) or ("for" if text == r"\forall" else text)))
        elif text in ("&", r"\quad"):
            following = next(
                (item for item, _ in items[index : index + 40] if not _is_one_of(item, {"&", r"\quad"})), None
            )
            is_first_mark = text == "&" and all(earlier.aligned_at is None for earlier in row)
            if is_first_mark:
                piece.aligned_at = len(piece.items)
            elif piece.items and _separates(piece.items[-1], following, text, items[index + 1 : index + 2]):
                row.append(Piece(","))
        else:
            piece.items.append(item)
    yield row


def _is_enclosed(piece: Piece) -> bool:
    texts = [token.text for token in piece.tokens]
    return sum(text.startswith(r"\begin") - text.startswith(r"\end") for text in texts) > 0


def _is_one_of(item: Token | Sign | None, texts: set[str]) -> bool:
    return isinstance(item, Token) and item.text in texts


def _separates(
    last: Token | Sign, following: Token | Sign | None, mark: str, after: list[tuple[Token | Sign, bool]]
) -> bool:
    if isinstance(last, Sign) or _is_one_of(last, OPERATORS):
        return False
    if mark == "&":
        return not isinstance(following, Sign) or any(_is_one_of(item, {"&"}) for item, _ in after)
    return not isinstance(following, Sign) and not _is_one_of(following, OPERATORS)
