"""Exact points: confirming them on the statement as typed, and making them simple."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from proofs_check.balls import precision
from proofs_check.bounds import Balls
from proofs_check.points import Unsure, is_real, truth
from proofs_check.polynomials import ONE, Poly, constant
from proofs_check.terms import Relation, Term
from symcons.notation.text import show
from symcons.prover.statements import Statement
from symcons.prover.writing import as_fraction, midpoint, written

SEARCH_BITS = 4096


def as_terms(statement: Statement, point: dict[str, Poly]) -> dict[str, Term]:
    return {name: written(point.get(name, ONE)) for name in sorted(statement.names)}


def as_texts(at: dict[str, Term]) -> dict[str, str]:
    return {name: show(value).replace("^", "**") for name, value in at.items()}


def is_allowed(statement: Statement, at: dict[str, Term]) -> bool:
    """Whether the point certainly meets the hypotheses."""
    with suppress(Unsure):
        return all(is_real(value, name in statement.integers) for name, value in at.items()) and all(
            truth(link, at, SEARCH_BITS) for link in statement.given
        )
    return False


def broken_link(statement: Statement, at: dict[str, Term], bits: int = SEARCH_BITS) -> Relation | None:
    """A link of the claim that certainly fails at an allowed point."""
    for link in statement.claim if is_allowed(statement, at) else ():
        with suppress(Unsure):
            if not truth(link, at, bits):
                return link
    return None


def simplified(statement: Statement, point: dict[str, Poly]) -> dict[str, Poly]:
    """The counterexample with each value in turn as short as it can be."""
    for name in sorted(point):
        for value in _shorter(point[name]):
            if broken_link(statement, as_terms(statement, point | {name: value})):
                point = point | {name: value}
                break
    return point


def _shorter(value: Poly) -> Iterator[Poly]:
    if value.is_rational:
        exact = as_fraction(value.offset)
    else:
        with precision(400):
            ball = Balls({}).of(value)
            if not 1e-300 < abs(ball) < 1e300:
                return
        exact = as_fraction(midpoint(ball))
    if value.is_rational and value.bits <= 4:
        return
    decade = math.floor(math.log10(abs(exact.numerator)) - math.log10(exact.denominator))
    scale = Fraction(10) ** decade
    options = [exact.limit_denominator(limit) for limit in (1, 4, 10, 100)] if abs(decade) < 3 else []
    options += [scale * Fraction(10) ** k * (1 if exact > 0 else -1) for k in (0, 1, -1) if abs(decade) >= 3]
    options += [round(exact / scale, digits) * scale for digits in (0, 1, 2, 3, 4, 6, 9, 12, 16, 22, 30, 45, 70)]
    for option in dict.fromkeys(options):
        if option == exact:
            return
        yield constant(option)
