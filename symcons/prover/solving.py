"""Candidate solutions of `poly = 0` for one variable. They are guesses: a rule or a witness must confirm them."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from proofs_check.budget import InvalidCertificate
from proofs_check.factoring import cancelled, factor
from proofs_check.polynomials import NOUGHT, ONE, PI, Atom, Monomial, Poly, as_exponent, single, total
from proofs_check.regions import Region
from proofs_check.scopes import Scope
from symcons.prover.writing import of_atom

MAX_TERMS = 40
_INVERSES = {"log": "exp", "exp": "log", "asin": "sin", "atan": "tan"}


def roots(poly: Poly, name: str, region: Region, depth: int = 4) -> list[Poly]:
    found: list[Poly] = []
    for base, exponent in factor(poly)[1] if depth else ():
        if exponent > 0 and name in base.names and len(base.terms) <= MAX_TERMS:
            with suppress(InvalidCertificate):
                found += _roots(base, name, Scope(region), depth - 1)
    return list(dict.fromkeys(root for root in found if name not in root.names))


def _roots(poly: Poly, name: str, scope: Scope, depth: int) -> Iterator[Poly]:
    parts = collected(poly, name)
    rest = parts.pop((), NOUGHT)
    equations: list[Poly] = []
    if len(parts) == 1 and len(monomial := next(iter(parts))) == 1:
        (atom, exponent), value = monomial[0], cancelled(-rest * scope.root(parts[monomial], -1))
        if atom.head == "exp":
            equations = [atom.args[0] * fmpq(*exponent.as_integer_ratio()) - scope.call("log", value)]
        else:
            value = scope.root(value, as_exponent(1 / Fraction(exponent)))
            values = [value] if exponent % 2 else [value, -value]
            if atom.head == "var":
                yield from values if scope.region.bounds else ()
            equations = [equation for value in values for equation in _inverted(atom, value, scope)]
    elif len(parts) + bool(rest) == 2 and any(atom.head == "exp" for monomial in parts for atom, _ in monomial):
        first = next(single(monomial) * size for monomial, size in parts.items())
        equations = [scope.log(first) - scope.log(poly - first)]
    elif all(len(m) == 1 and m[0][0].head == "log" and m[0][1] == 1 for m in parts):
        size = next(iter(parts.values()))
        scaled = total(single(m) * cancelled(c * scope.root(size, -1)) for m, c in [*parts.items(), ((), rest)])
        equations = [scope.exp(scaled) - ONE] if len(scaled.terms) < 8 and scaled.bits < 8 else []
    elif len(parts) == 2 and not rest and not total(parts.values()) and len({m[0][0].head for m in parts}) == 1:
        one, other = (monomial[0][0].args for monomial in parts)  # g(u) = g(v) where u = v
        equations = [one[-1] - other[-1]] if one else []
    else:
        equations = _quadratic(parts, rest, scope) or _without_radical(poly, name)
    for equation in equations if scope.region.bounds else ():
        yield from roots(equation, name, scope.region, depth)


def _inverted(atom: Atom, value: Poly, scope: Scope) -> list[Poly]:
    """Equations in the atom's argument that make the atom equal to the value."""
    if atom.head in _INVERSES:
        return [atom.args[0] - scope.call(_INVERSES[atom.head], value)]
    if atom.head in ("sin", "cos"):
        angle = scope.call("asin" if atom.head == "sin" else "acos", value)
        return [atom.args[0] - angle, atom.args[0] - (PI - angle if atom.head == "sin" else -angle)]
    if atom.head in ("group", "Abs"):
        return [atom.args[0] - value] + [atom.args[0] + value] * (atom.head == "Abs")
    return []


def _quadratic(parts: dict[Monomial, Poly], c: Poly, scope: Scope) -> list[Poly]:
    if len(parts) != 2 or any(len(monomial) != 1 for monomial in parts):
        return []
    ((atom, low),), ((other, high),) = parts
    if atom != other or high != 2 * low:
        return []
    b, a = parts.values()
    radical = scope.root(b * b - a * c * 4, Fraction(1, 2))
    return [of_atom(atom, low) * a * 2 + b + radical * sign for sign in (-1, 1)]


def _without_radical(poly: Poly, name: str) -> list[Poly]:
    for atom in poly.atoms:
        size, rest = poly.linear_in(atom, Fraction(1, 2))
        if size and name in atom.names and len(poly.terms) < 10:
            return [(poly - rest) ** 2 - rest**2]
    return []


def collected(poly: Poly, name: str) -> dict[Monomial, Poly]:
    """The coefficient of each monomial that depends on the variable, and of 1."""
    terms: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
    for monomial, coefficient in poly.terms.items():
        moving = tuple(power for power in monomial if name in power[0].names)
        terms.setdefault(moving, []).append((tuple(p for p in monomial if p not in moving), coefficient))
    return {moving: Poly(parts) for moving, parts in sorted(terms.items())}
