"""A goal as a nonnegative combination of products of hypotheses and squares, found by linear programming."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import partial

from flint import fmpq

from proofs_check.budget import spend
from proofs_check.polynomials import NOUGHT, ONE, Atom, Exponent, Monomial, Poly, from_powers, single, total
from proofs_check.regions import Fact, Goal
from proofs_check.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from symcons.prover.algebra import related_facts
from symcons.prover.moves import Move, combine, defer, have, is_transcendental
from symcons.prover.simplex import nonnegative_solution
from symcons.prover.writing import of_atom

MAX_COLUMNS = 1_000
MAX_ROWS = 130
Columns = dict[Poly, list[Fact]]  # a product, and its factors


def linear_combinations(goal: Goal) -> Iterator[Move]:
    """The hypotheses as they stand, with constant weights."""
    facts = [fact for fact in related_facts(goal) if fact.signs != NONZERO]
    if any(len(fact.poly.names) > 1 or fact.poly.unsettled for fact in facts) or goal.poly.unsettled:
        monomials = dict.fromkeys(m for poly in (goal.poly, *(fact.poly for fact in facts)) for m in poly.terms)
        products = [[fact] for fact in _both_ways(facts)] + _signed(monomials, goal) + _absolute(monomials, goal)
        yield from _combined(goal, _multiplied(products))


def positive_combinations(goal: Goal) -> Iterator[Move]:
    """Products of hypotheses, squares and monomials."""
    if len(goal.poly.terms) <= 80 and len(goal.poly.names | goal.region.names) > 1:
        small = len(goal.poly.terms) <= 12 and not is_transcendental(goal.poly)
        yield defer(partial(_with_products, 1), cost=1 if small else 3)
        yield defer(partial(_with_products, 2), cost=6)


def _with_products(rounds: int, goal: Goal) -> Iterator[Move]:
    yield from _combined(goal, _columns(goal, rounds))


def _multiplied(products: list[list[Fact]]) -> Columns:
    products.sort(key=_is_strict)  # of two that are equal, the strict one stays
    return {math.prod((fact.poly for fact in product), start=ONE): product for product in products}


def _both_ways(facts: list[Fact]) -> list[Fact]:
    return facts + [Fact(-fact.poly, ZERO) for fact in facts if fact.signs == ZERO]


def _signed(monomials: Iterable[Monomial], goal: Goal) -> list[list[Fact]]:
    """The monomials that have one sign, and short bounds on those that are not variables."""
    facts = [Fact(ONE, POSITIVE)]
    for part in (single(monomial) for monomial in monomials if monomial):
        low, high, low_open, high_open = goal.region.range(part)
        for end, is_open, sign in ((low, low_open, 1), (high, high_open, -1)):
            if end is not None:
                short = end if end.height_bits() < 12 else fmpq((end * sign * 2**20).floor(), sign * 2**20)
                facts.append(Fact((part - short) * sign, POSITIVE if is_open else NONNEGATIVE))
    return [[fact] for fact in facts]


def _absolute(monomials: Iterable[Monomial], goal: Goal) -> list[list[Fact]]:
    """|u| - u and |u| + u, times what multiplies |u|."""
    products = []
    for monomial in monomials:
        for atom in (atom for atom, exponent in monomial if atom.head == "Abs" and exponent == 1):
            weight = single(monomial).linear_in(atom)[0]
            if goal.region.shows(weight, NONNEGATIVE):
                gaps = (of_atom(atom) + atom.args[0] * sign for sign in (1, -1))
                products += [[Fact(gap, NONNEGATIVE), Fact(weight, NONNEGATIVE)] for gap in gaps]
    return products


def _combined(goal: Goal, columns: Columns) -> Iterator[Move]:
    """For a strict goal the unknowns include its own weight, and those of the strict columns add up to 1."""
    strict = not goal.signs & ZERO
    target, *polys = _cleared([goal.poly, *columns])
    usable = _usable(target, polys)
    monomials = dict.fromkeys(m for poly in (target, *(polys[i] for i in usable)) for m in poly.terms)
    rows = {monomial: row for row, monomial in enumerate(monomials)}
    if len(rows) > MAX_ROWS:
        return
    products = list(columns.values())
    matrix = [{rows[m]: c for m, c in polys[i].terms.items()} for i in usable]
    wanted = {rows[m]: c for m, c in target.terms.items()}
    if strict:
        matrix = [
            column | ({len(rows): fmpq(1)} if _is_strict(products[i]) else {}) for i, column in zip(usable, matrix)
        ]
        matrix, wanted = [*matrix, {row: -c for row, c in wanted.items()}], {len(rows): fmpq(1)}
    if not matrix or not (weights := nonnegative_solution(matrix, wanted, len(rows) + strict)):
        return
    scale = weights.pop(len(usable), 0) if strict and goal.poly else 1
    if not scale:
        yield have(NOUGHT, POSITIVE, free=True)  # the hypotheses contradict each other
        return
    chosen = [(products[usable[index]], weight / scale) for index, weight in weights.items() if index < len(usable)]
    yield combine(*([Fact(first.poly * w, first.signs), *rest] for (first, *rest), w in chosen), free=True)


def _cleared(polys: list[Poly]) -> list[Poly]:
    """Each times one common denominator, so that equal fractions have equal terms."""
    common: dict[Atom, Exponent] = {}
    for atom, exponent in (power for poly in polys for monomial in poly.terms for power in monomial):
        if exponent < 0 and atom.head == "group":
            common[atom] = max(common.get(atom, 0), math.ceil(-exponent))
    if not common or sum(common.values()) > 5:
        return polys
    return [total(from_powers((*m, *common.items())) * c for m, c in poly.terms.items()) for poly in polys]


def _usable(target: Poly, polys: list[Poly]) -> list[int]:
    """Leave out each column with a term that nothing can cancel."""
    usable, before = list(range(len(polys))), -1
    while len(usable) != before:
        spend(len(usable))
        seen = {(m, c > 0) for index in usable for m, c in polys[index].terms.items()}
        seen |= {(m, c < 0) for m, c in target.terms.items()}
        before, usable = len(usable), [i for i in usable if all((m, c < 0) in seen for m, c in polys[i].terms.items())]
    return usable


def _is_strict(factors: list[Fact]) -> bool:
    return all(fact.signs == POSITIVE for fact in factors)


def _squares(goal: Goal) -> list[Fact]:
    """Of differences and sums of the roots or halves of the goal's monomials, and of its variables."""
    bases: dict[Monomial, None] = {(): None} | {((atom, 1),): None for atom in goal.poly.atoms if atom.names}
    for monomial in goal.poly.terms:
        if all(exponent % 2 == 0 for _, exponent in monomial):
            bases[tuple((atom, exponent // 2) for atom, exponent in monomial)] = None
    bases |= {half: None for m in goal.poly.terms if len(m) == 4 for half in (m[:2], m[2:])}
    squares = []
    for a, b in itertools.combinations([single(monomial) for monomial in bases][:14], 2):
        squares += [a - b] + [a + b] * (not goal.region.shows(a * b, NONNEGATIVE))
    return [Fact(difference**2, NONNEGATIVE) for difference in squares]


def _generators(goal: Goal) -> Columns:
    facts = [fact for fact in related_facts(goal) if fact.signs != NONZERO and len(fact.poly.terms) > 1]
    for atom in goal.poly.atoms:
        low, high, _, _ = goal.region.range(part := single(((atom, 1),)))
        ends = [(part - low) if low else None, (-part + high) if high else None] if atom.head != "var" else []
        facts += [Fact(end, NONNEGATIVE) for end in ends if end and end.bits < 8]
    facts = _both_ways(facts[:12])
    squares = _squares(goal)
    products = [[fact] for fact in (Fact(ONE, POSITIVE), *facts, *squares)]
    products += map(list, itertools.combinations_with_replacement(facts, 2))
    products += [[fact, square] for fact in facts[:6] for square in squares[:15]]
    return _multiplied(products)


def _columns(goal: Goal, rounds: int) -> Columns:
    """Generators times monomials of known sign, such that the product shares a monomial with what is there so far."""
    generators, columns = _generators(goal), {ONE: [Fact(ONE, POSITIVE)]}
    wanted = dict.fromkeys([(), *goal.poly.terms])
    degree = max(map(_degree, wanted)) + rounds - 1
    for _ in range(rounds + 1):
        for poly, factors in generators.items():
            room = degree - max(map(_degree, poly.terms), default=0)
            multipliers = {ratio: None for m in wanted for n in poly.terms if (ratio := _ratio(m, n)) is not None}
            spend(len(wanted) * len(poly.terms) // 4)
            for ratio in (ratio for ratio in multipliers if _degree(ratio) <= max(room, 0)):
                multiplier = from_powers(ratio)
                signs = goal.region.signs(multiplier)
                if signs & NONZERO != NONZERO or any(fact.signs == ZERO for fact in factors):
                    multiplier = -multiplier if signs | ZERO == NONPOSITIVE else multiplier
                    sized = [Fact(multiplier, goal.region.signs(multiplier))] * bool(ratio)
                    columns.setdefault(poly * multiplier, factors + sized)
            if len(columns) > MAX_COLUMNS:
                return columns
        wanted |= {monomial: None for poly in columns for monomial in poly.terms}
    return columns


def _degree(monomial: Monomial) -> float:
    return sum(float(exponent) for atom, exponent in monomial if atom.names)


def _ratio(top: Monomial, bottom: Monomial) -> Monomial | None:
    powers = dict(top)
    for atom, exponent in bottom:
        powers[atom] = powers.get(atom, 0) - exponent
        if powers[atom] < 0 and atom.head != "exp":
            return None
    return tuple(sorted(power for power in powers.items() if power[1]))
