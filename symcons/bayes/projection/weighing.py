"""The mass that a prior, a posterior or the truth gives to pieces of the line."""

from collections.abc import Iterable
from typing import Any

from flint import arb

from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece
from symcons.distributions.laws import Distribution
from symcons.notation.reading import as_term
from symcons.numerics.masses import mass


def mass_on(law: Distribution, pieces: Iterable[Piece], digits: int) -> arb:
    """The pieces are closed, and share no mass."""
    return sum((_mass(law, piece.low, piece.high, digits) for piece in pieces), arb(0))


def _mass(law: Distribution, low: Point, high: Point, digits: int) -> arb:
    """An end that is only enclosed gives an inner and an outer interval."""
    outer = mass(law, _end(low, low.below), _end(high, high.above), digits=digits).ball
    if low.exact is not None and high.exact is not None:
        return outer
    inner = mass(law, _end(low, low.above), _end(high, high.below), digits=digits).ball if low.above < high.below else 0
    return outer.union(inner)


def _end(point: Point, bound: Any) -> Any:
    return bound if point.exact is None or point.rational is not None or not point.finite else as_term(point.exact)
