"""Arguments that are checked as they are written."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from proofs_check.terms import Relation, Var, substitute, variables
from symcons.errors import InputError
from symcons.notation.reading import as_list, as_term
from symcons.notation.text import show
from symcons.prover.assumptions import Assumptions
from symcons.prover.derivation_step import Chain, Step, chains, symbols_of, text_of
from symcons.prover.search import prove, refute
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Heading, Items, Paragraph
from symcons.results.prose import Notation

FLAWED = (Status.REFUTED, Status.UNKNOWN)
ABSURD = "0 > 1"
BOUND_DIGITS = 12

Uses = Step | Sequence[Step]


class Derivation(Result):
    """A numbered argument. Each method adds a step, checks it at once, and returns it for later steps to use.

    A claim's hypotheses are the assumptions, the definitions of its symbols, its own `given`, and the statements
    of the steps in its `uses`: nothing else. In all prose, text between backticks is set as a formula.
    `timeout` is the seconds allowed for each proof.
    """

    def __init__(self, name: str, title: str = "", summary: str = "", integers: Any = (), timeout: float = 30) -> None:
        self.name, self.title, self.summary, self.timeout = name, title or name, summary, timeout
        self.integers = [_name(integer) for integer in as_list(integers)]
        self.steps: list[Step] = []
        self._latex: dict[str, str] = {}
        self._notation = Notation(self._latex)
        self._meanings: dict[str, str] = {}
        self._assumptions: list[Step] = []
        self._definitions: dict[str, Step] = {}
        self._satisfied: list[set[Relation]] = []

    def let(self, name: str, meaning: str, latex: str = "") -> None:
        """Say what a symbol stands for. `latex` is written out as it is, in place of the name."""
        self._meanings[_name(name)] = meaning
        if latex:
            self._latex[_name(name)] = latex

    def assume(self, *statements: Any, why: str = "") -> Step:
        """Hypotheses that hold in all later steps. With `why` alone, one that only words can state."""
        self._assumptions.append(self._add(self._draft(Status.ASSUMED, statements, why)))
        return self._assumptions[-1]

    def define(self, name: str, value: Any, why: str = "", uses: Uses = ()) -> Step:
        """Abbreviate `value` by a new symbol. The value is proved to be defined, so that nothing is assumed unseen."""
        name, term = _name(name), as_term(value)
        earlier = [link for step in self.steps for chain in (*step.statements, *step.given) for link in chain]
        if name in symbols_of(*earlier) | variables(term) | set(self.integers):
            raise InputError(f"{name} is already in use, so it cannot be defined; assume or claim its value instead")
        step = self._proved(self._draft(Status.ASSUMED, [Relation(term, "==", term)], why, uses))
        status = Status.ASSUMED if step.status == Status.PROVED else step.status
        flaw = step.flaw and f"The value must be defined. {step.flaw}"
        statements = chains(Relation(Var(name), "==", term))
        self._definitions[name] = self._add(replace(step, status=status, statements=statements, flaw=flaw))
        return self._definitions[name]

    def claim(self, statement: Any, why: str = "", uses: Uses = (), given: Any = ()) -> Step:
        """Prove a relation, or a chain of them. A step that uses this one must have `given` among its hypotheses."""
        return self._add(self._proved(self._draft(Status.UNKNOWN, [statement], why, uses, given)))

    def cite(
        self, theorem: str, *statements: Any, conditions: Any, why: str = "", uses: Uses = (), given: Any = ()
    ) -> Step:
        """Take `statements`, or the words of `why`, from a named theorem. `uses` holds its checked conditions."""
        if not (listed := tuple(filter(None, as_list(conditions)))):
            raise InputError(f"list the conditions under which {theorem} holds")
        step = self._draft(Status.CITED, statements, why, uses, given)
        return self._add(replace(step, theorem=theorem, conditions=listed))

    def derive(self, name: str, result: Any, why: str = "", uses: Uses = (), given: Any = ()) -> Step:
        """Record that the symbol `name` has the value of a `Formula`, or lies in an `Enclosure`.

        Conditions of the formula that the assumptions do not imply are added to `given`.
        """
        symbol, given = _name(name), as_list(given)
        if hasattr(result, "expr"):
            statement = f"{symbol} == {show(as_term(result.expr))}"
            stated = [link for chain in chains(given) for link in chain]
            known = Assumptions([*stated, *self._standing()], self.integers)
            given += [link for link in result.conditions if not known.imply(link)]
        elif hasattr(result, "ball"):
            statement = f" <= {symbol} <= ".join(_decimal_bounds(result.ball))
        else:
            raise InputError(f"a derived step takes a Formula or an Enclosure, not {type(result).__name__}")
        return self._add(self._draft(Status.DERIVED, [statement], why, uses, given))

    @property
    def status(self) -> Status:
        """That of the weakest step, leaving assumptions aside: `proved` only when nothing is cited or derived."""
        order = (*FLAWED, Status.CITED, Status.DERIVED, Status.PROVED)
        return next((status for status in order if any(step.status == status for step in self.steps)), Status.ASSUMED)

    @property
    def holds(self) -> bool:
        """Whether no step is refuted or unknown."""
        return self.status not in FLAWED

    def certificates(self) -> dict[int, dict[str, Any]]:
        """The certificate of each proved or refuted step, by the step's number."""
        return {step.number: step.certificate for step in self.steps if step.certificate}

    def tally(self) -> str:
        """How many steps have each status, in words."""
        counts = Counter(step.status for step in self.steps)
        return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status]) or "no steps"

    def blocks(self) -> list[Block]:
        prose = self._notation.prose
        blocks: list[Block] = [Heading(self.title), *[Paragraph(*prose(self.summary))] * bool(self.summary)]
        glossary = [f"`{name}` is {meaning}" for name, meaning in self._meanings.items()]
        glossary += [f"`{name}` is an integer" for name in self.integers]
        if glossary:
            blocks.append(Paragraph(*prose("; ".join(glossary) + "."), lead="Notation."))
        if self.steps:
            blocks.append(Items([step.blocks() for step in self.steps], numbered=True))
        return [*blocks, Paragraph(f"{self.tally()}.", lead="Steps:")]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "summary": self.summary.replace("`", ""),
            "status": str(self.status),
            "notation": {name: meaning.replace("`", "") for name, meaning in self._meanings.items()},
            "integers": self.integers,
            "steps": [step.to_json() for step in self.steps],
        }

    def _draft(self, status: Status, statements: Any, why: str, uses: Uses = (), given: Any = ()) -> Step:
        named = as_list(uses)
        if not all(isinstance(step, Step) and step in self.steps for step in named):
            raise InputError("uses takes earlier steps of the same derivation, as its methods returned them")
        if not statements and not why:
            raise InputError("a step needs a statement, or words in why")
        numbers = tuple(sorted({step.number for step in named}))
        return Step(len(self.steps) + 1, status, chains(statements), why, self._notation, chains(given), numbers)

    def _add(self, step: Step) -> Step:
        flawed = [used for used in self._steps(step.uses) if used.status in FLAWED]
        if flawed:  # even a counterexample means little when a hypothesis is wrong
            flaw = f"It rests on step {flawed[0].number}, which is {flawed[0].status}."
            step = replace(step, status=Status.UNKNOWN, flaw=flaw)
        for text in (step.why, *step.conditions):
            self._notation.prose(text)  # a malformed formula is reported where it was written
        self.steps.append(step)
        return step

    def _standing(self) -> list[Relation]:
        return [link for assumption in self._assumptions for link in assumption.links]

    def _steps(self, numbers: Iterable[int]) -> list[Step]:
        return [self.steps[number - 1] for number in numbers]

    def _proved(self, step: Step) -> Step:
        named = self._named_hypotheses(step)
        # The assumptions about the step's own symbols nearly always suffice, and make for a smaller problem.
        near, linked = (self._background([*step.links, *named], spreading) for spreading in (False, True))
        whole = list(dict.fromkeys([*linked, *named]))
        lean = _without_loose_ends(list(dict.fromkeys([*near, *named])), symbols_of(*step.links))
        for hypotheses in (lean, whole)[: 1 + (lean != whole)]:
            integers = [name for name in self.integers if name in symbols_of(*step.links, *hypotheses)]
            verdict = prove(step.statement, [show(link) for link in hypotheses], integers, self.timeout)
            if verdict.status == Status.PROVED:
                break
        status, flaw = Status(verdict.status), ""
        if status == Status.REFUTED:
            point = ", ".join(f"{name} = {value}" for name, value in (verdict.witness or {}).items())
            flaw = f"It fails at {point}." if point else "It is false."
        elif status == Status.UNKNOWN:
            flaw = f"Not decided: {verdict.reason}"
        elif flaw := self._vacuity(whole):
            status = Status.UNKNOWN
        uses = tuple(sorted({*step.uses, *(linked[link] for link in hypotheses if link in linked)}))
        return replace(step, status=status, uses=uses, verdict=verdict, flaw=flaw)

    def _named_hypotheses(self, step: Step) -> list[Relation]:
        """The step's `given`, and what the steps that it names conclude, once their own `given` are met."""
        known = [link for chain in step.given for link in chain]
        standing = self._standing()
        for used in sorted(self._steps(step.uses), key=lambda used: bool(used.given)):
            for link in (link for chain in used.given for link in chain if link not in (*known, *standing)):
                raise InputError(
                    f"step {used.number} holds only where {show(link)}: add that to given, or use a step that states it"
                )
            known += used.links
        return known

    def _background(self, links: list[Relation], spreading: bool) -> dict[Relation, int]:
        """The definitions and assumptions that bear on `links`, each with the number of its step.

        If `spreading`, an assumption counts when it shares a symbol with them; if not, when it has no other.
        """
        found: dict[Relation, int] = {}
        while True:
            size, symbols = len(found), symbols_of(*links, *found)
            found |= {step.links[0]: step.number for name, step in self._definitions.items() if name in symbols}
            for step in self._assumptions:
                for link in step.links:
                    if symbols_of(link) <= symbols or spreading and self._reach(link) & symbols:
                        found[link] = step.number
            if len(found) == size:
                return dict(sorted(found.items(), key=lambda item: item[1]))

    def _reach(self, link: Relation) -> set[str]:
        """The symbols of a relation, and those behind its defined symbols."""
        symbols = symbols_of(link)
        for name, step in reversed(self._definitions.items()):
            if name in symbols:
                symbols |= symbols_of(*step.links)
        return symbols

    def _vacuity(self, hypotheses: list[Relation]) -> str:
        """Anything follows from a contradiction, so a proof counts only once some point meets its hypotheses."""
        if not hypotheses or any(set(hypotheses) <= satisfied for satisfied in self._satisfied):
            return ""
        reduced = _without_equations(hypotheses, self.integers)
        integers = [name for name in self.integers if name in symbols_of(*reduced)]
        if refute(ABSURD, reduced, integers, self.timeout).status == Status.REFUTED:
            self._satisfied.append(set(hypotheses))
            return ""
        return f"No point was found that meets its hypotheses, which may be contradictory: {_listed(hypotheses)}."


