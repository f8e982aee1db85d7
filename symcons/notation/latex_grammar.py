"""The arithmetic of a LaTeX formula. The grammar consumes every token or says what it cannot read."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from typing import NoReturn, TypeVar

from proofs_check.terms import App, Num, Relation, Term, Var, call, variables
from symcons.notation import (
    latex_calculus as calculus,
    latex_functions as functions,
    latex_names as names,
    latex_operators as operators,
)
from symcons.notation.forms import heads, joined, written
from symcons.notation.latex_tokens import SPACED, TIGHT, Token, refuse
from symcons.notation.reading import INFINITY
from symcons.notation.symbols import FENCES, FUNCTION_COMMANDS, FUNCTION_LETTERS, LETTERS, RELATION_SIGNS

MAX_NESTING = 40
MAX_DEPTH = 70
MAX_DIGITS = 1000
RELATIONS = {sign: op for op, sign in RELATION_SIGNS.items()}
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
FENCED = {opening: (closing, head) for head, (opening, closing) in FENCES.items()} | {"|": ("|", "Abs")}
LATTICE = {r"\wedge": "Min", r"\vee": "Max"}
ENDS_PRODUCT = {
    *RELATIONS, *BRACKETS.values(), *(closing for _, closing in FENCES.values()), *names.SEPARATORS,
    "", "+", "-", "}", "&", r"\\", r"\over", r"\choose", r"\to", r"\sim", r"\rangle", r"\quad", r"\end{cases}", ".",
    "/", "*", r"\cdot", r"\div", *LATTICE,
} - {"|"}  # fmt: skip
READERS = calculus.READERS | operators.READERS
END = Token("", -1)
T = TypeVar("T")


@dataclass
class Vocabulary:
    """What the surrounding text has shown about its symbols. Reading a formula adds to `called` and `bare`."""

    declared: set[str] = field(default_factory=set)  # functions that the author defines
    scalars: set[str] = field(default_factory=set)  # symbols that the author says are numbers
    called: set[str] = field(default_factory=set)  # symbols seen before a bracket that can only hold arguments
    bare: set[str] = field(default_factory=set)  # symbols seen with no bracket after them
    integrated: str = ""  # the variable of the latest integral


class Grammar:
    """A recursive descent over tidied tokens. Each method consumes what it is named after.

    `doubts` lists the places where the usual reading was taken although another exists, and `conventions` the
    symbols that were given their usual meaning.
    """

    def __init__(self, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        self.tokens = list(tokens)
        self.vocabulary = vocabulary
        self.position = 0
        self.nesting = 0
        self.inside_bars = False
        self.integrals: list[int] = []  # the nesting at which each open integral began
        self.doubts: list[str] = []
        self.conventions: list[str] = []
        self.ambiguity = ""
        self.measures: list[Term] = []  # the name of each moment, with its subscript

    def ambiguous(self, doubt: str) -> None:
        """A doubt that no custom settles. Only a proof of the step can show that the reading taken was meant."""
        self.doubts.append(doubt)
        self.ambiguity = self.ambiguity or doubt

    def peek(self, ahead: int = 0) -> Token:
        index = self.position + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else END

    @property
    def next(self) -> str:
        return self.peek().text

    def take(self) -> str:
        self.position += 1
        return self.peek(-1).text

    def accept(self, *texts: str) -> str:
        return self.take() if self.next in texts else ""

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.unexpected()

    def unexpected(self) -> NoReturn:
        if self.next in (r"\dots", r"\vdots") or self.next == self.peek(1).text == ".":
            refuse("an ellipsis is not read")
        if "matrix" in self.next or self.next in names.MATRIX_SIGNS:
            refuse("vectors and matrices are not read")
        refuse(f"'{self.next[:40]}' is not understood here" if self.next else "the formula ends too soon")

    def whole(self, part: Callable[[], T]) -> T:
        result = part()
        if self.next:
            self.unexpected()
        if isinstance(result, App) and result.depth > MAX_DEPTH:
            refuse(f"the formula is nested deeper than {MAX_DEPTH} levels")
        return result

    @contextmanager
    def deeper(self, inside_bars: bool = False) -> Iterator[None]:
        if self.nesting >= MAX_NESTING:
            refuse(f"the formula is nested deeper than {MAX_NESTING} levels")
        saved = self.inside_bars
        self.nesting, self.inside_bars = self.nesting + 1, inside_bars
        try:
            yield
        finally:
            self.nesting, self.inside_bars = self.nesting - 1, saved

    def raw_argument(self) -> list[Token]:
        """The tokens of a command's argument or of a script, unread."""
        if not self.next:
            self.unexpected()
        start = self.position
        if self.next in names.ACCENTED:
            self.take()
            with self.deeper():
                self.raw_argument()
            return self.tokens[start : self.position]
        if self.take() != "{":
            return [self.peek(-1)]
        depth = 1
        while depth:
            depth += {"{": 1, "}": -1}.get(self.take() or self.unexpected(), 0)
        return self.tokens[start + 1 : self.position - 1]

    def within(self, tokens: Sequence[Token], part: Callable[[], T]) -> T:
        """Read `tokens` whole, then carry on from here."""
        saved = self.tokens, self.position, self.integrals
        self.tokens, self.position, self.integrals = list(tokens), 0, []
        try:
            with self.deeper():
                return self.whole(part)
        finally:
            self.tokens, self.position, self.integrals = saved

    def chain(self) -> list[Relation]:
        links, left = [], self.sum()
        while sign := self.accept(*RELATIONS):
            links.append(Relation(left, RELATIONS[sign], self.sum()))
            left = links[-1].right
        return links or self.unexpected()

    def formula(self) -> Term:
        r"""A sum, or two of them around `\over`, `\choose`, `\wedge` or `\vee`."""
        top = self.sum()
        if self.accept(r"\over"):
            return top / self.sum()
        if sign := self.accept(*LATTICE):
            other = self.sum()
            if not all(heads(term) <= {"*", "/", "**"} or isinstance(written(term), Var) for term in (top, other)):
                self.ambiguous(f"it is not clear how far {sign} reaches")
            self.conventions.append(f"{sign} is taken for {LATTICE[sign].lower()}")
            return call(LATTICE[sign], top, other)
        return call("binomial", top, self.sum()) if self.accept(r"\choose") else top

    def sum(self) -> Term:
        terms = [self.signed(self.product)]
        if self.next in ("|", r"\rvert") and self.peek(1).text in ("_", "^") and not self.inside_bars:
            self.take()
            terms = [calculus.between_ends(self, terms[0])]
        while self.next in ("+", "-") and not self.ends_integrand(terms[-1]):
            terms.append(self.signed(self.product))
        return joined("+", terms)

    def signed(self, operand: Callable[[], Term]) -> Term:
        negative = False
        while sign := self.accept("+", "-"):
            negative ^= sign == "-"
        return -operand() if negative else operand()

    def ends_integrand(self, term: Term) -> bool:
        return self.integrals[-1:] == [self.nesting] and calculus.holds_differential(term)

    def starts_factor(self) -> bool:
        if self.next == "|":
            closes = self.inside_bars or self.peek(1).text in ("_", "^")
            return not closes and any(token.text == "|" for token in self.tokens[self.position + 1 :])
        return self.next not in ENDS_PRODUCT and not names.is_prose(self.next)

    def product(self) -> Term:
        factors = [self.factor()]
        while not self.ends_integrand(factors[-1]):
            if self.accept(r"\cdot", "*"):
                factors.append(self.signed(self.factor))
            elif self.accept("/", r"\div"):
                factors = [joined("*", factors) / self.divisor(factors[-1])]
            elif self.starts_factor():
                factors.append(self.juxtaposed(factors[-1]))
            else:
                break
            if getattr(factors[0], "depth", 0) > MAX_DEPTH:
                refuse(f"the formula is nested deeper than {MAX_DEPTH} levels")
        return joined("*", factors)

    def juxtaposed(self, previous: Term) -> Term:
        before, token = self.peek(-1), self.peek()
        factor = self.factor()
        if isinstance(previous, Num) and before.text.isdigit() and token.text == r"\frac" and _is_proper(factor):
            refuse("a number before a fraction may be a product or a mixed number")
        if token.gap == TIGHT and re.fullmatch("(?![U-Z]{2})[A-Z]{2}", before.text + token.text):
            self.doubts.append(f"{before.text}{token.text} may be one name, or a product of matrices")
        if token.text == "(" and isinstance(written(factor), Var) and (named := self._functions_in(previous)):
            self.ambiguous(f"a formula in {min(named)} may be applied to what follows, or multiply it")
        if isinstance(factor, Num) and token.text.isdigit() and isinstance(previous, Var):
            self.doubts.append("a digit after a letter may be its subscript")
        if before.text == r"\Delta" or (before.text == "d" and token.gap == TIGHT and names.starts_symbol(token.text)):
            self.doubts.append(f"'{before.text}' may mark an increment")
        return factor

    def _functions_in(self, term: Term) -> set[str]:
        """The symbols that may name functions, in a term such as `f + g` or `f/g`."""
        known = self.vocabulary
        named = variables(term) if isinstance(term, App) and term.head in ("+", "/") else set()
        return named & (FUNCTION_LETTERS | known.called | known.declared) - known.scalars

    def divisor(self, dividend: Term) -> Term:
        """`x/2y` is x/(2y) by custom. Where custom is not so firm, it is not read."""
        factors = [self.signed(self.factor)]
        while self.starts_factor() and not calculus.at_differential(self):
            if self.peek().gap == SPACED:
                self.doubts.append("the divisor after '/' may go on past the space")
                break
            if not names.starts_symbol(self.next) or (isinstance(dividend, Num) and isinstance(factors[0], Num)):
                refuse("a/bc may be a/(bc) or (a/b)c: add brackets")
            self.doubts.append("a/bc is taken for a/(bc)")
            factors.append(self.factor())
        return joined("*", factors)

    def factor(self) -> Term:
        term = self.atom()
        while self.next in ("^", "!") and getattr(term, "depth", 0) <= MAX_DEPTH:
            if self.take() == "^":
                term = self.raised(term)
            elif self.accept("!"):
                refuse("a double factorial is not read")
            else:
                term = call("factorial", term)
        return term

    def raised(self, base: Term) -> Term:
        start = self.position
        script = [token.text for token in self.raw_argument()]
        if script in (["+"], ["-"]):
            if isinstance(base, Num) or base == App("E") or (self.starts_factor() and self.peek().gap == TIGHT):
                refuse("an exponent with a sign needs braces")
            return call("Max", base if script == ["+"] else -base, 0)
        is_scalar = isinstance(base, Num) or base == App("E") or "T" in self.vocabulary.scalars
        if script in ([r"\top"], [r"\mathrm{T}"], [r"\dagger"]) or (script == ["T"] and not is_scalar):
            refuse("vectors and matrices are not read")
        self.position = start
        exponent = self.argument()
        if self.next == "^":
            refuse("a double superscript is not read")
        return call("exp", exponent) if base == App("E") else base**exponent

    def argument(self) -> Term:
        r"""A braced group or one token, as in `\frac12`."""
        if self.next in ("{", r"\frac", r"\sqrt"):
            return self.atom()
        return self.within(self.raw_argument(), self.sum)

    def enclosed(self, closing: str) -> Term:
        with self.deeper(inside_bars=closing == "|"):
            inner = self.formula()
        self.expect(closing)
        return inner

    def atom(self) -> Term:
        text = self.next
        if re.fullmatch("[0-9]", text) or (text == "." and self.peek(1).text.isdigit()):
            return self.numeral()
        if calculus.at_differential(self):
            return calculus.differential(self)
        if text in READERS:
            with self.deeper(self.inside_bars):
                return READERS[self.take()](self)
        if text in FUNCTION_COMMANDS and text[1:] not in LETTERS:
            with self.deeper(self.inside_bars):
                return functions.elementary(self)
        if names.starts_symbol(text):
            return names.symbol(self)
        if text in BRACKETS:
            return self.bracketed()
        if text in FENCED:
            closing, head = FENCED[self.take()]
            return call(head, self.enclosed(closing))
        if self.accept("{"):
            return self.enclosed("}")
        return INFINITY if self.accept(r"\infty") else self.unexpected()

    def bracketed(self) -> Term:
        opening = self.take()
        inner = self.enclosed(BRACKETS[opening])
        if self.next == "_" and self.peek(1).text == "+":
            self.position += 2
            return call("Max", inner, 0)
        return calculus.between_ends(self, inner) if calculus.at_ends(self, opening) else inner

    def numeral(self) -> Term:
        following = map(self.peek, range(MAX_DIGITS))
        run = takewhile(lambda token: token.text and token.text in "0123456789.{,}", following)
        ahead = "".join((" " if token.gap == SPACED else "") + token.text[:1] for token in run).lstrip()
        match = re.match(r"(?:[0-9]{1,3}(?:(?:\{,\}| )[0-9]{3}(?![0-9]))+|[0-9]*)(?:\.[0-9]+)?", ahead)
        if not match or not match[0] or len(match[0]) >= MAX_DIGITS:
            refuse(f"a number is read up to {MAX_DIGITS} digits")
        self.position += len(match[0].replace(" ", ""))
        after = [self.peek(ahead) for ahead in range(3)]
        if re.fullmatch("[eE][-+]?[0-9].?", "".join(" " * token.gap + token.text[:1] for token in after)):
            refuse("1e-3 may be a power of ten or a multiple of e")
        if self.next == "_":
            refuse("vectors and matrices are not read")
        literal = re.sub("[{,} ]", "", match[0])
        if self.accept(r"\%"):
            self.conventions.append("a percentage is taken for hundredths")
            literal = f"{Decimal(literal).scaleb(-2):f}"
        return Num(Fraction(literal), literal)


def _is_proper(term: Term) -> bool:
    match term:
        case App("/", (Num(top), Num(bottom))):
            return top < bottom
    return False
