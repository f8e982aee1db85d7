"""Symbols with their accents and scripts, and the choice between a product and a call: `p(1-p)` against `f(x)`."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from proofs_check.terms import App, Term, Var
from symcons.notation import latex_functions as functions
from symcons.notation.forms import written
from symcons.notation.latex_tokens import SPACED, Token, refuse, word
from symcons.notation.symbols import ACCENTS, FUNCTION_LETTERS, LETTERS, words

if TYPE_CHECKING:
    from symcons.notation.latex_grammar import Grammar

ACCENTED = {command: ending for ending, command in ACCENTS.items()}
MATRIX_SIGNS = {r"\mathbf", r"\top", r"\det", r"\otimes", r"\nabla", r"\|", r"\odot"}
MATRIX_WORDS = {"tr", "Tr", "trace", "det", "diag", "vec", "rank", "rk"}
# What may stand between the arguments of an opaque function, such as p(y | x) or Pr(X <= x), and how it is shown.
SEPARATORS = {
    ",": ", ", ";": "; ", "|": " | ", r"\mid": " | ", r"\|": " || ", ":": ": ", "=": " = ", "<": " < ", ">": " > ",
    r"\le": " <= ", r"\ge": " >= ", r"\ne": " != ", r"\in": " in ", r"\notin": " not in ", r"\cap": " and ",
    r"\cup": " or ", r"\setminus": " without ", r"\backslash": " without ",
}  # fmt: skip
PROSE_WORDS = words(
    """if for and or where with when whenever since because by as so then hence thus otherwise else provided unless
    given on at in is are implies iff while but therefore using from to all some"""
)
NUMBER_LETTERS = words("a b c k m n t x y z C N alpha beta lambda mu nu tau theta epsilon varepsilon")
LABELS = {r"\bullet": ".", r"\cdot": ".", "*": "star", r"\min": "min", r"\max": "max", r"\infty": "oo", "+": "plus"}
OPENINGS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", r"\lvert": r"\rvert"}


@dataclass
class Name:
    """A symbol as written. `scripts` has a `#` for each of the `indices`."""

    letter: str
    upright: bool = False
    scripts: str = ""
    indices: list[Term] = field(default_factory=list)
    primes: int = 0
    power: list[Token] = field(default_factory=list)

    def term(self) -> Term:
        text = self.letter + "prime" * self.primes + self.scripts
        return App(text, tuple(self.indices)) if self.indices else Var(text)

    @property
    def key(self) -> str:
        """What a vocabulary lists it under."""
        plain = written(Name(self.letter, scripts=self.scripts, indices=self.indices).term())
        return plain.name if isinstance(plain, Var) else self.letter


def is_prose(text: str) -> bool:
    return text.startswith(r"\text{") or word(text) in PROSE_WORDS


def starts_symbol(text: str) -> bool:
    if len(text) == 1:
        return text.isascii() and text.isalpha()
    return text in ACCENTED or text == r"\Pr" or text[1:] in LETTERS or (bool(word(text)) and not is_prose(text))


def symbol(reader: "Grammar") -> Term:
    name = decorated(reader)
    if functions.is_moment(reader, name):
        return functions.moment(reader, name)
    if name.letter in MATRIX_WORDS:
        refuse("vectors and matrices are not read")
    if _is_called(reader, name):
        return functions.applied(reader, name)
    if name.upright and name.letter in ("d", "Pr", "const", "const.", "arg", "argmax", "argmin", "mod"):
        refuse(f"'{name.letter}' is not understood here")
    term = _constant(reader, name) or name.term()
    if not name.power:
        return term
    return reader.within(name.power, lambda: reader.raised(term))


def _constant(reader: "Grammar", name: Name) -> Term | None:
    if name.letter == "gamma" and name.scripts == "_E":
        return App("EulerGamma")
    if name.scripts or name.primes or name.letter not in ("e", "pi") or name.letter in reader.vocabulary.scalars:
        return None
    if name.letter == "e" and not name.power and not name.upright:
        reader.conventions.append("e is taken for Euler's number")
    if name.letter == "pi" and (reader.next == "(" or [reader.peek(k).text for k in (-3, -2)] == ["1", "-"]):
        reader.conventions.append("pi may be a probability")
    return App("E" if name.letter == "e" else "pi")


def scripts(reader: "Grammar") -> tuple[list[Token], list[Token]]:
    """The subscript and the superscript that come next, in either order."""
    found: dict[str, list[Token]] = {}
    while sign := reader.accept(*({"_", "^"} - set(found))):
        found[sign] = reader.raw_argument()
    return found.get("_", []), found.get("^", [])


def letter(reader: "Grammar") -> Term:
    return decorated(reader, with_power=False).term()


def decorated(reader: "Grammar", with_power: bool = True) -> Name:
    """A letter or a word, with the accents, primes and scripts that belong to its name."""
    text = reader.take()
    if text in ACCENTED:
        name = reader.within(reader.raw_argument(), lambda: decorated(reader))
        if name.power:
            refuse("an accent over a power is not read")
        name.letter += ACCENTED[text]
    elif starts_symbol(text):
        name = Name(word(text) or text.lstrip("\\"), upright=bool(word(text)) or text == r"\Pr")
    else:
        reader.position -= 1
        reader.unexpected()
    subscript, label = (name.scripts, name.indices), ("", [])  # type: tuple[str, list[Term]], tuple[str, list[Term]]
    while reader.next in ("_", "^", "'"):
        start, sign = reader.position, reader.take()
        if sign == "'":
            name.primes += 1
        elif sign == "_":
            if subscript[0]:
                refuse("a double subscript is not read")
            subscript = _script("_", reader, reader.raw_argument())
        elif mark := _superscript(reader, name):
            label = mark
        elif name.power and not with_power:
            reader.position, name.power = start, []
            break
    name.scripts, name.indices = subscript[0] + label[0], subscript[1] + label[1]
    return name


def _superscript(reader: "Grammar", name: Name) -> tuple[str, list[Term]] | None:
    """Record a star, primes or a power in `name`, or return a label such as the `(i)` of `y^{(i)}`."""
    start = reader.position
    if reader.next in (r"\frac", r"\sqrt"):
        reader.atom()
        script = reader.tokens[start : reader.position]
    else:
        script = reader.raw_argument()
    texts = [token.text for token in script]
    if texts[:1] == ["*"] and "".join(texts[1:]) in ("", "2", "3", "4"):  # x^{*2} is the square of x^*
        name.letter += "star"
        name.power = script[1:] or name.power
    elif set(texts) == {r"\prime"}:
        name.primes += len(texts)
    elif texts[:1] == ["("] and closing(script, 0) == len(script) - 1 and _may_be_index(name, texts[1:-1]):
        if {"+", "-"} & {*texts[2:]}:
            reader.ambiguous("a superscript in brackets may be an index or a power")
        return _script("^", reader, script)
    elif len(texts) == 1 and len(word(texts[0])) > 1:
        return "^" + re.sub(r"\W", "", word(texts[0])), []
    elif name.power:
        refuse("a double superscript is not read")
    else:
        name.power = reader.tokens[start : reader.position]
    return None


def _may_be_index(name: Name, texts: list[str]) -> bool:
    """The (t + 1) of an iterate may be one, but not the (a - 1) or the (n - k) of a density."""
    is_computed = bool({*"+-/"} & {*texts[1:]})
    return name.letter != "e" and (not is_computed or bool(re.fullmatch("[i-t][+-][0-9]", "".join(texts))))


def _script(sign: str, reader: "Grammar", tokens: list[Token]) -> tuple[str, list[Term]]:
    """The notation of a subscript or a label, with a `#` for each index in it."""
    texts = [token.text for token in tokens]
    if not texts:
        refuse("an empty script is not read")
    if texts[0] == "(" and texts[-1] == ")":
        pattern, indices = _script("", reader, tokens[1:-1]) if texts[1] != "(" else reader.unexpected()
        return f"{sign}({pattern})", indices
    if re.fullmatch("[a-z]{3,}|[A-Z]{2,}", letters := "".join(texts)) and not set(letters) <= set("ijklmnt"):
        return sign + letters, []
    if re.fullmatch("[2-9][a-z]", letters):
        reader.doubts.append(f"the index {letters} may be a product or a pair")
    parts = reader.within(tokens, lambda: _indices(reader, computed=len(texts) > 1 and bool({*"+-/"} & {*texts})))
    indices = [part for part in parts if isinstance(part, Term)]
    return sign + ("," * bool(indices)).join(part if isinstance(part, str) else "#" for part in parts), indices


def _indices(reader: "Grammar", computed: bool) -> list[Term | str]:
    parts: list[Term | str] = []
    while reader.next:
        if computed:
            parts.append(reader.sum())
        elif reader.next in LABELS:
            parts.append(LABELS[reader.take()])
        elif word(reader.next):
            parts.append(re.sub(r"\W", "", word(reader.take())))
        elif reader.next.isdigit():
            parts.append(reader.numeral())
        else:
            parts.append(decorated(reader, with_power=False).term())
        reader.accept(",", "|", r"\mid")
    return parts


def closing(tokens: list[Token], start: int) -> int:
    """Where the bracket at `start` closes, or -1."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index].text in OPENINGS) - (tokens[index].text in OPENINGS.values())
        if not depth:
            return index
    return -1


