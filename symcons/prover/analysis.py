"""Tactics from calculus: the sign of a derivative on each side of an anchor, concavity, induction."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from proofs_check.factoring import cancelled, factor, vanishes
from proofs_check.polynomials import NOUGHT, ONE, Poly, single, total, variable
from proofs_check.regions import Fact, Goal
from proofs_check.scopes import Scope
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, OPS, POSITIVE, ZERO, Signs, flipped, times
from symcons.prover.anchors import divisors, edges, guesses, hardest_atoms, rises_from, slope_of, value_at
from symcons.prover.moves import THREE_WAYS, Move, combine, declining, is_transcendental, likely_sign, size, split
from symcons.prover.samples import margin, measured, seen_signs, spots_of
from symcons.prover.sides import by_exponential, has_compound_powers
from symcons.prover.solving import roots
from symcons.prover.writing import written

SIDES = (POSITIVE, NEGATIVE)


def _degenerate_edge(goal: Goal, name: str, point: Poly) -> Poly | None:
    """A fact of the region that, where it is an equation, leaves the goal undefined at the point."""
    scope, cores = Scope(goal.region), [fact.poly.core[1] for fact in goal.region.facts]
    with declining():
        scope.read(written(point))
        scope.rebuilt(goal.poly, {name: point})
    bases = [base for premise in scope.premises if not premise.signs & ZERO for base, _ in factor(premise.poly)[1]]
    return next((b for b in bases if b.core[1] in cores and goal.region.signs(b) in (NONNEGATIVE, NONPOSITIVE)), None)


def _from_inside(goal: Goal, name: str, point: Poly, cost: int) -> Iterator[Move]:
    gap = variable(name) - point
    if (edge := _degenerate_edge(goal, name, point)) is not None:
        yield split(edge, goal.region, THREE_WAYS, cost=cost, free=True)
    elif goal.region.signs(gap) & NONZERO != NONZERO:
        yield from _from_anchor(name, point, cost + 1, goal)
    else:
        parts = (NONNEGATIVE, NEGATIVE) if goal.signs & ZERO else THREE_WAYS
        yield split(gap, goal.region, parts, cost=cost, then=partial(_on_side, name, point))


def _from_anchor(name: str, point: Poly | None, cost: int, goal: Goal, side: Signs = 0) -> Iterator[Move]:
    """The derivative rule from one point. A strict goal that is an equation there needs a strict slope."""
    region = goal.region
    gap = None if point is None else variable(name) - point
    side = side or likely_sign(gap, region) if gap is not None else side
    if gap is not None and region.signs(gap) == ZERO:
        yield Move("eliminate", {"name": name, "value": written(variable(name) - gap)})
        return
    if not side or not (reached := value_at(goal, name, point, side)):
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
    stationary = roots(slope, name, goal.region)
    for point in dict.fromkeys([*stationary, *guesses(goal, name)]):
        if point not in tried and size(point) < 40 and not point.unsettled and rises_from(goal, name, slope, point):
            yield from _from_inside(goal, name, point, cost)
            yield from _clipped(goal, name, point, cost) if point in stationary else ()
    if seen == NONZERO:
        yield from _between_ends(goal, name, slope, cost)
        yield from _at_peaks(goal, name, slope, cost) if len(goal.poly.names) > 1 else ()
    yield from _stepwise(goal, name, cost)


def _clipped(goal: Goal, name: str, point: Poly, cost: int) -> Iterator[Move]:
    """The least value lies at the point only where that is in the variable's range, and otherwise at an edge."""
    for side in SIDES if point.names else ():
        edge = edges(goal, name, side)[0]
        if edge is not None and seen_signs(point - edge, goal.region) == NONZERO:
            if not value_at(goal, name, point, side):
                parts = side | ZERO, flipped(side)
                yield split(point - edge, goal.region, parts, cost=cost + 1, then=partial(anchored, name, 0))
            return


def _at_peaks(goal: Goal, name: str, slope: Poly, cost: int) -> Iterator[Move]:
    """Cut at a point where the polynomial or its derivative vanishes, when several turns leave no single anchor."""
    spots = spots_of(goal)[:4]
    for point in guesses(goal, name):
        gap = variable(name) - point
        moved = [{n: spot[n] for n in goal.poly.names} | {name: measured(point, spot)[0]} for spot in spots]
        level = any(all(abs(margin(poly, spot)) < 1e-12 for spot in moved) for poly in (goal.poly, slope))
        if level and seen_signs(gap, goal.region) == NONZERO and not rises_from(goal, name, slope, point):
            yield split(gap, goal.region, (NONNEGATIVE, NEGATIVE), cost=cost, then=partial(anchored, name, 0))
            return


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
        if not ((first := value_at(goal, name, low, POSITIVE)) and (last := value_at(goal, name, high, NEGATIVE))):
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
        with declining():
            onward = Scope(goal.region).rebuilt(goal.poly, {name: x + 1}) - goal.poly
            if seen_signs(onward, goal.region) & flipped(side) or not (reached := value_at(goal, name, point, side)):
                continue
            end, value = reached
            touches = goal.signs == POSITIVE and point is None and vanishes(value)
            step = ZERO if goal.signs == ZERO else POSITIVE if touches else NONNEGATIVE
            signs = {"side": side | ZERO * (point is not None), "value": goal.signs | ZERO * touches, "step": step}
            arguments = {"name": name, "end": end} | {key: OPS[signs] for key, signs in signs.items()}
            yield Move("induction", arguments, cost if has_gamma else cost + 1)


