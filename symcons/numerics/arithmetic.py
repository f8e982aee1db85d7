"""Three kinds of ball arithmetic: at points, over wide real ranges, and over boxes in the complex plane."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from flint import acb, arb, fmpq

from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Term, Var
from symcons.errors import InputError
from symcons.numerics.programs import Arithmetic, Data, Program, Runner, Within

BUCKETS = 128  # a bound on a sum over observations treats them in about this many groups


def value_of(term: Term) -> arb:
    """A ball around a constant term."""
    match term:
        case Num(value):
            return arb(fmpq(*value.as_integer_ratio()))
        case Within(ball):
            return ball
        case App("total", (body, Data() as data)):
            return Runner(Program([body], (data,)), POINTS).weighted_sum(*POINTS.observations(data))
        case App("+" | "*" as head, args):
            return reduce(POINTS.functions[head], map(value_of, args))
        case App("**", (base, Num(value))):
            return _wide_power(fmpq(*value.as_integer_ratio()), value_of(base))
        case App(head, args) if head in POINTS.functions:
            return POINTS.functions[head](*map(value_of, args))
    raise InputError(f"{term.name} has no value" if isinstance(term, Var) else "infinity cannot stand in a formula")


def hull(low: arb, high: arb) -> arb:
    """Both balls and all between. A sign that they share is kept where the radius allows."""
    ball = low.union(high)
    return ball.nonnegative_part() if low >= 0 and high >= 0 else ball


def buckets(data: Data, count: int) -> tuple[list[arb], list[int]]:
    """Balls that cover the observations, and how many lie in each. Groups shrink toward the extremes."""
    size, balls, counts, start = len(data.values), [], [], 0
    while start < size:
        stop = start + 1 + min(size // count, min(start, size - 1 - start) * 32 // count)
        group = data.values[start:stop]
        balls.append(arb(group[0]).union(arb(group[-1])))
        counts.append(sum(data.counts[start:stop]))
        start = stop
    return balls, counts


class Points(Arithmetic):
    """For narrow balls."""

    functions = {name: function.ball for name, function in FUNCTIONS.items()} | {
        "+": operator.add,
        "*": operator.mul,
        "/": operator.truediv,
        "**": operator.pow,
        "neg": operator.neg,
        "logabs": lambda x: abs(x).log(),
        "trigamma": lambda x: acb(x).polygamma(1).real,
    }

    def constant(self, term: Term) -> Any:
        return value_of(term)

    def power(self, exponent: fmpq) -> Callable[[Any], Any]:
        if exponent == 2:
            return lambda x: x * x
        if exponent.q == 1 and exponent > 0:  # FLINT's own power is NaN on a ball around 0
            return lambda x: _wide_power(exponent, x) if x.contains(0) else x**exponent
        return arb(1).__truediv__ if exponent == -1 else arb(exponent).__rpow__

    def observations(self, data: Data) -> tuple[list[Any], list[Any]]:
        return list(map(arb, data.values)), list(data.counts)


def _monotone(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    return lambda x: hull(function(x.lower()), function(x.upper()))


def _monotone_if_positive(function: Callable[[arb], arb], start: int = 0) -> Callable[[arb], arb]:
    by_ends = _monotone(function)
    return lambda x: by_ends(x) if x > start else function(x)


def _wide_product(x: arb, y: arb) -> arb:
    if max(x.rel_accuracy_bits(), y.rel_accuracy_bits()) > 8:
        return x * y
    low, high = y.lower(), y.upper()
    return hull(x * low, x * high)


def _wide_abs(x: arb) -> arb:
    return hull(x.abs_lower(), x.abs_upper()) if x.contains(0) else abs(x)


def _wide_power(exponent: fmpq, x: arb) -> arb:
    """A root of a ball around 0 ignores the negative part, where the integrand is undefined."""
    if x.contains(0):
        if exponent < 0 or not x.is_finite():
            return arb.nan()
        if exponent.q != 1:
            return hull(arb(0), x.upper() ** exponent)
        if exponent.p % 2 == 0:
            x = _wide_abs(x)
    return hull(x.lower() ** exponent, x.upper() ** exponent)


class Ranges(Points):
    """For wide balls, where FLINT's bounds are loose: monotone functions go by the two ends."""

    functions = (
        Points.functions
        | {name: _monotone(Points.functions[name]) for name in ("exp", "erf", "erfc", "sinh", "tanh", "asinh")}
        | {name: _monotone_if_positive(Points.functions[name]) for name in ("digamma", "trigamma")}
        | {name: _monotone_if_positive(Points.functions[name], 2) for name in ("gamma", "loggamma")}
        | {
            "*": lambda x, y: _wide_product(x, arb(y)),
            "**": lambda x, y: _monotone(arb.exp)(_wide_product(x.log(), y)),
            "Abs": _wide_abs,
            "cosh": lambda x: _monotone(arb.cosh)(_wide_abs(x)),
        }
    )

    def power(self, exponent: fmpq) -> Callable[[Any], Any]:
        return partial(_wide_power, exponent)

    def observations(self, data: Data) -> tuple[list[Any], list[Any]]:
        return buckets(data, BUCKETS)

    def valid(self, values: list[Any]) -> bool:
        return all(map(arb.is_finite, values))


