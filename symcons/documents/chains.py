"""The layout of a display: its rows become chains of relations, and its asides become their conditions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symcons.notation.latex_grammar import RELATIONS
from symcons.notation.latex_names import is_prose, starts_symbol
from symcons.notation.latex_tokens import SPACED, Token, spelling, take_argument, take_option, tidy, tokenize, word

DEFINES, DEFINED, REQUIRED = r"\coloneqq", r"\eqqcolon", r"\overset{!}{=}"
OTHER_SIGNS = r"""\approx \equiv \sim \propto \in \notin \to \subset \subseteq \supset \supseteq \ll \gg \lesssim \gtrsim
    \asymp \simeq \cong \doteq \mapsto \leftarrow \gets \preceq \succeq \prec \succ \perp \rightsquigarrow \leadsto
    \xrightarrow \uparrow \downarrow \nleq \ngeq \not"""
SIGNS = {*RELATIONS, DEFINES, DEFINED, REQUIRED, *OTHER_SIGNS.split()}
ARROWS = set(r"\Rightarrow \Leftrightarrow \Leftarrow \iff \implies \impliedby \therefore \Longrightarrow".split())
ARROWS |= {r"\Longleftrightarrow", r"\Longleftarrow", r"\leftrightarrow"}
OPERATORS = {"+", "-", r"\cdot", "/", "*", r"\pm"}
OPENERS = {"(", "[", "{", r"\{", r"\lvert", r"\langle", r"\lfloor", r"\lceil"}
CLOSERS = {")", "]", "}", r"\}", r"\rvert", r"\rangle", r"\rfloor", r"\rceil"}
LAYOUT = re.compile(r"\\(begin|end)\{(split|aligned|gathered|alignedat|multlined|align|gather|equation|eqnarray)\*?\}")
COLUMNED = re.compile(r"\\begin\{(alignedat|alignat|IEEEeqnarray|array)\*?\}")
CONDITION = re.compile(
    r"\W*(if|for|when|whenever|provided|where|with|given|as|on|at|unless|under|such|subject|s\.t|assuming|otherwise"
    r"|a\.[se]|almost|eventually|in)\b( (all|every|any|each|that|to))?"
)
CONSEQUENCE = re.compile(r"\W*(or|so|then|hence|thus|therefore|implies|iff|if and only if|i\.e)\b")
REMARK = re.compile(r"\W*(since|because|by|using|from)\b")


@dataclass
class Sign:
    """A relation sign, and what is written over it."""

    token: Token
    label: str = ""


@dataclass
class Chain:
    """One more side than signs. A chain is `hedged` when words or arrows tie it to another statement."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Sign] = field(default_factory=list)
    conditions: list[list[Token]] = field(default_factory=list)
    doubts: dict[int, str] = field(default_factory=dict)  # by side
    hedged: bool = False

    @property
    def tokens(self) -> list[Token]:
        return self.sides[0] + [
            token for sign, side in zip(self.signs, self.sides[1:]) for token in (sign.token, *side)
        ]

    def extend(self, items: list[Token | Sign]) -> None:
        for item in items:
            if isinstance(item, Sign):
                self.signs.append(item)
                self.sides.append([])
            else:
                self.sides[-1].append(item)


@dataclass
class Piece:
    """A stretch of a row. `before` is the arrow or the words that introduce it."""

    before: str = ""
    items: list[Token | Sign] = field(default_factory=list)
    aligned_at: int | None = None

    @property
    def has_sign(self) -> bool:
        return any(isinstance(item, Sign) for item in self.items)

    @property
    def tokens(self) -> list[Token]:
        return [item.token if isinstance(item, Sign) else item for item in self.items]


def chains(opening: str, tokens: list[Token]) -> list[Chain]:
    """The chains of the display that `opening` began."""
    stack = tidy(tokens)[::-1]
    if COLUMNED.fullmatch(opening):
        take_argument(stack)
    return _Assembly(one_formula="multline" in opening).of(list(_rows(stack)))


def _items(stack: list[Token]) -> Iterator[tuple[Token | Sign, bool]]:
    """Each token or relation sign, and whether it stands outside all brackets."""
    depth = enclosed = 0  # brackets may span rows; braces and environments hide them
    is_table = bool(stack) and stack[-1].text == r"\begin{array}"
    while stack:
        token = stack.pop()
        text = token.text
        if not enclosed and (LAYOUT.fullmatch(text) or (is_table and text.endswith("{array}"))):
            take_option(stack) if stack[-3:-2] and stack[-3].text == "]" and stack[-2].text in "tbc" else None
            take_argument(stack) if COLUMNED.fullmatch(text) else None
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
        rest = stack.copy()
        label, signs = spelling(take_argument(rest)), take_argument(rest)
        if len(signs) == 1 and signs[0].text in SIGNS:
            stack[:] = rest
            return _labelled(token.reading(signs[0].text), label)
    if token.text == r"\xrightarrow":
        take_option(stack)
        take_argument(stack)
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


def _rows(stack: list[Token]) -> Iterator[list[Piece]]:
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
            following = next((item for item, _ in items[index:] if not _is_one_of(item, {"&", r"\quad"})), None)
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


