"""What a tactic proposes to the search."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from proofs_check.budget import InvalidCertificate, OutOfWork
from proofs_check.factoring import factor
from proofs_check.polynomials import Poly
from proofs_check.regions import Fact, Goal, Region
from proofs_check.signs import IMPOSSIBLE, NEGATIVE, NONZERO, OPS, POSITIVE, ZERO, Signs
from symcons.prover.samples import seen_signs
from symcons.prover.writing import compared, written

THREE_WAYS = (POSITIVE, ZERO, NEGATIVE)
Tactic = Callable[[Goal], Iterator["Move"]]


@dataclass
class Move:
    """A rule with its arguments.

    `cost` puts a move off until the search allows that much. A `final` move loses nothing, so no other is
    tried after it. Unless it is final or `free`, a move is also charged for making too little progress.
    `then` replaces the usual tactics on the last `reach` premises, and `hints` give the move for a premise by its
    polynomial.
    """

    rule: str
    arguments: dict[str, Any] = field(default_factory=dict)
    cost: int = 0
    final: bool = False
    free: bool = False
    then: Tactic | None = None
    reach: int = 1
    hints: dict[Poly, "Move"] = field(default_factory=dict)


@contextmanager
def declining() -> Iterator[None]:
    """Give up on a move that the checker refuses or that overflows a float, but not on the search's own limit."""
    try:
        yield
    except OutOfWork:
        raise
    except (InvalidCertificate, ArithmeticError):
        return


def split(poly: Poly, region: Region, parts: tuple[Signs, ...], **options: Any) -> Move:
    """Cases on the sign of a polynomial, without those that evidently cannot occur."""
    ops = [OPS[signs] for signs in parts if signs & region.signs(poly)]
    return Move("cases", {"term": written(poly), "ops": ops}, reach=len(ops), **options)


def only(move: Move, goal: Goal) -> Iterator[Move]:
    """With the move bound, the tactic that proposes just that."""
    yield move


def defer(tactic: Tactic, cost: int) -> Move:
    """No rule: the tactic runs only once the search can afford it."""
    return Move("", cost=cost, then=tactic)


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


def hardness(goal: Goal) -> float:
    """Of the worst factor: its variables, its transcendental atoms and radicals, and its length."""
    parts = [base for base, _ in factor(goal.poly)[1] if goal.region.signs(base) & NONZERO == NONZERO]
    return max(map(_hardness, parts), default=0)


def _hardness(poly: Poly) -> float:
    weights = {a: _WEIGHTS.get(a.head, 3) + bool(e % 1 and a.head != "exp") for a, e in poly.powers if a.names}
    degree = max((sum(float(min(max(e, -e), 40)) for a, e in m if a.head != "exp") for m in poly.terms), default=0)
    return sum(weights.values()) + 1.5 * math.log2(len(poly.terms)) + min(degree, 40) / 2


_WEIGHTS = {"var": 2, "group": 0.5, "exp": 1.5, "log": 2, "sin": 1.5, "cos": 1.5, "Abs": 1, "loggamma": 4}


def size(poly: Poly) -> int:
    return sum(1 + sum(1 + sum(map(size, atom.args)) for atom, _ in monomial) for monomial in poly.terms)


def is_transcendental(poly: Poly, name: str = "") -> bool:
    return any(
        atom.head not in ("var", "group", "Abs") and (name in atom.names if name else atom.names)
        for atom, _ in poly.powers
    )
