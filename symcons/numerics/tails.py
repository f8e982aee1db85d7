"""Integrals and sums of germs over their stretch."""

from flint import acb, acb_series, arb

from symcons.errors import Undecided
from symcons.numerics.expansions import series_coefficients
from symcons.numerics.germs import CONSTANT, LOGARITHM, Germ, ball, merged, scaled
from symcons.numerics.programs import Unresolved


class Divergent(Undecided):
    """The integral or the sum is infinite."""


def _reject_divergent(germ: Germ) -> None:
    """In L the integrand is exp(growth - (p + 1) L) / L^r times a factor, which here keeps away from 0."""
    if germ.sign():
        p, r = min(germ.terms)
        exponent = merged(germ.growth, {LOGARITHM: -ball(p + 1)})
        if exponent[min(exponent)] > 0 if exponent else r <= 1:
            raise Divergent


def integral_bound(germ: Germ) -> arb:
    """A ball that holds the integral over u, from the dominant term.

    With the growth's coefficients at their largest, the integrand in L is at most a factor times exp(F(L)).
    If F' <= -k < 0 on the stretch, the integral of exp(F) is at most exp(F(start))/k.
    """
    _reject_divergent(germ)
    stretch = germ.stretch
    (p, r), factor = stretch.leading(germ.terms)
    if factor.is_zero():
        return factor
    height = stretch.value((p + 1, r), stretch.start)
    slope = merged({CONSTANT: -ball(p + 1)}, {(0, 1): -ball(r)})
    for (q, s), coefficient in germ.growth.items():
        largest = arb(coefficient).upper()
        height *= (largest * stretch.value((q, s), stretch.start)).exp()
        slope = merged(slope, {(q, s): -ball(q) * largest, (q, s + 1): -ball(s) * largest})
    if not (rate := -stretch.supremum(slope)) > 0:
        raise Unresolved
    return (factor * (height / rate).upper()).union(0)


def tail_integral(germ: Germ) -> arb:
    """The integral over u. Without fast growth each term has a closed form, so the ball can be narrow."""
    if set(germ.growth) - {LOGARITHM}:
        return integral_bound(germ)
    _reject_divergent(germ)
    start, total = germ.stretch.start, arb(0)
    for (p, r), coefficient in germ.terms.items():
        rate = ball(p + 1) - germ.growth.get(LOGARITHM, 0)
        if rate > 0:
            power = ball(1 - r)
            total += coefficient * ((rate * start).gamma_upper(power) if r else (-rate * start).exp()) / rate**power
        elif rate.is_zero() and r > 1:
            total += coefficient * start ** ball(1 - r) / ball(r - 1)
        else:
            raise Unresolved
    return total


def tail_sum(germ: Germ, last: int) -> arb:
    """The sum over u = 1/k for k > last, where the stretch starts at u = 1/last.

    Terms k^-p log(k)^j give derivatives of Hurwitz's zeta function. Any other germ has a falling bound, whose integral
    bounds the sum.
    """
    per_du = Germ(germ.stretch, scaled(germ.terms, 1, (-2, 0)), germ.growth)
    if set(germ.growth) - {LOGARITHM} or any(r > 0 or r != int(r) for _, r in germ.terms):
        return integral_bound(per_du)
    _reject_divergent(per_du)
    total = arb(0)
    for (p, r), coefficient in germ.terms.items():
        power, order = ball(p) - germ.growth.get(LOGARITHM, 0), -int(r)
        if not power > 1:
            raise Unresolved
        if power > 1000:
            return integral_bound(per_du)
        total += coefficient * _log_power_sum(power, order, last + 1)
    return total


def _log_power_sum(power: arb, order: int, first: int) -> arb:
    """The sum of log(k)^order / k^power over k >= first."""
    series = series_coefficients(lambda: acb_series([power, -1], prec=order + 1).zeta(acb(first)), order + 1)
    return series[order].real * arb.fac_ui(order)
