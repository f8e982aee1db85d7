"""The links of one chain: how each is read, and whether it is a claim, a definition or a condition."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from proofs_check.terms import App, Num, Relation, Term, Var, lift, subterms
from symcons.documents.chains import Chain
from symcons.documents.claims import Claim, Equation, Finding, Setting
from symcons.documents.context import Context, Link, Vague
from symcons.documents.directives import assume, define, defined_symbol, is_definable
from symcons.documents.layout import DEFINED, DEFINES, REQUIRED
from symcons.documents.matrices import uses
from symcons.documents.moments import name_of, symbols
from symcons.documents.restating import approaches, as_constant_ratio, as_limit
from symcons.errors import InputError
from symcons.notation.forms import (
    BINDERS,
    MOMENTS,
    free_variables,
    heads,
    is_opaque,
    opened,
    parts,
    ranged,
    rewritten,
    stem,
)
from symcons.notation.latex_grammar import RELATIONS, Grammar, Vocabulary
from symcons.notation.latex_reading import survey
from symcons.notation.latex_tokens import Unread, refuse, spelling
from symcons.notation.reading import OPERATORS
from symcons.results.base import Status

CHECKED = RELATIONS | {r"\equiv": "==", r"\approx": "=="}
PLAIN = App("")
TIES_NOTHING = re.compile(r"[^=]*=\\\{|p\([^()=]*\)=")  # a list, y = {y_1, ..., y_n}, or a density, p(y | m) = ...
EQUALS = ("=", r"\equiv", REQUIRED)


class Side(NamedTuple):
    term: Term
    doubts: list[str]
    conventions: list[str]
    measures: set[Term]  # the subscripts of its moments


class Statement:
    """One chain in its context. Reading it adds its definitions and equations to the context.

    `doubt` is what the words around it say against taking it for an identity.
    """

    def __init__(self, context: Context, chain: Chain, strict: bool, doubt: str = "") -> None:
        self.context, self.chain, self.strict, self.doubt = context, chain, strict, doubt
        self.signs = [sign.token.text for sign in chain.signs]
        self.origin = chain.origin
        self.vocabulary = self._local_vocabulary()
        self.sides = [self._side(index) for index in range(len(chain.sides))]

    def links(self) -> list[Link]:
        found = [self._link(index) for index in range(len(self.signs))]
        self._note_equations(inline=False)
        return found

    def note_inline(self) -> None:
        """Mathematics in a sentence is not checked, but it may define a symbol."""
        for index, sign in enumerate(self.signs):
            if sign in (DEFINES, DEFINED):
                self._define(index)
        self._note_equations(inline=True)
        self.context.note_bounds(self.chain)

    def _local_vocabulary(self) -> Vocabulary:
        """How the chain itself uses a symbol counts for more than how the rest of the text does."""
        whole = self.context.vocabulary
        own = Vocabulary(whole.declared, whole.scalars, integrated=whole.integrated)
        for side in self.chain.sides:
            survey(side, own)
        called, bare = own.called | (whole.called - own.bare), own.bare | (whole.bare - own.called)
        return Vocabulary({*whole.declared}, {*whole.scalars}, called, bare, whole.integrated)

    def _side(self, index: int) -> Side | Unread:
        tokens, setting = self.chain.sides[index], self.context.setting
        reader = Grammar(tokens, self.vocabulary)
        is_defined = self.signs[index : index + 1] == [DEFINES] or (index > 0 and self.signs[index - 1] == DEFINED)
        try:
            if not tokens:
                refuse("a side is missing")
            term = defined_symbol(tokens, self.vocabulary) if is_defined else reader.whole(reader.formula)
            if matrix := self.context.matrices.among(tokens, setting.matrices, setting.scalars):
                refuse(f"{matrix} may be a vector, a matrix or a complex number")
        except Unread as error:
            return error
        self.context.vocabulary.integrated = self.vocabulary.integrated
        doubts = [*reader.doubts, *filter(None, [self.chain.doubts.get(index)])]
        term = rewritten(term, lambda part: self._with_range(part, reader))
        return Side(term, doubts, reader.conventions, set(reader.measures))

    def _with_range(self, term: Term, reader: Grammar) -> Term:
        r"""A bare `\sum_i` runs as the last sum over i did, or else from 1 to the n of its chain."""
        if not isinstance(term, App) or term.head not in ("Sum", "Product"):
            return term
        body, index, ends = opened(term)
        ranges = self.context.ranges
        if ends:
            ranges[index] = ends
            return term
        has_count = index in ("i", "j") and any(use.key == "n" for use in uses(self.chain.tokens))
        if ends := ranges.get(index) or (lift(1), Var("n")) * has_count:
            reader.conventions.append(f"the range of {index} is not written")
        return ranged(term.head, body, index, *ends)

    def _note_equations(self, inline: bool) -> None:
        """The first side equals the second, and the last of those that equal signs lead to."""
        count = next((index for index, sign in enumerate(self.signs) if sign not in EQUALS), len(self.signs))
        first, *others = self.sides[: count + 1]
        for other in others[:1] + others[1:][-1:]:
            if isinstance(first, Side) and isinstance(other, Side) and first.measures | other.measures <= {PLAIN}:
                left, right = (other.term, first.term) if isinstance(first.term, Num) else (first.term, other.term)
                if symbols(left) and left != right and self._may_define(left, right, inline):
                    self.context.equations.append(Equation(left, right, self.origin))
        match others[-2:]:
            case [Side(term=before), Side(term=last)] if symbols(before) and not symbols(last) and not self.strict:
                self.context.equations.append(Equation(before, last, self.origin))
        if others and (isinstance(first, Unread) or isinstance(others[0], Unread)):
            self._note_vague(first.term if isinstance(first, Side) and is_definable(first.term) else None, inline)

    def _may_define(self, left: Term, right: Term, inline: bool) -> bool:
        """Where every display is a claim, a value given in passing must not explain away an error."""
        is_named = is_definable(left) or getattr(left, "head", "") in MOMENTS
        return not self.strict or (bool(symbols(right)) if inline else is_named)

    def _note_vague(self, subject: Term | None, inline: bool) -> None:
        found = [use for side in self.chain.sides[:2] for use in uses(side) if use.key not in ("i", "j")]
        if len({use.key for use in found}) > 1 and not TIES_NOTHING.match(spelling(self.chain.tokens)):
            letters = {use.letter for use in found}
            keys = {subject.name} if isinstance(subject, Var) else set()
            self.context.vague.append(Vague(letters, keys, self.origin))
        if subject and self.strict and inline:
            self._obscure(subject)

    def _obscure(self, symbol: Term) -> None:
        """The symbol has a meaning that is not read, and no earlier one."""
        setting = self.context.setting
        kept = tuple(equation for equation in setting.definitions if equation.left != symbol)
        name = stem(symbol.args[0] if isinstance(symbol, App) and symbol.head == "**" else symbol)
        self.context.enter(replace(setting, definitions=kept, obscure=setting.obscure | {name}))

    def _define(self, index: int) -> None:
        left, right = self.sides[index : index + 2][:: 1 if self.signs[index] == DEFINES else -1]
        if isinstance(left, Unread):
            return
        setting = self.context.setting
        is_branch = self.chain.conditions and any(equation.left == left.term for equation in setting.definitions)
        if (
            isinstance(right, Unread)
            or right.doubts
            or right.measures - {PLAIN}
            or is_branch
            or self._with_conditions() is None
        ):
            self._obscure(left.term)
        else:
            self.context.enter(define(setting, left.term, right.term))

    def _with_conditions(self) -> Setting | None:
        """The setting with the chain's own conditions; None if one of them cannot be read."""
        setting = self.context.setting
        limits = approaches(self.chain.conditions) if r"\to" in self.signs else []
        try:
            for tokens in (tokens for tokens in self.chain.conditions if tokens not in limits):
                setting = assume(setting, tokens, replace(self.vocabulary, scalars={*self.vocabulary.scalars}))
        except InputError:
            return None
        return setting

    def _link(self, index: int) -> Link:
        sign, token = self.signs[index], self.chain.signs[index].token
        left, right = self.sides[index : index + 2]
        if sign in (DEFINES, DEFINED):
            self._define(index)
            return Link.settled(token, Status.ASSUMED, "a definition")
        if sign == REQUIRED or (sign in (r"\sim", r"\in") and not index):
            return Link.settled(token, Status.ASSUMED, "a hypothesis")
        if sign not in (*CHECKED, r"\to", r"\propto"):
            return Link.settled(token, Status.UNREAD, f"the relation {sign} is not checked")
        if isinstance(left, Unread) or isinstance(right, Unread):
            return Link.settled(token, Status.UNREAD, str(left if isinstance(left, Unread) else right))
        try:
            return self._claim(index, self._relation(index, left, right), left, right)
        except Unread as error:
            return Link.settled(token, Status.UNREAD, str(error))

    def _relation(self, index: int, left: Side, right: Side) -> Relation:
        sign, first = self.signs[index], self.sides[0]
        if sign == r"\to":
            relation = as_limit(left.term, right.term, self.chain, index, self.vocabulary)
        elif sign == r"\propto":
            relation = as_constant_ratio(left.term, right.term, first.term if isinstance(first, Side) else None)
        else:
            relation = Relation(left.term, CHECKED[sign], right.term)
        if not _has_one_measure(relation, left.measures | right.measures):
            refuse("moments under different laws are not read")
        if _may_be_complex(relation) and "i" not in self.context.setting.scalars:
            refuse("i may be the imaginary unit")
        return relation

    def _claim(self, index: int, relation: Relation, left: Side, right: Side) -> Link:
        sign, token = self.signs[index], self.chain.signs[index].token
        strict = self.strict and not self.chain.hedged and sign != r"\equiv"
        if not strict and sign in RELATIONS and self._is_bound():
            return Link.settled(token, Status.ASSUMED, "a hypothesis", relation)
        setting = self._with_conditions()
        excuse = next(self._excuses(index, left, right, strict), "") if setting else "its condition is not read"
        claim = Claim(relation, setting or self.context.setting, strict=strict, excuse=excuse, rough=sign == r"\approx")
        if not strict:
            claim = replace(claim, bounds=self.context.bounds_on(relation), shortcuts=(*self._shortcuts(index),))
        if not strict and not index and sign in EQUALS and is_definable(left.term):
            claim = replace(claim, otherwise=Finding(Status.ASSUMED, "taken for a definition or a condition"))
            if self.strict and sign == r"\equiv":
                self._obscure(left.term)
        return Link(token, relation, claim, len(self.context.equations))

    def _shortcuts(self, index: int) -> Iterator[Relation]:
        for start in range(max(index - 1, 0), index + 1):
            match self.sides[start : start + 3], self.signs[start : start + 2]:
                case [Side(term=first), _, Side(term=last)], ["=", "="]:
                    yield Relation(first, "==", last)

    def _is_bound(self) -> bool:
        """Whether the chain only bounds symbols by numbers or by one another, as 0 < p < 1 does."""
        terms = [side.term for side in self.sides if isinstance(side, Side)]
        unknown = [term for term in terms if any(isinstance(t, Var) or is_opaque(t) for t in subterms(term))]
        is_plain = (
            bool(unknown)
            and all(map(is_definable, unknown))
            and not any(symbols(a) & symbols(b) for a, b in pairwise(unknown))
        )
        return is_plain and not {*EQUALS, r"\approx"} & {*self.signs}

    def _excuses(self, index: int, left: Side, right: Side, strict: bool) -> Iterator[str]:
        """What the layout and the wording say against calling a failure an error."""
        yield from (*left.doubts, *right.doubts)
        if (left.measures | right.measures) - {PLAIN}:
            yield "nothing is known about the law in the subscript"
        if self.signs[index] in (r"\approx", r"\equiv"):
            yield f"{self.signs[index]} does not claim equality"
        if self.signs[index] == r"\to" and any(name_of(symbol)[0].isupper() for symbol in symbols(left.term)):
            yield "it may be a limit in probability"
        stems = {stem(part) for side in (left, right) for part in subterms(side.term)}
        for name in sorted(self.context.setting.obscure & stems):
            yield f"the definition of {name} is not read"
        if not strict:
            yield from (*left.conventions, *right.conventions)
            yield from self._other_readings(index, left.term, right.term)

    def _other_readings(self, index: int, left: Term, right: Term) -> Iterator[str]:
        """Without directives, a relation need not be a claim."""
        is_closed = not symbols(left) | symbols(right)
        if (not index and not is_closed) or (isinstance(left, Num) and isinstance(right, Num)):
            yield "it may be a definition or a condition"
        if is_closed and "pi" in heads(left, right) and heads(left, right) <= {*OPERATORS, "pi"}:
            yield "pi may be a probability"
        if not is_closed and any(isinstance(side, Side) and not symbols(side.term) for side in self.sides[: index + 2]):
            yield "it may be an equation to solve"
        for name in sorted(map(name_of, symbols(left) ^ symbols(right))):
            yield f"{name} stands on one side only"
        if {r"\propto", r"\sim", r"\approx"} & {*self.signs[:index]}:
            yield "its chain is not one of equal quantities"
        if self.chain.signs[index].label:
            yield "it cites a reason"
        if self.doubt:
            yield self.doubt
        if self.chain.hedged and self.strict:
            yield "it is part of an implication"


def _may_be_complex(relation: Relation) -> bool:
    """Whether a free i stands where a proof for real numbers would not carry over: under bars, or in a root."""
    is_index = any(is_opaque(part) and Var("i") in part.args for part in parts(relation))
    inside = (part.args[0] for part in parts(relation) if part.head in ("Abs", "sqrt"))
    return (
        not is_index and Var("i") in symbols(relation.left) | symbols(relation.right) and "i" in free_variables(*inside)
    )


def _has_one_measure(relation: Relation, measures: set[Term]) -> bool:
    """Whether all the moments have one subscript, in which nothing is summed, integrated or differentiated."""
    bound = {opened(part)[1] for part in parts(relation) if part.head in BINDERS}
    return len(measures) <= 1 and not any(bound & free_variables(measure) for measure in measures)
