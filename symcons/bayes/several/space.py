"""The whole parameter space of a built-in family, in the two symbols that a model is written with."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import product
from typing import Any

import sympy

from proofs_check.terms import Num, Var
from symcons.bayes.projection.points import Point, between
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.rewriting import factored
from symcons.bayes.projection.signs import is_analytic
from symcons.bayes.projection.support import Piece
from symcons.distributions.laws import Distribution, Named, family_constraints
from symcons.notation.symbolic import to_sympy

RANGES = ((-sympy.oo, sympy.oo), (0, sympy.oo), (0, 1))


def whole_space(model: Distribution, supports: Mapping[str, Piece]) -> dict[str, Piece] | None:
    """Ranges that hold the supports, and map one to one onto two real or positive parameters of a built-in family."""
    for ranges in product(RANGES, repeat=2) if isinstance(model, Named) else ():
        spans = {name: Piece(Point.of(low), Point.of(high)) for name, (low, high) in zip(supports, ranges)}
        symbols = {
            name: sympy.Symbol(name, real=True, positive=span.low.finite or None) for name, span in spans.items()
        }
        holds = all(supports[name].low in span and supports[name].high in span for name, span in spans.items())
        if holds and _fills_the_plane(_coordinates(model, symbols), dict(zip(symbols.values(), spans.values()))):
            return spans
    return None


def _coordinates(model: Any, symbols: Mapping[str, Any]) -> list[Any]:
    """The family's parameters that vary, with a positive one as its logarithm. Empty if one has other limits."""
    coordinates = []
    for key, term in model.parameters.items():
        limits = [(op, right) for left, op, right in family_constraints(model.family) if left == Var(key)]
        if (expr := to_sympy(term, symbols)).free_symbols:
            if limits not in ([], [(">", Num(Fraction(0)))]) or not is_analytic(expr):
                return []
            coordinates.append(sympy.log(expr) if limits else expr)
    return coordinates


def _fills_the_plane(coordinates: list[Any], spans: dict[Any, Piece]) -> bool:
    """Stretch each span to the line, by a logarithm or a logit. By Hadamard's theorem, a map of the plane whose
    derivative is bounded, with a determinant bounded away from zero, is one to one and onto.
    """
    if len(coordinates) != 2:
        return False
    box = {symbol: span.range for symbol, span in spans.items()}
    speeds = [s * (1 - s) if span.high.finite else s if span.low.finite else 1 for s, span in spans.items()]
    slopes = (sympy.Matrix(coordinates).jacobian(list(spans)) * sympy.diag(*speeds)).applyfunc(factored)
    middle = {symbol: between(span.low, span.high).exact for symbol, span in spans.items()}
    return (
        all(coordinate.subs(middle).is_real for coordinate in coordinates)
        and all(bounds(slope, box).finite for slope in slopes)
        and bool(bounds(factored(slopes[0, 0] * slopes[1, 1] - slopes[0, 1] * slopes[1, 0]), box).sign)
    )
