"""What the engine did under some facts. The steps of a derivation are written from it."""

from dataclasses import dataclass

from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import Expr


@dataclass(frozen=True)
class Moment:
    """The integral of the weight times `statistic` is `value`, by the `methods` named."""

    coefficient: Expr
    statistic: Expr
    value: Expr
    methods: tuple[str, ...]


@dataclass(frozen=True)
class Expansion:
    """The integral of `weight` times `factor`, which is a sum of coefficient times statistic."""

    weight: Expr
    factor: Expr
    span: Span
    moments: list[Moment]


def record(facts: Facts) -> list[Expansion | str]:
    """A string is the reason for a result that needed no integral."""
    return facts.memo.setdefault("record", [])
