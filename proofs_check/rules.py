"""The rules of proof. Each takes a goal, and lists in its scope the premises from which the goal follows.

In the docstrings f is the goal's polynomial. A term that a rule is handed is read in the scope, so that its
being defined becomes a premise too.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, NewType

from flint import fmpq, fmpq_poly

from proofs_check.asymptotics import limit
from proofs_check.budget import insist, spend
from proofs_check.derivatives import derivative, require_smooth
from proofs_check.factoring import factor, vanishes
from proofs_check.polynomials import NOUGHT, ONE, Atom, Exponent, Poly, single, total, variable
from proofs_check.regions import Fact, Goal, Region, power_signs, region
from proofs_check.scopes import Scope
from proofs_check.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    SIGNS,
    ZERO,
    Signs,
    plus,
    sign_of,
    times,
    within,
)
from proofs_check.subdivision import subdivide
from proofs_check.terms import Relation, Term, subterms, variables

Op = NewType("Op", str)  # a relation to zero, such as ">="
Name = NewType("Name", str)  # of a variable


class End(NamedTuple):
    """A value of a variable, or infinity for None. A positive `order` takes the limit there, by series that long."""

    point: Term | None
    order: int


RULES: dict[str, Callable[..., None]] = {}


def rule(function: Callable[..., None]) -> Callable[..., None]:
    RULES[function.__name__] = function
    return function


def _conclude(signs: Signs, goal: Goal) -> None:
    insist(within(signs, goal.signs), "the signs do not give the goal")


def _continue_with(fact: Fact, goal: Goal, scope: Scope) -> None:
    branch = scope.over(scope.region.assuming(*fact))
    poly = branch.settle(goal.poly, {})
    branch.claim(poly, goal.signs)


def state(scope: Scope, claim: list[Relation], given: list[Relation]) -> None:
    """The premises of a statement: where the hypotheses hold, the claim is defined and each of its links is true."""
    for hypothesis in sorted(given, key=lambda link: len([*subterms(link.left), *subterms(link.right)])):
        scope.suppose(hypothesis)
    scope.settle(NOUGHT, {})
    for fact in [scope.fact(link) for link in claim]:
        scope.claim(*fact)


@rule
def evident(goal: Goal, scope: Scope) -> None:
    """Interval arithmetic, the signs of the factors, or a single fact give the sign."""
    insist(goal.is_evident, "a sign is not evident")


@rule
def have(goal: Goal, scope: Scope, fact: Relation) -> None:
    """Prove a fact, then use it."""
    lemma = scope.fact(fact)
    scope.claim(*lemma)
    _continue_with(lemma, goal, scope)


@rule
def cases(goal: Goal, scope: Scope, term: Term, ops: list[Op]) -> None:
    """The goal holds in each case `term op 0`, and the cases cover every sign that the term can have."""
    poly = scope.read(term)
    left = scope.region.signs(poly)
    for op in ops:
        left &= ~SIGNS[op]
        _continue_with(Fact(poly, SIGNS[op]), goal, scope)
    insist(not left, "a case is missing")


@rule
def contradiction(goal: Goal, scope: Scope, index: int) -> None:
    """Any goal holds on an empty region: one where the other facts give the opposite of the fact at `index`."""
    insist(index < len(goal.region.facts), "there is no such fact")
    fact = goal.region.facts[index]
    scope.over(goal.region.without(fact)).claim(fact.poly, ANY ^ fact.signs)


@rule
def factors(goal: Goal, scope: Scope, ops: list[Op | None]) -> None:
    """The sign of a product is the product of the signs. A factor with no op has whatever sign is evident."""
    scale, parts = factor(goal.poly)
    insist(len(ops) == len(parts), "there is not one sign for each factor")
    signs = sign_of(scale)
    for (base, exponent), op in zip(parts, ops):
        if op:
            scope.claim(base, SIGNS[op])
        signs = times(signs, power_signs(SIGNS[op] if op else goal.region.signs(base), exponent))
    _conclude(signs, goal)


@rule
def combination(goal: Goal, scope: Scope, products: list[list[Relation]]) -> None:
    """f is identically a sum of products, and the factors have signs that make it have the goal's."""
    facts = [[scope.fact(relation) for relation in product] for product in products]
    terms = (math.prod((fact.poly for fact in product), start=ONE) for product in facts)
    insist(vanishes(goal.poly - total(terms)), "the combination is not equal to the goal")
    signs = ZERO
    for product in facts:
        term = POSITIVE
        for fact in product:
            term = times(term, fact.signs)
            if not scope.region.shows(*fact):
                scope.claim(*fact)
        signs = plus(signs, term)
    _conclude(signs, goal)


