"""The links of one chain: how each is read, and whether it is a claim, a definition or a condition."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from proofs_check.terms import App, Num, Relation, Term, Var, lift, subterms
from symcons.documents.chains import DEFINED, DEFINES, REQUIRED, Chain
from symcons.documents.claims import Claim, Equation, Finding, Setting
from symcons.documents.directives import assume, define, defined_symbol
from symcons.documents.matrices import Matrices, uses
from symcons.documents.moments import name_of, symbols
from symcons.documents.sources import place_of
from symcons.errors import InputError
from symcons.notation.forms import MOMENTS, is_opaque, opened, ranged, rewritten, stem
from symcons.notation.latex_grammar import RELATIONS, Grammar, Vocabulary
from symcons.notation.latex_reading import survey
from symcons.notation.latex_tokens import Token, Unread, refuse, spelling
from symcons.results.base import Status

CHECKED = RELATIONS | {r"\equiv": "==", r"\approx": "=="}
MOST_EQUATIONS = 60
# Words before a display which show that it is not put forward as an identity.
UNASSERTED = re.compile(
    r"\b(solves?|conditions?|requires?|suppose|assume|such|satisf\w+|if|iff|when|equations)\b(?=( that)?\W*$)"
    r"|\b(contradict\w+|wrong\w*|false|incorrect\w*|mistak\w+|not (true|hold|valid|correct)|modulo|mod)\b",
    re.IGNORECASE,
)


class Link(NamedTuple):
    """A relation sign, how its step was read, and either what is to be decided or what was found."""

    token: Token
    reading: Relation | None
    outcome: Claim | Finding
    position: int = 0  # how many equations came before it

    @classmethod
    def settled(cls, token: Token, status: Status, reason: str, reading: Relation | None = None) -> "Link":
        return cls(token, reading, Finding(status, reason))


class Side(NamedTuple):
    term: Term
    doubts: list[str]
    conventions: list[str]


@dataclass
class Context:
    """What the text has established so far. `equations` are its plain ones; `vague` those with an unread side."""

    vocabulary: Vocabulary
    matrices: Matrices
    setting: Setting = Setting()
    equations: list[Equation] = field(default_factory=list)
    vague: list[tuple[set[str], str]] = field(default_factory=list)
    ranges: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    redefined: set[str] = field(default_factory=set)

    def enter(self, setting: Setting, learned: bool = False) -> None:
        constants = self.vocabulary.scalars & {"e", "pi"} if learned else set()
        self.setting = dataclasses.replace(setting, scalars=setting.scalars | constants)
        functions = {key for equation in setting.definitions if (key := _function_key(equation.left))}
        self.vocabulary.declared = functions | setting.functions | self.redefined
        self.vocabulary.scalars = set(self.setting.scalars)

    def note_special_definition(self, chain: Chain) -> None:
        r"""A text that says `\psi(t) = ...` means its own function, not the digamma."""
        match = re.fullmatch(r"\\?(psi|zeta|Phi|B)\((\\?[A-Za-z]+,?)+\)", spelling(chain.sides[0]))
        if match and not re.search("Gamma|int|sum|erf", spelling(chain.sides[1])):
            self.redefined.add(match[1])
            self.vocabulary.declared.add(match[1])

    def completed(self, link: Link) -> Link:
        """With the equations that bear on its claim, now that all are known."""
        claim = link.outcome
        if not isinstance(claim, Claim):
            return link
        names = _stems(claim.relation.left, claim.relation.right)
        excuse = claim.excuse or next((why for tied, why in self.vague if tied <= names and not claim.strict), "")
        earlier = self.equations[max(link.position - MOST_EQUATIONS, 0) : link.position]
        later = [e for e in self.equations[link.position :][:MOST_EQUATIONS] if not _is_link_of(e, claim.relation)]
        return link._replace(outcome=dataclasses.replace(claim, earlier=(*earlier,), later=(*later,), excuse=excuse))


def _is_link_of(equation: Equation, relation: Relation) -> bool:
    return bool({equation.right} & {relation.left, relation.right}) and not _is_symbol(equation.right)


def _function_key(left: Term) -> str:
    from symcons.notation.forms import is_call, written

    if not isinstance(left, App) or not is_call(left):
        return ""
    name = re.split(r"(?<![_^])\(", left.head)[0]
    return name_of(written(App(name, left.args[: name.count("#")]))) if "#" in name else name


def _stems(*terms: Term) -> set[str]:
    return {stem(symbol) for term in terms for symbol in symbols(term)}


def _is_symbol(term: Term) -> bool:
    """Whether the term is fit to be the left side of a definition."""
    match term:
        case App("**", (base, Num(power))) if power == 2:
            return isinstance(base, Var) or is_opaque(base)
    return isinstance(term, Var) or is_opaque(term)


class Statement:
    """One chain in its context. Reading it adds its definitions and equations to the context."""

    def __init__(self, context: Context, chain: Chain, strict: bool, lead: str) -> None:
        self.context, self.chain, self.strict, self.lead = context, chain, strict, lead
        self.signs = [sign.token.text for sign in chain.signs]
        self.origin = f"line {place_of(chain.signs[0].token).line}"
        self.vocabulary = self._local_vocabulary()
        self.sides = [self._side(index) for index in range(len(chain.sides))]

    def _local_vocabulary(self) -> Vocabulary:
        """How the chain itself uses a symbol counts for more than how the rest of the text does."""
        whole = self.context.vocabulary
        own = Vocabulary(whole.declared, whole.scalars, integrated=whole.integrated)
        for side in self.chain.sides:
            survey(side, own)
        called, bare = own.called | (whole.called - own.bare), own.bare | (whole.bare - own.called)
        return Vocabulary(whole.declared, whole.scalars, called, bare, whole.integrated)

    def _side(self, index: int) -> Side | Unread:
        tokens, setting = self.chain.sides[index], self.context.setting
        reader = Grammar(tokens, self.vocabulary)
        try:
            if not tokens:
                refuse("a side is missing")
            is_defined = self.signs[index : index + 1] == [DEFINES] or (index and self.signs[index - 1] == DEFINED)
            term = defined_symbol(tokens, self.vocabulary) if is_defined else reader.whole(reader.formula)
            if matrix := self.context.matrices.among(tokens, setting.matrices, setting.scalars):
                refuse(f"{matrix} may be a vector or a matrix")
        except Unread as error:
            return error
        self.context.vocabulary.integrated = self.vocabulary.integrated
        doubts = [*reader.doubts, *filter(None, [self.chain.doubts.get(index)])]
        return Side(rewritten(term, lambda part: self._with_range(part, reader)), doubts, reader.conventions)

    def _with_range(self, term: Term, reader: Grammar) -> Term:
        r"""A bare `\sum_i` runs as the last sum over i did, or else from 1 to the n of its chain."""
        if not isinstance(term, App) or term.head not in ("Sum", "Product"):
            return term
        body, index, ends = opened(term)
        ranges = self.context.ranges
        if ends:
            ranges[index] = ends
            return term
        has_count = index in "ij" and any(use.key == "n" for use in uses(self.chain.tokens))
        if ends := ranges.get(index) or (lift(1), Var("n")) * has_count:
            reader.conventions.append(f"the range of {index} is not written")
        return ranged(term.head, body, index, *ends)

    def note_inline(self) -> None:
        """Mathematics in a sentence is not checked, but it may define a symbol."""
        for index, sign in enumerate(self.signs):
            if sign in (DEFINES, DEFINED):
                self._define(index)
        self._note_equations(inline=True)

    def links(self) -> list[Link]:
        found = [self._link(index) for index in range(len(self.signs))]
        self._note_equations(inline=False)
        return found

    def _note_equations(self, inline: bool) -> None:
        """The first side equals the second, and the last of those that equal signs lead to."""
        count = next(
            (i for i, sign in enumerate(self.signs) if sign not in ("=", r"\equiv", REQUIRED)), len(self.signs)
        )
        if not count:
            return
        first, *others = self.sides[: count + 1]
        for other in others[:1] + others[1:][-1:]:
            if isinstance(first, Side) and isinstance(other, Side):
                left, right = (other.term, first.term) if isinstance(first.term, Num) else (first.term, other.term)
                is_usable = not self.strict or (
                    symbols(right) if inline else _is_symbol(left) or getattr(left, "head", "") in MOMENTS
                )
                if symbols(left) and left != right and is_usable:
                    self.context.equations.append(Equation(left, right, self.origin))
        if not all(isinstance(side, Side) for side in self.sides[:2]):
            tied = {use.letter for side in self.chain.sides[:2] for use in uses(side)} - set("ijk")
            self.context.vague += [(tied, f"it may follow from {self.origin}")] * bool(tied)
            if self.strict and inline and isinstance(first, Side) and _is_symbol(first.term):
                self._obscure(first.term)

    def _obscure(self, symbol: Term) -> None:
        setting = self.context.setting
        self.context.setting = dataclasses.replace(setting, obscure=setting.obscure | _stems(symbol) | {stem(symbol)})

    def _define(self, index: int) -> None:
        left, right = self.sides[index : index + 2][:: 1 if self.signs[index] == DEFINES else -1]
        if isinstance(left, Unread):
            return
        if isinstance(right, Unread) or right.doubts or self.chain.conditions and not self._conditions()[1] == "":
            self._obscure(left.term)
        else:
            self.context.enter(define(self.context.setting, left.term, right.term), learned=True)

    def _conditions(self) -> tuple[Setting, str]:
        """The setting with the chain's own conditions, and why one of them cannot be read."""
        setting = self.context.setting
        for tokens in self.chain.conditions:
            try:
                setting = assume(
                    setting, tokens, dataclasses.replace(self.vocabulary, scalars={*self.vocabulary.scalars})
                )
            except InputError:
                return setting, "its condition is not read"
        return setting, ""

    def _link(self, index: int) -> Link:
        sign, token = self.signs[index], self.chain.signs[index].token
        left, right = self.sides[index : index + 2]
        if sign in (DEFINES, DEFINED):
            self._define(index)
            return Link.settled(token, Status.ASSUMED, "a definition")
        if sign == REQUIRED or (sign in (r"\sim", r"\in") and not index):
            return Link.settled(token, Status.ASSUMED, "a hypothesis")
        if sign not in CHECKED:
            return Link.settled(token, Status.UNREAD, f"the relation {sign} is not checked")
        if isinstance(left, Unread) or isinstance(right, Unread):
            return Link.settled(token, Status.UNREAD, str(left if isinstance(left, Unread) else right))
        relation = Relation(left.term, CHECKED[sign], right.term)
        setting, unread = self._conditions()
        strict = self.strict and not self.chain.hedged and sign != r"\equiv"
        if not strict and self._is_bound():
            return Link.settled(token, Status.ASSUMED, "a hypothesis", relation)
        excuse = unread or next(self._excuses(index, left, right, strict), "")
        is_definition = not strict and not index and sign in ("=", r"\equiv") and _is_symbol(left.term)
        if is_definition and sign == r"\equiv" and self.strict:
            self._obscure(left.term)
        otherwise = Finding(Status.ASSUMED, "taken for a definition or a condition") if is_definition else None
        claim = Claim(relation, setting, strict=strict, excuse=excuse, otherwise=otherwise, rough=sign == r"\approx")
        return Link(token, relation, claim, len(self.context.equations))

    def _is_bound(self) -> bool:
        """Whether the chain only bounds symbols by numbers or by one another, as 0 < p < 1 does."""
        terms = [side.term for side in self.sides if isinstance(side, Side)]
        is_plain = all(
            _is_symbol(term) or not any(isinstance(t, Var) or is_opaque(t) for t in subterms(term)) for term in terms
        )
        return is_plain and "=" not in self.signs and r"\approx" not in self.signs and any(map(_is_symbol, terms))

    def _excuses(self, index: int, left: Side, right: Side, strict: bool) -> Iterator[str]:
        """What the layout and the wording say against calling a failure an error."""
        yield from (*left.doubts, *right.doubts)
        if self.signs[index] in (r"\approx", r"\equiv"):
            yield f"{self.signs[index]} does not claim equality"
        if obscure := sorted(self.context.setting.obscure & {stem(t) for s in (left, right) for t in subterms(s.term)}):
            yield f"the definition of {obscure[0]} is not read"
        if strict:
            return
        yield from (*left.conventions, *right.conventions)
        is_closed = not symbols(left.term) | symbols(right.term)
        if (not index and not is_closed) or (isinstance(left.term, Num) and isinstance(right.term, Num)):
            yield "it may be a definition or a condition"
        if not is_closed and any(isinstance(side, Side) and not symbols(side.term) for side in self.sides[: index + 2]):
            yield "it may be an equation to solve"
        if self.chain.signs[index].label:
            yield "it cites a reason"
        if cue := UNASSERTED.search(self.lead):
            yield f"the word '{cue[0]}' before it may make it a condition"
        if self.chain.hedged and self.strict:
            yield "it is part of an implication"
