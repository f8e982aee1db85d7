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
from symcons.numerics.cells import UNKNOWN, Cell, Unbounded
from symcons.numerics.ends import germs
from symcons.numerics.germs import ROUGH_ORDER
from symcons.numerics.integrands import Curve, Integrand, Node
from symcons.numerics.kinks import resolved
from symcons.numerics.programs import Program, Runner, Unresolved
from symcons.numerics.tails import Divergent, tail_sum

BLOCK = 96  # terms that are added one by one
MAX_INDEX = 1 << 200


class Summand:
    """A term in X, from `low` to `high`. Its values come from the term as typed; its bounds from the smooth form."""

    def __init__(self, term: Term, low: Any, high: Any) -> None:
        self.values = Program([term])
        ends = [end if isinstance(end, float) else fmpq(end) for end in (low, high)]
        self.envelope = Integrand(resolved(collected(term), *ends), *ends)


summand_of = lru_cache(maxsize=64)(Summand)


class Sequence:
    """A summand times a weight, at the current precision."""

    def __init__(self, summand: Summand, weight: arb) -> None:
        self.program = summand.values
        self.values = Runner(summand.values, POINTS)
        self.curve = Curve(summand.envelope, weight)


class Terms(Cell):
    """The integers from `first` to `last`."""

    def __init__(self, sequence: Sequence, first: int, last: int) -> None:
        self.sequence, self.first, self.last = sequence, first, last
        curve = sequence.curve
        ends = Node(curve, arb(first)), Node(curve, arb(last))
        ranges = curve.ranges(ends[0].x, ends[1].x) if last - first >= BLOCK // 4 else None
        self.ball = curve.enclosure(ranges, arb(last - first), ends, step=1) if ranges else UNKNOWN

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        first, last, values = self.first, self.last, self.sequence.values
        if last - first >= BLOCK:
            middle = math.isqrt(first * last) if 0 < 8 * first < last else (first + last) // 2
            return [Terms(self.sequence, first, middle), Terms(self.sequence, middle + 1, last)]
        points = list(map(arb, range(first, last + 1)))
        self.ball, self.final = values.weighted_sum(points, repeat(self.sequence.curve.weight)), True
        if not self.ball.is_finite():
            culprit = next((k for k in points if not values.weighted_sum([k], [1]).is_finite()), points[0])
            raise Unbounded(culprit, undefined=True)
        return [self]


class Remainder(Cell):
    """The integers above `last` for side -1, or below -last for side 1."""

    def __init__(self, sequence: Sequence, side: int, last: int, order: int = ROUGH_ORDER) -> None:
        self.sequence, self.curve, self.side, self.last, self.order = sequence, sequence.curve, side, last, order
        self.ball = UNKNOWN
        try:
            (germ,) = germs(self.curve.integrand.near(-side * math.inf, side), 1 / arb(last), order)
            self.ball = tail_sum(germ, last) * self.curve.weight
        except Unresolved:
            pass
        except Divergent:
            raise Divergent("the sum diverges") from None

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        if self.last > MAX_INDEX:
            raise Undecided("no bound on the remainder of the sum was found")
        bound_only = self.ball.is_finite() and self.ball.contains(0)
        further = Remainder(
            self.sequence, self.side, self.last * 4, self.order if bound_only else min(8 + goal // 12, 48)
        )
        return [further, Terms(self.sequence, *sorted((-self.side * (self.last + 1), -self.side * further.last)))]


def first_terms(summand: Summand, weight: arb, low: Any, high: Any) -> list[Cell]:
    """Cells that cover the integers from `low` to `high`, which may be infinite."""
    sequence = Sequence(summand, weight)
    reach = 2 * max([BLOCK // 4, *(abs(end) for end in (low, high) if not isinstance(end, float))])
    beyond = [Remainder(sequence, side, reach) for side, end in ((1, low), (-1, high)) if isinstance(end, float)]
    return [*beyond, Terms(sequence, max(low, -reach), min(high, reach))]
