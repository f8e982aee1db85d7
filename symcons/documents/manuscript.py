"""From a manuscript's formulas and directives to its steps, each with the claim that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from symcons.documents.chains import Chain, chains
from symcons.documents.claims import Setting
from symcons.documents.context import Context, Link
from symcons.documents.directives import DECLARATIONS, tidied
from symcons.documents.links import Statement
from symcons.documents.scanning import Boundary, Directive, Event, Formula, Gap
from symcons.documents.sources import place_of
from symcons.documents.wording import Wording
from symcons.errors import InputError
from symcons.notation.latex_reading import survey
from symcons.notation.latex_tokens import Token, Unread, refuse, spelling
from symcons.results.base import Status

CONTROLS = ("begin", "end", "skip", "off", "on")
# These leave a file's plain equations open to being definitions.
LENIENT = (*CONTROLS, "matrix", "forget")
MAX_STEPS = 20_000


@dataclass
class _Scope:
    """What to go back to at an `end`, or at the end of an included file."""

    setting: Setting
    strict: bool
    is_file: bool


def links(events: list[Event]) -> list[Link]:
    """Every displayed relation, in order."""
    return _Manuscript(events).links()


def _keyword(directive: Directive) -> tuple[str, list[Token]]:
    """A directive's first word, and the rest."""
    tokens = list(dropwhile(lambda token: token.text.isspace(), directive.tokens))
    letters = list(takewhile(lambda token: token.text.isalpha(), tokens))
    return spelling(letters).lower(), tokens[len(letters) :]


class _Manuscript:
    def __init__(self, events: list[Event]) -> None:
        self.events = events
        self.context = Context()
        self.wording = Wording()
        self.chains: dict[int, list[Chain] | Unread] = {}
        self.scopes: list[_Scope] = []
        self.claiming = {e.token.source for e in events if isinstance(e, Directive) and _keyword(e)[0] not in LENIENT}
        self.strict = False  # whether a directive of an including file is in force
        self.steps = 0
        self.is_off = False
        self.skips: list[Token] = []

    def links(self) -> list[Link]:
        for event in self.events:
            if isinstance(event, Formula):
                self._survey(event)
        self.context.matrices.spread()
        found = [link for event in self.events for link in self._links(event)]
        return [self.context.completed(link) for link in found]

    def _survey(self, formula: Formula) -> None:
        """A first pass learns which symbols are functions, and which are matrices."""
        try:
            found = chains(formula.opening.text, formula.tokens)
        except Unread as error:
            self.chains[id(formula)] = error
            return
        self.chains[id(formula)] = related = [chain for chain in found if chain.signs]
        self.steps += sum(len(chain.signs) for chain in related) * formula.is_display
        if self.steps > MAX_STEPS:
            raise InputError(f"{place_of(formula.opening)}: a document may have {MAX_STEPS} steps")
        for chain in related:
            self.context.note_special_definition(chain)
            for side in chain.sides:
                survey(side, self.context.vocabulary)
        sentence, lead = ("", "") if formula.is_display else ("".join(formula.sentence), formula.lead)
        for chain in found:
            self.context.matrices.note(chain.tokens, sentence, lead)
        if not formula.is_display:
            self.wording.note(formula, found)

    def _links(self, event: Event) -> Iterator[Link]:
        match event:
            case Gap(token, reason):
                yield Link.settled(token, Status.UNREAD, reason)
            case Boundary(opens=True):
                self.scopes.append(_Scope(self.context.setting, self.strict, is_file=True))
            case Boundary():
                while not self._close().is_file:
                    pass
            case Directive():
                try:
                    self._obey(*_keyword(event), event.token)
                except InputError as error:
                    raise InputError(f"{place_of(event.token)}: cannot read this directive: {error}") from None
            case Formula() if not self.is_off:
                yield from self._formula(event)

    def _close(self) -> _Scope:
        scope = self.scopes.pop()
        self.context.enter(scope.setting)
        self.strict = scope.strict
        return scope

    def _obey(self, keyword: str, tokens: list[Token], token: Token) -> None:
        if keyword in DECLARATIONS:
            context = self.context
            context.enter(DECLARATIONS[keyword](context.setting, tidied(tokens), context.vocabulary))
            self.strict |= keyword not in LENIENT
        elif keyword == "begin":
            self.scopes.append(_Scope(self.context.setting, self.strict, is_file=False))
        elif keyword == "end":
            if not self.scopes or self.scopes[-1].is_file:
                refuse("'end' has no 'begin' in this file")
            self._close()
        elif keyword == "skip":
            self.skips.append(token)
        elif keyword in CONTROLS:
            self.is_off = keyword == "off"
        else:
            refuse(f"it must start with one of {', '.join([*DECLARATIONS, *CONTROLS])}")

    def _formula(self, formula: Formula) -> Iterator[Link]:
        found = self.chains[id(formula)]
        if isinstance(found, Unread):
            yield from [Link.settled(formula.opening, Status.UNREAD, str(found))] * formula.is_display
            return
        strict = self.strict or formula.opening.source in self.claiming
        if "".join(formula.sequel).lstrip()[:1].islower():  # "... for all $x > 0$."
            for chain in self.wording.chains_in(formula.sequel):
                self.context.note_bounds(chain)
        made = []
        for chain in found:
            if formula.is_display and not chain.is_aside:
                made += Statement(self.context, chain, strict, next(self.wording.doubts(formula, chain), "")).links()
            else:
                Statement(self.context, chain, strict).note_inline()
        if formula.is_display:
            yield from self._unskipped(made, formula)

    def _unskipped(self, made: list[Link], formula: Formula) -> Iterator[Link]:
        """`skip` before a display covers all of it; inside one it covers its own line, or else the next step."""
        lines = [place_of(link.token).line for link in made]
        skipped: set[int] = set()
        for skip in self.skips:
            place = place_of(skip)
            if skip.source is not formula.opening.source or skip.offset < formula.opening.offset:
                skipped.update(lines)
            elif skip.source.line(place.line)[: place.column - 1].strip():
                skipped.update([line for line in lines if line <= place.line][-1:])
            else:
                skipped.update([line for line in lines if line > place.line][:1])
        self.skips = []
        for link, line in zip(made, lines):
            yield Link.settled(link.token, Status.ASSUMED, "a directive skips it") if line in skipped else link
