"""Changes of variable."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from flint import fmpq

from proofs_check.factoring import factor
from proofs_check.polynomials import NOUGHT, ONE, Poly, from_powers, variable
from proofs_check.regions import Goal, region
from proofs_check.scopes import Scope
from proofs_check.signs import NEGATIVE, NONNEGATIVE, NONZERO
from symcons.prover.moves import Move, Tactic, declining, defer, only, split
from symcons.prover.writing import balanced, compared, of_atom, written


def fresh_name(goal: Goal) -> str:
    taken = goal.region.names | goal.region.integers | goal.poly.names
    return next(name for k in itertools.count() for letter in "tuvw" if (name := letter + str(k or "")) not in taken)


def _changing(new: str, value: Poly, name: str, inverse: Poly, then: Tactic | None = None) -> Move:
    """Define a new variable, and eliminate an old one in its favour."""
    elimination = Move("eliminate", {"name": name, "value": written(inverse)}, final=True, then=then)
    return Move("define", {"name": new, "value": written(value)}, then=partial(only, elimination))


def _changes(goal: Goal, t: Poly) -> Iterator[tuple[str, Poly, Poly]]:
    """(x, t in terms of x, x in terms of t): ratios, products, differences and sums of two variables."""
    scope = Scope(goal.region)
    for name, other in itertools.permutations(sorted(goal.poly.names), 2):
        x, y = variable(name), variable(other)
        if goal.region.shows(y, NONZERO) and (name < other or not goal.region.shows(x, NONZERO)):
            yield name, x * scope.root(y, -1), t * y
            yield name, x * y, t * scope.root(y, -1)
        if name < other:
            yield name, x - y, t + y
            yield name, x + y, t - y


def fewer_variables(goal: Goal) -> Iterator[Move]:
    """A new variable for a combination of two, where the goal's sign depends on them through it alone."""
    new = fresh_name(goal)
    for name, value, inverse in _changes(goal, variable(new)) if 2 <= len(goal.poly.names) <= 4 else ():
        with declining():
            scope = Scope(goal.region)
            scope.granted = True
            if len(goal.poly.terms) > 40 or not _may_merge(goal.poly, name, value):
                continue
            changed = scope.rebuilt(goal.poly, {name: inverse})
            if len(_essential(changed)) < len(_essential(goal.poly)):
                yield _changing(new, value, name, inverse)


def differences(goal: Goal) -> Iterator[Move]:
    """Where a function is applied to x - y, move both variables together: x becomes y plus a new variable."""
    args = [atom.args[-1] for atom in goal.poly.atoms if atom.head in ("log", "loggamma")]
    new = fresh_name(goal)
    for name, other in itertools.permutations(sorted(goal.poly.names), 2):
        gap = variable(name) - variable(other)
        if any(not (arg - gap).names for arg in args):
            yield replace(_changing(new, gap, name, variable(new) + variable(other)), cost=2)


def _essential(poly: Poly) -> set[str]:
    return {name for base, _ in factor(poly)[1] if len(base.terms) > 1 for name in base.names}


def whole_steps(goal: Goal) -> Iterator[Move]:
    """Rescale a variable so that a step of 1 moves each argument of a gamma function by a whole number."""
    args = [atom.args[-1] for atom, _ in goal.poly.powers if atom.head in ("loggamma", "polygamma")]
    for name in goal.poly.names if len(goal.poly.names) == 1 else ():
        x, new = variable(name), fresh_name(goal)
        if (parts := math.lcm(*(int(arg.linear_in(x.atoms[0])[0].offset.q) for arg in args))) > 1:
            yield _changing(new, x * fmpq(1, parts), name, variable(new) * parts)


