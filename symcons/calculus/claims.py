"""Inequalities that a result rests on, each handed to the prover."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from proofs_check.terms import Relation
from symcons.notation.reading import as_relations
from symcons.notation.text import show
from symcons.notation.typesetting import math
from symcons.results.blocks import Block, Inline, Items, Paragraph
from symcons.results.formula import chained
from symcons.results.verdict import Verdict

PROOF_SECONDS = 20


@dataclass(frozen=True)
class Claim:
    """`meaning` says in words what the relation shows. It counts as proved only if the `verdict` says so."""

    meaning: str
    relation: Relation
    given: Sequence[Relation]
    verdict: Verdict

    @property
    def status(self) -> str:
        return self.verdict.status

    def paragraph(self) -> Paragraph:
        hypotheses: list[Inline] = [" when ", chained(self.given)] if self.given else []
        return Paragraph(f"{self.meaning}: ", math(self.relation), *hypotheses, f" ({self.status}).")

    def to_json(self) -> dict[str, Any]:
        given = [show(hypothesis) for hypothesis in self.given]
        return {"meaning": self.meaning, "claim": show(self.relation), "given": given, "status": str(self.status)}


def claim(meaning: str, relation: Any, given: Sequence[Any] = (), integers: Sequence[str] = ()) -> Claim:
    from symcons.prover.search import prove

    (statement,) = as_relations(relation)
    hypotheses = [link for hypothesis in given for link in as_relations(hypothesis)]
    return Claim(meaning, statement, hypotheses, prove(statement, hypotheses, integers, timeout=PROOF_SECONDS))


def listed(claims: Sequence[Claim]) -> list[Block]:
    return [Items([[item.paragraph()] for item in claims])] if claims else []
