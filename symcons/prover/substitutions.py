"""Changes of variable."""

import itertools
from collections.abc import Iterator
from functools import partial

from proofs_check.factoring import factor
from proofs_check.polynomials import Poly, variable
from proofs_check.regions import Goal
from proofs_check.scopes import Scope
from proofs_check.signs import NONZERO
from symcons.prover.moves import Move, declining
from symcons.prover.writing import written


def fresh_name(goal: Goal) -> str:
    taken = goal.region.names | goal.region.integers | goal.poly.names
    return next(name for k in itertools.count() for letter in "tuvw" if (name := letter + str(k or "")) not in taken)


def _eliminating(name: str, value: Poly, goal: Goal) -> Iterator[Move]:
    yield Move("eliminate", {"name": name, "value": written(value)}, final=True)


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
            if len(goal.poly.terms) > 40 or not _is_invariant(goal, name, value):
                continue
            changed = scope.rebuilt(goal.poly, {name: inverse})
            left = {n for base, _ in factor(changed)[1] if len(base.terms) > 1 for n in base.names}
            if len(left) < len(goal.poly.names):
                arguments = {"name": new, "value": written(value)}
                yield Move("define", arguments, then=partial(_eliminating, name, inverse))


def _is_invariant(goal: Goal, name: str, value: Poly) -> bool:
    """A quick test: brackets and logarithms that hold the variable must not rule the change out by their names."""
    return all(
        value.names <= atom.names
        or name not in atom.names
        or (atom.head in ("var", "log", "exp") and len(value.terms) == 1)
        or atom.head in ("var", "exp")
        for atom in goal.poly.atoms
    )
