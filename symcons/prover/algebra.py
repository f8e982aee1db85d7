"""Tactics that rearrange a goal: equations, cases, factors, and increasing functions of both sides."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from proofs_check.factoring import factor
from proofs_check.polynomials import NOUGHT, Atom, Monomial, Poly, single, variable
from proofs_check.regions import Fact, Goal, power_signs
from proofs_check.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    OPS,
    POSITIVE,
    ZERO,
    flipped,
    sign_of,
    times,
    within,
)
from symcons.prover.moves import Move, combine, have, like, likely_sign, size, split
from symcons.prover.samples import seen_signs
from symcons.prover.solving import roots
from symcons.prover.writing import of_atom, written

THREE_WAYS = (POSITIVE, ZERO, NEGATIVE)


def related_facts(goal: Goal) -> list[Fact]:
    """The facts that are linked to the goal through shared variables; all of them if the goal has none."""
    names, facts = set(goal.poly.names or goal.region.names), goal.region.facts
    for _ in facts:
        names.update(*(fact.poly.names for fact in facts if fact.poly.names & names))
    return [fact for fact in facts if fact.poly.names & names]


def equations(goal: Goal) -> Iterator[Move]:
    """Use a hypothesis that is an equation to remove a variable."""
    options = []
    for poly, signs in related_facts(goal):
        for name in sorted(poly.names) if signs == ZERO else ():
            slope, rest = poly.linear_in(variable(name).atoms[0])
            is_linear = name not in slope.names | rest.names and goal.region.shows(slope, NONZERO)
            values = roots(poly, name, goal.region)
            values = [v for v in values if is_linear or not seen_signs(variable(name) - v, goal.region)]
            if len(values) == 1:
                options.append(((not is_linear, name in goal.region.integers, size(values[0])), name, values[0]))
    for (is_hard, _, _), name, value in sorted(options, key=lambda option: option[0])[:2]:
        yield Move("eliminate", {"name": name, "value": written(value)}, cost=is_hard, final=not is_hard)
    for poly, signs in related_facts(goal):
        parts = [base for base, _ in factor(poly)[1] if not goal.region.shows(base, NONZERO)] if signs == ZERO else []
        if len(parts) > 1:
            yield split(parts[0], goal.region, (ZERO, NONZERO), cost=1)


def unsettled(goal: Goal) -> Iterator[Move]:
    """Cases that remove an absolute value or a power of a base that may vanish, innermost first."""
    for poly in (goal.poly, *(fact.poly for fact in related_facts(goal))):
        for atom, _ in poly.powers if poly.unsettled else ():
            for arg in atom.args if atom.unsettled else ():
                if atom.head == "Abs" and goal.region.signs(arg) & NONZERO == NONZERO:
                    sign = likely_sign(arg, goal.region) or POSITIVE
                    yield split(arg, goal.region, (sign | ZERO, flipped(sign)), final=True)
                elif atom.head == "power" and goal.region.signs(arg).bit_count() > 1:
                    yield split(arg, goal.region, THREE_WAYS, final=True)
                elif atom.head == "rgamma" and goal.region.is_integer(arg):
                    yield split(arg, goal.region, (POSITIVE, NONPOSITIVE), final=True)
        if poly is goal.poly and any(atom.head == "Abs" for atom, _ in poly.powers):
            yield have(NOUGHT, ZERO, cost=1)  # writes out what has become evident


def factors(goal: Goal) -> Iterator[Move]:
    """Drop the factors whose sign is evident, and take the others one by one."""
    scale, parts = factor(goal.poly)
    if len(parts) == 1 and parts[0][1] == 1 and parts[0][0] == goal.poly.primitive[1]:
        return
    region, strict = goal.region, not goal.signs & ZERO
    if goal.signs == ZERO:
        for base, exponent in parts:
            if exponent > 0 and not seen_signs(base, region):
                yield Move("factors", {"ops": ["==" if other is base else None for other, _ in parts]})
        return
    wanted: dict[Poly, int] = {}
    for base, exponent in parts:
        evident = power_signs(region.signs(base), exponent)
        if goal.signs == NONZERO or evident & NONZERO != NONZERO:
            if strict and evident & ZERO:
                wanted[base] = likely_sign(base, region) or NONZERO
        else:
            wanted[base] = likely_sign(base, region)
    open_ones = [base for base, sign in wanted.items() if not sign]
    if len(open_ones) > 1:
        yield split(min(open_ones, key=size), region, (NONNEGATIVE, NEGATIVE), cost=1)
        return
    for guess in (POSITIVE, NEGATIVE):
        signs = {base: like(sign or guess, goal) for base, sign in wanted.items()}
        product = sign_of(scale)
        for base, exponent in parts:
            product = times(product, power_signs(signs.get(base) or region.signs(base), exponent))
        if within(product, goal.signs):
            ops = [OPS[signs[base]] if base in signs else None for base, _ in parts]
            may_vanish = any(region.signs(base) & ZERO for base, e in parts if base not in signs and e > 0)
            yield Move("factors", {"ops": ops}, final=not may_vanish or not any(map(_is_tied, related_facts(goal))))
            return


def _is_tied(fact: Fact) -> bool:
    return len(fact.poly.names) > 1 and any(len(monomial) > 1 for monomial in fact.poly.terms)


def one_sided(goal: Goal) -> Iterator[Move]:
    """`!=` from one strict sign, or from the case of equality being impossible."""
    if sign := likely_sign(goal.poly, goal.region):
        yield combine([Fact(goal.poly, sign)])
    if goal.region.signs(goal.poly) != ZERO:
        yield split(goal.poly, goal.region, (ZERO, NONZERO), cost=1)


def two_sided(goal: Goal) -> Iterator[Move]:
    """`==` from two inequalities."""
    for signs in (NONNEGATIVE, NONPOSITIVE):
        if not goal.region.shows(goal.poly, signs):
            yield have(goal.poly, signs, cost=2 if goal.region.signs(goal.poly) & NONZERO == NONZERO else 0)
            return


def angles(goal: Goal) -> Iterator[Move]:
    """Expand sines and cosines of sums and multiples."""
    args = dict.fromkeys(atom.args[0] for atom in goal.poly.atoms if atom.head in ("sin", "cos"))
    parts = math.lcm(*(int(c.q) for arg in args for monomial, c in arg.terms.items() if monomial))
    if len(args) > 1 and parts <= 12:
        yield Move("angles", {"parts": parts}, cost=0 if goal.signs == ZERO else 1, free=True)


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
    groups = by_exponential(goal.poly)
    nested = has_compound_powers(goal.poly)
    if len(groups) == 2:
        yield from _compare(goal, groups[0], "log", 0 if nested else 1)
    elif len(groups) > 2:
        signs = [likely_sign(group, goal.region) for group in groups]
        if set(signs) == {POSITIVE} and goal.signs != ZERO:
            yield combine([Fact(groups[0], goal.signs)], *([Fact(group, NONNEGATIVE)] for group in groups[1:]))
        for group, sign in zip(groups, signs):
            if sign and signs.count(sign) == 1:
                yield from _compare(goal, group, "log", 0 if nested else 2)


def exponentials(goal: Goal) -> Iterator[Move]:
    """Remove logarithms whose coefficients are small integers."""
    logs = Poly(term for term in goal.poly.terms.items() if (a := single(term[0]).atom) and a.head == "log")
    if (
        not logs.names
        or logs.primitive[1].bits > 4
        or any(a.head == "log" and a.names for a in (goal.poly - logs).atoms)
    ):
        return
    left = Poly(term for term in goal.poly.terms.items() if term[1] > 0)
    rest = goal.poly - logs
    if logs.bits <= 4 and (
        not rest.names or rest.names & {n for a, _ in logs.powers if a.head == "exp" for n in a.names}
    ):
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
    for atom in (atom for atom in poly.atoms if atom.head == "cos" and len(poly.terms) <= 5):
        yield from _compare(goal, poly.linear_in(atom)[0] * of_atom(atom), "power", 3, 2)
    degrees = {e.denominator for m in poly.terms for a, e in m if a.head != "exp" and a.names} - {1, 2}
    for degree in sorted(degrees)[-1:]:
        part = Poly((m, c) for m, c in poly.terms.items() if any(e.denominator == degree for _, e in m))
        if degree <= 6 and part != poly and len(poly.terms) <= 8:
            yield from _compare(goal, part, "power", cost + (len(part.terms) > 1), degree)
