"""Bounds on a SymPy expression over a box whose sides may be unbounded, which a ball cannot be."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import sympy
from flint import arb

from symcons.bayes.projection.rewriting import factored, rewritten
from symcons.errors import Undecided
from symcons.results.evaluation import ball_of

ZERO, ONE, INFINITE = arb(0), arb(1), arb.pos_inf()
INCREASING: dict[Any, Callable[[arb], arb]] = {
    sympy.exp: lambda x: x.exp() if x.is_finite() else max(x, ZERO),
    sympy.atan: lambda x: x.atan() if x.is_finite() else arb.pi() / 2 * x.sgn(),
    sympy.tanh: lambda x: x.tanh() if x.is_finite() else x.sgn(),
    sympy.erf: lambda x: x.erf() if x.is_finite() else x.sgn(),
    sympy.sinh: lambda x: x.sinh() if x.is_finite() else x,
    sympy.sign: arb.sgn,
}


class Range(NamedTuple):
    """Exact ends, which may be infinite."""

    low: arb
    high: arb

    @staticmethod
    def of(ball: arb) -> "Range":
        return Range(_down(ball), _up(ball))

    @property
    def ball(self) -> arb:
        return self.low.union(self.high)

    @property
    def finite(self) -> bool:
        return bool(self.low.is_finite() and self.high.is_finite())

    @property
    def sign(self) -> int:
        """1 or -1 when every value has that sign, and otherwise 0."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    @property
    def weak_sign(self) -> int:
        """Like `sign`, with zero allowed beside other values."""
        return (self.low >= 0) - (self.high <= 0)

    def plus(self, other: "Range") -> "Range":
        return Range(_down(self.low + other.low), _up(self.high + other.high))

    def meet(self, other: "Range") -> "Range":
        return Range(max(self.low, other.low), min(self.high, other.high))


WHOLE = Range(-INFINITE, INFINITE)
Box = Mapping[Any, Range]


