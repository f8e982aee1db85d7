"""Tactics that apply an increasing function to both sides: logarithms, exponentials and powers."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from proofs_check.factoring import factor
from proofs_check.polynomials import Atom, Monomial, Poly, single
from proofs_check.regions import Fact, Goal
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from symcons.prover.moves import THREE_WAYS, Move, combine, likely_sign, size, split
from symcons.prover.writing import written


def by_exponential(poly: Poly) -> list[Poly]:
    """The terms, gathered by the exponentials that they hold."""
    groups: dict[Monomial, list[Monomial]] = {}
    for monomial in poly.terms:
        groups.setdefault(tuple(p for p in monomial if p[0].head == "exp" and p[0].names), []).append(monomial)
    return [Poly((monomial, poly.terms[monomial]) for monomial in group) for group in groups.values()]


def _apply(left: Poly, function: str, cost: int, power: int = 0) -> Move:
    return Move("increasing", {"left": written(left), "function": function, "power": power}, cost)


def _compare(goal: Goal, part: Poly, function: str, cost: int, power: int = 0) -> Iterator[Move]:
    """Apply a function of nonnegative numbers to `part` and to the rest of the goal, once their signs allow it."""
    region, sides = goal.region, (part, goal.poly - part)
    signs = [likely_sign(side, region) for side in sides]
    if set(signs) == {POSITIVE, NEGATIVE}:
        yield _apply(sides[signs.index(POSITIVE)], function, cost, power)
        bases = [base for side in sides for base, exponent in factor(side)[1] if exponent > 0 and function == "log"]
        for base in [base for base in bases if region.signs(base) in (NONNEGATIVE, NONPOSITIVE)][:1]:
            yield split(base, region, THREE_WAYS, cost=cost)
    elif goal.signs != ZERO and all(signs):
        for weak, strong in (sides, sides[::-1]):
            yield combine([Fact(weak, NONNEGATIVE)], [Fact(strong, goal.signs)], cost=cost)
    elif goal.signs != ZERO:  # where the side that changes sign is not negative, little is left to prove
        side = min((side for side, sign in zip(sides, signs) if not sign), key=size)
        yield split(side, region, (NONNEGATIVE, NEGATIVE), cost=cost + 2 * (size(side) > 30))


def has_compound_powers(poly: Poly) -> bool:
    return any(a.head == "exp" and (len(a.names) > 1 or size(a.args[0]) > 2) for a in poly.atoms)


def logarithms(goal: Goal) -> Iterator[Move]:
    """Set the terms with one exponential against the others. For compound powers that is nearly always right."""
    groups, nested = by_exponential(goal.poly), has_compound_powers(goal.poly)
    signs = [likely_sign(group, goal.region) for group in groups] if len(groups) > 2 else []
    if set(signs) == {POSITIVE} and goal.signs != ZERO:
        yield combine([Fact(groups[0], goal.signs)], *([Fact(group, NONNEGATIVE)] for group in groups[1:]))
    alone = [group for group, sign in zip(groups, signs) if sign and signs.count(sign) == 1]
    for group in groups[:1] if len(groups) == 2 else alone:
        for move in _compare(goal, group, "log", 0 if nested else len(groups) - 1):
            yield replace(move, free=nested and move.rule == "increasing")


def exponentials(goal: Goal) -> Iterator[Move]:
    """Remove logarithms whose coefficients are small integers."""
    logs = Poly((m, c) for m, c in goal.poly.terms.items() if (atom := single(m).atom) and atom.head == "log")
    rest = goal.poly - logs
    if not logs.names or logs.primitive[1].bits > 4 or any(atom.head == "log" and atom.names for atom in rest.atoms):
        return
    left = Poly(term for term in goal.poly.terms.items() if term[1] > 0)
    in_exponents = {name for atom, _ in logs.powers if atom.head == "exp" for name in atom.names}
    if logs.bits <= 4 and (not rest.names or rest.names & in_exponents):
        yield _apply(left, "exp", 0 if not rest.names or all(len(m) <= 1 for m in rest.terms) else 2)
    elif len(logs.terms) == 1 and any(len(fact.poly.names) > 1 for fact in goal.region.facts):
        yield _apply(left, "exp", 3)


def _radicals(poly: Poly) -> list[Atom]:
    half = Fraction(1, 2)
    found = {a for m in poly.terms for a, e in m if e % 1 == half and a.head != "exp" and (a.names or not poly.names)}
    return sorted(found, key=lambda atom: (-len(atom), atom))


def outer_radical(goal: Goal) -> Iterator[Move]:
    """Square away the root of a transcendental expression before anything else is done to it."""
    for atom in _radicals(goal.poly)[:1]:
        if any(inner.head not in ("var", "group") and inner.names for arg in atom.args for inner in arg.atoms):
            part = Poly((m, c) for m, c in goal.poly.terms.items() if dict(m).get(atom, 0) % 1)
            if len(part.terms) == 1 and len(goal.poly.terms) <= 4 and atom.head == "group":
                yield from (replace(move, free=True) for move in _compare(goal, part, "power", 0, 2))


def squares(goal: Goal) -> Iterator[Move]:
    """Set the terms with a radical against the others, and square."""
    radicals, poly = _radicals(goal.poly), goal.poly
    hard = any(atom.head not in ("var", "group") and atom.names for atom in poly.atoms)
    cost = 2 if hard else 0
    parts = [Poly((m, c) for m, c in poly.terms.items() if dict(m).get(atom, 0) % 1) for atom in radicals[:2]]
    if len(radicals) > 1:
        parts.append(Poly((m, c) for m, c in poly.terms.items() if c > 0))
        parts.append(Poly((m, c) for m, c in poly.terms.items() if any(e % 1 and a in radicals for a, e in m)))
    for part in dict.fromkeys(parts):
        if part and part != poly and len(poly.terms) <= 40:
            yield from _compare(goal, part, "power", cost, 2)
    if {atom.head for atom in poly.atoms if atom.names} == {"sin", "cos"} and len(poly.terms) <= 5:
        yield from _compare(
            goal, Poly((m, c) for m, c in poly.terms.items() if any(a.head == "cos" for a, _ in m)), "power", 0, 2
        )
    degrees = {e.denominator for m in poly.terms for a, e in m if a.head != "exp" and a.names} - {1, 2}
    for degree in sorted(degrees)[-1:]:
        part = Poly((m, c) for m, c in poly.terms.items() if any(e.denominator == degree for _, e in m))
        if degree <= 6 and part != poly and len(poly.terms) <= 8:
            yield from _compare(goal, part, "power", cost + (len(part.terms) > 1), degree)
