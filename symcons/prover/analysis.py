"""Tactics from calculus: the sign of a derivative on each side of an anchor, concavity, induction."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from flint import arb, fmpq

from proofs_check.asymptotics import limit
from proofs_check.balls import precision
from proofs_check.bounds import Balls
from proofs_check.budget import InvalidCertificate
from proofs_check.derivatives import derivative
from proofs_check.factoring import cancelled, factor, raised, vanishes
from proofs_check.polynomials import NOUGHT, ONE, Poly, constant, single, total, variable
from proofs_check.regions import Fact, Goal
from proofs_check.rules import End
from proofs_check.scopes import Scope
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONZERO, OPS, POSITIVE, ZERO, Signs, flipped, times
from symcons.prover.algebra import THREE_WAYS, by_exponential, has_compound_powers
from symcons.prover.moves import Move, combine, declining, likely_sign, size, split
from symcons.prover.samples import NOISE, looks_false, margin, measured, seen_signs, spots_of
from symcons.prover.solving import collected, roots
from symcons.prover.writing import written

SIDES = (POSITIVE, NEGATIVE)


def slope_of(goal: Goal, name: str) -> Poly | None:
    try:
        return derivative(goal.poly, name, Scope(goal.region))
    except InvalidCertificate:
        return None


def edges(goal: Goal, name: str, side: Signs) -> list[Poly | None]:
    """The limits below the variable (for a positive side) or above it. None is infinity."""
    scope, x = Scope(goal.region), variable(name)
    limits = [(fact, slope) for fact, slope, direction in goal.region.limits_on(name) if direction == side]
    points = [cancelled((x * slope - fact.poly) * scope.root(slope, -1)) for fact, slope in limits]
    points.sort(key=lambda point: -sum(goal.region.shows(point - other, side | ZERO) for other in points))
    return [*dict.fromkeys(points)] or [None]


@lru_cache(maxsize=500)
def _end(goal: Goal, name: str, point: Poly | None, side: Signs) -> tuple[End, Poly] | None:
    """How to reach the point, and the value there, unless that seems to break the goal."""
    others = goal.region.forgetting(name)
    for order in (0, 1, 2, 4) if point is not None else (1, 2, 4):
        if order == 1 and not _settles(goal, name, point, side):
            break
        scope = Scope(others)
        with declining():
            if point is None or order:
                value = limit(goal.poly, name, point, 1 if side == POSITIVE else -1, order, scope)
            else:
                value = scope.rebuilt(goal.poly, {name: point})
            if scope.region.bounds and not any(map(looks_false, scope.premises)):
                if looks_false(Goal(scope.region, value, goal.signs | ZERO)):
                    return None
                return End(None if point is None else written(point), order), value
    return None


def _degenerate_cases(goal: Goal, conditions: list[Goal], cost: int) -> Iterator[Move]:
    """Set apart the edge of the region on which a strict side condition fails."""
    for condition in conditions:
        for base, _ in factor(condition.poly)[1] if not condition.signs & ZERO else ():
            if goal.region.signs(base).bit_count() > 1 and any(
                base.core[1] == f.poly.core[1] for f in goal.region.facts
            ):
                if goal.region.signs(base) & ZERO:
                    yield split(base, goal.region, THREE_WAYS, cost=cost, free=True)
                    return


def _settles(goal: Goal, name: str, point: Poly | None, side: Signs) -> bool:
    """Whether the polynomial seems to have a finite limit at the point."""
    direction = 1 if side == POSITIVE else -1
    for spot in spots_of(goal)[:1]:
        with precision(300):
            at = {other: arb(spot[other]) for other in goal.region.names | goal.poly.names}
            start = arb() if point is None else Balls(at).of(point)
            steps = [direction * (-(arb(10) ** k) if point is None else arb(10) ** -k) for k in (5, 10, 15)]
            first, second, third = (Balls(at | {name: start + step}).of(goal.poly) for step in steps)
            return not (abs(third - second) > abs(second - first) * 0.98 and abs(third - second) > 1e-30)
    return True


def _rises_from(goal: Goal, name: str, slope: Poly, point: Poly | None, side: Signs = 0) -> bool:
    """Whether the goal's polynomial seems to grow with the distance from the point."""
    gap = constant(1 if side == POSITIVE else -1) if point is None else variable(name) - point
    if not gap.names <= goal.region.names | goal.poly.names:
        return False
    for spot in spots_of(goal):
        away, rate = margin(gap, spot), margin(slope, spot)
        if away != away or (abs(away) > 1e-6 and math.copysign(1, away) * rate < -NOISE):
            return False
    return True