def _without_loose_ends(links: list[Relation], wanted: set[str]) -> list[Relation]:
    """Drop each hypothesis that bounds a symbol which nothing else mentions."""
    for link in links:
        others = [other for other in links if other != link]
        ends = {side.name for side in (link.left, link.right) if isinstance(side, Var)}
        if ends - wanted - symbols_of(*others):
            return _without_loose_ends(others, wanted)
    return links


def _without_equations(links: list[Relation], integers: Sequence[str]) -> list[Relation]:
    """Solve each `x == value` by substitution, since a search would never hit on it. The value must stay defined."""
    for place, (left, op, right) in enumerate(links):
        if op == "==" and isinstance(left, Var) and left.name not in {*integers, *variables(right)}:
            value = {left.name: right}
            rest = [Relation(substitute(a, value), sign, substitute(b, value)) for a, sign, b in links]
            rest[place] = Relation(right, "<", right + 1)
            return _without_equations(rest, integers)
    return links


def _listed(links: Chain | list[Relation]) -> str:
    return ", ".join(text_of((link,)) for link in links)


def _name(value: Any) -> str:
    if not isinstance(term := as_term(value), Var):
        raise InputError(f"expected the name of a variable, not {show(term)}")
    return term.name


def _decimal_bounds(ball: Any) -> tuple[str, str]:
    """Short decimals on either side of a ball."""
    middle, radius, exponent = map(int, ball.mid_rad_10exp())
    spare = max(len(str(abs(middle))) - BOUND_DIGITS, 0)
    low, high = (middle - radius) // 10**spare, -(-(middle + radius) // 10**spare)
    return f"{Decimal(low).scaleb(exponent + spare):g}", f"{Decimal(high).scaleb(exponent + spare):g}"
