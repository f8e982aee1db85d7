"""Text to terms. The reader is a small recursive descent, and executes nothing."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, NoReturn, TypeVar

from proofs_check.budget import spend
from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Relation, Term, Var, variables

MAX_LENGTH = 100_000
MAX_DEPTH = 80
MAX_DIGITS = 20_000

RELATIONS = ("<", "<=", ">", ">=", "==", "!=")
SPELLINGS = {
    "^": "**", "=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "·": "*", "∞": "oo",
    "inf": "oo", "Inf": "oo", "infinity": "oo",
}  # fmt: skip
FUNCTION_SPELLINGS = {
    "ln": "log", "abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling", "lgamma": "loggamma", "Gamma": "gamma",
    "arcsin": "asin", "arccos": "acos", "arctan": "atan",
}  # fmt: skip
GREEK = re.compile("[Α-Ωα-ωϵϑϕ]")
TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[A-Za-zΑ-ΡΣ-Ωα-ωϵϑϕ][A-Za-zΑ-ΡΣ-Ωα-ωϵϑϕ0-9_₀-₉]*)"
    r"|(?P<sign>\*\*|[<>=!]=|\S))"
)
INFINITY = App("oo")
T = TypeVar("T")


class ReadError(ValueError):
    """Text that is not a term or a relation; the message names the place."""


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def _spell_greek(letter: re.Match[str]) -> str:
    words = unicodedata.name(letter[0]).split()
    name = words[-1].lower().replace("lamda", "lambda")
    return name.title() if "CAPITAL" in words else name


def _token(match: re.Match[str]) -> Token:
    kind = match.lastgroup or ""
    text = GREEK.sub(_spell_greek, unicodedata.normalize("NFKC", match[kind])) if kind == "name" else match[kind]
    text = SPELLINGS.get(text, text)
    return Token("name" if text == "oo" else kind, text, match.start(kind))


def _may_continue(link: Relation, op: str) -> bool:
    """Whether the link and the next sign are like those in `0 < p, q < 1`."""
    return not variables(link.left) and isinstance(link.right, Var) and link.op[0] == op[0] in "<>"


class Reader:
    """Python's grammar and precedence for arithmetic. Each method consumes what it is named after."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ReadError(f"the text is longer than {MAX_LENGTH} characters")
        self.text = text
        self.tokens = [*map(_token, TOKEN.finditer(text.rstrip())), Token("end", "", len(text))]
        self.position = 0
        self.nesting = 0
        self.zeros = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def fail(self, cause: str, token: Token | None = None) -> NoReturn:
        start = (token or self.next).start
        excerpt = self.text if len(self.text) <= 80 else f"...{self.text[max(start - 30, 0) : start + 30]}..."
        raise ReadError(f"{cause} at character {start + 1} of {excerpt!r}")

    def accept(self, *signs: str) -> str:
        """Consume and return the next token if it is one of `signs`."""
        if self.next.text not in signs:
            return ""
        self.position += 1
        return self.tokens[self.position - 1].text

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            self.unexpected(repr(sign))

    def unexpected(self, wanted: str) -> NoReturn:
        found = "the end" if self.next.kind == "end" else repr(self.next.text[:20])
        juxtaposed = self.next.kind in ("name", "number") or self.next.text == "("
        self.fail(f"expected {wanted} but found {found}" + " (a product needs '*')" * juxtaposed)

    def whole(self, part: Callable[[], T]) -> T:
        result = part()
        if self.next.kind != "end":
            self.unexpected("the end")
        return result

    def nested(self, part: Callable[[], T]) -> T:
        self.nesting += 1
        if self.nesting > MAX_DEPTH:
            self.fail(f"nesting deeper than {MAX_DEPTH} levels")
        result = part()
        self.nesting -= 1
        return result

    def listed(self, item: Callable[[], T], closing: str) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        self.expect(closing)
        return items

    def apply(self, head: str, *args: Term) -> Term:
        term = App(head, args)
        if term.depth > MAX_DEPTH:
            self.fail(f"nesting deeper than {MAX_DEPTH} levels")
        return term

    def chain(self) -> list[Relation]:
        links, left = [], self.sum()
        while op := self.accept(*RELATIONS):
            links.append(Relation(left, op, self.sum()))
            left = links[-1].right
        return links or self.unexpected("a relation such as '<=' or '=='")

    def hypotheses(self) -> list[Relation]:
        """Chains joined by commas or `and`. In `a, b > 0` the chain holds of each term listed."""
        links: list[Relation] = []
        waiting: list[Term] = []
        separator = ""
        while True:
            left = self.bound()
            if self.accept(","):
                if not variables(left):
                    self.fail("a number stands alone before a comma (write decimals with a point)")
                waiting.append(left)
                continue
            if self.next.text not in RELATIONS:
                self.unexpected("a relation such as '<=' or '=='")
            if links and separator == "," and isinstance(left, Var) and _may_continue(links[-1], self.next.text):
                self.fail("a list inside a chain can be read in two ways; give each variable its own bounds,")
            while op := self.accept(*RELATIONS):
                right = self.bound()
                links += [Relation(side, op, right) for side in (*waiting, left) if not self.is_idle(side, op, right)]
                left, waiting = right, []
            if not (separator := self.accept(",", "and")):
                return links

    def bound(self) -> Term:
        """A side of a hypothesis, which alone may be infinite."""
        texts = [token.text for token in self.tokens[self.position : self.position + 2]]
        if texts[0] != "oo" and texts not in (["-", "oo"], ["+", "oo"]):
            return self.sum()
        sign = self.accept("+", "-")
        self.expect("oo")
        return -INFINITY if sign == "-" else INFINITY

    def is_idle(self, left: Term, op: str, right: Term) -> bool:
        """Whether the link only says that a real number is finite."""
        if not {left, right} & {INFINITY, -INFINITY}:
            return False
        low, high = (left, right) if op[0] == "<" else (right, left)
        if op == "==" or (op != "!=" and (low == INFINITY or high == -INFINITY)):
            self.fail("variables are real, so this bound at infinity cannot hold,", self.tokens[self.position - 1])
        if not isinstance(left, Var | Num) and not isinstance(right, Var | Num):
            self.fail("only a variable can be compared with infinity,", self.tokens[self.position - 1])
        return True

    def sum(self) -> Term:
        terms = [self.product()]
        while sign := self.accept("+", "-"):
            terms.append(self.product() if sign == "+" else self.apply("neg", self.product()))
        return self.joined("+", terms)

    def product(self) -> Term:
        factors = [self.signed()]
        while sign := self.accept("*", "/"):
            if sign == "*":
                factors.append(self.signed())
            else:
                factors = [self.apply("/", self.joined("*", factors), self.signed())]
        return self.joined("*", factors)

    def joined(self, head: str, parts: list[Term]) -> Term:
        return self.apply(head, *parts) if len(parts) > 1 else parts[0]

    def signed(self) -> Term:
        if sign := self.accept("+", "-"):
            operand = self.nested(self.signed)
            return operand if sign == "+" else self.apply("neg", operand)
        base = self.atom()
        return self.apply("**", base, self.nested(self.signed)) if self.accept("**") else base

    def atom(self) -> Term:
        token = self.next
        if self.accept("("):
            inner = self.nested(self.sum)
            self.expect(")")
            return inner
        if token.kind not in ("number", "name"):
            self.unexpected("a number, a name or '('")
        self.position += 1
        if token.kind == "number":
            return self.numeral(token)
        return self.function(token) if self.accept("(") else self.name(token)

    def numeral(self, token: Token) -> Term:
        exponent = token.text.lower().partition("e")[2] or "0"
        if len(token.text) > MAX_DIGITS or len(exponent) > 9 or abs(int(exponent)) > MAX_DIGITS:
            self.fail(f"a number of more than {MAX_DIGITS} digits", token)
        self.zeros += abs(int(exponent))
        if self.zeros > MAX_LENGTH:
            self.fail(f"numbers of more than {MAX_LENGTH} digits in all", token)
        spend(abs(int(exponent)) // 20)
        return Num(Fraction(Decimal(token.text)), token.text)

    def name(self, token: Token) -> Term:
        if token.text == "oo":
            self.fail("infinity is not a real number", token)
        is_constant = token.text in FUNCTIONS and FUNCTIONS[token.text].arity == 0
        return App(token.text) if is_constant else Var(token.text)

    def function(self, token: Token) -> Term:
        name = FUNCTION_SPELLINGS.get(token.text, token.text)
        if name not in FUNCTIONS or FUNCTIONS[name].arity == 0:
            self.fail(f"unknown function {token.text[:20]!r} (a product needs '*')", token)
        args = self.nested(lambda: self.listed(self.sum, ")"))
        if name in ("Min", "Max"):
            return reduce(lambda left, right: self.apply(name, left, right), args)
        if len(args) != FUNCTIONS[name].arity:
            self.fail(f"{name} takes {FUNCTIONS[name].arity} argument(s), not {len(args)},", token)
        return self.apply(name, *args)


def read_term(text: str) -> Term:
    reader = Reader(text)
    return reader.whole(reader.sum)


def read_relations(text: str) -> list[Relation]:
    """The links of a chain such as `0 < p <= 1`."""
    reader = Reader(text)
    return reader.whole(reader.chain)


def read_hypotheses(text: str) -> list[Relation]:
    """The links of text such as `0 < p < 1, 1 <= n < oo`."""
    reader = Reader(text)
    return reader.whole(reader.hypotheses)
