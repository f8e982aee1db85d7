"""Cover a range with cells that each enclose their part of an integral or a sum, and refine the least certain."""

from __future__ import annotations

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import count

from flint import arb

from symcons.errors import Undecided
from symcons.numerics.refinement import Imprecise

UNKNOWN = arb(0, math.inf)
MAX_WORK = 1_000_000  # steps of a program, some ten seconds
MAX_BLIND_WORK = MAX_WORK // 5  # before anything is known but bounds, which may only lack precision


class Unbounded(Imprecise):
    """No bound was found near a point. More precision may find one."""

    def __init__(self, place: arb, undefined: bool = False) -> None:
        where = f"{float(place) + 0:.6g}".replace("inf", "oo")
        super().__init__(f"the formula {'is undefined' if undefined else 'cannot be bounded'} near {where}")


class Cell(ABC):
    """A part of the range. `ball` holds the integral over it."""

    ball: arb
    final = False
    cost = 0  # about how many steps of a program a refinement takes

    @abstractmethod
    def refined(self, scale: arb, goal: int) -> list[Cell]:
        """Cells for the same part that come nearer to an error of scale * 2^-goal."""


def cover(cells: Iterable[Cell], goal: int, scale: arb, refinements: float = math.inf) -> list[Cell]:
    """Refine until the error is about 2^-goal of the largest cell, or of `scale` if that is larger."""
    done: list[Cell] = []
    heap: list[tuple[arb, int, Cell]] = []
    ticket, tolerance = count(0, -1), arb(2) ** -goal
    work = 0
    while work < MAX_WORK and (refinements := refinements - 1) >= 0:
        for cell in cells:
            if finite := cell.ball.is_finite():
                scale = scale.max(cell.ball.abs_lower())
            if cell.final:
                done.append(cell)
            else:
                heapq.heappush(heap, (-cell.ball.rad() if finite else arb.neg_inf(), next(ticket), cell))
        if not heap or -heap[0][0] <= scale * tolerance:
            return done + [cell for _, _, cell in heap]
        if work > MAX_BLIND_WORK and scale.is_zero():
            raise Imprecise("no part of the value could be told from 0")
        worst = heapq.heappop(heap)[2]
        cells, work = worst.refined(scale, goal), work + 20 + worst.cost
    raise Undecided("the formula varies too much: it has too many oscillations, kinks or terms that matter")
