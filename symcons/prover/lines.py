"""Tactics for a goal in one variable, or on a box: counting roots, subdividing, and cutting the line."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

from proofs_check.polynomials import NOUGHT, ONE, PI, Poly, constant, single, variable
from proofs_check.regions import Goal
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from symcons.prover.anchors import slope_of
from symcons.prover.moves import Move, have, split
from symcons.prover.samples import as_float, margin, measured, meets, spots_of
from symcons.prover.solving import roots

TOUCH = 1e-14  # a margin below this is taken for a zero
SIDES = (NONNEGATIVE, NEGATIVE)


def sturm(goal: Goal) -> Iterator[Move]:
    if len(goal.poly.atoms) == 1:
        yield Move("sturm")


def _ends(goal: Goal, name: str) -> tuple[float, float]:
    low, high, _, _ = goal.region.range(variable(name))
    return as_float(low, -math.inf), as_float(high, math.inf)


def subdivisions(goal: Goal) -> Iterator[Move]:
    """Worth trying on a bounded box where the polynomial seems to stay clear of zero."""
    names = sorted(goal.poly.names)
    box = [_ends(goal, name) for name in names]
    if not 0 < len(names) <= 4 or any(math.isinf(high - low) for low, high in box):
        return
    marks = [(low, high, (low + high) / 2, low + (high - low) / 3)[: 7 - len(names)] for low, high in box]
    spots = [dict(zip(names, values)) for values in itertools.product(*marks)]
    if not any(abs(margin(goal.poly, spot)) < TOUCH for spot in spots + spots_of(goal)):
        for pieces, cost in ((16, 0), (200, 2), (3000, 6)):
            yield Move("subdivision", {"order": 4 if len(names) == 1 else 2, "pieces": pieces}, cost + len(names) - 1)


def simplest_between(low: float | Fraction, high: float | Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval."""
    low, high = Fraction(low), Fraction(high)
    if low <= 0 <= high:
        return Fraction()
    if high < 0:
        return -simplest_between(-high, -low)
    whole = math.ceil(low)
    if whole <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))


def _grid(start: float, stop: float) -> list[float]:
    reaches = [1.3**k for k in range(-26, 30)] + [3.0**k for k in range(8, 40)]
    if math.isinf(start) and math.isinf(stop):
        return [-reach for reach in reversed(reaches)] + reaches
    if math.isinf(stop - start):
        return [start + r for r in reaches] if math.isinf(stop) else [stop - r for r in reversed(reaches)]
    return [start + (stop - start) / (1 + math.exp(-k / 4)) for k in range(-40, 41)]


def _turns(slope: Poly, name: str, grid: list[float]) -> list[tuple[float, float, bool]]:
    """Brackets in which the slope changes sign, each with whether it holds a minimum."""
    rates = [(at, rate > 0) for at in grid if abs(rate := margin(slope, {name: at})) > 1e-13]
    return [(a, b, rises) for (a, rose), (b, rises) in itertools.pairwise(rates) if rose != rises]


def _inner_zero(goal: Goal, name: str, slope: Poly, turns: list[tuple[float, float, bool]]) -> Poly | None:
    start, stop = _ends(goal, name)
    simple = [constant(simplest_between(a, b)) for a, b, is_minimum in turns if is_minimum]
    for point in [NOUGHT, ONE, *simple, *roots(slope, name, goal.region), PI, PI * constant(Fraction(1, 2))]:
        at = measured(point, {})[0]
        if start + 1e-12 < at < stop - 1e-12 and abs(margin(goal.poly, {name: at})) < TOUCH:
            return point
    return None


def cuts(goal: Goal) -> Iterator[Move]:
    """Cut the line so that each zero, and each infinite end, lies in a piece where the polynomial is monotone."""
    if len(goal.poly.names) != 1 or (goal.poly.atoms[0].head == "var" and len(goal.poly.atoms) == 1):
        return
    (name,) = goal.poly.names
    if (slope := slope_of(goal, name)) is None:
        return
    x, (start, stop) = variable(name), _ends(goal, name)
    facts = [fact for fact in goal.region.facts if fact.poly.names == {name} and fact.poly.core[1] != x]
    turns = _turns(slope, name, [at for at in _grid(start, stop) if all(meets(fact, {name: at}) for fact in facts)])
    if (zero := _inner_zero(goal, name, slope, turns)) is not None:
        yield split(x - zero, goal.region, SIDES, final=True)
        return
    waves = any(atom.head in ("sin", "cos") for atom, _ in goal.poly.powers)
    brackets = []
    for end, turn in ((start, turns[0][0]), (stop, turns[-1][1])) if turns and not (waves and len(turns) > 8) else ():
        if math.isinf(end):
            brackets.append((turn, turn + math.copysign(abs(turn) / 2 + 1, end)))
        elif not abs(margin(goal.poly, {name: end})) > TOUCH:
            brackets.append((end + (turn - end) * 0.3, end + (turn - end) * 0.6))
    for bracket in [b for b in brackets if all(meets(fact, {name: b[0]}) for fact in facts)][:1]:
        yield split(x - constant(simplest_between(*sorted(bracket))), goal.region, SIDES, free=True)
    if math.isinf(stop - start):  # a tail where cruder bounds may do
        origin, direction = (start, 1) if math.isfinite(start) else (stop, -1) if math.isfinite(stop) else (-1, 1)
        for reach in (1, 3) if waves else (1,):
            at = origin + direction * reach * max(1, abs(origin))
            yield split(x - constant(round(at)), goal.region, SIDES, cost=1 if waves else 3)
    elif not brackets:
        middle = simplest_between(start + (stop - start) * 0.3, start + (stop - start) * 0.7)
        yield split(x - constant(middle), goal.region, SIDES, cost=2)


def rounding(goal: Goal) -> Iterator[Move]:
    """An integer that exceeds -1 is not negative."""
    if goal.signs == NONNEGATIVE and goal.region.is_integer(goal.poly):
        yield have(goal.poly + 1, POSITIVE, cost=0 if any(atom.head == "floor" for atom in goal.poly.atoms) else 3)


def first_values(goal: Goal) -> Iterator[Move]:
    """Treat an extreme value of an integer apart."""
    for part in (single(((atom, 1),)) for atom, _ in goal.poly.powers if atom.names):
        if goal.region.is_integer(part):
            low, high, _, _ = goal.region.range(part)
            few = low is not None and high is not None and high - low <= 30
            if low is None and high is None:
                yield split(part, goal.region, (POSITIVE, NONPOSITIVE))
            elif low != high:
                gap = part - low if low is not None else -part + high
                yield split(gap, goal.region, (ZERO, POSITIVE), cost=0 if few else 1, free=few)
