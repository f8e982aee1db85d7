"""Seeded draws from any law, for illustration."""

import random
from array import array
from functools import cache

from symcons.bayes.data.table import Column
from symcons.bayes.projection.support import Piece
from symcons.bayes.projection.truth import Truth
from symcons.bayes.projection.weighing import mass_on

RESOLUTION = 1e-3  # within a bounded piece of less mass, the density is taken as constant


def simulated(truth: Truth, n: int, seed: int) -> Column:
    """Each draw descends through halves of the support, in proportion to their masses."""
    generator = random.Random(seed)

    @cache
    def weighed(parent: Piece | None) -> tuple[list[Piece], list[float]]:
        pieces = parent.disjoint_halves() if parent else truth.support
        return pieces, [float(mass_on(truth.law, [piece], 5)) for piece in pieces]

    def draw() -> str:
        piece, share = None, 1.0
        while not (piece and (piece.is_atom or (piece.is_interval and piece.range.finite and share < RESOLUTION))):
            pieces, shares = weighed(piece)
            ((piece, share),) = generator.choices(list(zip(pieces, shares)), shares)
        return f"{generator.uniform(float(piece.low), float(piece.high)):.10g}"

    return Column(
        f"a simulated sample (seed {seed})", [draw() for _ in range(n)], array("L", range(1, n + 1)), observed=False
    )