@rule
def increasing(goal: Goal, scope: Scope, left: Term, function: str, power: int) -> None:
    """With f = A - B, where A is `left`: g(A) - g(B) has the sign of f when g is strictly increasing.

    g is exp, log, or a positive `power` on the nonnegative numbers.
    """
    sides = [a := scope.read(left), a - goal.poly]
    if function == "power":
        insist(power > 0, "the power is not positive")
        for side in sides:
            scope.require(side, NONNEGATIVE)
        a, b = (scope.root(side, power) for side in sides)
    else:
        insist(function in ("exp", "log"), "the function is not known to increase")
        a, b = (scope.call(function, side) for side in sides)
    scope.claim(a - b, goal.signs)


@rule
def angles(goal: Goal, scope: Scope, parts: int) -> None:
    """The addition theorem: cos u + i sin u is the product of the same for the summands of u.

    A term c m of an angle is taken as a sum of terms m / `parts`, if there are few of them.
    """
    insist(parts > 0, "an angle cannot have no parts")

    def expanded(atom: Atom) -> Poly:
        cos, sin = ONE, NOUGHT
        for monomial, coefficient in atom.args[0].terms.items():
            count = int(abs(coefficient.p)) * parts // int(coefficient.q)
            count = count if 0 < count <= 24 else 1
            c, s = (scope.call(head, single(monomial) * (coefficient / count)) for head in ("cos", "sin"))
            for _ in range(count):
                cos, sin = cos * c - sin * s, sin * c + cos * s
        return sin if atom.head == "sin" else cos

    def power(atom: Atom, exponent: Exponent) -> Poly:
        is_wave = atom.head in ("sin", "cos") and exponent in range(1, 13)
        return expanded(atom) ** int(exponent) if is_wave else single(((atom, exponent),))

    terms = (math.prod([power(*p) for p in monomial], start=ONE) * c for monomial, c in goal.poly.terms.items())
    scope.claim(total(terms), goal.signs)


@rule
def eliminate(goal: Goal, scope: Scope, name: Name, value: Term) -> None:
    """A variable that equals a term throughout the region may be replaced by it."""
    poly = scope.read(value)
    scope.require(variable(name) - poly, ZERO)
    rest = scope.settle(goal.poly, {name: poly})
    scope.claim(rest, goal.signs)


@rule
def define(goal: Goal, scope: Scope, name: Name, value: Term) -> None:
    """A variable that nothing mentions may be given a value."""
    poly = scope.read(value)
    taken = scope.region.names | scope.region.integers | goal.poly.names | poly.names
    insist(name not in taken, "the variable is not new")
    scope.know(variable(name) - poly, ZERO)
    scope.claim(goal.poly, goal.signs)


@rule
def instance(
    goal: Goal, scope: Scope, claim: Relation, given: list[Relation], names: list[Name], values: list[Term]
) -> None:
    """Prove a statement about real variables, then use it at values that meet its hypotheses."""
    used = variables(*(side for link in (claim, *given) for side in (link.left, link.right)))
    insist(len(names) == len(values) and used <= set(names), "a variable of the statement has no value")
    state(scope.over(region()), [claim], given)
    at: dict[str, Poly] = {name: scope.read(value) for name, value in zip(names, values)}
    for hypothesis in given:
        scope.require(*scope.fact(hypothesis, at))
    _continue_with(scope.fact(claim, at), goal, scope)


