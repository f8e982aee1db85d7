"""What a manuscript has established by a given point, and the links that are read against it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from proofs_check.terms import App, Relation, Term
from symcons.documents.chains import Chain
from symcons.documents.claims import Claim, Equation, Finding, Hypothesis, Setting
from symcons.documents.directives import assume
from symcons.documents.matrices import Matrices
from symcons.documents.moments import name_of, symbols
from symcons.errors import InputError
from symcons.notation.forms import ARGUMENTS, is_call, sides, stem, written
from symcons.notation.latex_grammar import Vocabulary
from symcons.notation.latex_tokens import Token, spelling
from symcons.results.base import Status

BOUNDING = {"<", ">", r"\le", r"\ge", r"\in"}
MOST_EQUATIONS = 60  # how far a step looks back, and ahead, for the equations that it may use


class Link(NamedTuple):
    """A relation sign, how its step was read, and either what is to be decided or what was found."""

    token: Token
    reading: Relation | None
    outcome: Claim | Finding
    position: int = 0  # how many equations came before it

    @classmethod
    def settled(cls, token: Token, status: Status, reason: str, reading: Relation | None = None) -> "Link":
        return cls(token, reading, Finding(status, reason))


class Vague(NamedTuple):
    """An equation with an unread side: the letters in it, the symbol that it may define, and where it stands."""

    letters: set[str]
    subject: set[str]
    origin: str


@dataclass
class Context:
    """`equations` are the text's plain ones, `ranges` those of its sums, and `redefined` its own psi or Phi."""

    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    matrices: Matrices = field(default_factory=Matrices)
    setting: Setting = Setting()
    equations: list[Equation] = field(default_factory=list)
    bounds: dict[frozenset[Term], list[Hypothesis]] = field(default_factory=dict)  # the latest on each set of symbols
    vague: list[Vague] = field(default_factory=list)
    ranges: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    redefined: set[str] = field(default_factory=set)

    def enter(self, setting: Setting) -> None:
        self.setting = setting
        functions = {_function_key(e.left) for e in setting.definitions if isinstance(e.left, App) and is_call(e.left)}
        self.vocabulary.declared = functions | setting.functions | self.redefined
        self.vocabulary.scalars = set(setting.scalars)

    def note_special_definition(self, chain: Chain) -> None:
        r"""A text that says `\psi(t) = ...` means its own function, not the digamma."""
        match = re.fullmatch(r"\\?(psi|zeta|Phi|B)\([\\A-Za-z,]+\)", spelling(chain.sides[0]))
        if match and not re.search("Gamma|int|sum|erf|psi|Phi", spelling(chain.sides[1])):
            self.redefined.add(match[1])
            self.vocabulary.declared.add(match[1])

    def note_bounds(self, chain: Chain) -> None:
        """An inequality in a sentence may be a hypothesis of the displays that follow."""
        if not chain.signs or not {sign.token.text for sign in chain.signs} <= BOUNDING:
            return
        with suppress(InputError):
            given = assume(Setting(), chain.tokens, Vocabulary(self.vocabulary.declared)).given
            if given and not any(symbols(link.left) & symbols(link.right) for link in given):
                self.bounds[_symbols(*given)] = [Hypothesis(link, chain.origin) for link in given]

    def bounds_on(self, relation: Relation) -> tuple[Hypothesis, ...]:
        own = _symbols(relation)
        latest = [*islice(reversed(self.bounds), MOST_EQUATIONS)][::-1]
        return tuple(bound for names in latest if names and names <= own for bound in self.bounds[names])

    def completed(self, link: Link) -> Link:
        """With the equations that bear on its claim, now that all are known."""
        claim = link.outcome
        if not isinstance(claim, Claim):
            return link
        earlier = self.equations[max(link.position - MOST_EQUATIONS, 0) : link.position]
        later = self.equations[link.position : link.position + MOST_EQUATIONS]
        others = [equation for equation in later if equation.right not in sides(claim.relation)]
        excuse = claim.excuse or ("" if claim.strict else self._vague_tie(claim.relation))
        return link._replace(outcome=replace(claim, earlier=tuple(earlier), later=tuple(others), excuse=excuse))

    def _vague_tie(self, relation: Relation) -> str:
        own = _symbols(relation)
        letters, keys = set(map(stem, own)), {getattr(s, "head", "") or name_of(s) for s in own}
        near = (tie for tie in self.vague if tie.letters <= letters or (tie.subject and len(tie.letters & letters) > 1))
        ties = (tie for tie in near if tie.subject <= keys)
        return next((f"it may follow from {tie.origin}" for tie in ties), "")


def _symbols(*relations: Relation) -> frozenset[Term]:
    return frozenset().union(*map(symbols, sides(*relations)))


def _function_key(left: App) -> str:
    name = ARGUMENTS.split(left.head)[0]
    return name_of(written(App(name, left.args[: name.count("#")]))) if "#" in name else name