def _from_anchor(name: str, point: Poly | None, cost: int, goal: Goal, side: Signs = 0) -> Iterator[Move]:
    region = goal.region
    gap = None if point is None else variable(name) - point
    side = side or likely_sign(gap, region) if gap is not None else side
    if gap is not None and region.signs(gap) == ZERO:
        yield Move("eliminate", {"name": name, "value": written(variable(name) - gap)})
        return
    if not side or not (reached := _end(goal, name, point, side)):
        return
    end, value = reached
    touches = goal.signs == POSITIVE and (vanishes(value) or not seen_signs(value, region.forgetting(name)))
    apart = bool(end.order) or touches
    if gap is not None and apart and region.signs(gap) == side | ZERO:
        yield split(gap, region, THREE_WAYS, then=partial(_from_anchor, name, point, cost))
        return
    rate = ZERO if goal.signs == ZERO else side if touches else side | ZERO
    signs = {"side": side if apart else side | ZERO, "value": NONNEGATIVE if touches else goal.signs, "slope": rate}
    arguments = {"name": name, "end": end} | {key: OPS[signs] for key, signs in signs.items()}
    yield Move("monotone", arguments, cost)
    if goal.signs == POSITIVE and not touches and value.names and (gap is None or region.shows(gap, side)):
        yield Move("monotone", arguments | {"side": OPS[side], "value": ">=", "slope": OPS[side]}, cost + 1)


def _inner_anchors(goal: Goal, name: str, slope: Poly) -> Iterator[Poly]:
    found = roots(slope, name, goal.region)
    yield from found
    yield from (point for point in guesses(goal, name) if point not in found)


def guesses(goal: Goal, name: str) -> list[Poly]:
    """Where tangencies often lie: simple numbers, and small multiples of the other variables and of denominators."""
    others = [variable(other) for other in sorted(goal.poly.names - {name})]
    brackets = [a.args[0] for a in goal.poly.atoms if a.head == "group" and name not in a.names and a.names][:2]
    multiples = [bracket * k for bracket in brackets for k in (1, -1, 2, -2)]
    return [NOUGHT, ONE, *others, constant(fmpq(1, 2)), *(-other for other in others), *multiples]


def anchored(name: str, cost: int, goal: Goal) -> Iterator[Move]:
    """The derivative rule in one variable, from each anchor away from which the polynomial seems to grow."""
    if (slope := slope_of(goal, name)) is None:
        return
    seen, tried = seen_signs(slope, goal.region), []
    if goal.signs == ZERO and seen:
        return
    for side in SIDES:
        for point in edges(goal, name, side) if not seen & flipped(side) else ():
            tried.append(point)
            yield from _from_anchor(name, point, cost, goal, side)
    for point in _inner_anchors(goal, name, slope):
        if point not in tried and size(point) < 60 and _rises_from(goal, name, slope, point):
            gap, scope = variable(name) - point, Scope(goal.region)
            with declining():
                scope.read(written(point))
                scope.rebuilt(goal.poly, {name: point})
            if (edge := next(_degenerate_cases(goal, scope.premises, cost), None)) is not None:
                yield edge
            elif goal.region.signs(gap) & NONZERO != NONZERO:
                yield from _from_anchor(name, point, cost + 1, goal)
            else:
                parts = (NONNEGATIVE, NEGATIVE) if goal.signs & ZERO else THREE_WAYS
                yield split(gap, goal.region, parts, cost=cost, then=partial(_on_side, name, point))
    if seen == NONZERO:
        yield from _between_ends(goal, name, slope, cost)
        yield from _at_peaks(goal, name, slope, cost) if len(goal.poly.names) > 1 else ()
    yield from _stepwise(goal, name, cost)


