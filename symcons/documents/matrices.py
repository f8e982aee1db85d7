"""Which symbols are vectors or matrices, so that no step with one is taken for a step with numbers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from symcons.notation import latex_names as names
from symcons.notation.latex_grammar import Grammar, Vocabulary
from symcons.notation.latex_tokens import Token, Unread, spelling, word

TRANSPOSE = re.compile(r"\^\{?(\\top|\\mathrm\{T\}|\\dagger|T)\}?")
MATRIX_NOTATION = re.compile(
    r"\\Sigma|\\(Lambda|Omega)(_\w)?\^\{-1\}"
    r"|\\begin\{\w*matrix|\\(mathbf|det|otimes|succ|prec|succeq|preceq)(?![a-z])|\{(tr|Tr|trace|diag|vec|rank|rk)\}"
    r"|\\mathbb\{?[RC]\}?\^|(?<![A-Za-z])I_\{?[a-z]\}?(?![(\w])|[A-Z]'\\?[A-Za-z]|[)\]]'[A-Za-z(]"
)
MATRIX_WORD = re.compile(r"\b(matri(x|ces)|vectors?|complex( numbers?)?)\b", re.IGNORECASE)
NAMED_AFTER = re.compile(r"[\s,]+(and\s+)?((be|is|are)\s+((?!of\b)\S+\s+){0,3})?(vectors?|matri(x|ces))\b")


class Use(NamedTuple):
    """A symbol in a formula, and the span of its tokens."""

    key: str
    letter: str
    start: int
    end: int
    is_transposed: bool

    @property
    def is_capital(self) -> bool:
        return self.letter[0].isupper()


def uses(tokens: list[Token]) -> Iterator[Use]:
    """The symbols of a formula, whether or not it can be read. Upright words and named functions are left out."""
    reader = Grammar(tokens, Vocabulary())
    while reader.next:
        start = reader.position
        with suppress(Unread):
            if names.starts_symbol(reader.next) and not word(reader.next):
                name = names.decorated(reader)
                is_transposed = bool(TRANSPOSE.fullmatch("^" + spelling(name.power))) and name.letter != "e"
                is_function = name.letter in ("Gamma", "E", "Phi") or name.letter.endswith(("cal", "bb"))
                if reader.next in ("(", "[") and not is_function:
                    is_function = any(text in names.SEPARATORS for text in names.outer_texts(reader))
                if not (is_function and reader.next in ("(", "[")) and not name.letter.endswith(("bb", "cal")):
                    yield Use(name.key, name.letter, start, reader.position, is_transposed)
                reader.position -= len(name.power) if not is_transposed else 0
        reader.position = max(reader.position, start + 1)


class Matrices:
    """Capital letters are suspect in any formula that has matrix notation or a known matrix."""

    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.capitals: set[str] = set()
        self.formulas: list[list[Use]] = []

    def note(self, tokens: list[Token], sentence: str, before: str) -> None:
        """Take in a formula, the sentence that holds it if it is inline, and that sentence's words before it."""
        found, text = list(uses(tokens)), spelling(tokens)
        transposed = [use for use in found if use.is_transposed]
        transposed += [use for span in _transposed_brackets(tokens) for use in found if use.start in span]
        self.keys |= {use.key for use in transposed}
        is_named = re.search(MATRIX_WORD.pattern + r"\W*(\(/\S*\))?\s*$", before)
        is_array = (
            re.match(r"(=\W*\\begin\{\w*matrix|\\in\\mathbb\{?(R\}?\^|C))", spelling(tokens[found[0].end :]))
            if found
            else None
        )
        if found and found[0].start == 0 and (is_named or is_array):
            self.keys.add(found[0].key)
        if re.fullmatch(r"[^=<>^+()-]*", text) and "\\cdot" not in text and NAMED_AFTER.match(sentence[len(before) :]):
            self.keys |= {use.key for use in found}
        if transposed or MATRIX_NOTATION.search(text) or re.search("[mM]atri[xc]|operators", sentence):
            self.capitals |= {use.letter for use in found if use.is_capital}
        self.formulas.append(found)

    def spread(self) -> None:
        count = -1
        while count != len(self.capitals):
            count = len(self.capitals)
            for found in self.formulas:
                if any(use.letter in self.capitals for use in found):
                    self.capitals |= {use.letter for use in found if use.is_capital}

    def among(self, tokens: list[Token], declared: Iterable[str], scalars: Iterable[str]) -> str:
        """The first symbol of the formula that may be a vector or a matrix."""
        for use in uses(tokens):
            is_suspect = use.key in self.keys or use.letter in self.capitals
            if {use.key, use.letter} & {*declared} or (is_suspect and not {use.key, use.letter} & {*scalars}):
                return use.key
        return ""


def _transposed_brackets(tokens: list[Token]) -> Iterator[range]:
    openings = []
    for index, token in enumerate(tokens):
        if token.text in ("(", "["):
            openings.append(index)
        elif token.text in (")", "]") and openings:
            span = range(openings.pop(), index)
            after = [following.text for following in tokens[index + 1 : index + 5]]
            if TRANSPOSE.fullmatch("".join(after[:4] if after[1:2] == ["{"] else after[:2])):
                yield span