def outer_texts(reader: "Grammar") -> list[str]:
    """The tokens inside the bracket that comes next, without what its own brackets and scripts enclose."""
    texts, index, end = [], reader.position + 1, closing(reader.tokens, reader.position)
    while index < end:
        text = reader.tokens[index].text
        if text in ("_", "^"):
            index += 1
        if text != "_":
            texts.append(text)
        index = max(closing(reader.tokens, index), index) + 1
    return texts


def _is_called(reader: "Grammar", name: Name) -> bool:
    """Whether the bracket after a symbol holds its arguments."""
    known, key = reader.vocabulary, name.key
    if reader.next not in ("(", "[") and not (reader.next == r"\{" and name.upright):
        known.bare.add(key)
        return False
    texts = outer_texts(reader)
    if has_bar(texts) or any(text in SEPARATORS and text != "|" for text in texts):
        known.called.add(key)
        return True
    if (name.letter == "Gamma" and not name.scripts) or (key in known.declared and not _holds_itself(reader, name)):
        return True
    if key in known.scalars or (name.letter == "e" and name.power) or reader.peek().gap == SPACED:
        return False
    if name.letter in ("O", "o", "Ocal") or (name.letter in ("Theta", "Omega") and key not in known.bare):
        refuse("asymptotic notation is not read")
    if _is_one_symbol(texts) and reader.next == "(":
        known.called.add(key)
        return True
    return _is_called_by_use(reader, name, texts)


