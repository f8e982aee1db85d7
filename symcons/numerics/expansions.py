"""The elementary and special functions of germs."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from proofs_check.terms import Num, Term
from symcons.numerics.arithmetic import Bounding, hull, value_of
from symcons.numerics.germs import (
    CONSTANT,
    LOGARITHM,
    Germ,
    Stretch,
    as_exponent,
    ball,
    exact_if_possible,
    merged,
    scaled,
)
from symcons.numerics.programs import Unresolved
from symcons.numerics.ranges import RANGES, on_balls

HALF = fmpq(1, 2)
UNIT = arb(0.5, 0.5)  # from 0 to 1


def series_coefficients(compute: Callable[[], Any], count: int) -> list[Any]:
    """The first coefficients of a power series, past the cap that FLINT puts on their number."""
    saved, ctx.cap = ctx.cap, count
    try:
        return (compute().coeffs() + [arb(0)] * count)[:count]
    except (ValueError, ZeroDivisionError):
        return [arb.nan()] * count
    finally:
        ctx.cap = saved


def _taylor(function: Callable[[arb_series], arb_series]) -> Callable[[arb, int], list[arb]]:
    return lambda at, count: series_coefficients(lambda: function(arb_series([at, 1], prec=count)), count)


def _smooth(name: str, germ: Germ) -> Germ:
    method = getattr(arb_series, {"loggamma": "lgamma", "LambertW": "lambertw"}.get(name, name), None)
    return germ.composed(RANGES.functions[name], method and _taylor(method))


def power(exponent: fmpq, germ: Germ) -> Germ:
    if exponent == 1:
        return germ
    by_range = on_balls(RANGES.power(exponent))
    if not germ.terms or arb(germ.terms[min(germ.terms)]).contains(0):
        return germ.roughly(by_range, exponent)
    if exponent.q == 1 and exponent > 0 and (exponent <= 3 or not germ.sign()):
        half = power(fmpq(exponent.p // 2), germ)
        return half * half * germ if exponent.p % 2 else half * half
    if not germ.sign():
        return germ.roughly(by_range, exponent)
    (p, r), lead, ratio = germ.factored()
    count = as_exponent(exponent)
    folds = type(lead) is fmpq and exponent.q == 1 and -64 <= count <= 64
    factor = lead**count if folds else exact_if_possible(by_range(arb(lead)))
    series = (
        ratio.composed(RANGES.power(exponent), _taylor(lambda s: s ** arb(exponent))) if len(ratio.terms) > 1 else ratio
    )
    return Germ(germ.stretch, scaled(series.terms, factor, (p * count, r * count)), scaled(germ.growth, exponent))


def inverse(germ: Germ) -> Germ:
    return power(fmpq(-1), germ)


def exp(germ: Germ) -> Germ:
    stretch = germ.stretch
    if germ.growth and germ.is_unbounded():
        if germ.sign() >= 0:
            raise Unresolved
        (p, r), bound = stretch.leading(inverse(-germ).flattened().terms)  # so germ <= -1/(bound*monomial)
        return exp(Germ(stretch, {(-p, -r): -1 / bound.abs_upper()}, {})) * UNIT
    terms = germ.flattened().terms
    growth = {key: c for key, c in terms.items() if key < CONSTANT}
    bounded = _smooth("exp", Germ(stretch, {key: c for key, c in terms.items() if key >= CONSTANT}, {}))
    shift = -as_exponent(growth.pop(LOGARITHM)) if type(growth.get(LOGARITHM)) is fmpq else 0
    return Germ(stretch, scaled(bounded.terms, 1, (shift, 0)), growth)


def log(germ: Germ) -> Germ:
    (p, r), lead, ratio = germ.factored()
    terms = {CONSTANT: exact_if_possible(arb(lead).log()), LOGARITHM: -fmpq(*p.as_integer_ratio())}
    if r:  # 0 <= log(L) - log(start) <= sqrt(L)
        terms[CONSTANT] -= ball(r) * germ.stretch.start.log()
        terms[0, Fraction(-1, 2)] = -ball(r) * UNIT
    return germ.stretch.germ(merged(terms, germ.growth)) + (_smooth("log", ratio) if len(ratio.terms) > 1 else 0)


def _wave(name: str, germ: Germ) -> Germ:
    return germ.stretch.constant(arb(0, 1)) if germ.is_unbounded() else _smooth(name, germ)


def atan(germ: Germ) -> Germ:
    if not germ.is_unbounded():
        return _smooth("atan", germ)
    if sign := germ.sign():
        return -_smooth("atan", inverse(germ)) + arb.pi() * sign / 2
    return germ.stretch.constant(arb(0, 2))


def erfc(germ: Germ) -> Germ:
    """For x > 0 it is exp(-x^2)/(x sqrt(pi)) times a number from 1 - 1/(2x^2) to 1."""
    if not germ.is_unbounded():
        return _smooth("erfc", germ)
    if (sign := germ.sign()) <= 0:
        return -erfc(-germ) + 2 if sign else germ.stretch.constant(2 * UNIT)
    small = inverse(germ)
    return exp(-germ * germ) * small * (small * small * (-UNIT / 2) + 1) * arb.pi().rsqrt()


def _vanishes(germ: Germ) -> bool:
    return min(germ.flattened().terms, default=CONSTANT) > CONSTANT


def loggamma(germ: Germ) -> Germ:
    """Stirling's series, for x > 0, errs by a part of the first term that is left out."""
    if not germ.is_unbounded():
        return _smooth("loggamma", germ + 1) - log(germ) if _vanishes(germ) else _smooth("loggamma", germ)
    small, count = inverse(germ), germ.stretch.order // 2 + 1
    square, series = small * small, germ.stretch.constant(0)
    for j in range(count, 0, -1):
        series = series * square + fmpq.bernoulli(2 * j) / (2 * j * (2 * j - 1)) * (UNIT if j == count else 1)
    return (germ - HALF) * log(germ) - germ + (2 * arb.pi()).log() / 2 + series * small


