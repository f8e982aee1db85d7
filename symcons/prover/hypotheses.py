"""Tactics that bring the hypotheses to bear on a goal."""

import math
from collections.abc import Iterator
from contextlib import suppress

from proofs_check.budget import InvalidCertificate
from proofs_check.factoring import cancelled, factor
from proofs_check.polynomials import NOUGHT, Poly, rational, variable
from proofs_check.regions import Fact, Goal
from proofs_check.scopes import Scope
from proofs_check.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from symcons.prover.algebra import related_facts
from symcons.prover.lines import simplest_between
from symcons.prover.moves import Move, combine, have, likely_sign, size, split
from symcons.prover.programming import linear_combinations
from symcons.prover.samples import looks_false, measured, sample, seen_signs
from symcons.prover.sides import by_exponential
from symcons.prover.solving import roots


def _ties(goal: Goal) -> list[Fact]:
    """The related facts that say more than a bound on one variable."""
    facts = [fact for fact in related_facts(goal) if fact.signs != NONZERO]
    return [fact for fact in facts if not (atom := fact.poly.core[1].atom) or atom.head != "var"]


def _constraints(goal: Goal) -> list[Fact]:
    """The ties that do not seem to follow from the other facts."""
    return [fact for fact in _ties(goal) if seen_signs(fact.poly, goal.region.without(fact)) & ~fact.signs]


def cancellations(goal: Goal) -> Iterator[Move]:
    """goal = ratio * fact + rest, where the ratio is nonnegative and the rest has lost an atom."""
    seen = set()
    for fact in _ties(goal):
        for power in sorted({power for monomial in fact.poly.terms for power in monomial if power[0].names}):
            (top, rest), (bottom, others) = goal.poly.linear_in(*power), fact.poly.linear_in(*power)
            if not top or power[0] in others.atoms or not goal.region.shows(bottom, NONZERO):
                continue
            ratio = cancelled(top * Scope(goal.region).root(bottom, -1))
            if (fact, ratio) in seen or (fact.signs != ZERO and likely_sign(ratio, goal.region) != POSITIVE):
                continue
            seen.add((fact, ratio))
            left = cancelled(rest - ratio * others)
            if looks_false(Goal(goal.region, left, goal.signs)):
                continue
            cost = 0
            weight = [Fact(ratio, NONNEGATIVE)] if fact.signs != ZERO else [Fact(top, ANY), Fact(bottom, ANY)]
            if fact.signs == ZERO:
                weight = [Fact(ratio, goal.region.signs(ratio))] if goal.region.signs(ratio) != ANY else []
            if goal.signs == fact.signs == POSITIVE and goal.region.shows(ratio, POSITIVE):
                yield combine([Fact(ratio, POSITIVE), fact], [Fact(left, NONNEGATIVE)], cost=cost)
            elif weight:
                yield combine([*weight, fact], [Fact(left, goal.signs)], cost=cost)


def multipliers(goal: Goal) -> Iterator[Move]:
    """Subtract a constant multiple of a constraint, such that the rest seems to hold without the constraint."""
    for fact in _constraints(goal)[:3]:
        wider = goal.region.without(fact)
        spots = sample(wider, goal.region.names | goal.poly.names)
        pairs = [(measured(goal.poly, spot)[0], measured(fact.poly, spot)[0]) for spot in spots]
        low = max((f / g for f, g in pairs if g < -1e-9), default=0)
        high = min((f / g for f, g in pairs if g > 1e-9), default=math.inf)
        if 0 < low < high and fact.signs != ZERO:
            weight = rational(simplest_between(low * 1.001, max(low * 1.001, high * 0.999)))
            yield combine([Fact(fact.poly * weight, fact.signs)], [Fact(goal.poly - fact.poly * weight, goal.signs)])


def _restatements(fact: Fact, goal: Goal) -> Iterator[Poly]:
    """Polynomials that should have the fact's sign: its logarithm, and its solutions for a variable."""
    region = goal.region
    groups = by_exponential(fact.poly)
    if len(groups) == 1 and len(fact.poly.terms) == 2 and any(atom.head == "log" for atom in goal.poly.atoms):
        groups = [Poly([term]) for term in fact.poly.terms.items()]
    if len(groups) == 2:
        high, low = groups if region.shows(groups[0], POSITIVE) else groups[::-1]
        with suppress(InvalidCertificate):
            scope = Scope(region)
            logarithm = scope.call("log", high) - scope.call("log", -low)
            if not scope.premises and (goal.poly.is_rational or set(logarithm.atoms) & set(goal.poly.atoms)):
                yield logarithm
    for name in sorted(fact.poly.names & (goal.poly.names or fact.poly.names)):
        if not any(limit == fact for limit, _, _ in region.limits_on(name)):
            for root in roots(fact.poly, name, region):
                gap = variable(name) - root
                if sign := likely_sign(gap, region):
                    yield gap if sign == POSITIVE else -gap


def restatements(goal: Goal) -> Iterator[Move]:
    """As cases, of which the second contradicts the fact. To bound a variable by a constant is free."""
    for fact in _ties(goal):
        for poly in _restatements(fact, goal) if len(factor(fact.poly)[1]) == 1 or len(fact.poly.terms) <= 3 else ():
            if not goal.region.shows(poly, fact.signs):
                yield split(poly, goal.region, (fact.signs, ANY ^ fact.signs), free=len(poly.names) == 1)


def contraposition(goal: Goal) -> Iterator[Move]:
    """Suppose that the goal fails, and contradict a hypothesis."""
    if any(len(fact.poly.terms) > 2 or size(fact.poly) > 6 for fact in _constraints(goal)):
        yield split(goal.poly, goal.region, (goal.signs, ANY ^ goal.signs), cost=3, then=emptiness)


def emptiness(goal: Goal) -> Iterator[Move]:
    """Where no sample point is found: a combination of the facts that is absurd, or the opposite of one of them.

    If only the weak opposite holds, the fact is an equation.
    """
    for move in linear_combinations(Goal(goal.region, NOUGHT, POSITIVE)):
        yield move if (goal.poly, goal.signs) == (NOUGHT, POSITIVE) else have(NOUGHT, POSITIVE, final=True)
    facts = [fact for fact in goal.region.facts if fact.signs != NONZERO]
    for fact in sorted(facts, key=lambda fact: -size(fact.poly))[:4]:
        seen = seen_signs(fact.poly, goal.region.without(fact))
        if seen and not seen & fact.signs:
            yield Move("contradiction", {"index": goal.region.facts.index(fact)}, free=True)
            if fact.signs == NONNEGATIVE:
                yield split(fact.poly, goal.region, (ZERO, POSITIVE), free=True)
