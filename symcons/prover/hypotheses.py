"""Tactics that bring the hypotheses to bear on a goal."""

import itertools
import math
from collections.abc import Iterator

from proofs_check.factoring import cancelled
from proofs_check.polynomials import NOUGHT, Poly, rational, variable
from proofs_check.regions import Fact, Goal
from proofs_check.scopes import Scope
from proofs_check.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from symcons.prover.algebra import related_facts
from symcons.prover.lines import simplest_between
from symcons.prover.moves import Move, combine, declining, have, likely_sign, size, split
from symcons.prover.programming import linear_combinations
from symcons.prover.samples import looks_false, measured, sample, seen_signs
from symcons.prover.sides import by_exponential
from symcons.prover.solving import roots
from symcons.prover.writing import written


def _ties(goal: Goal) -> list[Fact]:
    """The related facts that say more than a bound on one variable."""
    facts = [fact for fact in related_facts(goal) if fact.signs != NONZERO and not _has_bars(fact.poly)]
    return [fact for fact in facts if not (atom := fact.poly.core[1].atom) or atom.head != "var"]


def _has_bars(poly: Poly) -> bool:
    """Such a fact has been restated without them by now."""
    return any(atom.head == "Abs" for atom in poly.atoms)


def _is_needed(fact: Fact, goal: Goal) -> bool:
    """Whether the goal seems to fail without the fact."""
    return looks_false(goal._replace(region=goal.region.without(fact)))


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
            weight = goal.region.signs(ratio) if fact.signs == ZERO else NONNEGATIVE
            if goal.signs == fact.signs == POSITIVE and goal.region.shows(ratio, POSITIVE):
                yield combine([Fact(ratio, POSITIVE), fact], [Fact(left, NONNEGATIVE)])
            elif weight != ANY:
                yield combine([Fact(ratio, weight), fact], [Fact(left, goal.signs)])


def multipliers(goal: Goal) -> Iterator[Move]:
    """Subtract a constant multiple of a constraint, such that the rest seems to hold without the constraint."""
    for fact in [fact for fact in _ties(goal)[:4] if _is_needed(fact, goal)]:
        wider = goal.region.without(fact)
        spots = sample(wider, goal.region.names | goal.poly.names)
        pairs = [(measured(goal.poly, spot)[0], measured(fact.poly, spot)[0]) for spot in spots]
        low = max((f / g for f, g in pairs if g < -1e-9), default=0)
        high = min((f / g for f, g in pairs if g > 1e-9), default=math.inf)
        if 0 < low < high and fact.signs != ZERO:
            weight = rational(simplest_between(low * 1.001, max(low * 1.001, high * 0.999)))
            yield combine([Fact(fact.poly * weight, fact.signs)], [Fact(goal.poly - fact.poly * weight, goal.signs)])


def _logarithm(fact: Fact, goal: Goal, cost: int) -> Iterator[Move]:
    """A fact that compares two products, as one that is linear in logarithms."""
    groups, scope = by_exponential(fact.poly), Scope(goal.region)
    if len(groups) == 1 and any(atom.head == "log" for atom in goal.poly.atoms):
        groups = [Poly([term]) for term in fact.poly.terms.items()]
    if len(groups) == 2:
        high, low = groups if goal.region.shows(groups[0], POSITIVE) else groups[::-1]
        left = scope.call("log", high)
        gap = left - scope.call("log", -low)
        if not scope.premises and set(gap.atoms) & set(goal.poly.atoms) and not goal.region.shows(gap, fact.signs):
            back = Move("increasing", {"left": written(left), "function": "exp", "power": 0}, free=True)
            yield have(gap, fact.signs, cost=cost, free=not cost, hints={gap: back})


def _solutions(fact: Fact, goal: Goal, cost: int) -> Iterator[Move]:
    """The fact as a limit on a variable. That is one of two cases, of which the other contradicts the fact."""
    region = goal.region
    for name in sorted(fact.poly.names & (goal.poly.names or fact.poly.names)):
        is_limit = any(limit == fact for limit, _, _ in region.limits_on(name))
        for root in roots(fact.poly, name, region) if not is_limit and len(fact.poly.terms) <= 4 else ():
            gap = variable(name) - root
            if (sign := likely_sign(gap, region)) and not region.shows(gap, signs := sign | fact.signs & ZERO):
                yield split(gap, region, (signs, ANY ^ signs), cost=cost, free=not root.names)


def restatements(goal: Goal) -> Iterator[Move]:
    for fact, restated in itertools.product(_ties(goal), (_logarithm, _solutions)):
        with declining():
            yield from restated(fact, goal, 0 if len(fact.poly.names) == 1 or _is_needed(fact, goal) else 3)


def contraposition(goal: Goal) -> Iterator[Move]:
    """Suppose that the goal fails, and contradict a hypothesis."""
    if facts := [fact for fact in _ties(goal) if len(fact.poly.terms) > 2 or size(fact.poly) > 6]:
        cost = 3 if any(_is_needed(fact, goal) for fact in facts) else 7
        yield split(goal.poly, goal.region, (goal.signs, ANY ^ goal.signs), cost=cost, then=emptiness)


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
