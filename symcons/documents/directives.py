"""What the comments that start with `symcons:` establish."""

import dataclasses
import re
from collections.abc import Callable, Iterator

from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Relation, Term, Var, call, lift
from symcons.distributions.building import build
from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Named
from symcons.documents.claims import Equation, Setting
from symcons.documents.moments import name_of, symbols
from symcons.notation import latex_names as names
from symcons.notation.forms import flattened, heads, is_opaque, stem
from symcons.notation.latex_grammar import RELATIONS, Grammar, Vocabulary
from symcons.notation.latex_tokens import Token, refuse, spelling, tidy, tokenize, word
from symcons.notation.reading import INFINITY, OPERATORS
from symcons.notation.symbols import LETTERS

# What people type in a comment, and the LaTeX for it.
LOOSE = {
    "<=": r"\\le ", ">=": r"\\ge ", "!=": r"\\ne ", r"==|:=|\\coloneqq": "=", r"\$": "",
    r"(?<=[\w}])\s*~(?=[^<>=]*\()": r"\\sim ", r"(?<![\\{])\bin\b": r"\\in ", r"\\text\s*\{\s*and\s*\}|\band\b": ",",
    rf"(?<![\\A-Za-z])({'|'.join(LETTERS)})([0-9]+)": r"\1_{\2}",
    rf"(?<![\\A-Za-z])({'|'.join(LETTERS)})(?![A-Za-z])": r"\\\1 ",
}  # fmt: skip
NUMBER_SET = re.compile(r"(?:\\(?:mathbb|mathbf|mathrm)?)?\{?([NZRQ])\}?(?:[_^]\{?(\+|\+\+|\*|>0|\\ge0|0|\\ge1)\}?)?")
LAW_NAMES = {"N": "Normal", "Ncal": "Normal", "U": "Uniform", "Ucal": "Uniform", "Exp": "Exponential", "t": "StudentT"}


def tidied(tokens: list[Token]) -> list[Token]:
    r"""A directive may be typed loosely: `sigma >= 0` is `\sigma \ge 0`."""
    text = "".join(token.text + " " * (token.text[0] == "\\" and token.text[1:].isalpha()) for token in tokens)
    for typed, command in LOOSE.items():
        text = re.sub(typed, command, text)
    kept = [token for token in tidy(tokenize(text)) if token.text != r"\quad"]
    return kept[:-1] if kept and kept[-1].text == "." else kept


def _listed(reader: Grammar, item: Callable[[], Term]) -> list[Term]:
    items = [item()]
    while reader.accept(","):
        items.append(item())
    return items


def _is_last(reader: Grammar) -> bool:
    """After an item of a list."""
    if reader.next and not reader.accept(",", ";"):
        reader.unexpected()
    return not reader.next


def assume(setting: Setting, tokens: list[Token], vocabulary: Vocabulary) -> Setting:
    r"""`0 < p < 1`, `a, b > 0`, `n \in \mathbb{N}`, `x \in (0, 1]`, `X \sim Poisson(\lambda)`, in a list."""
    if re.search(r"(?:^|,)[0-9.]+(?:<|\\le)([^,<]+),(?!\1)[^,<+-]+(?:<|\\le)[0-9.]+(?:,|$)", spelling(tokens)):
        refuse("'0 < p, q < 1' has two readings: give each symbol its own bounds")
    vocabulary.scalars |= _bounded_constants(tokens)
    reader = Grammar(tokens, vocabulary)
    while True:
        subjects = _listed(reader, reader.sum)
        if reader.accept(r"\sim"):
            setting = _distributed(setting, subjects, _law(reader))
        elif reader.accept(r"\in"):
            setting = _members(setting, subjects, reader)
        else:
            setting = _related(setting, subjects, reader)
        if _is_last(reader):
            return setting


def _bounded_constants(tokens: list[Token]) -> set[str]:
    r"""`0 < \pi < 1` makes a variable of pi."""
    pieces = spelling(tokens).split(",")
    found = (re.fullmatch(r"(?:[0-9.]+(?:<|\\le))?\\?(e|pi)(?:(?:[<>]|\\[lg]e)[0-9.]+|\\in.*)", p) for p in pieces)
    return {match[1] for match in found if match}


def _with(setting: Setting, given: list[Relation], subjects: list[Term]) -> Setting:
    mentioned = [*subjects, *(side for link in given for side in (link.left, link.right))]
    scalars = {name_of(symbol) for term in mentioned for symbol in symbols(term, inside_moments=False)}
    finite = [link for link in given if not {link.left, link.right} & {INFINITY, -INFINITY}]
    return dataclasses.replace(setting, given=(*setting.given, *finite), scalars=setting.scalars | scalars)


