"""Quick values of integrals, series, limits and derivatives. The radius of each is a guess at its error."""

import math
from collections.abc import Callable
from functools import cache

from flint import arb

from symcons.results.evaluation import NAN

TOLERANCE = 1e-4
SERIES_TERMS = 150
Function = Callable[[arb], arb]


def is_infinite(value: arb) -> bool:
    return value == arb.pos_inf() or value == arb.neg_inf()


def _about(value: arb, error: arb) -> arb:
    return value + arb(0, 1) * (abs(error) + abs(value) * 1e-12)


def derivative(function: Function, point: arb, order: arb) -> arb:
    """A central difference, which the working precision makes accurate."""
    count = int(order.unique_fmpz())
    step = arb(2) ** -50
    differences = (
        (-1) ** k * math.comb(count, k) * function(point + step * (count - 2 * k)).mid() for k in range(count + 1)
    )
    return _about(sum(differences) / (2 * step) ** count, arb(1e-20))


def limit(function: Function, point: arb, side: str) -> arb:
    """From the sides on which the function is defined."""
    if is_infinite(point):
        far = _trend(*(function(point.sgn() * arb(2) ** bits) for bits in (80, 120)))
        if not far.is_nan():
            return far
        # A sum of 2^80 terms cannot be evaluated, so an error of order 1/n is extrapolated away.
        first, second, third = (function(point.sgn() * count) for count in (125, 250, 500))
        return _trend(2 * second - first, 2 * third - second)
    signs = [1 if sign == "+" else -1 for sign in side]
    trends = [_trend(*(function(point + sign * arb(2) ** -bits) for bits in (80, 120))) for sign in signs]
    found = [trend for trend in trends if not trend.is_nan()]
    if not found or is_infinite(found[0]):
        return found[0] if found and found[0] == found[-1] else NAN
    return found[0].union(found[-1])


def _trend(near: arb, nearer: arb) -> arb:
    if abs(nearer) > 1.4 * abs(near) and abs(near) > 20:
        return arb.pos_inf() if nearer > 0 else arb.neg_inf()
    return _about(nearer, 4 * (nearer - near))


@cache
def _nodes(rough: bool) -> list[tuple[arb, arb]]:
    """Points u from 0 to infinity, and weights: the double-exponential rule of Takahasi and Mori."""
    if rough:
        return [(arb(u), arb(weight)) for u, weight in ((0.375, 0.5), (0.875, 0.75), (1.75, 1.25))]
    steps = [arb(k) / 32 for k in range(-128, 129)]
    points = [(t.sinh() * 2).exp().mid() for t in steps]
    return [(u, (u * t.cosh() / 16).mid()) for u, t in zip(points, steps)]


def integral(function: Function, low: arb, high: arb, rough: bool = False) -> arb:
    """A `rough` rule has three points, and claims no error: it stands in for any linear functional."""
    if is_infinite(low) and is_infinite(high):
        return integral(function, arb(0), high, rough) - integral(function, arb(0), low, rough)
    if is_infinite(low):
        return -integral(function, high, low, rough)
    if is_infinite(high):
        parts = [function(low + high.sgn() * u) * high.sgn() * weight for u, weight in _nodes(rough)]
    else:
        width = high - low
        parts = [function(low + width * u / (1 + u)) * width / (1 + u) ** 2 * weight for u, weight in _nodes(rough)]
    total = sum(parts)
    if rough:
        return total
    return _about(total, 4 * abs(total - 2 * sum(parts[::2])) + 1000 * (abs(parts[0]) + abs(parts[-1])))


def series(function: Function, first: arb) -> arb:
    """The leading terms. The rest is an integral if they keep their sign, and half a term if they alternate."""
    total = last = before = arb(0)
    for count in range(SERIES_TERMS):
        before, last = last, function(first + count)
        total += last
        if count > 20 and abs(before) + abs(last) < abs(total) * 1e-20:
            return _about(total, 1000 * last)
    if before * last < 0:
        return _about(total - last / 2, before + last) if abs(last) < abs(before) else NAN
    return _about(total + integral(function, first + SERIES_TERMS - 0.5, arb.pos_inf()), before - last)
