"""Tactics from calculus: the sign of a derivative on each side of an anchor, concavity, induction, subdivision."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from proofs_check.asymptotics import limit
from proofs_check.budget import InvalidCertificate
from proofs_check.derivatives import derivative
from proofs_check.factoring import cancelled, factor, vanishes
from proofs_check.polynomials import NOUGHT, ONE, Poly, constant, single, total, variable
from proofs_check.regions import Fact, Goal
from proofs_check.rules import End
from proofs_check.scopes import Scope
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONZERO, OPS, POSITIVE, ZERO, Signs, flipped, times
from symcons.prover.algebra import THREE_WAYS
from symcons.prover.moves import Move, combine, is_transcendental, likely_sign, size, split
from symcons.prover.samples import NOISE, as_float, looks_false, margin, measured, seen_signs, spots_of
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


def _end(goal: Goal, name: str, point: Poly | None, side: Signs) -> tuple[End, Poly] | None:
    """How to reach the point, and the value there, unless that seems to break the goal."""
    others = goal.region.forgetting(name)
    for order in (0, 1, 2, 4) if point is not None else (1, 2, 4):
        scope = Scope(others)
        with suppress(InvalidCertificate):
            if point is None or order:
                value = limit(goal.poly, name, point, 1 if side == POSITIVE else -1, order, scope)
            else:
                value = scope.rebuilt(goal.poly, {name: point})
            if scope.region.bounds and not any(map(looks_false, scope.premises)):
                fails = looks_false(Goal(scope.region, value, goal.signs | ZERO))
                return None if fails else (End(None if point is None else written(point), order), value)
    return None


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
    for point in [NOUGHT, ONE, *map(variable, sorted(goal.poly.names - {name}))]:
        if point not in found and _rises_from(goal, name, slope, point):
            yield point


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
            gap = variable(name) - point
            if goal.region.signs(gap) & NONZERO != NONZERO:
                yield from _from_anchor(name, point, cost + 1, goal)
            else:
                parts = (NONNEGATIVE, NEGATIVE) if goal.signs & ZERO else THREE_WAYS
                yield split(gap, goal.region, parts, cost=cost, then=partial(_on_side, name, point))
    if seen == NONZERO:
        yield from _between_ends(goal, name, slope, cost)
    yield from _stepwise(goal, name, cost)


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
        yield Move("concave", arguments, cost + 1)


def _stepwise(goal: Goal, name: str, cost: int) -> Iterator[Move]:
    """Induction from an end, for gamma functions and for integer variables."""
    heads = {atom.head for atom, _ in goal.poly.powers() if name in atom.names}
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
            yield Move("induction", arguments, cost - 1 if has_gamma else cost + 1)


def divisors(poly: Poly, name: str) -> list[Poly]:
    """Coefficients of transcendental atoms. After division by one, differentiating removes its atom."""
    found = []
    waves = any(atom.head in ("exp", "sin", "cos") and name in atom.names for atom in poly.atoms)
    for atom in poly.atoms:
        if name in atom.names and (atom.head not in ("var", "group", "exp", "sin", "cos") or atom == name and waves):
            top = max(dict(monomial).get(atom, 0) for monomial in poly.terms)
            found.append(poly.linear_in(atom, top)[0])
    parts = collected(poly, name)
    if not found and any(atom.head == "exp" for monomial in parts for atom, _ in monomial) and len(parts) <= 4:
        found = [single(monomial) for monomial in parts]
    moving = (math.prod((b ** int(e) if e % 1 == 0 else total([]) for b, e in ()), start=d) for d in found)
    return list(dict.fromkeys(d.primitive[1] for d in moving if name in d.names))[:3]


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
    yield combine(product, then=partial(anchored, name, cost))


def derivatives(goal: Goal) -> Iterator[Move]:
    names = sorted(goal.poly.names, key=lambda name: (len(divisors(goal.poly, name)), _spread(goal.poly, name), name))
    for name in names[:6]:
        found = divisors(goal.poly, name)
        for divisor in found:
            yield from _isolating(goal, name, divisor, 2)
        yield from anchored(name, 2 + bool(found), goal)


def _spread(poly: Poly, name: str) -> int:
    return sum(name in atom.names for atom, _ in poly.powers())


def sturm(goal: Goal) -> Iterator[Move]:
    if len(goal.poly.atoms) == 1:
        yield Move("sturm")


def subdivisions(goal: Goal) -> Iterator[Move]:
    """Worth trying on a bounded box where the polynomial seems to stay clear of zero."""
    names = sorted(goal.poly.names)
    box = [goal.region.range(variable(name)) for name in names]
    if not 0 < len(names) <= 3 or any(side.low is None or side.high is None for side in box):
        return
    corners = [{}]
    for name, side in zip(names, box):
        corners = [corner | {name: as_float(end)} for corner in corners for end in (side.low, side.high)]
    if any(abs(margin(goal.poly, spot)) < 1e-14 for spot in corners + spots_of(goal)):
        return
    order = (4, 2, 2)[len(names) - 1]
    for pieces, cost in ((16, 0), (200, 3), (3000, 7)):
        yield Move("subdivision", {"order": order, "pieces": pieces}, cost + (len(names) > 1))


def simplest_between(low: float, high: float) -> Fraction:
    """The fraction with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return Fraction()
    if high < 0:
        return -simplest_between(-high, -low)
    whole = math.ceil(low)
    return (
        Fraction(whole)
        if whole <= high
        else whole - 1 + 1 / simplest_between(1 / (high - whole + 1), 1 / (low - whole + 1))
    )


