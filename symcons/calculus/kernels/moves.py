"""Changes of variable and other moves that bring a term nearer to a kernel. Each gives integrals with the same sum."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Mul, S, cos, div, exp, log, pi, sin, sqrt
from sympy.simplify.fu import TR8

from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr, canonical, coefficients, factored, line
from symcons.calculus.algebra.powers import normal, powers, product
from symcons.calculus.kernels.growth import End
from symcons.calculus.kernels.terms import Term, is_natural
from symcons.calculus.kernels.tilting import c, tilted, y


class Piece(NamedTuple):
    """The integral of weight * factor over the span. Without a span, the value of that product."""

    weight: Expr
    factor: Expr
    span: Span | None


Pieces = list[Piece] | None


def _substituted(term: Term, old: Expr, low: Expr, high: Expr, slope: Expr | None = None) -> list[Piece]:
    """`old` is the old variable in terms of the new, which runs from `low` to `high`; `slope` is |d old / d new|."""
    x = term.x
    ends = (end if end.is_infinite else canonical(normal(end, term.facts)) for end in (low, high))
    polynomial = {base: e for base, e in term.bases.items() if base not in term.hard and old.has(log)}
    weight, factor = term.without(*polynomial).weight, product(polynomial) * term.logarithms
    slope = S.One if term.span.discrete else old.diff(x) if slope is None else slope
    return [Piece(weight.xreplace({x: old}) * slope, factor.xreplace({x: old}), term.span.between(*ends))]


def _inner_parts(term: Term) -> list[Expr]:
    """The functions of the variable that the kernel is built from."""
    sums = [base for base in term.hard if base.is_Add]
    parts = [*term.statistics, *(part for base in sums for part in base.args)]
    return [part.as_independent(term.x, as_Add=False)[1] for part in parts if part.has(term.x)]


def _affine(term: Term, intercept: Expr, slope: Expr) -> list[Piece] | None:
    """The new variable is intercept + slope * x."""
    side = term.facts.orientation(slope)
    if not side or (term.span.discrete and not (abs(slope) == 1 and term.facts.is_integer(intercept))):
        return None
    low, high = (side * end if end.is_infinite else intercept + slope * end for end in term.span.ends[::side])
    return _substituted(term, (term.x - intercept) / slope, low, high, side / slope)


def exponential(term: Term) -> Pieces:
    """u = e^(cx), where that stands in the exponent or in a sum."""
    x = term.x
    atoms = sorted({atom for part in _inner_parts(term) for atom in part.atoms(exp) if atom.has(x)}, key=str)
    found = next(filter(None, (line(atom.args[0], x) for atom in atoms)), None)
    if not found or (x in term.hard) or not (side := term.facts.sign(found[1])):
        return None
    intercept, slope = found
    limits = {side * S.Infinity: S.Infinity, -side * S.Infinity: S.Zero}
    low, high = (limits[end] if end.is_infinite else exp(intercept + slope * end) for end in term.span.ends[::side])
    return _substituted(term, (log(x) - intercept) / slope, low, high, side / (slope * x))


def logarithmic(term: Term) -> Pieces:
    """u = log(x), where that stands in the exponent or under a power."""
    x = term.x
    if not any(part.has(log(x)) for part in (*term.statistics, *term.hard)):
        return None
    low, high = term.span.ends
    return _substituted(term, exp(x), -S.Infinity if term.facts.is_zero(low) else log(low), log(high))


def power(term: Term) -> Pieces:
    """u = x^a, where the kernel is built from whole powers of it."""
    x, (low, high) = term.x, term.span.ends
    degrees = [part.as_base_exp() for part in _inner_parts(term)]
    if not degrees or any(base != x for base, _ in degrees) or term.span.orientation(x) <= 0:
        return None
    exponents = [exponent for _, exponent in degrees]
    step = next((e for e in exponents if all(canonical(other / e).is_Integer for other in exponents)), S.One)
    if step == 1 or (step == -1 and 1 in exponents) or not (side := term.facts.sign(step)):
        return None
    limits = dict(zip((S.Zero, S.Infinity), (S.Zero, S.Infinity)[::side]))
    low, high = (limits.get(end, end**step) for end in (low, high)[::side])
    return _substituted(term, x ** (1 / step), low, high, side * x ** (1 / step - 1) / step)


def shift(term: Term) -> Pieces:
    """u = a + bx, for a linear base whose place x does not need."""
    x = term.x
    inside = [base for part in _inner_parts(term) for base in powers(part, term.span) if base.is_Add]
    candidates = [*inside, *term.hard] if x not in (*term.hard, *inside) else []
    found = next(filter(None, (line(base, x) for base in candidates)), None)
    if not found:
        return None
    side = term.facts.orientation(found[1])
    return _affine(term, side * found[0] / found[1], S(side)) if side else None


def centre(term: Term) -> Pieces:
    """Complete the square of the only quadratic base."""
    found = coefficients(term.hard[0], term.x) if len(term.hard) == 1 else None
    if not found or len(found) != 3 or found[1] == 0:
        return None
    return _affine(term, found[1] / (2 * found[2]), S.One)


def fold(term: Term) -> Pieces:
    """A span that is symmetric about zero, folded onto its positive half."""
    x, (low, high) = term.x, term.span.ends
    if low != -high or not (term.hard or term.statistics):
        return None
    half = term.span.between(S.Zero, high)
    parity = term.exponent(x) + term.exponent(sin(x))
    others = [*term.statistics, *term.logs, *term.without(x, sin(x)).bases]
    if not parity.is_Integer or any(part.xreplace({x: -x}) != part for part in others):
        return None
    return [] if parity.p % 2 else [Piece(2 * term.weight, term.logarithms, half)]


def expand(term: Term) -> Pieces:
    """Multiply out the polynomial factors."""
    sums = {base: e for base, e in term.bases.items() if base.is_Add and is_natural(e) and e <= 12}
    return [Piece(term.without(*sums).weight, product(sums) * term.logarithms, term.span)] if sums else None


def factorise(term: Term) -> Pieces:
    """Split a base such as 1 - x^2."""
    splits = {base: factored(base) for base in term.hard if base.is_Add}
    parts = {base: Mul(k, *[f**n for f, n in fs]) for base, (k, fs) in splits.items() if len(fs) > 1}
    if not parts:
        return None
    logs = Mul(*[log(parts.get(base, base)) ** count for base, count in term.logs.items()])
    split = Mul(*[parts[base] ** term.exponent(base) for base in parts])
    return [Piece(term.without(*parts).weight * split, logs, term.span)]


def cosine(term: Term) -> Pieces:
    """u = cos(x), within the first half-turn."""
    x, (low, high) = term.x, term.span.ends
    integrand = (term.weight * term.logarithms).xreplace({sin(x): y, cos(x): c})
    if integrand.has(x) or not (low.is_number and high.is_number and 0 <= low < high <= pi):
        return None
    whole = term.span.between(cos(high), cos(low))
    new = {sin(x): sqrt(1 - x**2), cos(x): x}
    return [Piece(term.weight.xreplace(new) / sqrt(1 - x**2), term.logarithms.xreplace(new), whole)]


def half_angle(term: Term) -> Pieces:
    """u = tan(x/2), over a whole period, for a sum of waves under a logarithm or a power."""
    x, (low, high) = term.x, term.span.ends
    integrand = (term.weight * term.logarithms).xreplace({sin(x): y, cos(x): c})
    if integrand.has(x) or high - low != 2 * pi or term.statistics or not any(base.is_Add for base in term.hard):
        return None
    new = {sin(x): 2 * x / (1 + x**2), cos(x): (1 - x**2) / (1 + x**2)}
    whole = term.span.between(-S.Infinity, S.Infinity)
    return [Piece(2 * term.weight.xreplace(new) / (1 + x**2), term.logarithms.xreplace(new), whole)]


def divide(term: Term) -> Pieces:
    """Divide the polynomial factors by a quadratic whose square or higher power divides a logarithm."""
    x = term.x
    below = [b for b, e in term.bases.items() if e.is_Integer and e < -1 and len(coefficients(b, x) or ()) == 3]
    top = {base: e for base, e in term.bases.items() if is_natural(e) and coefficients(base, x)}
    if len(below) != 1 or not term.logs or len(coefficients(product(top), x) or ()) < 3:
        return None
    rest = term.without(*top).weight
    quotient, remainder = div(product(top), below[0], x)
    return [Piece(rest * part, term.logarithms, term.span) for part in (quotient * below[0], remainder)]


def angle(term: Term) -> Pieces:
    """u = wx, for sines and cosines of that one angle."""
    x = term.x
    angles = {wave.args[0] for wave in (term.weight * term.logarithms).atoms(sin, cos) if wave.has(x)}
    found = line(angles.pop(), x) if len(angles) == 1 else None
    return _affine(term, *found) if found and found[1] != 1 else None


def product_to_sum(term: Term) -> Pieces:
    waves = {base: e for base, e in term.bases.items() if isinstance(base, sin | cos) and is_natural(e)}
    if sum(waves.values()) < 2 or term.hard:
        return None
    return [Piece(term.without(*waves).weight, TR8(product(waves)), term.span)]


def by_parts(term: Term) -> Pieces:
    """Differentiate a logarithm, against the primitive that vanishes where the logarithm is infinite."""
    x, span = term.x, term.span
    primitive = _primitive(term) if len(term.logs) == 1 else None
    if primitive is None:
        return None
    ((base, count),) = term.logs.items()
    singular = [end.place for end in (End(span, 1), End(span, -1)) if end.place.is_infinite or end.vanishes(base)]
    if len(singular) > 1 or any(place.is_infinite and not _decays(term) for place in singular):
        return None
    if singular and not singular[0].is_infinite:
        primitive -= primitive.xreplace({x: singular[0]})
    edges = [
        Piece(side * primitive.xreplace({x: end}), term.logarithms.xreplace({x: end}), None)
        for side, end in zip((-1, 1), span.ends)
        if end not in singular
    ]
    return [*edges, Piece(-count * primitive * base.diff(x) / base, log(base) ** (count - 1), span)]


def _decays(term: Term) -> bool:
    return bool(term.statistics or term.bases)


def _primitive(term: Term) -> Expr | None:
    """That of the term without its logarithm, for a power of one linear base or for x^k e^(cx)."""
    x = term.x
    if set(term.statistics) == {x} and set(term.bases) <= {x} and is_natural(count := term.exponent(x)):
        return tilted(exp(c * y) / c, (c, count.p)).xreplace({c: term.statistics[x], y: x})
    base, exponent = next(iter(term.bases.items()), (x, S.Zero))
    found = line(base, x)
    if term.statistics or len(term.bases) > 1 or not found:
        return None
    if exponent == -1:
        return log(base) / found[1] if list(term.logs) == [x] and base != x and term.span.high.is_finite else None
    return base ** (exponent + 1) / (found[1] * (exponent + 1))


def compact(term: Term) -> Pieces:
    """u = 1/(a + bx), which brings an infinite end in."""
    x, (low, high) = term.x, term.span.ends
    lines = {base: line(base, x) for base in (*term.bases, *term.logs)}
    if term.statistics or high is not S.Infinity or low.is_infinite or None in lines.values():
        return None
    for base, found in lines.items():
        if found and term.facts.orientation(found[1]) > 0 and 0 not in term.facts.possible(base.xreplace({x: low})):
            old = (1 / x - found[0]) / found[1]
            return _substituted(term, old, S.Zero, 1 / base.xreplace({x: low}), 1 / (found[1] * x**2))
    return None


def unfold(term: Term) -> Pieces:
    """x = (low + high u^2)/(1 + u^2), which clears square roots that vanish at both ends."""
    x, (low, high) = term.x, term.span.ends
    roots = Mul(*[base for base, exponent in term.bases.items() if exponent.is_Rational and exponent.q == 2])
    if term.statistics or not term.logs or any(e.is_infinite or canonical(roots.subs(x, e)) != 0 for e in (low, high)):
        return None
    return _substituted(term, (low + high * x**2) / (1 + x**2), S.Zero, S.Infinity)


Move = Callable[[Term], Pieces]
FOR_SUMS: dict[str, Move] = {"expanding": expand, "a shift": shift}
FOR_INTEGRALS: dict[str, Move] = {
    "an exponential substitution": exponential,
    "a logarithmic substitution": logarithmic,
    "a power substitution": power,
    "a shift": shift,
    "completing the square": centre,
    "a half-angle substitution": half_angle,
    "long division": divide,
    "expanding": expand,
    "symmetry": fold,
    "scaling the angle": angle,
    "products as sums": product_to_sum,
    "a cosine substitution": cosine,
    "factoring": factorise,
    "parts": by_parts,
}
LAST_FOR_INTEGRALS: dict[str, Move] = {"inversion": compact, "a rational substitution": unfold}
