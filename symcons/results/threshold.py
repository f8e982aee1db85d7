"""Where a claim turns from false to true."""

from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from proofs_check.terms import Num, Relation, Term, Var
from symcons.notation.text import show
from symcons.notation.typesetting import math
from symcons.results.base import Result
from symcons.results.blocks import Block, Paragraph
from symcons.results.verdict import Verdict


def as_decimal(value: Fraction) -> Term:
    """A term that prints as a decimal, unless that would not be exact."""
    decimal = Context(prec=80).divide(Decimal(abs(value.numerator)), Decimal(value.denominator))
    if decimal != abs(value):
        return Num(value)
    size = Num(abs(value), f"{decimal:f}")
    return -size if value < 0 else size


@dataclass(frozen=True, repr=False)
class Threshold(Result):
    """The claim is proved for every value of `parameter` from `holds_from` onwards, and refuted at `fails_at`.

    The sharp value lies between the two, which are also `lower` and `upper`. All are exact fractions.
    """

    parameter: str
    holds_from: Fraction
    fails_at: Fraction
    proof: Verdict
    refutation: Verdict

    @property
    def lower(self) -> Fraction:
        return min(self.holds_from, self.fails_at)

    @property
    def upper(self) -> Fraction:
        return max(self.holds_from, self.fails_at)

    @property
    def mid(self) -> Fraction:
        return (self.lower + self.upper) / 2

    @property
    def side(self) -> str:
        """`>=` if the claim holds for large values, and `<=` if for small ones."""
        return ">=" if self.holds_from > self.fails_at else "<="

    def blocks(self) -> list[Block]:
        holds = math(Relation(Var(self.parameter), self.side, as_decimal(self.holds_from)))
        fails = math(Relation(Var(self.parameter), "==", as_decimal(self.fails_at)))
        answer = Paragraph("The claim holds for ", holds, " and fails at ", fails, ".", lead="Threshold.")
        return [answer, *self.proof.blocks(), *self.refutation.blocks()]

    def to_json(self) -> dict[str, Any]:
        ends = {key: show(as_decimal(getattr(self, key))) for key in ("lower", "upper", "holds_from", "fails_at")}
        verdicts = {"proof": self.proof.to_json(), "refutation": self.refutation.to_json()}
        return {"parameter": self.parameter, "side": self.side, **ends, **verdicts}