def _isolating(goal: Goal, name: str, divisor: Poly, cost: int) -> Iterator[Move]:
    """Divide by the divisor and then differentiate; or first take cases, if it can vanish."""
    region = goal.region
    for base, _ in factor(divisor)[1]:
        if region.signs(base) in (NONNEGATIVE, NONPOSITIVE) or not likely_sign(base, region):
            yield split(base, region, THREE_WAYS, cost=not likely_sign(base, region))
            return
    if sign := likely_sign(divisor, region):
        quotient = _quotient(goal.poly, divisor, name, Scope(region).root(divisor, -1))
        product = [Fact(divisor, sign), Fact(quotient, times(goal.signs, sign))]
        yield combine(product, cost=cost, then=partial(anchored, name, 0))


def _quotient(poly: Poly, divisor: Poly, name: str, inverse: Poly) -> Poly:
    """With the coefficient of each transcendental monomial in lowest terms."""
    parts: dict[Poly, Poly] = {}
    for monomial, coefficient in poly.terms.items():
        hard = tuple(p for p in monomial if p[0].head not in ("var", "group") and p[0] not in divisor.atoms)
        hard = hard or tuple(p for p in monomial if p[0] == name and name not in divisor.atoms)
        easy = single(tuple(p for p in monomial if p not in hard)) * coefficient
        parts[single(hard)] = parts.get(single(hard), NOUGHT) + easy
    return total(hard * cancelled(easy * inverse) for hard, easy in parts.items())


def derivatives(goal: Goal) -> Iterator[Move]:
    """In each variable, the simplest first, with and without a transcendental atom isolated."""
    found = {name: divisors(goal.poly, name) for name in goal.poly.names}
    needed = {
        name: [d for d in found[name] if any(a.head != "exp" for a in d.atoms) or len(d.terms) > 1] for name in found
    }
    names = sorted(found, key=lambda name: (bool(needed[name]), _spread(goal.poly, name), name))
    delay = 2 * (has_compound_powers(goal.poly) and len(by_exponential(goal.poly)) == 2)
    for rank, name in enumerate(names[:6]):
        for index, divisor in enumerate(needed[name]):
            yield from _isolating(goal, name, divisor, delay + (rank + index > 0))
        yield from anchored(name, delay + (rank > 1 or bool(needed[name])), goal)
        for divisor in (divisor for divisor in found[name] if divisor not in needed[name]):
            yield from _isolating(goal, name, divisor, delay + 1)


def as_written(goal: Goal) -> Iterator[Move]:
    """Differentiate before denominators are cleared, where that removes the hardest atoms as they stand."""
    poly = goal.poly
    if any(exponent < 0 and atom.names for monomial in poly.terms for atom, exponent in monomial):
        for name in sorted(poly.names):
            hard = hardest_atoms(poly, name)
            holders = [monomial for monomial in poly.terms if any(atom in hard for atom, _ in monomial)]
            if holders and all(sum(name in a.names for a, _ in m) == 1 for m in holders) and len(poly.names) <= 2:
                yield from anchored(name, 0, goal)
            elif has_compound_powers(poly) and len(by_exponential(poly)) > 2:
                yield from anchored(name, 2, goal)


def at_bounds(goal: Goal) -> Iterator[Move]:
    """Where a hypothesis bounds a variable by a formula and the goal is worst there, little is lost by going there."""
    for name in sorted(goal.poly.names):
        for fact, _, side in goal.region.limits_on(name):
            is_formula = len(fact.poly.names) > 1 and is_transcendental(fact.poly)
            if is_formula and (slope := slope_of(goal, name)) and seen_signs(slope, goal.region) == side:
                moves = _from_anchor(name, edges(goal, name, side)[0], 0, goal, side)
                yield from (replace(move, free=True) for move in moves)


def _spread(poly: Poly, name: str) -> int:
    return sum(name in atom.names for atom, _ in poly.powers)
