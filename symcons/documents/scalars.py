"""Steps in the prover's language, and the omitted hypotheses under which they are true."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Relation, Term, Var, lift, substitute, variables
from symcons.documents.signs import ZERO, domain, is_positive, sign_sensitive
from symcons.documents.worlds import COMMON_STYLES, World
from symcons.errors import SymconsError
from symcons.notation.forms import fresh, is_opaque, sides, stem
from symcons.notation.reading import OPERATORS, as_term, rational
from symcons.notation.typesetting import math
from symcons.prover.search import prove, refute
from symcons.results.base import Status
from symcons.results.limits import Deadline
from symcons.results.verdict import Verdict

ONE = lift(1)
SIDE_SECONDS = 0.5


class Scalar:
    """A relation and its hypotheses, with a variable for each term that the prover does not know."""

    def __init__(self, relation: Relation, given: Sequence[Relation], integers: Iterable[str]) -> None:
        self.names: dict[Term, Var] = {}
        self.taken = variables(*sides(relation, *given))
        self.relation = self._abstracted(relation)
        self.given = [self._abstracted(hypothesis) for hypothesis in given]
        whole = set(integers)
        self.integers = sorted(
            name.name for term, name in self.names.items() if getattr(term, "name", getattr(term, "head", "")) in whole
        )

    def _abstracted(self, relation: Relation) -> Relation:
        return Relation(self._term(relation.left), relation.op, self._term(relation.right))

    def _term(self, term: Term) -> Term:
        if isinstance(term, Num):
            return term
        if isinstance(term, App) and (term.head in OPERATORS or term.head in FUNCTIONS):
            return App(term.head, tuple(map(self._term, term.args)))
        if term not in self.names:
            name = term.name if isinstance(term, Var) else ""
            if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) or name in ("oo", "inf", "Inf") or as_term(name) != term:
                plain = re.sub("[^A-Za-z0-9]+", "_", math(term).text if name or is_opaque(term) else stem(term))
                name = fresh("v_" + plain.strip("_")[:30], self.taken)
                self.taken.add(name)
            self.names[term] = Var(name)
        return self.names[term]

    def shown(self, relation: Relation) -> str:
        """A relation among the prover's variables, in the manuscript's terms."""
        values = {name.name: term for term, name in self.names.items()}
        return math(Relation(substitute(relation.left, values), relation.op, substitute(relation.right, values))).text

    def prove(
        self, relation: Relation, extra: Sequence[Relation], seconds: float, only_refute: bool = False
    ) -> Verdict:
        given = [*self.given, *extra]
        integers = [name for name in self.integers if name in variables(*sides(relation, *given))]
        try:
            return (refute if only_refute else prove)(relation, given, integers, timeout=max(seconds, 0.01))
        except SymconsError as error:
            return Verdict(Status.UNKNOWN, reason=str(error))

    def world(self, extra: Sequence[Relation], style: str) -> World | None:
        world = World(style, 0, self.integers)
        return world if world.meet([*self.given, *extra]) else None

    def implies(self, extra: Sequence[Relation], condition: Relation) -> bool:
        if condition in (*self.given, *extra) or _is_evident(condition, [*self.given, *extra]):
            return True
        names = variables(*sides(condition))
        if isinstance(condition.left, Var) and not names & variables(*sides(*self.given, *extra)):
            return False
        worlds = (self.world(extra, style) for style in ("signed", "unit", "large"))
        if any(world and world.holds(condition) is False for world in worlds):
            return False
        verdict = self.prove(condition, extra, SIDE_SECONDS)
        return verdict.status == Status.PROVED

    def domain(self, extra: Sequence[Relation] = ()) -> list[Relation]:
        """`extra`, and whatever else it takes for both sides to be defined."""
        needed = list(extra)
        for condition in domain(self.relation):
            if variables(*sides(condition)) and not self.implies(needed, condition):
                needed.append(condition)
        return needed

    def point(self, verdict: Verdict) -> dict[str, Fraction]:
        """The rational values that a counterexample gives to the manuscript's variables."""
        values = {name: rational(as_term(text)) for name, text in (verdict.witness or {}).items()}
        plain = {term.name: values.get(name.name) for term, name in self.names.items() if isinstance(term, Var)}
        return {name: value for name, value in plain.items() if value is not None}


def _is_evident(condition: Relation, given: Sequence[Relation]) -> bool:
    positive = {h.left for h in given if h.op == ">" and h.right == ZERO}
    return condition.right == ZERO and condition.op in (">", ">=", "!=") and is_positive(condition.left, positive)


class Attempt(NamedTuple):
    """A verdict of the prover, and the hypotheses that were added to get it."""

    verdict: Verdict
    conditions: list[str]


def attempts(scalar: Scalar, strict: bool, deadline: Deadline, seconds: float) -> Iterator[Attempt]:
    """The prover's verdicts under more and more added hypotheses. Each set is known to be met somewhere."""
    for extra in _ladder(scalar, strict):
        worlds = [world for style in COMMON_STYLES if (world := scalar.world(extra, style))]
        if not strict and any(world.holds(scalar.relation) is False for world in worlds):
            continue
        verdict = scalar.prove(scalar.relation, extra, min(seconds, deadline.as_timeout))
        if worlds or verdict.status != Status.PROVED or _is_met(scalar, extra):
            yield Attempt(verdict, [scalar.shown(condition) for condition in extra])


def _is_met(scalar: Scalar, extra: Sequence[Relation]) -> bool:
    verdict = scalar.prove(Relation(ZERO, "==", ONE), extra, SIDE_SECONDS, only_refute=True)
    return verdict.status == Status.REFUTED


def _ladder(scalar: Scalar, strict: bool) -> Iterator[list[Relation]]:
    if strict:
        yield []
    if (defined := scalar.domain()) or not strict:
        yield defined
    terms = sign_sensitive(scalar.relation) if scalar.relation.op == "==" else sides(scalar.relation)
    if not strict and (sensitive := [Var(name) for name in sorted(variables(*terms))]):
        positive = scalar.domain([Relation(name, ">", ZERO) for name in sensitive])
        yield from [positive] * ({*positive} != {*defined})
        if len(sensitive) <= 2 and all(isinstance(term, Var) for term in scalar.names):
            yield [*positive, *(Relation(name, "<", ONE) for name in sensitive)]
