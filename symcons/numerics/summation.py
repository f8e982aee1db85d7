"""Rigorous sums over ranges of integers, as cells for the same refinement as integrals."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import repeat
from typing import Any

from flint import arb, fmpq

from proofs_check.terms import Term
from symcons.errors import Undecided
from symcons.numerics.algebra import collected
from symcons.numerics.arithmetic import POINTS
from symcons.numerics.germs import Unresolved
from symcons.numerics.integrands import Curve, Integrand, Node
from symcons.numerics.kinks import resolved
from symcons.numerics.programs import Program, Runner
from symcons.numerics.quadrature import ROUGH_ORDER, UNKNOWN, Cell, Unbounded, germ_at
from symcons.numerics.tails import Divergent, tail_sum

BLOCK = 96  # terms that are added one by one
MAX_INDEX = 1 << 200


class Summand:
    """A term in X, from `low` to `high`. Its values come from the term as typed; its bounds from the smooth form."""

    def __init__(self, term: Term, low: Any, high: Any) -> None:
        self.term = term
        self.values = Program([term])
        ends = [end if isinstance(end, float) else fmpq(end) for end in (low, high)]
        self.envelope = Integrand(resolved(collected(term), *ends), *ends)


summand = lru_cache(maxsize=64)(Summand)


class Terms(Cell):
    """The integers from `first` to `last`."""

    def __init__(self, curve: Curve, values: Runner, first: int, last: int) -> None:
        self.curve, self.values, self.first, self.last = curve, values, first, last
        ends = Node(curve, arb(first)), Node(curve, arb(last))
        ranges = curve.ranges(ends[0].x, ends[1].x) if first < last else None
        self.ball = curve.enclosure(ranges, ends) * (last - first + 1) if ranges else UNKNOWN

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        first, last = self.first, self.last
        if last - first >= BLOCK:
            middle = math.isqrt(first * last) if 0 < 8 * first < last else (first + last) // 2
            return [Terms(self.curve, self.values, *ends) for ends in ((first, middle), (middle + 1, last))]
        points = list(map(arb, range(first, last + 1)))
        self.ball, self.final = self.values.weighted_sum(points, repeat(self.curve.weight)), True
        if not self.ball.is_finite():
            culprit = next((k for k in points if not self.values.weighted_sum([k], [1]).is_finite()), points[0])
            raise Unbounded(culprit, undefined=True)
        return [self]


class Remainder(Cell):
    """The integers beyond `last`: above it for side -1, below -last for side 1."""

    def __init__(self, curve: Curve, values: Runner, side: int, last: int, order: int = ROUGH_ORDER) -> None:
        self.curve, self.values, self.side, self.last, self.order = curve, values, side, last, order
        self.ball = UNKNOWN
        try:
            self.ball = tail_sum(germ_at(curve, -side * math.inf, side, 1 / arb(last), order), last) * curve.weight
        except Unresolved:
            pass
        except Divergent:
            raise Divergent("the sum diverges") from None

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        if self.last > MAX_INDEX:
            raise Undecided("no bound on the remainder of the sum was found")
        order = self.order if self.ball.is_finite() and self.ball.contains(0) else min(8 + goal // 12, 48)
        further = Remainder(self.curve, self.values, self.side, self.last * 4, order)
        ends = sorted((-self.side * (self.last + 1), -self.side * further.last))
        return [further, Terms(self.curve, self.values, *ends)]


def first_terms(terms: Summand, weight: arb, low: Any, high: Any) -> list[Cell]:
    """Cells that cover the integers from `low` to `high`, which may be infinite."""
    curve, values = Curve(terms.envelope, weight), Runner(terms.values, POINTS)
    reach = 2 * max([BLOCK // 4, *(abs(end) for end in (low, high) if not isinstance(end, float))])
    cells: list[Cell] = [
        Remainder(curve, values, side, reach) for side, end in ((1, low), (-1, high)) if isinstance(end, float)
    ]
    return [*cells, Terms(curve, values, max(low, -reach), min(high, reach))]
