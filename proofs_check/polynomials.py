"""The normal form: sums of products of atoms to rational powers.

A polynomial is defined where all its atoms are, those with negative powers are not zero, and those with
fractional powers are not negative. Each operation here keeps the value wherever its operands are defined.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import Any, Generic, TypeAlias, TypeVar

from flint import fmpq

from proofs_check.budget import insist, spend

MAX_TERMS = 5_000
MAX_PAIRS = 30_000  # of terms in one product, during which no time limit is looked at
MAX_BITS = 100_000
MAX_ATOM_LENGTH = 50_000
MAX_EXPANDED_POWER = 64
UNSETTLED = ("Abs", "power", "rgamma")  # atoms that simplify once more is known about signs
_ZERO = fmpq()
T = TypeVar("T")


class lazy(Generic[T]):
    """`cached_property` without the lock that it has in Python 3.11, which is slow and is shared by all instances."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: type) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class Atom(str):
    """A variable (head `var`), a bracketed polynomial (`group`), or a call. Its text identifies and orders it."""

    head: str
    args: tuple[Poly, ...]
    names: frozenset[str]
    unsettled: bool

    def __new__(cls, head: str, *args: Poly, name: str = "") -> Atom:
        atom = super().__new__(cls, name or f"{head}({','.join(map(str, args))})")
        insist(len(atom) <= MAX_ATOM_LENGTH, "an expression is too large")
        spend(1 + len(atom) // 50)
        atom.head, atom.args = head, args
        atom.names = frozenset([name]) if name else frozenset().union(*(arg.names for arg in args))
        atom.unsettled = head in UNSETTLED or any(arg.unsettled for arg in args)
        return atom


Exponent = int | Fraction
Monomial = tuple[tuple[Atom, Exponent], ...]
Scalar: TypeAlias = int | fmpq


class Poly:
    """Immutable. The terms are sorted, so nothing depends on how a polynomial was built."""

    def __init__(self, terms: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        sums: dict[Monomial, fmpq] = {}
        for monomial, coefficient in terms:
            if monomial in sums:
                coefficient += sums.pop(monomial)
                insist(coefficient.height_bits() <= 2 * MAX_BITS, "a number is too large")
            if coefficient:
                sums[monomial] = coefficient
        if len(sums) > 1:
            insist(len(sums) <= MAX_TERMS, "an expression has too many terms")
            sums = dict(sorted(sums.items(), key=itemgetter(0)))
        self.terms = sums

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @lazy
    def _hash(self) -> int:
        return hash((*self.terms, *map(fmpq.numer, self.terms.values())))

    def __repr__(self) -> str:
        products = ("*".join([str(c), *(f"{a}^{e}" for a, e in m)]) for m, c in self.terms.items())
        return " + ".join(products) or "0"

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | Scalar) -> Poly:
        return total([self, other if isinstance(other, Poly) else constant(other)])

    def __neg__(self) -> Poly:
        return self * -1

    def __sub__(self, other: Poly | Scalar) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Scalar) -> Poly:
        if not isinstance(other, Poly):
            return self if other == 1 else self._scaled(other)
        if self is ONE or other is ONE:
            return other if self is ONE else self
        bits, count = self.bits + other.bits, len(self.terms) * len(other.terms)
        insist(bits <= MAX_BITS, "a number is too large")
        insist(count <= MAX_PAIRS, "an expression has too many terms")
        spend(count * (1 + bits // 500))
        pairs = product(self.terms.items(), other.terms.items())
        return Poly([(m, a * b * c) for (left, a), (right, b) in pairs for m, c in _product(left, right)])

    def _scaled(self, factor: Scalar) -> Poly:
        spend(len(self.terms) * (1 + self.bits // 500))
        result = Poly()
        if factor:  # the order of the terms stays
            result.terms = {monomial: c * factor for monomial, c in self.terms.items()}
        return result

    def __pow__(self, count: int) -> Poly:
        return math.prod([self] * count, start=ONE)

    @lazy
    def bits(self) -> int:
        return max(map(fmpq.height_bits, self.terms.values()), default=0)

    @lazy
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(sorted({atom for monomial in self.terms for atom, _ in monomial}))

    @lazy
    def names(self) -> frozenset[str]:
        return frozenset().union(*(atom.names for atom in self.atoms))

    @lazy
    def unsettled(self) -> bool:
        return any(atom.unsettled for atom in self.atoms)

    @property
    def offset(self) -> fmpq:
        """The constant term."""
        return self.terms.get((), _ZERO)

    @property
    def is_rational(self) -> bool:
        return not self.atoms

    @property
    def atom(self) -> Atom | None:
        """The atom that the polynomial consists of, if it is just that."""
        return self.atoms[0] if len(self.atoms) == 1 and self.terms == {((self.atoms[0], 1),): 1} else None

    @lazy
    def primitive(self) -> tuple[fmpq, Poly]:
        """(c, P) with self = c P, where P has coprime integer coefficients and the first is positive."""
        values = list(self.terms.values()) or [fmpq(1)]
        size = values[0]
        for value in values:
            size = size.gcd(value)
            insist(size.height_bits() <= 2 * MAX_BITS, "a number is too large")
            spend(size.height_bits() // 100)
        scale = size if values[0] > 0 else -size
        return scale, self * (1 / scale)

    @lazy
    def core(self) -> tuple[fmpq, Poly]:
        """(c, P) with self = c P + offset, where P is primitive."""
        return (self - self.offset if self.offset else self).primitive

    @lazy
    def powers(self) -> tuple[tuple[Atom, Exponent], ...]:
        """Each power of an atom, at any depth, once; arguments come before the atom that holds them."""
        outer = sorted({power for monomial in self.terms for power in monomial})
        found = [inner for power in outer for inner in (*(p for arg in power[0].args for p in arg.powers), power)]
        spend(len(found) // 4)
        return tuple(dict.fromkeys(found))

    def linear_in(self, atom: Atom, exponent: Exponent = 1) -> tuple[Poly, Poly]:
        """(A, B) with self = A atom^exponent + B, where B holds the terms that lack this very power."""
        power = (atom, exponent)
        slope = Poly((tuple(p for p in m if p != power), c) for m, c in self.terms.items() if power in m)
        return slope, Poly((m, c) for m, c in self.terms.items() if power not in m)


def constant(value: Scalar | Fraction) -> Poly:
    return ONE if value == 1 else Poly([((), rational(value))])


def rational(value: Scalar | Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


class _Ratio(Fraction):
    """Monomials are hashed all the time, and a plain fraction works its hash out afresh."""

    @lazy
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash


_ratio = lru_cache(maxsize=1_000)(_Ratio)


def as_exponent(value: Scalar | Fraction) -> Exponent:
    top, bottom = int(value.numerator), int(value.denominator)
    insist(top.bit_length() <= 2000 >= bottom.bit_length(), "an exponent is too large")
    return top if bottom == 1 else _ratio(top, bottom)


def total(parts: Iterable[Poly]) -> Poly:
    parts = [part for part in parts if part.terms]
    spend(sum([len(part.terms) * (1 + part.bits // 100) for part in parts]))
    return parts[0] if len(parts) == 1 else Poly([term for part in parts for term in part.terms.items()])


@lru_cache(maxsize=1_000)
def variable(name: str) -> Poly:
    return single(((Atom("var", name=name), 1),))


def applied(head: str, *args: Poly) -> Poly:
    return single(((Atom(head, *args), 1),))


@lru_cache(maxsize=5_000)
def single(monomial: Monomial) -> Poly:
    return Poly([(monomial, fmpq(1))])


def from_powers(powers: Iterable[tuple[Atom, Exponent]]) -> Poly:
    """The product of the powers, with those of brackets, absolute values, cosines and signs written out."""
    sums: dict[Atom, Exponent] = {}
    for atom, exponent in powers:
        sums[atom] = sums[atom] + exponent if atom in sums else exponent
    kept, extras = [], []
    for atom, exponent in sorted(sums.items()):
        if atom.head in ("group", "Abs", "cos", "parity"):
            exponent, extra = _written_out(atom, exponent)
            extras += extra
        if exponent:
            kept.append((atom, as_exponent(exponent)))
    return math.prod(extras, start=single(tuple(kept)))


def _written_out(atom: Atom, exponent: Exponent) -> tuple[Exponent, list[Poly]]:
    inner, whole = atom.args[0], math.floor(exponent)
    if atom.head == "parity":  # (-1)^n for an integer n
        return exponent % 2, []
    if atom.head == "group" and inner.is_rational:
        if not whole:
            return exponent, []
        fits = abs(whole) * inner.bits <= MAX_BITS // 2
        return (exponent - whole, [constant(inner.offset**whole)]) if fits else (exponent, [])
    if not 1 <= whole <= MAX_EXPANDED_POWER:
        return exponent, []
    if atom.head == "group":
        return exponent - whole, [inner] * whole
    if whole == 1:
        return exponent, []
    square = inner**2 if atom.head == "Abs" else ONE - applied("sin", inner) ** 2
    return exponent - whole // 2 * 2, [square] * (whole // 2)


@lru_cache(maxsize=10_000)
def _product(left: Monomial, right: Monomial) -> tuple[tuple[Monomial, fmpq], ...]:
    if not left or not right:
        return ((left or right, fmpq(1)),)
    return tuple(from_powers(left + right).terms.items())


NOUGHT, ONE = Poly(), single(())
PI = applied("pi")
