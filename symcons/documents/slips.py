"""Whether a false equation looks like a slip: one small change makes it an identity.

A step that rests on a constraint which the text states in words is seldom so near to one.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations, islice

from proofs_check.terms import App, Num, Relation, Term, Var, call, lift, subterms
from symcons.documents.goals import Goal
from symcons.documents.moments import symbols
from symcons.notation.forms import BINDERS, is_opaque, sides

MOST_CHANGES = 4000
Change = Callable[[Term], Iterable[Term]]


def is_misprint(goal: Goal) -> bool:
    """Whether an inner sign or a factor of 2 mends it. A property of the data would make a term vanish instead."""
    return not goal.is_analytic and _any_holds(goal, _changed_sides(goal.relation, _rescaled))


def is_slip(goal: Goal) -> bool:
    """Whether a forgotten term or factor mends it, or a change to any one sign, number, power or symbol."""
    left, op, right = goal.relation
    unknowns = sorted(symbols(left) | symbols(right), key=repr)

    def miswritten(term: Term) -> Iterator[Term]:
        yield from (*_rescaled(term), 1 / term, term**2, call("sqrt", term), lift(0), lift(1))
        yield from (term + count for count in (1, -1, 2, -2) if isinstance(term, Num | Var))
        yield from (other for other in unknowns if term in unknowns)

    pieces = dict.fromkeys(part for side in sides(goal.relation) for part in subterms(side) if part != side)
    completed = (
        side
        for piece in (lift(2), lift(-1), *pieces, *(x * y for x, y in combinations(unknowns, 2)))
        for side in (right * piece, right / piece, *(right + count * piece for count in (1, -1, 2, -2)))
    )
    wholes = (Relation(left, op, side) for side in chain((1 / right, right**2, call("sqrt", right)), completed))
    return _any_holds(goal, chain(wholes, _changed_sides(goal.relation, miswritten)))


def _any_holds(goal: Goal, relations: Iterable[Relation]) -> bool:
    worlds = goal.failures()[:2]
    return any(all(world.holds(relation) for world in worlds) for relation in islice(relations, MOST_CHANGES))


def _rescaled(term: Term) -> tuple[Term, ...]:
    return -term, 2 * term, term / 2


def _changed_sides(relation: Relation, change: Change) -> Iterator[Relation]:
    left, op, right = relation
    yield from (Relation(left, op, side) for side in _changed_inside(right, change))
    yield from (Relation(side, op, right) for side in _changed_inside(left, change))


def _changed_inside(term: Term, change: Change) -> Iterator[Term]:
    """The term with each of its proper parts changed in turn."""
    if isinstance(term, App) and not is_opaque(term):
        for index, part in enumerate(term.args[:1] if term.head in BINDERS else term.args):
            for changed in chain(change(part), _changed_inside(part, change)):
                yield App(term.head, (*term.args[:index], changed, *term.args[index + 1 :]))
