"""One checked step of a derivation, and how it is shown."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from proofs_check.terms import Relation, variables
from symcons.errors import InputError
from symcons.notation.reading import as_list, as_relations
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Display, Inline, Paragraph, Row
from symcons.results.prose import Notation
from symcons.results.verdict import Verdict

Chain = tuple[Relation, ...]
ONE_LINE = 70  # characters of a chain that are still set side by side


def chains(statements: Any) -> tuple[Chain, ...]:
    """Each statement as links that follow on from one another, as in `0 < p <= 1`."""
    read = tuple(tuple(as_relations(statement)) for statement in as_list(statements))
    if any(first.right != second.left for chain in read for first, second in pairwise(chain)):
        raise InputError("a statement of a derivation is one chain of relations; state a conjunction's parts apart")
    return read


def symbols_of(*links: Relation) -> set[str]:
    return variables(*(side for left, _, right in links for side in (left, right)))


def text_of(chain: Chain) -> str:
    return Notation().chain(chain).text


@dataclass(frozen=True, repr=False, eq=False)
class Step(Result):
    """`statements` hold wherever `given` does. `uses` numbers the earlier steps that supply the other hypotheses.

    `flaw` says why a step is refuted or unknown.
    """

    number: int
    status: Status
    statements: tuple[Chain, ...]
    why: str
    notation: Notation
    given: tuple[Chain, ...] = ()
    uses: tuple[int, ...] = ()
    theorem: str = ""
    conditions: tuple[str, ...] = ()
    verdict: Verdict | None = None
    flaw: str = ""

    @property
    def statement(self) -> str:
        """The text that is printed, and that a certificate has as its claim."""
        return ", ".join(map(text_of, self.statements))

    @property
    def links(self) -> list[Relation]:
        return [link for chain in self.statements for link in chain]

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The proof or the counterexample, for `proofs_check`."""
        decided = self.status in (Status.PROVED, Status.REFUTED)
        return self.verdict.certificate if decided and self.verdict is not None else None

    def blocks(self) -> list[Block]:
        lead = self.status.capitalize() + (f": {self.theorem}" if self.theorem else "")
        lead += f", from {', '.join(map(str, self.uses))}." if self.uses else "."
        if self.status == Status.ASSUMED and self.verdict is not None:
            lead = "Assumed, as a definition."
        words = self.notation.prose(self.why)
        if self.given:
            words += [" " * bool(words) + "When ", *self._listed(self.given), ":"]
        rows = [row for chain in self.statements for row in self._rows(chain)]
        if self.status == Status.ASSUMED and self.verdict is None and 0 < len(self.statement) <= ONE_LINE:
            words, rows = [*words, " " * bool(words), *self._listed(self.statements), "."], []
        blocks: list[Block] = [Paragraph(*words, lead=lead), *[Display(rows)] * bool(rows)]
        if self.conditions:
            blocks.append(Paragraph(*self.notation.prose(f"Conditions: {'; '.join(self.conditions)}.")))
        return blocks + [Paragraph(self.flaw)] * bool(self.flaw)

    def _listed(self, statements: tuple[Chain, ...]) -> list[Inline]:
        return [part for chain in statements for part in (", ", self.notation.chain(chain))][1:]

    def _rows(self, chain: Chain) -> list[Row]:
        (left, op, right), term = chain[0], self.notation.term
        if len(chain) > 1 and len(text_of(chain)) <= ONE_LINE:
            return [Row(term(left), op, self.notation.chain(chain[1:]))]
        return [Row(term(left), op, term(right)), *(Row(None, link.op, term(link.right)) for link in chain[1:])]

    def to_json(self) -> dict[str, Any]:
        why = self.why.replace("`", "")
        optional = {
            "theorem": self.theorem,
            "conditions": [condition.replace("`", "") for condition in self.conditions],
            "hypotheses": self.certificate and self.certificate["given"],
            "witness": self.verdict.witness if self.verdict is not None else None,
            "flaw": self.flaw,
        }
        return {
            "number": self.number,
            "status": str(self.status),
            "statement": self.statement or why,
            "given": list(map(text_of, self.given)),
            "uses": list(self.uses),
            "reason": why,
        } | {key: value for key, value in optional.items() if value}