def cuts(goal: Goal) -> Iterator[Move]:
    """Cut the line so that a zero or an infinite end lies in a piece where the polynomial is monotone."""
    if len(goal.poly.names) != 1 or not is_transcendental(goal.poly) and len(goal.poly.atoms) == 1:
        return
    (name,) = goal.poly.names
    if (slope := slope_of(goal, name)) is None:
        return
    x, (low, high, _, _) = variable(name), goal.region.range(variable(name))
    start, stop = as_float(low, -math.inf), as_float(high, math.inf)
    for point in [NOUGHT, ONE, *roots(slope, name, goal.region)]:
        if start < (at := measured(point, {})[0]) < stop and abs(margin(goal.poly, {name: at})) < 1e-14:
            yield split(x - point, goal.region, (NONNEGATIVE, NEGATIVE), cost=1)
            return
    grid = _grid(start, stop)
    rates = [(at, rate > 0) for at in grid if abs(rate := margin(slope, {name: at})) > 1e-13]
    turns = [(a, b) for (a, rising), (b, next_rising) in zip(rates, rates[1:]) if rising != next_rising]
    wanted = []
    for end, other, (inner, outer) in [(start, stop, turns[0][::-1]), (stop, start, turns[-1])] if turns else ():
        if math.isinf(end):
            wanted.append(sorted((outer, outer + math.copysign(abs(outer) / 2 + 1, end))))
        elif not abs(margin(goal.poly, {name: end})) > 1e-14:
            wanted.append(sorted((end + (outer - end) * 0.3, end + (outer - end) * 0.6)))
    if not turns and math.isinf(stop - start):
        wanted = [[grid[len(grid) // 2], grid[len(grid) * 2 // 3]]]
    elif not turns:
        wanted = [[start + (stop - start) * 0.3, start + (stop - start) * 0.7]]
    for a, b in wanted:
        yield split(x - constant(simplest_between(a, b)), goal.region, (NONNEGATIVE, NEGATIVE), cost=1 if turns else 4)


def _grid(start: float, stop: float) -> list[float]:
    reaches = [1.4**k for k in range(-20, 40)]
    if math.isinf(start) and math.isinf(stop):
        return [-r for r in reversed(reaches)] + reaches
    if math.isinf(stop - start):
        return [start + r for r in reaches] if math.isinf(stop) else [stop - r for r in reversed(reaches)]
    return [start + (stop - start) / (1 + math.exp(-k / 4)) for k in range(-32, 33)]


def first_values(goal: Goal) -> Iterator[Move]:
    """Treat the least value of an integer variable apart."""
    for name in sorted(goal.poly.names & goal.region.integers):
        low, high, _, _ = goal.region.range(variable(name))
        if low is not None and low != high:
            few = high is not None and high - low <= 12
            yield split(variable(name) - low, goal.region, (ZERO, POSITIVE), cost=0 if few else 3)
        elif low is None and (high is None or high > 0):
            yield split(variable(name), goal.region, (POSITIVE, NONNEGATIVE ^ NONZERO | ZERO), cost=2)
