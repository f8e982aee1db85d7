"""Tactics that rearrange a goal: equations, cases and factors."""

import math
from collections.abc import Iterator

from proofs_check.factoring import factor
from proofs_check.polynomials import NOUGHT, Poly, variable
from proofs_check.regions import Fact, Goal, Region, power_signs
from proofs_check.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    OPS,
    POSITIVE,
    ZERO,
    Signs,
    flipped,
    sign_of,
    times,
    within,
)
from symcons.prover.moves import THREE_WAYS, Move, combine, have, like, likely_sign, size, split
from symcons.prover.samples import seen_signs
from symcons.prover.solving import roots
from symcons.prover.writing import written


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


def products(goal: Goal) -> Iterator[Move]:
    """A hypothesis on a product gives the sign of one factor, once cases have settled the others."""
    region = goal.region
    for poly, signs in related_facts(goal):
        bases = [base for base, _ in factor(poly)[1] if base.names]
        weak = [base for base in bases if not region.shows(base, NONZERO)]
        open_ones = [base for base in weak if region.signs(base) == ANY]
        if signs == ZERO and len(weak) > 1:
            yield split(weak[0], region, (ZERO, NONZERO), cost=1)
        elif signs in (POSITIVE, NONNEGATIVE) and len(bases) > 1 and all(map(_is_linear, bases)):
            if len(weak) <= 1 and _tells_more(Fact(poly, signs), region):
                yield split(poly, region, (signs,), final=True)  # assumed afresh, with what it now implies
            elif open_ones and (sign := likely_sign(open_ones[0], region)):
                yield split(open_ones[0], region, (sign | ZERO, flipped(sign)), free=True)
            elif len(open_ones) > 1:
                yield split(open_ones[0], region, _telling_cases(open_ones[0], open_ones[1], region), cost=1, free=True)


def _tells_more(fact: Fact, region: Region) -> bool:
    return region.assuming(*fact).facts != region.facts


def _is_linear(poly: Poly) -> bool:
    return len(poly.terms) <= 4 and all(len(monomial) <= 1 for monomial in poly.terms)


def _telling_cases(first: Poly, second: Poly, region: Region) -> tuple[Signs, ...]:
    """Zero needs no case of its own if it can join one that settles the other factor, as for u - v and u + v."""
    for signs in (NONNEGATIVE, NONPOSITIVE):
        if region.assuming(first, signs).signs(second) != ANY:
            return signs, ANY ^ signs
    return THREE_WAYS


def _without_bars(fact: Fact, region: Region) -> list[Fact]:
    """|u| <= v says just that u <= v and -u <= v."""
    for atom in (atom for atom in fact.poly.atoms if atom.head == "Abs" and fact.signs in (POSITIVE, NONNEGATIVE)):
        weight, rest = fact.poly.linear_in(atom)
        if not any(part.unsettled for part in (weight, rest, atom.args[0])) and region.shows(weight, NEGATIVE):
            return [Fact(rest + weight * atom.args[0] * sign, fact.signs) for sign in (1, -1)]
    return []


def unsettled(goal: Goal) -> Iterator[Move]:
    """Cases that remove an absolute value or a power of a base that may vanish, innermost first."""
    halves = {fact: _without_bars(fact, goal.region) for fact in related_facts(goal) if fact.poly.unsettled}
    for half in (half for pair in halves.values() for half in pair):
        if _tells_more(half, goal.region):
            yield have(*half, final=True)
    for poly in (goal.poly, *(fact.poly for fact, pair in halves.items() if not pair)):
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


def holes(goal: Goal) -> Iterator[Move]:
    """A fact `!= 0` of a polynomial that seems to keep one sign says more as a strict inequality."""
    for poly, signs in related_facts(goal):
        is_open = signs == goal.region.signs(poly) == NONZERO and poly.names < goal.poly.names
        if is_open and (sign := likely_sign(poly, goal.region)):
            yield have(poly, sign, final=True)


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
