"""Relations among a step's symbols under which it would hold, although it is no identity."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, cycle, islice, permutations, product

from flint import arb

from proofs_check.terms import App, Relation, Term, Var, call, subterms
from symcons.documents.claims import Claim
from symcons.documents.definitions import unfolded, variants
from symcons.documents.goals import Goal
from symcons.documents.moments import OUTCOMES, symbols
from symcons.documents.worlds import POSITIVE_STYLES, Key, World
from symcons.notation.forms import BINDERS, MOMENTS, free_variables, heads, is_call, is_opaque, parts, sides, stem

SECANT_STEPS = 30
MOST_USUAL_TIES = 400
PARAMETER = re.compile(r"([mnpq]|alpha|beta|theta|kappa|lambda|mu|nu|rho|sigma|tau)(hat|_[0-9n])*$")


def usual_tie(goal: Goal) -> Relation | None:
    """One of the constraints that authors leave to words, such as q = 1 - p, if it mends the step."""
    worlds = [World("unit", seed, goal.integers) for seed in range(2)]
    names = sorted(free_variables(*sides(goal.relation)) - {OUTCOMES.name})
    kept = _sums(goal.relation.left) & _sums(goal.relation.right)  # who knows that a + b = 1 does not keep a + b
    for symbol, value in islice(_usual_ties([*map(Var, names)]), MOST_USUAL_TIES):
        tie = Relation(symbol, "==", value)
        outcomes = (world.holds(goal.relation, {symbol.name: world.sides(tie)[1]}) for world in worlds)
        if symbols(symbol + value) not in kept and all(outcomes):
            return tie
    return None


def _sums(term: Term) -> set[frozenset[Term]]:
    return {frozenset(part.args) for part in subterms(term) if isinstance(part, App) and part.head == "+"}


def _usual_ties(unknowns: list[Var]) -> Iterator[tuple[Var, Term]]:
    """Complements, rates and means, precisions, sines and cosines; then totals. Not x = y, which mends many a slip."""
    for x, y in combinations(unknowns, 2):
        yield from ((y, value) for value in (1 - x, 1 / x, call("sqrt", 1 - x**2)))
    for x, y in permutations(unknowns, 2):
        yield y, 1 / x**2
    for z in unknowns:
        for x, y in combinations([other for other in unknowns if other != z], 2):
            yield from ((z, value) for value in (x + y, 1 - x - y, call("sqrt", x**2 + y**2)))


def two_values(goal: Goal) -> tuple[int, int] | None:
    """The values of an indicator or of a sign, if the step holds when one symbol takes either."""
    for world in goal.failures()[:1]:
        names = dict.fromkeys(name for name, indices in world.chosen if indices or not PARAMETER.match(name))
        for name, pair in product(names, ((0, 1), (-1, 1))):
            keys = [key for key in world.chosen if key[0] == name]  # data take the two values in turn
            points = (dict(zip(keys, map(Fraction, cycle(values)))) for values in (pair, pair[::-1]))
            if all(world.moved(point).holds(goal.relation) for point in points):
                return pair
    return None


def stated_ties(goal: Goal, claim: Claim) -> Iterator[str]:
    """Where the text has equations from which the step may follow."""
    equations = [e for e in (*claim.later, *claim.earlier) if symbols(e.right)]
    for relation, used in variants(goal.stated, equations):
        if any(Goal(relation, goal.setting).holds(style) for style in ("unit", "large")):
            yield used[0].origin
    own = {stem(symbol) for side in sides(goal.stated) for symbol in symbols(side)}
    for equation in (*claim.earlier, *claim.later):
        tie, _ = unfolded(Relation(equation.left, "==", equation.right), goal.setting.definitions)
        names = {stem(symbol) for side in sides(tie) for symbol in symbols(side)}
        calls = {part.head for part in parts(tie) if is_call(part) or part.head in MOMENTS}
        is_value = isinstance(equation.left, Var) or (is_opaque(equation.left) and not is_call(equation.left))
        is_among = names and names <= own and calls <= heads(*sides(goal.stated))
        if is_among and not is_value and _may_mend(Goal(tie, goal.setting), goal):
            yield equation.origin


def _may_mend(tie: Goal, goal: Goal) -> bool:
    """False when the tie holds anyway, or when the step fails at points that meet it."""
    if tie.holds("unit"):
        return False
    if not (tie.is_scalar and goal.is_scalar) or any(map(is_call, parts(tie.relation))):
        shared = {part for part in parts(tie.stated) if part.head in BINDERS} & {*parts(goal.stated)}
        return bool(shared) or any(map(is_opaque, parts(tie.relation))) or (tie.is_scalar and not goal.is_scalar)
    starts = [world for world, _ in map(tie.sample, POSITIVE_STYLES[:3]) if world]
    solved = [root for world in starts for key in list(world.chosen) if (root := _solved(world, key, tie.relation))]
    return not solved or any(_is_close(world, goal.relation) for world in solved)


def _is_close(world: World, relation: Relation) -> bool:
    left, right = world.sides(relation)
    return bool(abs(left - right) < 1e-20 * (1 + abs(left)))


def _solved(world: World, key: Key, equation: Relation) -> World | None:
    """The secant method, in one symbol."""
    points = [world.chosen[key], world.chosen[key] * Fraction(9, 8)]
    for _ in range(SECANT_STEPS):
        before, last = (arb.__sub__(*world.moved({key: x}).sides(equation)) for x in points[-2:])
        if abs(last) < 1e-40 and abs(points[-1]) < 1e6:
            return world.moved({key: points[-1]})
        share = last / (last - before)
        if not abs(share) < 1e12:
            return None
        points.append((points[-1] - Fraction(float(share)) * (points[-1] - points[-2])).limit_denominator(10**60))
    return None
