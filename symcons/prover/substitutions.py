"""Changes of variable."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

from flint import fmpq

from proofs_check.factoring import factor
from proofs_check.polynomials import Poly, from_powers, total, variable
from proofs_check.regions import Goal, region
from proofs_check.scopes import Scope
from proofs_check.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO
from symcons.prover.moves import Move, declining, split
from symcons.prover.writing import balanced, compared, of_atom, written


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
            if len(_essential(changed)) < len(_essential(goal.poly)):
                arguments = {"name": new, "value": written(value)}
                yield Move("define", arguments, then=partial(_eliminating, name, inverse))


def _essential(poly: Poly) -> set[str]:
    return {name for base, _ in factor(poly)[1] if len(base.terms) > 1 for name in base.names}


def whole_steps(goal: Goal) -> Iterator[Move]:
    """Rescale a variable so that a step of 1 moves each argument of a gamma function by a whole number."""
    args = [atom.args[-1] for atom, _ in goal.poly.powers if atom.head in ("loggamma", "polygamma")]
    for name in goal.poly.names if len(goal.poly.names) == 1 else ():
        x, new = variable(name), fresh_name(goal)
        if (parts := math.lcm(*(int(arg.linear_in(x.atoms[0])[0].offset.q) for arg in args))) > 1:
            eliminating = partial(_eliminating, name, variable(new) * parts)
            yield Move("define", {"name": new, "value": written(x * fmpq(1, parts))}, then=eliminating)


def _is_invariant(goal: Goal, name: str, value: Poly) -> bool:
    """A quick test: brackets and logarithms that hold the variable must not rule the change out by their names."""
    return all(
        value.names <= atom.names
        or name not in atom.names
        or (atom.head in ("var", "log", "exp") and len(value.terms) == 1)
        or atom.head in ("var", "exp")
        for atom in goal.poly.atoms
    )


def abstractions(goal: Goal) -> Iterator[Move]:
    """A polynomial in one atom, with irrational coefficients or parameters, as a statement about a variable."""
    for atom in goal.poly.atoms:
        others = [other for other in goal.poly.atoms if other != atom]
        if atom.names and atom.head not in ("var", "exp", "group") and not any(atom.names & o.names for o in others):
            if any(other.names for other in others) or not others:
                continue
            u = variable(name := fresh_name(goal))
            powers = {m: [(u.atoms[0] if a == atom else a, e) for a, e in m] for m in goal.poly.terms}
            general = total(from_powers(powers[m]) * c for m, c in goal.poly.terms.items())
            facts = region((), ((u, goal.region.range(of_atom(atom))),)).facts
            arguments = {"claim": compared(general, goal.signs), "given": [balanced(*fact) for fact in facts]}
            yield Move("instance", arguments | {"names": [name], "values": [written(of_atom(atom))]}, free=True)


def orderings(goal: Goal) -> Iterator[Move]:
    """For a polynomial in nonnegative variables: order two of them, and write the larger as the smaller plus a rest."""
    names = sorted(goal.poly.names)
    if goal.poly.atoms != tuple(names) or not 2 <= len(names) <= 4 or len(goal.poly.terms) > 60:
        return
    for name, other in itertools.combinations(names, 2):
        x, y = variable(name), variable(other)
        swapped = Scope(goal.region).rebuilt(goal.poly, {name: y, other: x})
        if swapped == goal.poly and goal.region.shows(x, NONNEGATIVE) and goal.region.signs(x - y) == ANY:
            yield split(x - y, goal.region, (NONNEGATIVE, NEGATIVE), cost=3, free=True, then=_shifts)
            return


def _shifts(goal: Goal) -> Iterator[Move]:
    for name, other in itertools.permutations(sorted(goal.poly.names), 2):
        if goal.region.shows(gap := variable(name) - variable(other), NONNEGATIVE):
            new = fresh_name(goal)
            eliminating = partial(_eliminating, name, variable(other) + variable(new))
            yield Move("define", {"name": new, "value": written(gap)}, then=eliminating)