def _is_called_by_use(reader: "Grammar", name: Name, texts: list[str]) -> bool:
    """A close case, such as a(b + c). How the text uses the symbol elsewhere settles it, and failing that, custom."""
    known, key = reader.vocabulary, name.key
    if name.letter in FUNCTION_LETTERS and key not in known.bare:
        return True
    end = closing(reader.tokens, reader.position)
    if _holds_itself(reader, name):
        return False
    if (key in known.called) != (key in known.bare):
        if name.letter in ("f", "g"):
            reader.doubts.append(f"{key}(...) may be a function's value")
        return key in known.called and not name.power
    needs_brackets = bool({"+", "-"} & {*texts[1:]}) or reader.peek(end - reader.position + 1).text in ("^", "!")
    is_number = name.letter in NUMBER_LETTERS or (needs_brackets and name.letter[0].islower())
    if key not in known.called and (name.power or (is_number and not name.upright and not name.primes)):
        reader.conventions.append(f"{key}(...) is taken for a product")
        return False
    if not name.upright or key in known.bare:
        reader.ambiguous(f"{key}(...) may be a product or a function's value")
    return True


def _holds_itself(reader: "Grammar", name: Name) -> bool:
    """Whether the symbol is a number inside its own bracket, as in p(1 - p)."""
    pairs = pairwise(reader.tokens[reader.position : closing(reader.tokens, reader.position) + 1])
    return any(
        name.letter == (word(token.text) or token.text.lstrip("\\")) and after.text not in ("(", "'")
        for token, after in pairs
        if (after.text == "_") == name.scripts.startswith("_")
    )


def has_bar(texts: list[str]) -> bool:
    """Whether the bars among a bracket's tokens are those of p(y | x) or KL(P || Q), and no absolute value."""
    return texts.count("|") % 2 == 1 or (texts.count("|") == 2 and texts[texts.index("|") + 1] == "|")


def _is_one_symbol(texts: list[str]) -> bool:
    """Brackets around one symbol or one number are no use to a product."""
    core = [text for text in texts if text not in ACCENTED and text != "'"]
    if len(core) == 1:
        return starts_symbol(core[0]) or core[0].isdigit() or core[0] == "{"
    return bool(re.fullmatch(r"[0-9.]+", "".join(core)))
