"""Seeded points that meet hypotheses. They suggest signs, and are where formulas are confirmed."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence

from flint import arb

from proofs_check.balls import precision
from symcons.calculus.algebra.polynomials import Expr
from symcons.results.evaluation import ball_of

Point = dict[Expr, arb]
Signs = frozenset[int]
Hypothesis = tuple[Expr, Signs]
BITS, HELD_BITS = 96, 512
RESTARTS = 60


def sign_at(expr: Expr, point: Mapping[Expr, arb]) -> int | None:
    """None where the value is undefined, or too near zero to tell."""
    with precision(BITS):
        ball = ball_of(expr, point)
        return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def held_point(held: Mapping[Expr, Expr]) -> Point:
    with precision(HELD_BITS):
        return {symbol: ball_of(value, {}) for symbol, value in held.items()}


def points(
    symbols: Sequence[Expr], hypotheses: Sequence[Hypothesis], integers: frozenset[Expr], start: Point
) -> Iterator[Point]:
    """The first few are moderate, and keep away from the edges; later ones spread over more scales."""
    chance = random.Random(len(symbols))
    failures = found = 0
    while failures < RESTARTS:
        order = list(symbols) if failures < 2 else chance.sample(symbols, len(symbols))
        point = dict(start)
        for symbol in order:
            known = {*point, symbol}
            binding = [h for h in hypotheses if symbol in h[0].free_symbols and h[0].free_symbols <= known]
            spread = 1.0 if found < 4 and failures < RESTARTS // 2 else 4.0
            if not _place(symbol, point, binding, symbol in integers, chance, spread):
                failures += 1
                break
        else:
            failures, found = 0, found + 1
            yield point


def _place(
    symbol: Expr, point: Point, binding: list[Hypothesis], whole: bool, chance: random.Random, spread: float
) -> bool:
    """Give the symbol a value, from between the zeros that the hypotheses would have if they were linear."""
    cuts = sorted({0.0, *(root for gap, _ in binding if (root := _secant_root(gap, symbol, point)) is not None)})
    ends = [-math.inf, *cuts, math.inf]
    gaps = list(zip(ends, ends[1:]))
    for low, high in 3 * chance.sample(gaps, len(gaps)) + [(cut, cut) for cut in cuts]:
        if math.isinf(low) or math.isinf(high):
            edge = high if math.isinf(low) else low
            step = math.exp(chance.uniform(-spread, min(spread, 3))) * max(1 + 2 * whole, abs(edge) / 4)
            value = edge + (step if edge == low else -step)
        else:
            value = low + (high - low) / (1 + math.exp(chance.uniform(-spread, spread)))
        point[symbol] = arb(round(value) if whole else value)
        if all(sign_at(gap, point) in signs for gap, signs in binding):
            return True
    return False


def _secant_root(gap: Expr, symbol: Expr, point: Point) -> float | None:
    if gap == symbol:
        return None
    with precision(BITS):
        start, end = (ball_of(gap, {**point, symbol: arb(place)}) for place in (0, 1))
        root = float(start / (start - end))
    return root if math.isfinite(root) else None
