"""A certified sample size."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symcons.errors import InputError
from symcons.notation.reading import as_rational
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result
from symcons.results.blocks import Block, Paragraph
from symcons.results.prose import paragraph

SMALLEST = Fraction(1, 10**15)


@dataclass(frozen=True)
class Goal:
    """With probability 1 - `alpha`, the mass outside is at most `delta`: at each n, or at all n `simultaneous`ly."""

    alpha: Fraction
    delta: Fraction
    simultaneous: bool

    @staticmethod
    def read(alpha: Any, delta: Any, simultaneous: bool = False) -> "Goal":
        values = {name: as_rational(value, name) for name, value in (("alpha", alpha), ("delta", delta))}
        for name, value in values.items():
            if not SMALLEST <= value < 1:
                raise InputError(f"{name} must be a probability of at least 1e-15 and below 1, not {float(value):g}")
        return Goal(values["alpha"], values["delta"], bool(simultaneous))


@dataclass(frozen=True, repr=False)
class SampleSize(Result):
    """The goal is met from `n` on. If `exact`, it is not met from `n - 1` on; otherwise `n` is only proved sufficient.

    `method` names the argument, and `note` says why a search for the least `n` stopped short, if it did.
    """

    n: int
    exact: bool
    goal: Goal
    method: str
    note: str = ""

    def __int__(self) -> int:
        return self.n

    def blocks(self) -> list[Block]:
        start, mass = (
            f"`n >= {self.n}`",
            f"the posterior mass outside the neighbourhood is at most `{number(self.goal.delta).text}`",
        )
        chance = f"probability at least `{number(1 - self.goal.alpha).text}`"
        claim = (
            f"With {chance}, {mass} at all {start} at once."
            if self.goal.simultaneous
            else f"At each {start}, {mass} with {chance}."
        )
        least = (
            "No smaller `n` will do."
            if self.exact
            else f"This is proved sufficient by {self.method}; a smaller `n` may do."
        )
        return [
            Paragraph(*paragraph(f"{claim} {least}").parts, f" (The search stopped: {self.note}.)" * bool(self.note))
        ]

    def to_json(self) -> dict[str, Any]:
        goal = {"alpha": str(self.goal.alpha), "delta": str(self.goal.delta), "simultaneous": self.goal.simultaneous}
        return {"n": self.n, "exact": self.exact, **goal, "method": self.method} | (
            {"note": self.note} if self.note else {}
        )


def number(value: Fraction) -> Math:
    """As a decimal when a short one is exact, and otherwise as a fraction."""
    text = f"{float(value):.15g}"
    return math(text if Fraction(text) == value else value)