def _at_peaks(goal: Goal, name: str, slope: Poly, cost: int) -> Iterator[Move]:
    """Cut at a point where the polynomial or its derivative vanishes, when several turns leave no single anchor."""
    spots = spots_of(goal)[:4]
    for point in guesses(goal, name):
        gap = variable(name) - point
        moved = [{n: spot[n] for n in goal.poly.names} | {name: measured(point, spot)[0]} for spot in spots]
        level = any(all(abs(margin(poly, spot)) < 1e-12 for spot in moved) for poly in (goal.poly, slope))
        if level and seen_signs(gap, goal.region) == NONZERO and not _rises_from(goal, name, slope, point):
            yield split(gap, goal.region, (NONNEGATIVE, NEGATIVE), cost=cost + 1, then=partial(anchored, name, 0))


def _on_side(name: str, point: Poly, goal: Goal) -> Iterator[Move]:
    side = goal.region.signs(variable(name) - point) & NONZERO
    yield from _from_anchor(name, point, 0, goal, side if side in SIDES else 0)


def _between_ends(goal: Goal, name: str, slope: Poly, cost: int) -> Iterator[Move]:
    """Concavity, perhaps with a weight that removes a transcendental atom from the derivative."""
    low, high = (edges(goal, name, side)[0] for side in SIDES)
    scope = Scope(goal.region)
    weights = [ONE, *(scope.root(d, -1) for d in divisors(slope, name) if likely_sign(d, goal.region))]
    weights += [scope.root(variable(name) - low, -1)] if low is not None else []
    for weight in weights:
        weight = weight if likely_sign(weight, scope.region) == POSITIVE else -weight
        bend = slope_of(Goal(scope.region, slope * weight, goal.signs), name)
        if bend is None or seen_signs(bend, goal.region) & POSITIVE:
            continue
        if not ((first := _end(goal, name, low, POSITIVE)) and (last := _end(goal, name, high, NEGATIVE))):
            return
        strict = goal.signs == POSITIVE and (vanishes(first[1]) or vanishes(last[1]))
        arguments = {"name": name, "low": first[0], "high": last[0], "weight": written(weight), "strict": strict}
        yield Move("concave", arguments, cost)


def _stepwise(goal: Goal, name: str, cost: int) -> Iterator[Move]:
    """Induction from an end, for gamma functions and for integer variables."""
    heads = {atom.head for atom, _ in goal.poly.powers if name in atom.names}
    has_gamma, x = bool(heads & {"loggamma", "polygamma"}), variable(name)
    for side in SIDES if has_gamma or name in goal.region.integers else ():
        point = edges(goal, name, side)[0]
        if not (has_gamma if point is None else name in goal.region.integers and goal.region.is_integer(point)):
            continue
        with suppress(InvalidCertificate):
            onward = Scope(goal.region).rebuilt(goal.poly, {name: x + 1}) - goal.poly
            if seen_signs(onward, goal.region) & flipped(side) or not (reached := _end(goal, name, point, side)):
                continue
            end, value = reached
            touches = goal.signs == POSITIVE and point is None and vanishes(value)
            step = ZERO if goal.signs == ZERO else POSITIVE if touches else NONNEGATIVE
            signs = {"side": side | ZERO * (point is not None), "value": goal.signs | ZERO * touches, "step": step}
            arguments = {"name": name, "end": end} | {key: OPS[signs] for key, signs in signs.items()}
            yield Move("induction", arguments, cost if has_gamma else cost + 1)