class _Assembly:
    """Joins the rows of one display."""

    def __init__(self, one_formula: bool) -> None:
        self.one_formula = one_formula
        self.chains: list[Chain] = []
        self.open: Chain | None = None  # the chain that the next row may continue
        self.is_closed = False  # whether punctuation ended the last row
        self.arrow = ""

    def of(self, rows: list[list[Piece]]) -> list[Chain]:
        for row in rows:
            self._row(row)
        found = [chain for chain in self.chains if chain.signs]
        if found and not any(chain.conditions for chain in found[:-1]):
            for chain in found[:-1]:
                chain.conditions = found[-1].conditions
        return found

    def _row(self, row: list[Piece]) -> None:
        stated: list[Chain] = []
        conditions: list[list[Token]] = []
        role = "statement"
        for piece in row:
            while piece.items and _is_one_of(piece.items[-1], {"."}) and spelling(piece.tokens[-2:]) != "..":
                piece.items.pop()
                row.append(Piece(",")) if piece is row[-1] else None
            role = self._role(piece, role, bool(stated))
            if role == "condition":
                conditions += _conditions(piece)
            elif role == "statement" and piece.items:
                stated.append(self._statement(piece, is_first=not stated))
                if len(stated) == 1 or piece.aligned_at is not None or all(p.aligned_at is None for p in row):
                    self.open = stated[-1]
        for chain in stated or self.chains[-1:]:
            chain.conditions += conditions
        self.is_closed = len(row) > 1 and bool(stated)

    def _role(self, piece: Piece, previous: str, follows_statement: bool) -> str:
        if piece.before in ARROWS or CONSEQUENCE.match(piece.before):
            if previous == "condition" and piece.before.strip() == "or":
                piece.items.insert(0, Token(r"\text{or}", 0))
                return previous
            self.arrow = piece.before
            return "statement"
        if REMARK.match(piece.before):
            return "remark"
        if CONDITION.match(piece.before):
            return "condition"
        if previous != "statement":
            return previous
        if follows_statement and piece.items and not piece.has_sign:
            words = " ".join(word(token.text) for token in piece.tokens)
            is_bracketed_relation = any(token.text in SIGNS for token in piece.tokens)
            return (
                "condition"
                if (is_bracketed_relation and not REMARK.match(words)) or CONDITION.match(words)
                else "remark"
            )
        return "condition" if follows_statement and _is_range(piece) else "statement"

    def _statement(self, piece: Piece, is_first: bool) -> Chain:
        chain = self.open if is_first and self.open and self._continues(self.open, piece) else None
        if chain is None:
            chain = Chain()
            if self.arrow and self.chains:
                self.chains[-1].hedged = True
            self.chains.append(chain)
        chain.hedged |= bool(self.arrow)
        self.arrow = ""
        first, *rest = piece.items
        chain.extend([first._replace(gap=SPACED) if isinstance(first, Token) else first, *rest])
        return chain

    def _continues(self, chain: Chain, piece: Piece) -> bool:
        first, side = piece.items[0], chain.sides[-1]
        if isinstance(first, Sign) or not side:
            return True
        if side[-1].text in OPERATORS:
            if side[-1].text == first.text:
                side.pop()  # an operator that is repeated after the break
                chain.doubts[len(chain.signs)] = "a sign is repeated across the line break"
            return True
        if self.is_closed or self.arrow:
            return False
        if first.text in OPERATORS and (not piece.has_sign or self.one_formula or first.text != "-"):
            return True
        if first.text == "-" and (piece.aligned_at == 0 or piece.aligned_at is None):
            chain.doubts[len(chain.signs)] = "the next row may continue this one, or start afresh"
            return piece.aligned_at == 0
        if piece.has_sign and chain.signs:
            return False
        chain.doubts[len(chain.signs)] = "the next row may continue this one, or start afresh"
        return True


def _is_range(piece: Piece) -> bool:
    r"""Whether a trailing relation such as `x > 0` or `i = 1, \dots, n` says where the statement holds."""
    chain = Chain()
    chain.extend(piece.items)
    signs = {sign.token.text for sign in chain.signs}
    if signs == {"="}:
        return [len(side) for side in chain.sides] == [1, 1] and chain.sides[0][0].text in "ijkn"
    is_short = any(
        0 < len(side) <= 6 and starts_symbol(side[0].text) or side[:1] and side[0].text == "|" for side in chain.sides
    )
    return bool(signs) and signs <= {*RELATIONS, r"\in", r"\to"} and is_short and sum(map(len, chain.sides)) <= 14


def _conditions(piece: Piece) -> list[list[Token]]:
    """The formulas of a condition. Words that are more than a connective are kept, so that it is not read."""
    tokens = piece.tokens
    if tokens[:1] and tokens[0].text == "(" and tokens[-1].text == ")":
        tokens = tokens[1:-1]
    before = piece.before
    if tokens and is_prose(tokens[0].text):
        before, tokens = word(tokens[0].text), tokens[1:]
    if start := CONDITION.match(before):
        before = before if start[1] in ("unless", "otherwise") else before[start.end() :]
    parts = re.split(r"\$|\\[()]", before)
    formulas = [tidy(tokenize(part)) for part in parts[1::2]]
    words = [part for part in parts[::2] if re.sub(r"\band\b|\W", "", part)]
    return [found for found in (*formulas, *([Token(rf"\text{{{w}}}", 0)] for w in words), tokens) if found]