def gamma(germ: Germ) -> Germ:
    if germ.is_unbounded():
        return exp(loggamma(germ))
    return _smooth("gamma", germ + 1) * inverse(germ) if _vanishes(germ) else _smooth("gamma", germ)


def digamma(germ: Germ) -> Germ:
    """For x > 0 it is log(x) - 1/(2x), less a part of 1/(12 x^2)."""
    if not germ.is_unbounded():
        return _smooth("digamma", germ + 1) - inverse(germ) if _vanishes(germ) else _smooth("digamma", germ)
    small = inverse(germ)
    return log(germ) - small * HALF - small * small * (UNIT / 12)


def lambert(germ: Germ) -> Germ:
    """For x > 0 it lies from 0 to log(1 + x)."""
    return log(germ + 1) * UNIT if germ.is_unbounded() and germ.sign() > 0 else _smooth("LambertW", germ)


def _extreme(side: int, left: Germ, right: Germ) -> Germ:
    """The larger of two for side 1, the smaller for -1."""
    gap = left - right
    if sign := gap.sign():
        return left if sign == side else right
    return (left + right + abs(gap) * side) * HALF


def asin(germ: Germ) -> Germ:
    return atan(germ * inverse(power(HALF, -germ * germ + 1) + 1)) * 2


def asinh(germ: Germ) -> Germ:
    return -asinh(-germ) if germ.sign() < 0 else log(germ + power(HALF, germ * germ + 1))


def _rounded(name: str, side: int, germ: Germ) -> Germ:
    if germ.is_unbounded():
        return germ + UNIT * side
    return germ.composed(RANGES.functions[name], None)


def _bessel_i(order: Germ, germ: Germ) -> Germ:
    """For order v >= 0 and x > 0, I_v(x) lies from 0 to e^x, and from 1 to cosh(x) times (x/2)^v / v!.

    For x >= 1, I_0(x) sqrt(2 pi x) e^-x falls from 1.17 to 1.
    """
    v = order.terms.get(CONSTANT, 0)
    if set(order.terms) - {CONSTANT} or not v >= 0 or germ.sign() <= 0:
        raise Unresolved
    if germ.is_unbounded():
        if v == 0 and (germ - 1).sign() > 0:
            return exp(germ) * power(-HALF, germ * (2 * arb.pi())) * (1 + UNIT / 5)
        return exp(germ) * UNIT
    top = germ.stretch.bounds(germ.flattened().terms)[1]
    return exp(log(germ * HALF) * order) * (hull(arb(1), top.cosh()) * arb(v + 1).rgamma())


class Germs(Bounding):
    """Raises `Unresolved` where it cannot go on."""

    runs = 4
    functions = {
        "+": operator.add,
        "*": operator.mul,
        "**": lambda base, exponent: exp(log(base) * exponent),
        "exp": exp,
        "log": log,
        "logabs": lambda germ: log(abs(germ)),
        "Abs": abs,
        "Min": partial(_extreme, -1),
        "Max": partial(_extreme, 1),
        "floor": partial(_rounded, "floor", -1),
        "ceiling": partial(_rounded, "ceiling", 1),
        "sin": partial(_wave, "sin"),
        "cos": partial(_wave, "cos"),
        "atan": atan,
        "asin": asin,
        "acos": lambda germ: atan(power(HALF, (-germ + 1) * inverse(germ + 1))) * 2,
        "sinh": lambda germ: (exp(germ) - exp(-germ)) * HALF,
        "cosh": lambda germ: (exp(germ) + exp(-germ)) * HALF,
        "tanh": lambda germ: inverse(exp(germ * 2) + 1) * -2 + 1,
        "asinh": asinh,
        "acosh": lambda germ: log(germ + power(HALF, germ * germ - 1)),
        "atanh": lambda germ: (log(germ + 1) - log(-germ + 1)) * HALF,
        "erfc": erfc,
        "erf": lambda germ: -erfc(germ) + 1,
        "gamma": gamma,
        "loggamma": loggamma,
        "digamma": digamma,
        "zeta": partial(_smooth, "zeta"),
        "LambertW": lambert,
        "besseli": _bessel_i,
    }

    def __init__(self, stretch: Stretch) -> None:
        self.stretch = stretch

    def constant(self, term: Term) -> Germ:
        exact = fmpq(*term.value.as_integer_ratio()) if isinstance(term, Num) else exact_if_possible(value_of(term))
        return self.stretch.constant(exact)

    def power(self, exponent: fmpq) -> Callable[[Germ], Germ]:
        return partial(power, exponent)

    def covering(self, ball: arb) -> Germ:
        return self.stretch.constant(exact_if_possible(ball))

    def undefined(self) -> Germ:
        raise Unresolved
