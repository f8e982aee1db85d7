"""Interval arithmetic, for wide ranges. A ball would lose the small end of a range such as 1 to 1e12."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from flint import arb, fmpq

from proofs_check.terms import Term
from symcons.numerics.arithmetic import POINTS, Bounding, hull, value_of

Range = tuple[arb, arb]  # from some point of the first ball to some point of the second
ZERO = arb(0)
UNDEFINED = (arb.nan(), arb.nan())


def range_of(ball: arb) -> Range:
    return ball.lower(), ball.upper()


def on_balls(function: Callable[[Range], Range]) -> Callable[[arb], arb]:
    return lambda ball: hull(*function(range_of(ball)))


def _rising(function: Callable[[arb], arb]) -> Callable[[Range], Range]:
    return lambda x: (function(x[0]), function(x[1]))


def _falling(function: Callable[[arb], arb]) -> Callable[[Range], Range]:
    return lambda x: (function(x[1]), function(x[0]))


def _by_ball(function: Callable[..., arb], *args: Range) -> Range:
    return range_of(function(*(hull(*x) for x in args)))


def _above(start: int, monotone: Callable[[Range], Range], name: str) -> Callable[[Range], Range]:
    return lambda x: monotone(x) if x[0] > start else _by_ball(POINTS.functions[name], x)


def product(x: Range, y: Range) -> Range:
    (a, b), (c, d) = (x, y) if x[0] >= ZERO else (y, x)
    if a >= ZERO:
        if c >= ZERO:
            return a * c, b * d
        if d <= ZERO:
            return b * c, a * d
    p, q, r, s = a * c, a * d, b * c, b * d
    return p.min(q).min(r.min(s)), p.max(q).max(r.max(s))


def _abs(x: Range) -> Range:
    low, high = x
    return x if low >= ZERO else (-high, -low) if high <= ZERO else (ZERO, abs(low).max(abs(high)).upper())


def _power(exponent: fmpq, x: Range) -> Range:
    """A root of a range around 0 ignores the negative part, where the integrand is undefined."""
    if exponent.q != 1 and exponent > 0 and not x[0] > 0 and x[1].upper() >= 0:
        return ZERO, x[1].upper() ** exponent
    low, high = _abs(x) if exponent.q == 1 and exponent.p % 2 == 0 else x
    if exponent > 0:
        return POINTS.raised(exponent, low), POINTS.raised(exponent, high)
    return (high**exponent, low**exponent) if low > ZERO or high < ZERO else UNDEFINED


def _log_gamma(x: Range) -> Range:
    """For positive x it is convex, with its least value, -0.12149, at 1.46163."""
    if not x[0] > 0:
        return UNDEFINED
    left, right = x[0].lgamma(), x[1].lgamma()
    return (left, right) if x[0] > 1.47 else (right, left) if x[1] < 1.46 else (arb(-0.1215), left.max(right))


def _bessel_i(order: Range, x: Range) -> Range:
    bessel = POINTS.functions["besseli"]
    rising = order[0] >= 0 and x[0] >= 0
    return _rising(partial(bessel, hull(*order)))(x) if rising else _by_ball(bessel, order, x)


_exp, _log = _rising(arb.exp), _rising(arb.log)
_RISING = "exp log sinh tanh asinh acosh atanh asin atan erf LambertW floor ceiling"


class Ranges(Bounding):
    functions = (
        {name: partial(_by_ball, function) for name, function in POINTS.functions.items()}
        | {name: _rising(POINTS.functions[name]) for name in _RISING.split()}
        | {name: _falling(POINTS.functions[name]) for name in ("acos", "erfc")}
        | {
            "+": lambda x, y: (x[0] + y[0], x[1] + y[1]),
            "*": product,
            "**": lambda x, y: _exp(product(_log(x), y)),
            "Abs": _abs,
            "logabs": lambda x: _log(_abs(x)),
            "Min": lambda x, y: (x[0].min(y[0]), x[1].min(y[1])),
            "Max": lambda x, y: (x[0].max(y[0]), x[1].max(y[1])),
            "cosh": lambda x: _rising(arb.cosh)(_abs(x)),
            "besseli": _bessel_i,
            "loggamma": _log_gamma,
            "gamma": _above(0, lambda x: _exp(_log_gamma(x)), "gamma"),
            "digamma": _above(0, _rising(arb.digamma), "digamma"),
            "trigamma": _above(0, _falling(POINTS.functions["trigamma"]), "trigamma"),
        }
    )

    def constant(self, term: Term) -> Range:
        return range_of(value_of(term))

    def power(self, exponent: fmpq) -> Callable[[Range], Range]:
        return partial(_power, exponent)

    def covering(self, ball: arb) -> Range:
        return range_of(ball)

    def valid(self, values: list[Any]) -> bool:
        return all(map(arb.is_finite, map(operator.add, *zip(*values))))

    def undefined(self) -> Range:
        return UNDEFINED


RANGES = Ranges()