def _down(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else INFINITE if ball > 0 else -INFINITE


def _up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else -INFINITE if ball < 0 else INFINITE


def bounds(expr: Any, box: Box) -> Range:
    """Holds the value at every point of the box where the expression is defined."""
    if expr.is_Symbol:
        return box[expr]
    if expr.is_Rational:
        return Range.of(arb(expr.p) / expr.q)
    if expr in (sympy.zoo, sympy.nan):
        return WHOLE
    if expr.is_Atom:
        return Range.of(ball_of(expr, {}))
    if not isinstance(expr, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function | sympy.Min | sympy.Max):
        return WHOLE
    if isinstance(expr, sympy.Piecewise):
        return _as_ball(expr, box)
    args = [bounds(arg, box) for arg in expr.args]
    if expr.is_Add:
        return reduce(Range.plus, args)
    if expr.is_Mul:
        return reduce(_product, args)
    if expr.is_Pow:
        return _power(args[0], expr.exp, args[1])
    return _function(expr, args, box)


def _function(expr: Any, args: list[Range], box: Box) -> Range:
    x = args[-1]
    if expr.func in INCREASING:
        return _image(INCREASING[expr.func], x)
    if hasattr(expr, "enclose"):
        return expr.enclose(x)
    match expr.func:
        case sympy.log:
            return _log(x)
        case sympy.Abs:
            return _size(x)
        case sympy.cosh:
            return _image(lambda y: y.cosh() if y.is_finite() else y, _size(x))
        case sympy.Min | sympy.Max:
            pick = min if expr.func is sympy.Min else max
            return Range(pick(a.low for a in args), pick(a.high for a in args))
        case sympy.DiracDelta if len(args) == 1:
            return Range(ZERO, ZERO if x.sign else INFINITE)
        case sympy.KroneckerDelta:
            gap = _size(args[0].plus(Range(-x.high, -x.low)))
            return Range(arb(int(gap.high == 0)), arb(int(gap.low == 0)))
        case sympy.sin | sympy.cos:
            return _as_ball(expr, box).meet(Range(-ONE, ONE))
        case sympy.polygamma if expr.args[0] == 0 and x.low >= 0:
            return _image(lambda y: -INFINITE if y.is_zero() else y.digamma() if y.is_finite() else y, x)
        case sympy.polygamma if expr.args[0].is_Integer and x.low >= 0:
            return _polygamma(int(expr.args[0]), x)
        case sympy.loggamma if x.low > 1.5:  # past its minimum
            return _image(lambda y: y.lgamma() if y.is_finite() else y, x)
    return _as_ball(expr, box)


def _as_ball(expr: Any, box: Box) -> Range:
    sides = {symbol: box[symbol] for symbol in expr.free_symbols}
    if not all(side.finite for side in sides.values()):
        return WHOLE
    try:
        return Range.of(ball_of(expr, {symbol: side.ball for symbol, side in sides.items()}))
    except Undecided:  # a function that has no ball form
        return WHOLE


def _image(increasing: Callable[[arb], arb], x: Range) -> Range:
    return Range(_down(increasing(x.low)), _up(increasing(x.high)))


def _log(x: Range) -> Range:
    return WHOLE if x.high < 0 else _image(lambda y: -INFINITE if y <= 0 else y.log() if y.is_finite() else y, x)


def _polygamma(order: int, x: Range) -> Range:
    """Of order 1 or more, it keeps its sign on the positive numbers, and shrinks from a pole to 0."""
    sizes = (
        INFINITE if y.is_zero() else arb(order + 1).zeta(y) * arb.fac_ui(order) if y.is_finite() else ZERO for y in x
    )
    most, least = sizes
    return Range(_down(least), _up(most)) if order % 2 else Range(-_up(most), -_down(least))


def _size(x: Range) -> Range:
    return Range(max(x.low, -x.high, ZERO), max(x.high, -x.low))


def _product(x: Range, y: Range) -> Range:
    if not (x.finite and y.finite) and (ZERO, ZERO) in (x, y):
        return WHOLE  # zero times a pole
    corners = [ZERO if a.is_zero() or b.is_zero() else a * b for a in x for b in y]
    return Range(min(map(_down, corners)), max(map(_up, corners)))


def _power(base: Range, exponent: Any, values: Range) -> Range:
    if not exponent.is_Integer:
        return _image(INCREASING[sympy.exp], _product(values, _log(base)))
    count = abs(int(exponent))
    base = base if count % 2 else _size(base)
    raised = _image(lambda y: y**count if y.is_finite() else y, base)
    return raised if exponent > 0 else _reciprocal(raised)


def _reciprocal(x: Range) -> Range:
    if not x.weak_sign:
        return WHOLE
    low = -INFINITE if x.high.is_zero() else 1 / x.high if x.high.is_finite() else ZERO
    high = INFINITE if x.low.is_zero() else 1 / x.low if x.low.is_finite() else ZERO
    return Range(_down(low), _up(high))


class Bounded:
    """An expression with its factored form. Each is tight where the other cancels, so both are used."""

    def __init__(self, expr: Any) -> None:
        self.expr = expr
        self._factored: Any = None

    def over(self, box: Box) -> Range:
        plain = bounds(self.expr, box)
        if plain.sign:
            return plain
        if self._factored is None:
            self._factored = _factored(self.expr)
        return plain.meet(bounds(self._factored, box))


def _factored(expr: Any) -> Any:
    """Polynomial factors are nested, and others gathered by their exponentials. That keeps signs on a half-line."""

    def nested(factor: Any) -> Any:
        base, exponent = factor.args if factor.is_Pow else (factor, 1)
        if not (base.is_Add and base.free_symbols):
            return factor
        if base.is_polynomial():
            return rewritten(sympy.horner, base) ** exponent
        symbols = sorted((symbol for symbol in base.free_symbols if not symbol.is_Dummy), key=str)
        growing = sorted((part for part in base.atoms(sympy.exp) if part.free_symbols), key=str)
        return (
            sympy.collect(base, growing, lambda part: sympy.collect(part, symbols)) ** exponent if growing else factor
        )

    return sympy.Mul(*map(nested, sympy.Mul.make_args(factored(expr))))
