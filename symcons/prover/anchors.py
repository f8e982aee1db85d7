"""Where an argument by derivatives can start, and what the goal is worth there."""

import math
from functools import lru_cache

from flint import arb, fmpq

from proofs_check.asymptotics import limit
from proofs_check.balls import precision
from proofs_check.bounds import Balls
from proofs_check.budget import InvalidCertificate
from proofs_check.derivatives import derivative
from proofs_check.factoring import cancelled, factor, raised
from proofs_check.polynomials import NOUGHT, ONE, Atom, Poly, constant, single, variable
from proofs_check.regions import Goal
from proofs_check.rules import End
from proofs_check.scopes import Scope
from proofs_check.signs import POSITIVE, ZERO, Signs
from symcons.prover.moves import declining, size
from symcons.prover.samples import NOISE, looks_false, margin, spots_of
from symcons.prover.sides import has_compound_powers
from symcons.prover.solving import collected
from symcons.prover.writing import written


def slope_of(goal: Goal, name: str) -> Poly | None:
    try:
        return derivative(goal.poly, name, Scope(goal.region))
    except InvalidCertificate:
        return None


def edges(goal: Goal, name: str, side: Signs) -> list[Poly | None]:
    """The limits below the variable (for a positive side) or above it. None is infinity."""
    scope, x = Scope(goal.region), variable(name)
    limits = [(fact, slope) for fact, slope, direction in goal.region.limits_on(name) if direction == side]
    limits = [(fact, slope) for fact, slope in limits if not fact.poly.unsettled] or limits
    points = [cancelled((x * slope - fact.poly) * scope.root(slope, -1)) for fact, slope in limits]
    tightest = sorted(points, key=lambda point: -sum(goal.region.shows(point - p, side | ZERO) for p in points))
    return [*dict.fromkeys(tightest)] or [None]


def guesses(goal: Goal, name: str) -> list[Poly]:
    """Where tangencies often lie: simple numbers, and small multiples of the other variables and of denominators."""
    others = [variable(other) for other in sorted(goal.poly.names - {name})]
    brackets = [a.args[0] for a in goal.poly.atoms if a.head == "group" and name not in a.names and a.names][:2]
    multiples = [bracket * k for bracket in brackets for k in (1, -1, 2, -2)]
    reflections = [centre - other for other in others for centre in (NOUGHT, ONE)]
    return [NOUGHT, ONE, *others, constant(fmpq(1, 2)), *reflections, *multiples]


@lru_cache(maxsize=100)
def value_at(goal: Goal, name: str, point: Poly | None, side: Signs) -> tuple[End, Poly] | None:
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


def rises_from(goal: Goal, name: str, slope: Poly, point: Poly) -> bool:
    """Whether the goal's polynomial seems to grow with the distance from the point."""
    gap = variable(name) - point
    if not gap.names <= goal.region.names | goal.poly.names:
        return False
    for spot in spots_of(goal):
        away, rate = margin(gap, spot), margin(slope, spot)
        if away != away or (abs(away) > 1e-6 and math.copysign(1, away) * rate < -NOISE):
            return False
    return True


def hardest_atoms(poly: Poly, name: str) -> list[Atom]:
    """Those that differentiating makes simpler: special functions, or else logarithms and, beside waves, x itself."""
    moving = [atom for atom in poly.atoms if name in atom.names]
    waves = any(atom.head in ("exp", "sin", "cos") and name in atom.names for atom, _ in poly.powers)
    special = [atom for atom in moving if atom.head not in ("var", "group", "exp", "sin", "cos", "log")]
    logs = [atom for atom in moving if atom.head == "log"]
    beside = any(atom.head in ("exp", "sin", "cos") for atom in moving) or (waves and not logs)
    return special or logs + [atom for atom in moving if atom == name and beside]


def divisors(poly: Poly, name: str) -> list[Poly]:
    """Coefficients of transcendental atoms. After division by one, differentiating removes its atom."""
    found, parts = [], collected(poly, name)
    for atom in hardest_atoms(poly, name):
        top = max(dict(monomial).get(atom, 0) for monomial in poly.terms)
        found.append(poly.linear_in(atom, top)[0])
        found += [Poly(term for term in poly.terms.items() if atom not in dict(term[0]))] * (top > 1)
    if any(atom.head == "exp" and name in atom.names for atom in poly.atoms) and len(parts) <= 3:
        found += [single(monomial) for monomial in parts]
    moving = dict.fromkeys(_moving_part(divisor, name) for divisor in found)
    return [d for d in moving if d.names and size(d) < 40 and (len(d.terms) == 1 or not has_compound_powers(d))][:3]


def _moving_part(poly: Poly, name: str) -> Poly:
    """The product of the factors that depend on the variable."""
    return math.prod((raised(base, exponent) for base, exponent in factor(poly)[1] if name in base.names), start=ONE)