def _related(setting: Setting, lefts: list[Term], reader: Grammar) -> Setting:
    if reader.next not in RELATIONS:
        reader.unexpected() if reader.next else refuse("expected a relation, such as x > 0")
    if reader.next == "=" and len(lefts) == 1 and _is_new(lefts[0], setting):
        start = reader.position
        reader.take()
        right = reader.sum()
        if reader.next not in RELATIONS and not symbols(lefts[0]) & symbols(right):
            return define(setting, lefts[0], right)
        reader.position = start
    given = []
    while sign := reader.accept(*RELATIONS):
        right = reader.sum()
        given += [Relation(left, RELATIONS[sign], right) for left in lefts]
        lefts = [right]
    return _with(setting, given, [])


def _is_new(symbol: Term, setting: Setting) -> bool:
    """Whether an assumed equation may simply define the symbol."""
    return isinstance(symbol, Var) and symbol not in (*setting.integers, *(e.left for e in setting.definitions))


def _members(setting: Setting, subjects: list[Term], reader: Grammar) -> Setting:
    bounds, kind = (
        _interval(reader) if reader.next in ("(", "[") else _range(reader) if reader.next == r"\{" else _numbers(reader)
    )
    setting = _with(setting, [Relation(subject, op, end) for subject in subjects for op, end in bounds], subjects)
    if kind not in "NZ":
        return setting
    if not all(isinstance(subject, Var) or is_opaque(subject) for subject in subjects):
        refuse("only a symbol can be declared an integer")
    unsure = {*subjects} if kind == "N" else set()
    return dataclasses.replace(setting, integers=setting.integers | {*subjects}, naturals=setting.naturals | unsure)


Bounds = tuple[list[tuple[str, Term]], str]


def _interval(reader: Grammar) -> Bounds:
    opening, low = reader.take(), reader.sum()
    reader.expect(",")
    high, closing = reader.sum(), reader.accept(")", "]") or reader.unexpected()
    return [(">" if opening == "(" else ">=", low), ("<" if closing == ")" else "<=", high)], "R"


def _range(reader: Grammar) -> Bounds:
    r"""`\{0, 1\}`, `\{1, \dots, n\}` or `\{0, 1, 2, \dots\}`."""
    reader.take()
    members = _listed(reader, lambda: INFINITY if reader.accept(r"\dots") else reader.sum())
    reader.expect(r"\}")
    leading = members[: members.index(INFINITY)] if INFINITY in members else members
    first = leading[0].value if leading and isinstance(leading[0], Num) else None
    if first is None or first.denominator != 1 or leading != [lift(first + k) for k in range(len(leading))]:
        refuse("a set is read only when it lists consecutive integers")
    return [(">=", members[0]), ("<=", members[-1])], "Z"


def _numbers(reader: Grammar) -> Bounds:
    text = ""
    while reader.next not in ("", ",", ";"):
        text += reader.take()
    match = NUMBER_SET.fullmatch(text) or refuse(f"the set {text[:40]} is not understood")
    letter, mark = match.groups()
    if mark in ("0", r"\ge0") or (letter == "N" and not mark):
        return [(">=", lift(0))], "Z" if mark and letter == "N" else letter
    return [(">=", lift(1)) if letter in "NZ" else (">", lift(0))] * bool(mark), letter.replace("N", "Z")


def _plain_word(reader: Grammar) -> str:
    if word(reader.next) or reader.next.startswith("\\"):
        return names.decorated(reader).letter
    letters = ""
    while reader.next.isalpha():
        letters += reader.take()
    return letters


def _law(reader: Grammar) -> Named:
    r"""`Gamma(shape=a, rate=b)`, with LaTeX for the values. In `N(\mu, \sigma^2)` the second is the variance."""
    written = _plain_word(reader)
    name = LAW_NAMES.get(written) or next((f for f in FAMILIES if len(written) > 2 and f.startswith(written)), None)
    if name is None:
        refuse(f"the distribution {written!r} is not one of {', '.join(FAMILIES)}")
    reader.expect("(")
    arguments = list(_law_arguments(reader))
    reader.expect(")")
    if written in ("N", "Ncal") and [key for key, _ in arguments] == ["", ""]:
        arguments[1] = "sd", call("sqrt", arguments[1][1])
    law = build(name, arguments)
    assert isinstance(law, Named)
    return law if law.normalised else refuse(f"{name} is not supported in a directive")


def _law_arguments(reader: Grammar) -> Iterator[tuple[str, Term]]:
    while True:
        named = re.match(r"\\?([A-Za-z]+)=", spelling(reader.tokens[reader.position :]))
        while named and reader.take() != "=":
            pass
        value = flattened(reader.sum(), set())
        if not heads(value) <= {*OPERATORS, *FUNCTIONS}:
            refuse("a distribution's parameter must be a plain formula")
        yield named[1] if named else "", value
        if not reader.accept(","):
            return