def _may_merge(poly: Poly, name: str, value: Poly) -> bool:
    """A quick test: an atom that holds the variable holds the other too, unless it is one that the change splits."""
    slope, rest = poly.linear_in(variable(name).atoms[0])
    if slope.is_rational and name not in rest.names and len(value.terms) > 1:
        return False  # where the goal is linear, the change would only burden the hypotheses
    splitting = ("var", "exp", "log") if len(value.terms) == 1 else ("var", "exp")
    return all(name not in atom.names or value.names <= atom.names or atom.head in splitting for atom in poly.atoms)


def abstractions(goal: Goal) -> Iterator[Move]:
    """A polynomial in one atom, as a statement about a variable. Beside a cosine, sin^2 counts as 1 - cos^2."""
    moving = [atom for atom in goal.poly.atoms if atom.names]
    is_pair = [atom.head for atom in moving] == ["cos", "sin"] and moving[0].args == moving[1].args
    if not (is_pair or (len(moving) == 1 < len(goal.poly.atoms) and moving[0].head not in ("var", "exp", "group"))):
        return
    u, general = variable(name := fresh_name(goal)), NOUGHT
    for monomial, coefficient in goal.poly.terms.items():
        powers = dict(monomial)
        sines = powers.pop(moving[1], 0) if is_pair else 0
        if sines % 2 or sines < 0:
            return
        rest = from_powers((u.atoms[0] if atom == moving[0] else atom, e) for atom, e in powers.items())
        general += rest * (ONE - u**2) ** int(sines // 2) * coefficient
    yield _generalised(goal, general, {name: of_atom(moving[0])})


def even_powers(goal: Goal) -> Iterator[Move]:
    """A polynomial in the squares of its variables, as a statement about nonnegative ones."""
    powers = goal.poly.powers
    is_even = all(atom.head == "var" and exponent % 2 == 0 for atom, exponent in powers)
    if is_even and len(goal.poly.names) > 1 and any(exponent > 2 for _, exponent in powers):
        halved = Poly((tuple((atom, e // 2) for atom, e in m), c) for m, c in goal.poly.terms.items())
        yield _generalised(goal, halved, {name: variable(name) ** 2 for name in sorted(goal.poly.names)})


def _generalised(goal: Goal, general: Poly, values: dict[str, Poly]) -> Move:
    """The goal as an instance of a statement whose variables keep only the ranges of their values."""
    facts = region((), tuple((variable(name), goal.region.range(value)) for name, value in values.items())).facts
    arguments = {"claim": compared(general, goal.signs), "given": [balanced(*fact) for fact in facts]}
    return Move("instance", arguments | {"names": list(values), "values": [*map(written, values.values())]}, free=True)


def orderings(goal: Goal) -> Iterator[Move]:
    """For a symmetric polynomial in nonnegative variables: write each as the next smaller one plus a rest."""
    names = sorted(goal.poly.names)
    if goal.poly.atoms == tuple(names) and 2 <= len(names) <= 3 and len(goal.poly.terms) <= 60:
        x, y = map(variable, names[:2])
        if goal.region.shows(x, NONNEGATIVE) and goal.poly == Scope(goal.region).rebuilt(
            goal.poly, dict(zip(names, (y, x)))
        ):
            yield defer(partial(_in_order, names), cost=2)


def _in_order(names: list[str], goal: Goal) -> Iterator[Move]:
    gaps = {pair: variable(pair[0]) - variable(pair[1]) for pair in itertools.permutations(names, 2)}
    for gap in gaps.values():
        if goal.region.signs(gap) & NONZERO == NONZERO:
            yield split(gap, goal.region, (NONNEGATIVE, NEGATIVE), then=partial(_in_order, names))
            return
    below = {name: sum(goal.region.shows(gaps[name, o], NONNEGATIVE) for o in names if o != name) for name in names}
    top, *rest = sorted(names, key=lambda name: -below[name])
    new, onward = fresh_name(goal), partial(_in_order, rest) if len(rest) > 1 else None
    yield _changing(new, gaps[top, rest[0]], top, variable(rest[0]) + variable(new), onward)