def _where(analytic: Callable[[acb], bool], function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: function(z) if analytic(z) else acb(arb.nan())


def _off_imaginary_cuts(z: acb) -> bool:
    return abs(z.imag) < 1 or not z.real.contains(0)


def _bessel_i(order: acb, z: acb) -> acb:
    return z.bessel_i(order) if z.real > 0 or order.real.is_integer() and order.is_exact() else acb(arb.nan())


class Boxes(Arithmetic):
    """A finite result proves that the term is analytic on the box, which is symmetric about the real axis."""

    functions = (
        {"+": operator.add, "*": operator.mul, "loggamma": _where(lambda z: z.real > 0, acb.lgamma)}
        | {
            name: getattr(acb, name)
            for name in ["exp", "sin", "cos", "sinh", "cosh", "tanh", "erf", "erfc", "gamma", "digamma", "zeta"]
        }
        | {name: _where(lambda z: abs(z.real) < 1, getattr(acb, name)) for name in ("asin", "acos", "atanh")}
        | {name: _where(_off_imaginary_cuts, getattr(acb, name)) for name in ("atan", "asinh")}
        | {
            "**": lambda z, w: (z.log(True) * w).exp(),
            "log": lambda z: z.log(True),
            "logabs": lambda z: (z if z.real.mid() > 0 else -z).log(True),
            "acosh": _where(lambda z: z.real > 1, acb.acosh),
            "LambertW": _where(lambda z: z.real > -arb(-1).exp(), acb.lambertw),
            "trigamma": lambda z: z.polygamma(1),
            "besseli": _bessel_i,
            "Abs": lambda z: z.real_abs(True),
            "Min": lambda z, w: z.real_min(w, True),
            "Max": lambda z, w: z.real_max(w, True),
            "floor": lambda z: z.real_floor(True),
            "ceiling": lambda z: z.real_ceil(True),
        }
    )

    def constant(self, term: Term) -> Any:
        return acb(value_of(term))

    def power(self, exponent: fmpq) -> Callable[[Any], Any]:
        if exponent.q != 1:
            fraction = acb(exponent)
            return lambda z: (z.log(True) * fraction).exp()
        count = int(exponent.p)
        return (lambda z: z**count) if count > 0 else (lambda z: (1 / z) ** -count)

    def observations(self, data: Data) -> tuple[list[Any], list[Any]]:
        balls, counts = buckets(data, BUCKETS)
        return list(map(acb, balls)), counts

    def valid(self, values: list[Any]) -> bool:
        return all(map(acb.is_finite, values))


POINTS, RANGES, BOXES = Points(), Ranges(), Boxes()
