"""A goal as a nonnegative combination of products of hypotheses and squares, found by linear programming."""

import itertools
from collections.abc import Iterator
from functools import partial

from flint import fmpq, fmpq_mat

from proofs_check.budget import spend
from proofs_check.polynomials import ONE, Monomial, Poly, from_powers, single
from proofs_check.regions import Fact, Goal
from proofs_check.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from symcons.prover.algebra import related_facts
from symcons.prover.moves import Move, combine, defer
from symcons.prover.samples import as_float

MAX_COLUMNS = 1_500
Columns = dict[Poly, list[Fact]]  # a product, and its factors


def positive_combinations(goal: Goal) -> Iterator[Move]:
    """The solver is a slow import, so it waits until the cheaper tactics have had their turn."""
    if len(goal.poly.terms) <= 80 and len(goal.poly.names | goal.region.names) > 1:
        yield defer(partial(_solved, 1), cost=2)
        yield defer(partial(_solved, 2), cost=5)


def _solved(rounds: int, goal: Goal) -> Iterator[Move]:
    columns = _columns(goal, rounds)
    weights = _weights(goal.poly, list(columns), [_is_strict(f) and not goal.signs & ZERO for f in columns.values()])
    if weights:
        products = [(columns[poly], weight) for poly, weight in weights.items()]
        yield combine(*([Fact(first.poly * weight, first.signs), *rest] for (first, *rest), weight in products))


def _is_strict(factors: list[Fact]) -> bool:
    return all(fact.signs == POSITIVE for fact in factors)


def _squares(goal: Goal) -> list[Fact]:
    """Of differences and sums of the roots of the goal's monomials, and of its variables."""
    bases = {(): None} | {((atom, 1),): None for atom in goal.poly.atoms if atom.names}
    for monomial in goal.poly.terms:
        if all(exponent % 2 == 0 for _, exponent in monomial):
            bases[tuple((atom, exponent // 2) for atom, exponent in monomial)] = None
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
    facts = facts[:12] + [Fact(-fact.poly, ZERO) for fact in facts if fact.signs == ZERO]
    squares = _squares(goal)
    products = [[fact] for fact in (Fact(ONE, POSITIVE), *facts, *squares)]
    products += map(list, itertools.combinations_with_replacement(facts, 2))
    products += [[fact, square] for fact in facts[:6] for square in squares[:15]]
    return {product[0].poly * (product[1].poly if product[1:] else ONE): product for product in products}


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
    return sum(exponent for atom, exponent in monomial if atom.names)


def _ratio(top: Monomial, bottom: Monomial) -> Monomial | None:
    powers = dict(top)
    for atom, exponent in bottom:
        powers[atom] = powers.get(atom, 0) - exponent
        if powers[atom] < 0 and atom.head != "exp":
            return None
    return tuple(sorted(power for power in powers.items() if power[1]))


def _weights(target: Poly, columns: list[Poly], strict: list[bool]) -> dict[Poly, fmpq] | None:
    """Floats choose the columns, and exact elimination then gives their weights."""
    import highspy

    rows = {m: index for index, m in enumerate(dict.fromkeys(m for poly in (target, *columns) for m in poly.terms))}
    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("threads", 1), ("simplex_iteration_limit", 5000)):
        solver.setOptionValue(option, value)
    for monomial in rows:
        value = as_float(target.terms.get(monomial), 0)
        solver.addRow(value, value, 0, [], [])
    for poly, is_strict in zip(columns, strict):
        spend(10)
        entries = [rows[monomial] for monomial in poly.terms], list(map(as_float, poly.terms.values()))
        solver.addCol(-1 if is_strict else 0 if any(strict) else 1, 0, highspy.kHighsInf, len(poly.terms), *entries)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    chosen = [poly for poly, weight in zip(columns, solver.getSolution().col_value) if weight > 1e-11]
    reduced, rank = fmpq_mat([[poly.terms.get(m, 0) for poly in (*chosen, target)] for m in rows]).rref()
    weights = {poly: reduced[index, len(chosen)] for index, poly in enumerate(chosen[:rank])}
    return weights if rank == len(chosen) and all(weight > 0 for weight in weights.values()) else None