def divisors(poly: Poly, name: str) -> list[Poly]:
    """Coefficients of transcendental atoms. After division by one, differentiating removes its atom."""
    moving = [atom for atom in poly.atoms if name in atom.names]
    waves = any(atom.head in ("exp", "sin", "cos") for atom in moving)
    hard = [a for a in moving if a.head not in ("var", "group", "exp", "sin", "cos") or (a == name and waves)]
    hard = [atom for atom in hard if atom.head not in ("log", "var")] or hard
    found, parts = [], collected(poly, name)
    for atom in hard:
        top = max(dict(monomial).get(atom, 0) for monomial in poly.terms)
        found.append(poly.linear_in(atom, top)[0])
        found += [Poly(term for term in poly.terms.items() if atom not in dict(term[0]))] * (top > 1)
    if any(atom.head == "exp" for atom in moving) and len(parts) <= 3:
        found += [single(monomial) for monomial in parts]
    return list(dict.fromkeys(part for d in found if (part := _moving_part(d, name)).names and size(part) < 40))[:3]


def _moving_part(poly: Poly, name: str) -> Poly:
    """The product of the factors that depend on the variable."""
    return math.prod((raised(base, exponent) for base, exponent in factor(poly)[1] if name in base.names), start=ONE)


def _isolating(goal: Goal, name: str, divisor: Poly, cost: int) -> Iterator[Move]:
    region = goal.region
    for base, _ in factor(divisor)[1]:
        if not region.shows(base, NONZERO):
            if not likely_sign(base, region) or region.signs(base) & NONZERO != NONZERO:
                yield split(base, region, THREE_WAYS, cost=not likely_sign(base, region))
                return
    if not (sign := likely_sign(divisor, region)):
        return
    inverse = Scope(region).root(divisor, -1)
    parts: dict[Poly, Poly] = {}
    for monomial, coefficient in goal.poly.terms.items():
        hard = tuple(p for p in monomial if p[0].head not in ("var", "group") and p[0] not in divisor.atoms)
        hard = hard or tuple(p for p in monomial if p[0] == name and name not in divisor.atoms)
        easy = single(tuple(p for p in monomial if p not in hard)) * coefficient
        parts[single(hard)] = parts.get(single(hard), NOUGHT) + easy
    quotient = total(hard * cancelled(easy * inverse) for hard, easy in parts.items())
    product = [Fact(divisor, sign), Fact(quotient, times(goal.signs, sign))]
    yield combine(product, cost=cost, then=partial(anchored, name, 0))


def derivatives(goal: Goal) -> Iterator[Move]:
    found = {name: divisors(goal.poly, name) for name in goal.poly.names}
    names = sorted(found, key=lambda name: (bool(found[name]), _spread(goal.poly, name), name))
    delay = 2 * (has_compound_powers(goal.poly) and len(by_exponential(goal.poly)) == 2)
    for rank, name in enumerate(names[:6]):
        for index, divisor in enumerate(found[name]):
            yield from _isolating(goal, name, divisor, delay + (rank + index > 0))
        yield from anchored(name, delay + (rank > 1 or bool(found[name])), goal)


def as_written(goal: Goal) -> Iterator[Move]:
    """Differentiate before denominators are cleared, where that removes the transcendental atoms as they stand."""
    poly = goal.poly
    if any(exponent < 0 and atom.names for monomial in poly.terms for atom, exponent in monomial):
        for name in sorted(poly.names):
            hard = [a for a in poly.atoms if name in a.names and a.head not in ("var", "group", "exp", "sin", "cos")]
            alone = all(sum(name in a.names for a, _ in m) == 1 for m in poly.terms if any(a in hard for a, _ in m))
            if hard and alone and len(poly.names) <= 2:
                yield from anchored(name, 0, goal)
            elif not hard and has_compound_powers(poly) and len(by_exponential(poly)) > 2:
                yield from anchored(name, 0 if name not in poly.atoms else 1, goal)


def _spread(poly: Poly, name: str) -> int:
    return sum(name in atom.names for atom, _ in poly.powers)