def _distributed(setting: Setting, subjects: list[Term], law: Named) -> Setting:
    drawn = {name_of(subject) for subject in subjects}
    setting = _with(setting, [link for link in law.constraints if symbols(link.left) | symbols(link.right)], [])
    counts = {law.parameters[key] for key in FAMILIES[law.family].integers.split()}
    return dataclasses.replace(
        setting,
        random=setting.random | drawn,
        laws={**setting.laws, **dict.fromkeys(drawn, law)},
        integers=setting.integers | {count for count in counts if isinstance(count, Var)},
    )


def is_definable(term: Term) -> bool:
    """Whether the term is a symbol, its square, or an opaque function's value."""
    match term:
        case App("**", (base, Num(power))) if power == 2:
            return isinstance(base, Var) or is_opaque(base)
    return isinstance(term, Var) or is_opaque(term)


def defined_symbol(tokens: list[Token], vocabulary: Vocabulary) -> Term:
    """The left side of a definition. A function that it names is declared from here on."""
    reader = Grammar(tokens, vocabulary)
    name = names.decorated(reader)
    if reader.next in ("(", "[") and not name.primes and name.letter not in ("E", "Ebb", "Var", "Cov"):
        vocabulary.declared.add(name.key)
    elif not reader.next and not name.power:
        vocabulary.scalars |= {name.key} & {"e", "pi"}
    reader.position = 0
    return reader.whole(reader.sum)


def define(setting: Setting, left: Term, right: Term) -> Setting:
    """A definition of a square, such as s^2, makes the symbol its root."""
    equations = [Equation(left, right)]
    if isinstance(left, App) and left.head == "**" and is_definable(left):
        equations.insert(0, Equation(left.args[0], call("sqrt", right)))
    name = stem(equations[0].left)
    return dataclasses.replace(
        setting,
        definitions=(*setting.definitions, *equations),
        obscure=setting.obscure - {name},
        scalars=setting.scalars | ({name} & {"e", "pi"} if isinstance(left, Var) else set()),
    )


def let(setting: Setting, tokens: list[Token], vocabulary: Vocabulary) -> Setting:
    """`K(p,q) = ...`, or a list of such definitions."""
    while True:
        texts = [token.text for token in tokens]
        if "=" not in texts[1:]:
            refuse("expected a definition, such as f(x) = x^2")
        left = defined_symbol(tokens[: texts.index("=")], vocabulary)
        reader = Grammar(tokens[texts.index("=") + 1 :], vocabulary)
        setting = define(setting, left, reader.formula())
        if reader.doubts:
            setting = dataclasses.replace(setting, obscure=setting.obscure | {stem(left)})
        if _is_last(reader):
            return setting
        tokens = reader.tokens[reader.position :]


def _names(tokens: list[Token], vocabulary: Vocabulary) -> frozenset[str]:
    reader = Grammar(tokens, vocabulary)
    return frozenset(map(name_of, reader.whole(lambda: _listed(reader, lambda: names.decorated(reader).term()))))


def _declaring(field: str) -> Callable[[Setting, list[Token], Vocabulary], Setting]:
    def declare(setting: Setting, tokens: list[Token], vocabulary: Vocabulary) -> Setting:
        return dataclasses.replace(setting, **{field: getattr(setting, field) | _names(tokens, vocabulary)})

    return declare


def independent(setting: Setting, tokens: list[Token], vocabulary: Vocabulary) -> Setting:
    group = _names(tokens, vocabulary)
    return dataclasses.replace(setting, random=setting.random | group, independent=(*setting.independent, group))


def forget(setting: Setting, tokens: list[Token], vocabulary: Vocabulary) -> Setting:
    """Drop all that is known of the symbols."""
    gone = _names(tokens, vocabulary)

    def stays(*terms: Term) -> bool:
        return not gone & {name_of(symbol) for term in terms for symbol in (term, *symbols(term))}

    return Setting(
        given=tuple(link for link in setting.given if stays(link.left, link.right)),
        integers=frozenset(filter(stays, setting.integers)),
        naturals=frozenset(filter(stays, setting.naturals)),
        definitions=tuple(equation for equation in setting.definitions if name_of(equation.left) not in gone),
        laws={name: law for name, law in setting.laws.items() if name not in gone},
        independent=tuple(group - gone for group in setting.independent),
        **{key: getattr(setting, key) - gone for key in ("functions", "matrices", "scalars", "random", "obscure")},
    )


DECLARATIONS = {
    "assume": assume,
    "let": let,
    "function": _declaring("functions"),
    "random": _declaring("random"),
    "independent": independent,
    "matrix": _declaring("matrices"),
    "forget": forget,
}
