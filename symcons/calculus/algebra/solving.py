"""Roots in closed form, for the equations that tilts, maximisers and crossing points satisfy."""

from collections.abc import Iterator

from sympy import LambertW, S, exp, log, sqrt

from proofs_check.balls import precision
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import MAX_DEGREE, Expr, canonical, coefficients, factored, line, ratio
from symcons.calculus.algebra.powers import normal
from symcons.calculus.algebra.signs import POSITIVE
from symcons.results.evaluation import ball_of

CHECKS = 8


def root(expr: Expr, unknown: Expr, facts: Facts, *positive: Expr) -> Expr | None:
    """A zero of the expression at which the `positive` expressions are so, at every sample point of the facts.

    The samples only choose among the candidates. That such a zero exists throughout is for the caller to know.
    """
    for value in candidates(expr, unknown, facts):
        there = {unknown: value}
        if vanishes(expr.xreplace(there), facts) and all(
            facts.sampled(gap.xreplace(there)) == POSITIVE for gap in positive
        ):
            return value
    return None


def vanishes(expr: Expr, facts: Facts) -> bool:
    """Whether the expression is zero to 30 places at each of some sample points."""
    samples = list(facts.samples(CHECKS))
    with precision(512):
        return bool(samples) and all(abs(ball_of(expr, point)) < 1e-30 for point in samples)


def candidates(expr: Expr, unknown: Expr, facts: Facts) -> Iterator[Expr]:
    """Values that may be zeros. Squaring and the two branches of a root bring in some that are not."""
    for factor, count in factored(normal(expr, facts))[1]:
        if count > 0 and factor.has(unknown):
            yield from _of_factor(factor, unknown, facts)


def _of_factor(factor: Expr, unknown: Expr, facts: Facts) -> Iterator[Expr]:
    whole = ratio(factor)
    moving = [atom for atom in whole.atoms if atom.has(unknown)]
    groups = whole.grouped(lambda place: whole.atoms[place] in moving)
    terms = {whole.monomial(key): whole.expr(top) for key, top in groups.items()}
    exponential = all(not atom.as_base_exp()[0].has(unknown) for atom in moving)
    if exponential and len(terms) == 2:
        (first, one), (second, other) = terms.items()
        yield from candidates(log(first / second) - log(-other / one), unknown, facts)
    elif len(moving) == 1:
        for value in _polynomial_roots(terms, moving[0]):
            yield from _undone(moving[0], value, unknown, facts)
    elif len(moving) == 2 and unknown in moving:
        (other,) = (atom for atom in moving if atom != unknown)
        plain = sum(c * m for m, c in terms.items() if not m.has(other))
        attached = canonical((factor - plain) / other)
        if other.is_Pow and other.exp is S.Half:
            yield from candidates(plain**2 - attached**2 * other.base, unknown, facts)
        elif isinstance(other, log):
            yield from _lambert(attached, other.args[0], plain, unknown)


def _polynomial_roots(terms: dict[Expr, Expr], atom: Expr) -> list[Expr]:
    degrees = {next(k for k in range(MAX_DEGREE + 1) if atom**k == power): value for power, value in terms.items()}
    top = max(degrees)
    if set(degrees) <= {0, top}:
        size = (-degrees.get(0, S.Zero) / degrees[top]) ** (S.One / top)
        return [size, -size][: 2 - top % 2]
    if top > 2:
        return []
    c, b, a = (degrees.get(k, S.Zero) for k in range(3))
    return [(-b + side * sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (1, -1)]


def _undone(atom: Expr, value: Expr, unknown: Expr, facts: Facts) -> Iterator[Expr]:
    """Solve atom = value."""
    base, exponent = atom.as_base_exp()
    if atom == unknown:
        yield value
    elif isinstance(atom, log):
        yield from candidates(atom.args[0] - exp(value), unknown, facts)
    elif exponent.has(unknown):
        yield from candidates(exponent * log(base) - log(value), unknown, facts)
    elif exponent != 1:
        yield from candidates(base - value ** (1 / exponent), unknown, facts)


def _lambert(attached: Expr, argument: Expr, plain: Expr, unknown: Expr) -> Iterator[Expr]:
    """attached * log(w) + plain = 0, with w linear in the unknown, and `attached` constant or a multiple of w."""
    if (found := line(argument, unknown)) is None:
        return
    back = {unknown: (unknown - found[0]) / found[1]}
    front, rest = (coefficients(canonical(part.xreplace(back)), unknown) for part in (attached, plain))
    if not front or not rest or len(rest) != 2 or len(front) > 2 or (len(front) == 2 and front[0] != 0):
        return
    c, b = (entry / front[-1] for entry in rest)
    for branch in (0, -1):
        w = LambertW(b * exp(-c), branch) / b if len(front) == 1 else exp(LambertW(-c * exp(b), branch) - b)
        yield (w - found[0]) / found[1]
