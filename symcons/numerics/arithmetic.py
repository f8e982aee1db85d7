"""Two kinds of ball arithmetic: at real points, and over boxes in the complex plane."""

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
            return POINTS.raised(fmpq(*value.as_integer_ratio()), value_of(base))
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
        "besseli": lambda order, x: x.bessel_i(order) if abs(order) < 1e4 else arb.nan(),  # the argument may be large
    }

    def constant(self, term: Term) -> Any:
        return value_of(term)

    @staticmethod
    def raised(exponent: fmpq, x: arb) -> arb:
        """FLINT's own power is NaN on a ball around 0."""
        if exponent.q == 1 and exponent > 0 and x.contains(0):
            return arb(0, x.abs_upper() ** exponent)
        return x**exponent

    def power(self, exponent: fmpq) -> Callable[[Any], Any]:
        if exponent == 2:
            return lambda x: x * x
        if exponent.q == 1 and exponent > 0:
            return partial(self.raised, exponent)
        return arb(1).__truediv__ if exponent == -1 else arb(exponent).__rpow__

    def observations(self, data: Data) -> tuple[list[Any], list[Any]]:
        return list(map(arb, data.values)), list(data.counts)


def _where(analytic: Callable[[acb], bool], function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: function(z) if analytic(z) else acb(arb.nan())


def _off_imaginary_cuts(z: acb) -> bool:
    return abs(z.imag) < 1 or not z.real.contains(0)


def _tanh(z: acb) -> acb:
    """In a form whose radius shrinks as the function flattens."""
    side = 1 if z.real.mid() > 0 else -1
    small = (-2 * side * z).exp()
    return side * (1 - 2 * small / (1 + small))


def _bessel_i(order: acb, z: acb) -> acb:
    return z.bessel_i(order) if z.real > 0 or order.real.is_integer() and order.is_exact() else acb(arb.nan())


_MEROMORPHIC = "exp sin cos sinh cosh erf erfc gamma digamma zeta"


class Boxes(Arithmetic):
    """A finite result proves that the term is analytic on the box, which is symmetric about the real axis."""

    functions = (
        {"+": operator.add, "*": operator.mul, "loggamma": _where(lambda z: z.real > 0, acb.lgamma)}
        | {name: getattr(acb, name) for name in _MEROMORPHIC.split()}
        | {name: _where(lambda z: abs(z.real) < 1, getattr(acb, name)) for name in ("asin", "acos", "atanh")}
        | {name: _where(_off_imaginary_cuts, getattr(acb, name)) for name in ("atan", "asinh")}
        | {
            "**": lambda z, w: (z.log(True) * w).exp(),
            "log": lambda z: z.log(True),
            "logabs": lambda z: (z if z.real.mid() > 0 else -z).log(True),
            "acosh": _where(lambda z: z.real > 1, acb.acosh),
            "LambertW": _where(lambda z: z.real > -arb(-1).exp(), acb.lambertw),
            "trigamma": lambda z: z.polygamma(1),
            "polygamma": lambda order, z: z.polygamma(order) if order.real.is_integer() else acb(arb.nan()),
            "besseli": _bessel_i,
            "tanh": _tanh,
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
        return list(map(acb, balls)), list(map(acb, counts))

    def valid(self, values: list[Any]) -> bool:
        return all(map(acb.is_finite, values))

    def undefined(self) -> acb:
        return acb(arb.nan())


POINTS, BOXES = Points(), Boxes()
