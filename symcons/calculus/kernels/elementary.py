"""Rules for rational functions, and for the Cauchy kernel."""

from typing import NamedTuple

import sympy
from sympy import Add, Mul, S, atan, elliptic_k, hyper, log, pi, polylog, sqrt

from symcons.calculus.algebra.polynomials import Expr, canonical, coefficients
from symcons.calculus.algebra.powers import normal
from symcons.calculus.kernels.functions import real_dilogarithm
from symcons.calculus.kernels.terms import NoRule, Term
from symcons.calculus.kernels.tilting import c, y

MAX_POWER = 6


class Quadratic(NamedTuple):
    """leading * ((x - centre)^2 + width^2), with a positive width."""

    leading: Expr
    centre: Expr
    width: Expr


def quadratic(base: Expr, term: Term) -> Quadratic | None:
    found = coefficients(base, term.x)
    if not found or len(found) != 3:
        return None
    constant, slope, leading = found
    centre = canonical(-slope / (2 * leading))
    square = canonical(constant / leading - centre**2)
    return Quadratic(leading, centre, normal(sqrt(square), term.facts)) if term.facts.sign(square) > 0 else None


def cauchy(term: Term) -> Expr | None:
    """Two quadratics, on the whole line or on half of it if both are even."""
    bases, (low, high) = {**term.bases, **term.logs}, term.span.ends
    if term.statistics or len(bases) != 2 or low not in (-S.Infinity, 0) or high is not S.Infinity:
        return None
    shapes = {base: shape for base in bases if (shape := quadratic(base, term))}
    if len(shapes) < 2 or (low == 0 and any(shape.centre != 0 for shape in shapes.values())):
        return None
    whole = (_cauchy_logs if term.logs else _cauchy_powers)(term, shapes)
    return whole / 2 if whole is not None and low == 0 else whole


def _cauchy_powers(term: Term, shapes: dict[Expr, Quadratic]) -> Expr | None:
    """Exponents that sum to -1 give a Legendre function. Whole ones are left to partial fractions."""
    (first, order), (second, other) = ((shapes[base], -exponent) for base, exponent in term.bases.items())
    if order.is_Integer or canonical(order + other) != 1:
        return None
    apart = ((first.centre - second.centre) ** 2 + (first.width - second.width) ** 2) / (4 * first.width * second.width)
    affinity = 2 * elliptic_k(-apart) / pi if order == S.Half else hyper([order, 1 - order], [1], -apart)
    return pi * affinity / ((first.leading * first.width) ** order * (second.leading * second.width) ** (1 - order))


def _cauchy_logs(term: Term, shapes: dict[Expr, Quadratic]) -> Expr | None:
    """The Cauchy law is harmonic measure, so the mean of log|x - z|^2 is its value at the reflected pole."""
    if len(term.bases) != 1:
        return None
    ((own, count),) = ((shapes[base], -exponent) for base, exponent in term.bases.items())
    logs = [shapes[base] for base, times in term.logs.items() for _ in range(times)]
    mean = Mul(*[log(q.leading * ((q.centre - own.centre) ** 2 + (q.width + y) ** 2)) for q in logs])
    if len(logs) == 2 and count == 1:
        # On the unit circle each logarithm is a Fourier series, and a product of two gives dilogarithms.
        inner = 0 if own in logs else _dilogarithm_inside(logs[0], own)
        mean += pi**2 / 3 + 2 * inner - 2 * Add(*[real_dilogarithm(*_in_disc(q, own)) for q in logs if q != own])
    elif len(logs) > 1 or count not in range(1, MAX_POWER):
        return None
    integral = pi * mean / y
    for step in range(1, count):  # the next power below is a derivative in the square of the width y
        integral = -integral.diff(y) / (2 * y * step)
    return integral.xreplace({y: own.width}) / own.leading**count


def _in_disc(pole: Quadratic, own: Quadratic) -> tuple[Expr, Expr]:
    """Where the pole lies when the half-plane is mapped to the unit disc, with the pole of `own` at its centre."""
    shift = pole.centre - own.centre
    reach = shift**2 + (pole.width + own.width) ** 2
    return (shift**2 + pole.width**2 - own.width**2) / reach, 2 * shift * own.width / reach


def _dilogarithm_inside(pole: Quadratic, own: Quadratic) -> Expr:
    real, imaginary = _in_disc(pole, own)
    return polylog(2, canonical(real**2 + imaginary**2), evaluate=False)


def rational(term: Term) -> Expr | None:
    """By partial fractions, over linear factors and quadratic ones without real zeros."""
    x = term.x
    if term.statistics or term.logs or not all(e.is_Integer and coefficients(b, x) for b, e in term.bases.items()):
        return None
    if sum(abs(e) * len(coefficients(b, x) or ()) for b, e in term.bases.items()) > 30:
        return None
    stand_ins = {part: sympy.Dummy() for base in term.bases for part in base.atoms(sympy.Function, sympy.Pow)}
    stand_ins = {part: dummy for part, dummy in stand_ins.items() if not part.is_polynomial()}
    fractions = sympy.apart(term.weight.xreplace(stand_ins), x).xreplace({d: part for part, d in stand_ins.items()})
    return Add(*[_fraction(part, term) for part in Add.make_args(fractions)])


def _fraction(part: Expr, term: Term) -> Expr:
    """What grows without bound at an infinite end is left out: it cancels in the sum, which converges."""
    x, (low, high) = term.x, term.span.ends
    below = next((f for f in Mul.make_args(part) if f.has(x) and f.is_Pow and f.exp < 0), S.One)
    top = coefficients(part / below, x) or ()
    if below == 1:
        return Add(*[k * (high ** (n + 1) - low ** (n + 1)) / (n + 1) for n, k in enumerate(top)])
    base, count = below.base, -below.exp.p
    *_, slope = found = coefficients(base, x) or ()
    if len(found) == 2 and count == 1:
        start, stop = (slope * (1 if e > 0 else -1) if e.is_infinite else base.xreplace({x: e}) for e in (low, high))
        return top[0] / slope * log(stop / start)
    if len(found) == 2:
        start, stop = (S.Zero if e.is_infinite else base.xreplace({x: e}) ** (1 - count) for e in (low, high))
        return top[0] / (slope * (1 - count)) * (stop - start)
    shape = quadratic(base, term)
    if not shape:
        raise NoRule(f"the zeros of {base} are not known")
    constant, linear = (*top, S.Zero)[:2]
    start, stop = (
        _over_quadratic(constant + linear * shape.centre, linear, count, e - shape.centre) for e in (low, high)
    )
    return (stop - start).xreplace({c: shape.width**2}) / shape.leading**count


def _over_quadratic(constant: Expr, linear: Expr, count: int, end: Expr) -> Expr:
    """The primitive of (constant + linear y) / (y^2 + c)^count at an end."""
    if end.has(S.Infinity, S.NegativeInfinity):
        primitive = constant * (-1 if end.has(S.NegativeInfinity) else 1) * pi / (2 * sqrt(c))
    else:
        primitive = constant * atan(y / sqrt(c)) / sqrt(c) + linear * log(y**2 + c) / 2
    return (primitive.diff(c, count - 1) * (-1) ** (count - 1) / sympy.factorial(count - 1)).xreplace({y: end})