def _at_end(goal: Goal, scope: Scope, name: str, end: End, side: Signs) -> tuple[Poly | None, Poly, Region]:
    """The end, the value or limit of f there, and the region of the other variables.

    The variable's difference from the end is required to have the signs `side`. At a limit it is not zero.
    """
    insist(side in (POSITIVE, NEGATIVE) or (side in (NONNEGATIVE, NONPOSITIVE) and not end.order), "not a side")
    insist(end.order <= 6 and (end.point is not None or end.order), "infinity takes a limit, of order 1 to 6")
    point = None
    if end.point is not None:
        insist(name not in variables(end.point), "an end depends on its own variable")
        point = scope.read(end.point)
        scope.require(variable(name) - point, side)
    others = scope.over(scope.region.forgetting(name))
    if point is None or end.order:
        value = limit(goal.poly, name, point, 1 if side == POSITIVE else -1, end.order, others)
    else:
        value = others.rebuilt(goal.poly, {name: point})
    return point, value, others.region


def _towards(start: Region, others: Region, name: str, side: Signs, offset: int = 0) -> Region:
    """`others`, with the limits on the variable that survive its moving down (for a positive `side`) or up.

    With no `offset` it does move. Otherwise it is `offset` from a place that it moves to or stays at.
    """
    for fact, slope, direction in start.limits_on(name):
        if not direction & side:
            others = others.assuming(fact.poly + slope * offset, fact.signs if offset else POSITIVE)
    return others


@rule
def monotone(goal: Goal, scope: Scope, name: Name, end: End, side: Op, value: Op, slope: Op) -> None:
    """The mean value theorem: f(x) = f(a) + (x - a) f'(u) for some u strictly between a and x.

    `side`, `value` and `slope` give the signs of x - a, f(a) and f'(u). f is defined at both ends and smooth
    between them, so it is continuous. If f has a limit at a in place of a value, the signs combine in the same way.
    """
    insist(SIGNS[slope] != NONZERO, "the slope must keep to one side of zero")
    point, at_end, others = _at_end(goal, scope, name, end, SIGNS[side])
    between = scope.over(_towards(scope.region, others, name, SIGNS[side] & NONZERO))
    if point is not None:
        between.know(variable(name) - point, SIGNS[side] & NONZERO)
    require_smooth(goal.poly, name, between)
    rate = derivative(goal.poly, name, between)
    scope.over(others).claim(at_end, SIGNS[value])
    between.claim(rate, SIGNS[slope])
    _conclude(plus(SIGNS[value], times(SIGNS[side], SIGNS[slope])), goal)


@rule
def concave(goal: Goal, scope: Scope, name: Name, low: End, high: End, weight: Term, strict: bool) -> None:
    """If w f' does not increase for a positive weight w, then f rises and then falls: it is least at an end.

    With `strict`, w f' decreases and the variable is strictly between the ends, so f exceeds its least value.
    """
    insist(goal.signs in (POSITIVE, NONNEGATIVE), "the goal is not a lower bound")
    ends = [
        (_at_end(goal, scope, name, end, side if strict or end.order else side | ZERO), side)
        for end, side in ((low, POSITIVE), (high, NEGATIVE))
    ]
    between = scope.over(ends[1][0][2])
    for (point, _, _), side in ends:
        if point is not None:
            between.know(variable(name) - point, side)
    require_smooth(goal.poly, name, between)
    between.require(scale := between.read(weight), POSITIVE)
    rate = derivative(goal.poly, name, between) * scale
    require_smooth(rate, name, between)
    bend = derivative(rate, name, between)
    for (_, value, others), _ in ends:
        scope.over(others).claim(value, NONNEGATIVE if strict else goal.signs)
    between.claim(bend, NEGATIVE if strict else NONPOSITIVE)


