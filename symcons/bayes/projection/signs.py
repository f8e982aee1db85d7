"""Signs and zeros of an expression in one symbol, on a piece of the line."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import sympy
from sympy.solvers.solveset import invert_real

from symcons.bayes.projection.points import Point, between, vanishes
from symcons.bayes.projection.ranges import Bounded, bounds
from symcons.bayes.projection.rewriting import factored
from symcons.bayes.projection.support import Piece

MAX_BOXES = 300
KINKS = (sympy.Abs, sympy.sign, sympy.Min, sympy.Max, sympy.DiracDelta, sympy.Heaviside)
JUMPS = (sympy.floor, sympy.ceiling, sympy.Piecewise)


def is_analytic(expr: Any, *symbols: Any) -> bool:
    """In these symbols, or else in all. Unless it is zero throughout, such an expression has only isolated zeros."""
    return not any(not symbols or rough.has(*symbols) for rough in expr.atoms(*KINKS, *JUMPS))


def exact_zeros(expr: Any, symbol: Any) -> list[Any]:
    """The real zeros that a polynomial, or undoing one function after another, gives. There may be others."""
    zeros = []
    for factor, _ in _factors(sympy.numer(sympy.together(expr))):
        if factor.free_symbols != {symbol}:
            continue
        if (polynomial := factor.as_poly(symbol)) is not None and polynomial.degree() <= 2:
            zeros += sympy.roots(polynomial)
        elif polynomial is None:
            left, solutions = invert_real(factor, 0, symbol)
            finite = [part for part in solutions.atoms(sympy.FiniteSet) if left == symbol]
            zeros += [zero for part in finite for zero in part if vanishes(factor.subs(symbol, zero))]
    return [zero for zero in zeros if zero.is_real]


def _factors(expr: Any) -> list[tuple[Any, Any]]:
    return [factor.as_base_exp() if factor.is_Pow else (factor, 1) for factor in sympy.Mul.make_args(factored(expr))]


def cut(piece: Piece, points: list[Point]) -> list[Piece]:
    """An interval in parts, none of which has one of the points inside."""
    if not piece.is_interval:
        return [piece]
    inner = sorted(point for point in points if piece.low < point < piece.high)
    return [Piece(low, high) for low, high in pairwise([piece.low, *inner, piece.high]) if low < high]


def zeros_on(expr: Any, symbol: Any, piece: Piece) -> list[Point] | None:
    """Points such that the expression has no other zero inside the piece. None when that cannot be shown."""
    if piece.is_atom or bounds(expr, {symbol: piece.range}).sign:
        return []
    zeros = [Point.of(zero) for zero in exact_zeros(expr, symbol)]
    return zeros if all(strict_sign(expr, symbol, part) for part in cut(piece, zeros)) else None


def strict_sign(expr: Any, symbol: Any, piece: Piece) -> int:
    """The sign of an expression that is continuous inside the piece and has no zero there; 0 when not shown."""
    bounded, slope = Bounded(expr), Bounded(expr.diff(symbol))
    middle = piece.low if piece.is_atom else between(piece.low, piece.high)
    sign, parts = bounded.over({symbol: middle.range}).sign, [piece]
    for _ in range(MAX_BOXES * abs(sign)):
        if not parts:
            return sign
        part = parts.pop()
        values = bounded.over({symbol: part.range})
        # A strictly monotone function can touch zero only at an end.
        monotone = is_analytic(expr) and slope.over({symbol: part.range}).weak_sign
        if values.sign != sign and not (monotone and _keeps_sign(expr, symbol, part, sign, values.weak_sign)):
            if part.is_atom or bounded.over({symbol: (halves := part.halves())[0].high.range}).sign != sign:
                return 0
            parts += halves
    return 0


def _keeps_sign(expr: Any, symbol: Any, part: Piece, sign: int, weak_sign: int) -> bool:
    """For a monotone expression, it is enough that neither end has the other sign."""
    ends = [expr.subs(symbol, end.exact) if end.exact is not None else sympy.nan for end in (part.low, part.high)]
    return weak_sign == sign or all((sign * end).is_extended_nonnegative for end in ends)


def probes(piece: Piece, depth: int = 6) -> Iterator[Point]:
    """Points inside the piece: evenly spread, and then ever nearer to each end."""
    if piece.is_atom:
        yield piece.low
        return
    level = [piece]
    for step in range(8 * depth):
        level = [half for part in level if not part.is_atom for half in part.halves()]
        yield from (part.high for part in level[:-1] if part.high.finite and part.high is not piece.high)
        level = level if step < depth - 2 else [*level[:1], *level[-1:]]
