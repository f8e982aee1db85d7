"""Common denominators, factors and quotients of polynomials. FLINT does the factoring."""

import math
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from proofs_check.budget import insist, spend
from proofs_check.polynomials import (
    ONE,
    Atom,
    Exponent,
    Monomial,
    Poly,
    as_exponent,
    constant,
    from_powers,
    single,
    total,
)

MAX_DEGREE = 64
MAX_FACTORED_TERMS = 600
MAX_FACTORED_BITS = 2_000
Factors = tuple[tuple[Poly, Exponent], ...]


@lru_cache(maxsize=1_000)
def over_common_denominator(poly: Poly) -> tuple[Monomial, Poly]:
    """(m, N) with poly = m N, where N has no negative powers and no common atom."""
    rows = [dict(monomial) for monomial in poly.terms]
    spend(len(rows) * len(poly.atoms) // 4)
    common = tuple((atom, least) for atom in poly.atoms if (least := min(row.get(atom, 0) for row in rows)))
    if not common:
        return (), poly
    inverse = tuple((atom, -exponent) for atom, exponent in common)
    numerator = total(from_powers(m + inverse) * c for m, c in poly.terms.items())
    more, numerator = over_common_denominator(numerator)  # writing out a bracket can bring new ones
    return common + more, numerator


def vanishes(poly: Poly) -> bool:
    """Whether the polynomial is zero as a fraction in its atoms."""
    return not over_common_denominator(poly)[1]


@lru_cache(maxsize=1_000)
def factor(poly: Poly) -> tuple[fmpq, Factors]:
    """(c, factors) with poly = c times the product of the factors' powers, each power defined where poly is."""
    common, numerator = over_common_denominator(poly)
    if not numerator:
        return fmpq(), ()
    scale, numerator = numerator.primitive
    powers: dict[Poly, Exponent] = {}
    for atom, exponent in common:
        base = atom.args[0] if atom.head == "group" else single(((atom, 1),))
        powers[base] = powers.get(base, 0) + exponent
    unit, parts = _irreducible(numerator)
    scale *= unit
    for part, count in parts:
        size, part = part.primitive
        if part not in powers and -part in powers:
            size, part = -size, -part
        scale *= size**count
        powers[part] = powers.get(part, 0) + count
    return scale, tuple(sorted(((p, as_exponent(e)) for p, e in powers.items() if e), key=lambda f: str(f[0])))


def _irreducible(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """Each atom, or its root where powers are fractional, is one indeterminate. A large polynomial stays whole."""
    if poly.is_rational:
        return poly.offset, []
    whole = fmpq(1), [(poly, 1)]
    if all(len(m) == 0 or (len(m) == 1 and m[0][1] == 1) for m in poly.terms):
        return whole
    if len(poly.terms) > MAX_FACTORED_TERMS or poly.bits > MAX_FACTORED_BITS or len(poly.atoms) > 24:
        return whole
    rows = [dict(monomial) for monomial in poly.terms]
    roots = [math.lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in poly.atoms]
    degrees = [tuple(int(row.get(atom, 0) * root) for atom, root in zip(poly.atoms, roots)) for row in rows]
    if max(map(sum, degrees)) > MAX_DEGREE:
        return whole
    spend(20 + len(rows) * max(map(sum, degrees)))
    ring = fmpq_mpoly_ctx.get(("x", len(roots)), "lex")
    unit, parts = ring.from_dict(dict(zip(degrees, poly.terms.values()))).factor()
    if len(parts) == 1 and parts[0][1] == 1:
        return whole

    def monomial(counts: tuple[fmpz, ...]) -> Poly:
        return from_powers((atom, Fraction(int(n), root)) for atom, n, root in zip(poly.atoms, counts, roots) if n)

    return unit, [(total(monomial(m) * c for m, c in part.terms()), int(count)) for part, count in parts]


@lru_cache(maxsize=1_000)
def raised(base: Poly, exponent: Exponent) -> Poly:
    """A factor to a power, which the caller knows to be defined."""
    if not base:
        return base if exponent else ONE
    return from_powers([(base.atom or Atom("group", base), exponent)])


def prime_powers(number: fmpq) -> list[tuple[Poly, int]]:
    """A positive rational as a product of powers of integers: primes, but for a large cofactor."""
    return [(constant(int(p)), sign * k) for n, sign in ((number.p, 1), (number.q, -1)) for p, k in _split(n)]


def _split(n: fmpz) -> list[tuple[fmpz, int]]:
    spend(1 + n.bit_length() // 4)
    if n.bit_length() <= 64:
        return n.factor()
    parts = [(n.isqrt(), 2)] if n.is_square() else n.factor(trial_limit=1000) if n.bit_length() < 4000 else [(n, 1)]
    return parts if parts == [(n, 1)] else [(p, j * k) for part, k in parts for p, j in _split(part)]


@lru_cache(maxsize=1_000)
def integer_power(poly: Poly, count: int) -> Poly:
    """For a negative count the caller knows that the polynomial is not zero."""
    if 0 <= count <= 8:
        return poly**count
    scale, factors = factor(poly)
    insist(scale or count > 0, "a division by zero")
    powers = [raised(constant(abs(scale)), count), *(raised(base, e * count) for base, e in factors)]
    return math.prod(powers, start=constant(-1 if scale < 0 and count % 2 else 1))


def cancelled(poly: Poly) -> Poly:
    """The polynomial as one fraction in lowest terms."""
    if not any(atom.head == "group" for atom in poly.atoms):
        return poly
    scale, factors = factor(poly)
    return math.prod((raised(base, exponent) for base, exponent in factors), start=constant(scale))


def partial_fractions(poly: Poly) -> Poly:
    """Divide out denominators where a term allows it, so that p/(p - 1) and 1 + 1/(p - 1) look the same."""
    for _ in range(12):
        for monomial, coefficient in poly.terms.items():
            if (parts := _divided(monomial)) is not None:
                poly += (parts - single(monomial)) * coefficient
                break
        else:
            break
    return poly


def _divided(monomial: Monomial) -> Poly | None:
    powers = dict(monomial)
    below = [a.args[0] if a.head == "group" else single(((a, 1),)) for a, e in monomial if e <= -1 and a.head != "exp"]
    for bracket in (poly for poly in below if len(poly.terms) > 1):
        lowered = (*monomial, (Atom("group", bracket), 1))
        lead, size = max(bracket.terms.items(), key=lambda term: (sum(e for _, e in term[0]), term[0]))
        if all(powers.get(atom, 0) >= exponent for atom, exponent in lead):  # lead = (bracket - the rest) / size
            inverse = tuple((atom, -exponent) for atom, exponent in lead)
            rest = bracket - single(lead) * size
            return (from_powers(lowered + inverse) - from_powers(monomial + inverse) * rest) * (1 / size)
        for other in below:
            ratio = bracket.core[0] / other.core[0]
            if (gap := bracket - other * ratio) and gap.is_rational:  # 1 = (bracket - ratio * other) / gap
                second = from_powers((*monomial, (other.atom or Atom("group", other), 1)))
                return (from_powers(lowered) - second * ratio) * (1 / gap.offset)
    return None
