"""What a tactic proposes to the search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from proofs_check.polynomials import Poly
from proofs_check.regions import Fact, Goal, Region
from proofs_check.signs import (
    IMPOSSIBLE,
    NEGATIVE,
    NONZERO,
    OPS,
    POSITIVE,
    ZERO,
    Signs,
)
from symcons.prover.samples import seen_signs
from symcons.prover.writing import compared, written

Tactic = Callable[[Goal], Iterator["Move"]]


@dataclass
class Move:
    """A rule with its arguments.

    A proof's `cost` is summed along its deepest branch. A `final` move loses nothing, so no other is tried after it.
    `then` replaces the usual tactics on the last `reach` premises.
    """

    rule: str
    arguments: dict[str, Any] = field(default_factory=dict)
    cost: int = 0
    final: bool = False
    then: Tactic | None = None
    reach: int = 1


def split(poly: Poly, region: Region, parts: tuple[Signs, ...], **options: Any) -> Move:
    """Cases on the sign of a polynomial, without those that evidently cannot occur."""
    ops = [OPS[signs] for signs in parts if signs & region.signs(poly)]
    return Move("cases", {"term": written(poly), "ops": ops}, reach=len(ops), **options)


def combine(*products: list[Fact], **options: Any) -> Move:
    return Move("combination", {"products": [[compared(*fact) for fact in part] for part in products]}, **options)


def have(poly: Poly, signs: Signs, **options: Any) -> Move:
    return Move("have", {"fact": compared(poly, signs)}, **options)


def likely_sign(poly: Poly, region: Region) -> Signs:
    """POSITIVE or NEGATIVE if the polynomial seems never to take the other sign, and otherwise IMPOSSIBLE."""
    signs = region.signs(poly) & NONZERO
    if signs == NONZERO:
        signs = seen_signs(poly, region)
    return signs if signs in (POSITIVE, NEGATIVE) else IMPOSSIBLE


def like(sign: Signs, goal: Goal) -> Signs:
    """The sign, as strict as the goal is."""
    return sign | goal.signs & ZERO


def size(poly: Poly) -> int:
    return sum(1 + sum(1 + sum(map(size, atom.args)) for atom, _ in monomial) for monomial in poly.terms)


def is_transcendental(poly: Poly, name: str = "") -> bool:
    return any(
        atom.head not in ("var", "group", "Abs") and (name in atom.names if name else atom.names)
        for atom, _ in poly.powers()
    )
