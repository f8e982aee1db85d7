"""Two kinds of ball arithmetic: at real points, and over boxes in the complex plane."""

import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Any

from flint import acb, arb, ctx, fmpq

from proofs_check.balls import precision
from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Term, Var
from symcons.errors import InputError
from symcons.numerics.programs import Arithmetic, Data, Program, Runner, Unresolved, Within

CHUNK = 4096


def value_of(term: Term) -> arb:
    """A ball around a constant term."""
    match term:
        case Num(value):
            return arb(fmpq(*value.as_integer_ratio()))
        case Within(ball):
            return ball
        case App("total", (body, Data() as data)):
            return _total(body, data)
        case App("+" | "*" as head, args):
            return reduce(POINTS.functions[head], map(value_of, args))
        case App("**", (base, Num(value))):
            return POINTS.raised(fmpq(*value.as_integer_ratio()), value_of(base))
        case App(head, args) if head in POINTS.functions:
            return POINTS.functions[head](*map(value_of, args))
    raise InputError(f"{term.name} has no value" if isinstance(term, Var) else "infinity cannot stand in a formula")


def _total(body: Term, data: Data) -> arb:
    """A sum over the observations. It stands in several programs, so the most precise value is kept with them."""
    if data.totals.get(body, (0, None))[0] < ctx.prec:
        with precision(ctx.prec + 128):
            values, total = Runner(Program([body], (data,)), POINTS), arb(0)
            for start in range(0, len(data.values), CHUNK):
                chunk = slice(start, start + CHUNK)
                total += values.weighted_sum(list(map(arb, data.values[chunk])), data.counts[chunk])
            data.totals[body] = ctx.prec, total
    return data.totals[body][1]


def hull(low: arb, high: arb) -> arb:
    """Both balls and all between. A sign that they share is kept where the radius allows."""
    ball = low.union(high)
    return ball.nonnegative_part() if low >= 0 and high >= 0 else ball


def groups(data: Data, count: int) -> Iterator[range]:
    """The places of the observations in about `count` runs, with more and shorter ones toward the extremes."""
    size, start = len(data.values), 0
    while start < size:
        stop = start + 1 + min(size // count, min(start, size - 1 - start) * 32 // count)
        stop = min(stop, max(size - 1, start + 1))  # the greatest observation stands alone, like the least
        yield range(start, stop)
        start = stop


def bucket(data: Data, group: range) -> tuple[arb, int]:
    """A ball that covers a run of observations, and their number."""
    return arb(data.values[group[0]]).union(arb(data.values[group[-1]])), sum(data.counts[group.start : group.stop])


class Bounding(Arithmetic):
    """An arithmetic of bounds. It sums over runs of observations, each taken as one ball."""

    runs = 128

    @abstractmethod
    def covering(self, ball: arb) -> Any: ...

    def total(self, body: Runner, data: Data) -> Callable[[Any], Any]:
        def attempt(buckets: list[tuple[Any, Any]], x: Any) -> Any:
            try:
                return body.total([ball for ball, _ in buckets], [count for _, count in buckets], x)
            except Unresolved:
                return None

        def covered(run: range) -> tuple[Any, Any]:
            ball, count = bucket(data, run)
            return self.covering(ball), self.covering(arb(count))

        def halving(run: range, x: Any) -> Any:
            """A run across a gap in the data may be too wide, where its halves are not."""
            if (found := attempt([covered(run)], x)) is not None or len(run) == 1:
                return found
            return joined((run[: len(run) // 2], run[len(run) // 2 :]), x)

        def joined(runs: Iterable[range], x: Any) -> Any:
            parts = []
            for run in runs:
                if (part := halving(run, x)) is None:
                    return None
                parts.append(part)
            return reduce(self.functions["+"], parts)

        runs = list(groups(data, self.runs))
        buckets = list(map(covered, runs))

        def total(x: Any) -> Any:
            found = attempt(buckets, x)
            found = joined(runs, x) if found is None else found
            return self.undefined() if found is None else found

        return total

    @abstractmethod
    def undefined(self) -> Any:
        """A value that is not valid."""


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

    def total(self, body: Runner, data: Data) -> Callable[[Any], Any]:
        """A sum of logs is taken as the log of a product, which is twice as quick."""
        match body.program.terms:
            case [App("logabs", (argument,))] if max(data.counts) == 1:
                factors, values = Runner(Program([argument], body.program.inputs), self), self.observations(data)[0]
                return lambda x: abs(math.prod(factors.column([x] * len(values), values), start=arb(1))).log()
        return super().total(body, data)


def _where(analytic: Callable[[acb], bool], function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: function(z) if analytic(z) else acb(arb.nan())


def _off_imaginary_cuts(z: acb) -> bool:
    return abs(z.imag) < 1 or not z.real.contains(0)


def _asinh(z: acb) -> acb:
    """FLINT's formula cancels on the right half plane."""
    return -(-z).asinh() if z.real > 0 else z.asinh()


def _trigamma(z: acb) -> acb:
    """FLINT has no bound on a wide box far out. There it is 1/z + 1/(2 z^2), to within 1/(6 Re(z)^3).

    That is the Laplace transform of t/(1 - e^-t) = 1 + t/2 + a part of t^2/12.
    """
    if not z.real > 8:
        return z.polygamma(1)
    error, small = arb(0, (1 / (6 * z.real.lower() ** 3)).upper()), 1 / z
    return small + small * small / 2 + acb(error, error)


def _bessel_i(order: acb, z: acb) -> acb:
    return z.bessel_i(order) if z.real > 0 or order.real.is_integer() and order.is_exact() else acb(arb.nan())


_MEROMORPHIC = "exp sin cos sinh cosh tanh erf erfc gamma digamma zeta"


class Boxes(Bounding):
    """A finite result proves that the term is analytic on the box, which is symmetric about the real axis."""

    functions: dict[str, Any] = (
        {"+": operator.add, "*": operator.mul, "loggamma": _where(lambda z: z.real > 0, acb.lgamma)}
        | {name: getattr(acb, name) for name in _MEROMORPHIC.split()}
        | {name: _where(lambda z: abs(z.real) < 1, getattr(acb, name)) for name in ("asin", "acos", "atanh")}
        | {
            "atan": _where(_off_imaginary_cuts, acb.atan),
            "asinh": _where(_off_imaginary_cuts, _asinh),
            "**": lambda z, w: (z.log(True) * w).exp(),
            "log": lambda z: z.log(True),
            "logabs": lambda z: (z if z.real.mid() > 0 else -z).log(True),
            "acosh": _where(lambda z: z.real > 1, acb.acosh),
            "LambertW": _where(lambda z: z.real > -arb(-1).exp(), acb.lambertw),
            "trigamma": _trigamma,
            "polygamma": lambda order, z: z.polygamma(order) if order.real.is_integer() else acb(arb.nan()),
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

    def covering(self, ball: arb) -> acb:
        return acb(ball)

    def valid(self, values: list[Any]) -> bool:
        return all(map(acb.is_finite, values))

    def undefined(self) -> acb:
        return acb(arb.nan())


POINTS, BOXES = Points(), Boxes()
