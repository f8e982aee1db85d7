"""The rows of a display become chains of relations, and its asides become their conditions."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from symcons.documents.layout import ARROWS, COLUMNED, OPERATORS, SIGNS, Piece, Sign, rows
from symcons.documents.sources import place_of
from symcons.notation.latex_grammar import RELATIONS
from symcons.notation.latex_names import is_prose, starts_symbol
from symcons.notation.latex_tokens import SPACED, Token, spelling, take_argument, tidy, tokenize, word

CONDITION = re.compile(
    r"\W*(if|for|when|whenever|provided|where|with|given|as|on|at|unless|under|such|subject|s\.t|assuming|otherwise"
    r"|a\.[se]|almost|eventually|in)\b( (all|every|any|each|that|to))?"
)
CONSEQUENCE = re.compile(r"\W*(or|so|then|hence|thus|therefore|implies|iff|if and only if|i\.e)\b")
ROW_DOUBT = "the next row may continue this one, or start afresh"
REMARK = re.compile(r"\W*(since|because|by|using|from)\b")


@dataclass
class Chain:
    """One more side than signs. A chain is `hedged` when words or arrows tie it to another statement."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Sign] = field(default_factory=list)
    conditions: list[list[Token]] = field(default_factory=list)
    doubts: dict[int, str] = field(default_factory=dict)  # by side
    hedged: bool = False
    is_aside: bool = False  # a condition or a remark, which is not checked but may define a symbol

    @property
    def tokens(self) -> list[Token]:
        return self.sides[0] + [
            token for sign, side in zip(self.signs, self.sides[1:]) for token in (sign.token, *side)
        ]

    @property
    def origin(self) -> str:
        return f"line {place_of(self.signs[0].token).line}"

    def extend(self, items: list[Token | Sign]) -> None:
        for item in items:
            if isinstance(item, Sign):
                self.signs.append(item)
                self.sides.append([])
            else:
                self.sides[-1].append(item)


def chains(opening: str, tokens: list[Token]) -> list[Chain]:
    """The chains of the display that `opening` began. A formula with no relation is a chain with no sign."""
    stack = tidy(tokens)[::-1]
    if COLUMNED.fullmatch(opening):
        take_argument(stack)
    return _Assembly(one_formula="multline" in opening).of(list(rows(stack)))


class _Assembly:
    """Joins the rows of one display."""

    def __init__(self, one_formula: bool) -> None:
        self.one_formula = one_formula
        self.chains: list[Chain] = []
        self.asides: list[Chain] = []
        self.open: Chain | None = None  # the chain that the next row may continue
        self.is_closed = False  # whether punctuation ended the last row
        self.arrow = ""

    def of(self, laid_out: list[list[Piece]]) -> list[Chain]:
        for row in laid_out:
            self._row(row)
        found = [chain for chain in self.chains if chain.signs]
        if found and found[-1].conditions and not any(chain.conditions for chain in found[:-1]):
            for chain in found[:-1]:
                chain.doubts |= dict.fromkeys(range(len(chain.sides)), "the condition below may apply to it too")
        return self.chains + self.asides

    def _row(self, row: list[Piece]) -> None:
        stated: list[Chain] = []
        conditions: list[list[Token]] = []
        role = "statement"
        is_punctuated = len(row) > 1 or spelling(row[0].tokens[-1:]) == "."
        for previous, piece in pairwise([Piece(), *row]):
            if spelling(piece.tokens[-1:]) == "." and spelling(piece.tokens[-2:]) != "..":
                piece.items.pop()
            role = self._role(piece, role, bool(stated))
            if role != "statement" and piece.has_sign:
                self.asides.append(Chain(is_aside=True))
                self.asides[-1].extend(piece.items)
            if role == "condition":
                conditions += _conditions(piece)
            elif stated and _may_belong(previous, piece):
                stated[-1].doubts[len(stated[-1].signs)] = "what follows it in the row may be part of it"
            if role == "statement" and piece.items:
                stated.append(self._statement(piece, is_first=not stated))
                if len(stated) == 1 or piece.aligned_at is not None or all(p.aligned_at is None for p in row):
                    self.open = stated[-1]
        for chain in stated or self.chains[-1:]:
            chain.conditions += conditions
        self.is_closed = is_punctuated and bool(stated)

    def _role(self, piece: Piece, previous: str, follows_statement: bool) -> str:
        if piece.before in ARROWS or CONSEQUENCE.match(piece.before):
            if previous == "condition" and piece.before.strip() == "or" and piece.items:
                piece.items.insert(0, piece.tokens[0].reading(r"\text{or}"))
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
                self._follow(self.chains[-1], chain)
            self.chains.append(chain)
        chain.hedged |= bool(self.arrow)
        self.arrow = ""
        first, *rest = piece.items
        chain.extend([first._replace(gap=SPACED) if isinstance(first, Token) else first, *rest])
        return chain

    def _follow(self, premise: Chain, chain: Chain) -> None:
        """An inequality before an arrow is a hypothesis of what comes after."""
        premise.hedged = True
        is_bound = premise.signs and {sign.token.text for sign in premise.signs} <= {*RELATIONS} - {"="}
        if is_bound and self.arrow in (r"\Rightarrow", r"\implies", r"\Longrightarrow"):
            chain.conditions.append(premise.tokens)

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
            if piece.aligned_at != 0 and not self.one_formula:
                chain.doubts[len(chain.signs)] = ROW_DOUBT
            return True
        if first.text == "-" and (piece.aligned_at == 0 or piece.aligned_at is None):
            chain.doubts[len(chain.signs)] = ROW_DOUBT
            return piece.aligned_at == 0
        if piece.has_sign and chain.signs:
            return False
        chain.doubts[len(chain.signs)] = ROW_DOUBT
        return True


def _may_belong(previous: Piece, piece: Piece) -> bool:
    """Whether a piece that was cut off may be the rest of a side: a unit, a factor, or the digits after a comma."""
    before = piece.before
    if piece.has_sign or not previous.items or REMARK.match(before) or CONSEQUENCE.match(before) or before in ARROWS:
        return False
    if before not in (",", ";", ":"):
        return before.strip(" .,") not in ("", "and")
    return bool(piece.items) and not any(is_prose(token.text) for token in piece.tokens) and not piece.is_aside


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
    found = [*formulas, *([Token(rf"\text{{{phrase}}}", 0)] for phrase in words), tokens]
    return [tokens for tokens in found if tokens and not (len(tokens) == 1 and starts_symbol(tokens[0].text))]
