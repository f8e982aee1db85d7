"""Expressions as ratios of polynomials in their atoms. FLINT does the arithmetic, a hundred times faster than SymPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx
from sympy import Abs, Add, Mul, Pow, Rational, S, cos, exp, sin

from symcons.errors import Undecided

Expr = Any
Polynomial = Any
Factors = tuple[tuple[Expr, int], ...]
MAX_DEGREE = 24  # a higher power stays whole
MAX_MULTIPLE = 4  # exp(4 u) is a power of exp(u), and exp(1000 u) is an atom of its own
MAX_TERMS = 20_000


def is_small_power(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Integer and abs(expr.exp.p) <= MAX_DEGREE)


def _multiple(exponent: Expr) -> tuple[Expr, int]:
    """The exponent as a unit and a small integer that multiplies it."""
    content, unit = exponent.as_content_primitive() if exponent.is_Add else exponent.as_coeff_Mul(rational=True)
    if unit.is_Add and unit.could_extract_minus_sign():
        content, unit = -content, -unit
    count = content.p if abs(content.p) <= MAX_MULTIPLE else 1 if content > 0 else -1
    return unit * (content / count), count


@lru_cache(maxsize=4096)
def _generators(expr: Expr) -> tuple[Expr, int, Expr]:
    """What is not arithmetic, as `atom ** count * rest`, where `rest` is arithmetic."""
    if isinstance(expr, exp):
        unit, count = _multiple(expr.args[0])
        return exp(unit), count, S.One
    if not expr.is_Pow:
        return expr, 1, S.One
    constant = expr.exp.as_coeff_Add(rational=True)[0]
    whole = constant.p // constant.q if abs(constant) <= MAX_DEGREE else 0
    unit, count = _multiple(expr.exp - whole)
    return Pow(expr.base, unit, evaluate=False), count, expr.base**whole


def _gather(expr: Expr, atoms: set[Expr]) -> None:
    if expr.is_Add or expr.is_Mul:
        for arg in expr.args:
            _gather(arg, atoms)
    elif is_small_power(expr):
        _gather(expr.base, atoms)
    elif not expr.is_Rational:
        atom, _, rest = _generators(expr)
        atoms.add(atom)
        _gather(rest, atoms)


@dataclass(frozen=True)
class Ratio:
    """`top / bottom` in lowest terms. Variable i of the polynomials stands for `atoms[i]`."""

    top: Polynomial
    bottom: Polynomial
    atoms: Sequence[Expr]

    def monomial(self, degrees: Sequence[int]) -> Expr:
        return Mul(*[atom**degree for atom, degree in zip(self.atoms, map(int, degrees)) if degree])

    def expr(self, polynomial: Polynomial) -> Expr:
        return Add(*[number(c) * self.monomial(degrees) for degrees, c in polynomial.terms()])

    def over(self, top: Polynomial, bottom: Polynomial) -> "Ratio":
        """Another ratio in the same atoms."""
        common = top.gcd(bottom)
        return Ratio(top / common, bottom / common, self.atoms)

    def factors(self) -> tuple[Expr, list[tuple[Polynomial, int]]]:
        """A number and the irreducible factors, with negative multiplicities for those below."""
        (top, above), (bottom, below) = self.top.factor(), self.bottom.factor()
        return number(top / bottom), [*((f, int(k)) for f, k in above), *((f, -int(k)) for f, k in below)]

    def grouped(self, chosen: Callable[[int], bool]) -> dict[tuple[int, ...], Polynomial]:
        """The coefficients in `top` of the monomials in the atoms whose places are chosen."""
        mask = [chosen(place) for place in range(self.top.context().nvars())]
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for degrees, coefficient in self.top.terms():
            key = tuple(int(d) * m for d, m in zip(degrees, mask))
            groups.setdefault(key, {})[tuple(d - k for d, k in zip(degrees, key))] = coefficient
        return {key: self.top.context().from_dict(terms) for key, terms in groups.items()}


def number(value: fmpq) -> Expr:
    return Rational(int(value.p), int(value.q))


def _converted(expr: Expr, variables: dict[Expr, Polynomial], one: Polynomial) -> tuple[Polynomial, Polynomial]:
    if expr.is_Rational:
        return one * fmpq(expr.p, expr.q), one
    if expr.is_Add or expr.is_Mul:
        top, bottom = _converted(expr.args[0], variables, one)
        for arg in expr.args[1:]:
            above, below = _converted(arg, variables, one)
            if expr.is_Mul:
                top, bottom = top * above, bottom * below
            else:
                common = bottom.gcd(below)
                top, bottom = top * (below / common) + above * (bottom / common), bottom * (below / common)
            if len(top) > MAX_TERMS:
                raise Undecided(f"the formula grows past {MAX_TERMS} terms")
        return top, bottom
    if is_small_power(expr):
        (top, bottom), count = _converted(expr.base, variables, one), expr.exp.p
        if len(top) ** min(abs(count), 6) > MAX_TERMS**2:
            raise Undecided(f"the formula grows past {MAX_TERMS} terms")
        return (top**count, bottom**count) if count > 0 else (bottom**-count, top**-count)
    atom, count, rest = _generators(expr)
    top, bottom = _converted(rest, variables, one)
    return (top * variables[atom] ** count, bottom) if count > 0 else (top, bottom * variables[atom] ** -count)


def _plain_ratio(expr: Expr) -> Ratio:
    found: set[Expr] = set()
    _gather(expr, found)
    atoms = sorted(found, key=lambda atom: atom.sort_key())  # one order for all, so that factors have one sign
    context = fmpq_mpoly_ctx.get(("v", max(len(atoms), 1)), "lex")
    top, bottom = _converted(expr, dict(zip(atoms, context.gens())), context.constant(1))
    if bottom.is_zero():
        raise Undecided("the formula divides by zero")
    return Ratio(top, bottom, atoms).over(top, bottom)


def _square(atom: Expr) -> Expr | None:
    if isinstance(atom, sin):
        return 1 - cos(atom.args[0]) ** 2
    if isinstance(atom, Abs):
        return atom.args[0] ** 2
    return atom.base if atom.is_Pow and atom.exp is S.Half else None


@lru_cache(maxsize=4096)
def ratio(expr: Expr) -> Ratio:
    """Squares of roots, sines and absolute values are reduced, so that the atoms are as independent as is easy."""
    whole = _plain_ratio(expr)
    squares = {
        place: square
        for place, (atom, above, below) in enumerate(zip(whole.atoms, whole.top.degrees(), whole.bottom.degrees()))
        if max(above, below) >= 2 and (square := _square(atom)) is not None
    }
    if not squares:
        return whole

    def reduced(polynomial: Polynomial) -> Expr:
        return Add(*[
            number(c)
            * whole.monomial([d % 2 if place in squares else d for place, d in enumerate(degrees)])
            * Mul(*[square ** (int(degrees[place]) // 2) for place, square in squares.items()])
            for degrees, c in polynomial.terms()
        ])  # fmt: skip

    return _plain_ratio(reduced(whole.top) / reduced(whole.bottom))


@lru_cache(maxsize=4096)
def factored(expr: Expr) -> tuple[Expr, Factors]:
    """A rational number, and irreducible factors with their multiplicities. A factor always comes with one sign."""
    if expr.is_Rational:
        return expr, ()
    if expr.is_Symbol:
        return S.One, ((expr, 1),)
    whole = ratio(expr)
    content, factors = whole.factors()
    return content, tuple((whole.expr(factor), count) for factor, count in factors)


@lru_cache(maxsize=4096)
def canonical(expr: Expr) -> Expr:
    """One form for equal rational functions: expanded over a monomial, and else factored."""
    if expr.is_Atom:
        return expr
    whole = ratio(expr)
    if len(whole.bottom) > 1:
        content, factors = factored(expr)
        return Mul(content, *[factor**count for factor, count in factors])
    ((below, divisor),) = whole.bottom.terms()
    return Add(*[
        number(c / divisor) * whole.monomial([d - b for d, b in zip(degrees, below)])
        for degrees, c in whole.top.terms()
    ])  # fmt: skip


def collected(expr: Expr, chosen: Callable[[Expr], bool]) -> dict[Expr, Expr]:
    """The coefficient of each monomial in the chosen atoms. Atoms in the denominator are never chosen."""
    whole = ratio(expr)
    places = {i for i, atom in enumerate(whole.atoms) if chosen(atom) and not whole.bottom.degrees()[i]}
    parts = {key: whole.over(top, whole.bottom) for key, top in whole.grouped(places.__contains__).items()}
    return {whole.monomial(key): whole.expr(part.top) / whole.expr(part.bottom) for key, part in parts.items()}


@lru_cache(maxsize=4096)
def coefficients(expr: Expr, x: Expr) -> tuple[Expr, ...] | None:
    """Those of 1, x, x^2, ... in a polynomial in `x`. None for any other function of `x`."""
    if expr == x:
        return S.Zero, S.One
    terms = collected(expr, lambda atom: atom == x)
    if any(coefficient.has(x) for coefficient in terms.values()):
        return None
    degree = max((monomial.as_base_exp()[1] for monomial in terms if monomial != 1), default=0)
    return tuple(terms.get(x**power, S.Zero) for power in range(degree + 1))


def line(expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The intercept and slope of a linear function of `x`."""
    found = coefficients(expr, x)
    return (found[0], found[1]) if found and len(found) == 2 else None