@rule
def induction(goal: Goal, scope: Scope, name: Name, end: End, side: Op, value: Op, step: Op) -> None:
    """f(x) is f(a) plus the changes f(u) - f(u - s) over the whole steps s = 1 or -1 that lead from a to x.

    `side`, `value` and `step` give the signs of x - a, f(a) and each change. Either x - a is an integer, or a is
    infinite and f(a) is the limit. The premise is stated for v = u - s at a finite end, and for u at an infinite one.
    """
    insist(SIGNS[step] != NONZERO and bool(end.order) == (end.point is None), "not a sign, or not an end")
    point, at_end, others = _at_end(goal, scope, name, end, SIGNS[side])
    x, direction = variable(name), SIGNS[side] & NONZERO
    s = 1 if direction == POSITIVE else -1
    if point is None:
        steps = scope.over(others)
        for fact, _, limit_side in scope.region.limits_on(name):
            if not limit_side & direction:
                steps.know(*fact)
        change = steps.rebuilt(goal.poly, {name: x}) - steps.rebuilt(goal.poly, {name: x - s})
    else:
        insist(name in goal.region.integers and goal.region.is_integer(point), "the steps are not whole")
        whole = region(others.integers | {name}).with_facts(others.facts)
        steps = scope.over(_towards(scope.region, whole, name, direction, s))
        steps.know(x - point, direction | ZERO)
        change = steps.rebuilt(goal.poly, {name: x + s}) - steps.rebuilt(goal.poly, {name: x})
    scope.over(others).claim(at_end, SIGNS[value])
    steps.claim(change, SIGNS[step])
    _conclude(plus(SIGNS[value], SIGNS[step] | SIGNS[side] & ZERO), goal)


@rule
def sturm(goal: Goal, scope: Scope) -> None:
    """A polynomial in one atom with no root inside the atom's range has one sign there (Sturm counts roots)."""
    insist(len(goal.poly.atoms) == 1, "the goal is not a polynomial in one atom")
    atom = goal.poly.atoms[0]
    exponents = [monomial[0][1] if monomial else 0 for monomial in goal.poly.terms]
    insist(all(e.denominator == 1 and 0 <= e <= 100 for e in exponents), "the powers are not small whole numbers")
    spend(int(max(exponents)) ** 2 * (1 + goal.poly.bits // 10))
    coefficients = dict(zip(exponents, goal.poly.terms.values()))
    poly = fmpq_poly([coefficients.get(k, 0) for k in range(int(max(exponents)) + 1)])
    low, high, low_open, high_open = goal.region.range(Poly([(((atom, 1),), fmpq(1))]))
    reach = 2 + sum(abs(c) for c in poly.coeffs()) / abs(poly.leading_coefficient())  # beyond every root
    low = -reach - abs(high or 0) if low is None else low
    high = reach + abs(low) if high is None else high
    square_free = poly // poly.gcd(poly.derivative())
    chain = [square_free, square_free.derivative()]
    while chain[-1].degree() > 0:
        rest = (chain[-2] % chain[-1]).numer()
        spend(rest.length() * rest.height_bits() // 10)
        chain.append(fmpq_poly(-rest) / rest.content())

    def changes(point: fmpq) -> int:
        spend(len(chain) ** 2 * point.height_bits() // 10)
        signs = [value > 0 for link in chain if (value := link(point))]
        return sum(a != b for a, b in zip(signs, signs[1:]))

    insist(changes(low) - changes(high) == (low < high and not poly(high)), "there is a root in the range")
    points = [(low + high) / 2] + [low] * (not low_open) + [high] * (not high_open)
    for point in points:
        _conclude(sign_of(poly(point)), goal)


@rule
def subdivision(goal: Goal, scope: Scope, order: int, pieces: int) -> None:
    """On each piece of a bounded region, a Taylor form of this order has the goal's sign."""
    subdivide(goal, order, pieces)
