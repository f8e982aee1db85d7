"""Whether a false equation looks like a slip: one small change makes it an identity.

A step that rests on a constraint which the text states in words is seldom so near to one.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, combinations, islice, repeat

from proofs_check.terms import App, Num, Relation, Term, Var, call, lift, subterms
from symcons.documents.goals import Goal
from symcons.documents.moments import symbols
from symcons.notation.forms import BINDERS, free_variables, is_opaque, joined, replace, sides

MOST_CHANGES = 6000
MOST_SWAPPED = 4
Change = Callable[[Term], Iterable[Term]]


def is_misprint(goal: Goal) -> bool:
    """Whether an inner sign or a factor of 2 mends it. A property of the data would make a term vanish instead."""
    return not goal.is_analytic and _is_mended(goal, partial(_in_one_place, _rescaled))


def is_slip(goal: Goal) -> bool:
    """Whether a forgotten term or factor mends it, or a change to one sign, number, power or symbol."""
    unknowns = sorted(set().union(*map(symbols, sides(goal.relation))), key=repr)
    miswritten = partial(_miswritten, unknowns)
    inner = (part for side in sides(goal.relation) for part in subterms(side) if part != side)
    pieces = dict.fromkeys([*inner, *(x * y for x, y in combinations(unknowns, 2))])

    def completed(side: Term) -> Iterator[Term]:
        for piece in pieces:
            yield from (side * piece, side + piece, side - piece, side + 2 * piece, side - 2 * piece)

    changes = partial(_in_one_place, miswritten), partial(_throughout, miswritten), completed
    return any(_is_mended(goal, change) for change in changes)


def _is_mended(goal: Goal, change: Change) -> bool:
    left, op, right = goal.relation
    worlds = goal.failures()[:2]
    pairs = islice(chain(zip(repeat(left), change(right)), zip(change(left), repeat(right))), MOST_CHANGES)
    return any(all(world.holds(Relation(first, op, second)) for world in worlds) for first, second in pairs)


def _rescaled(term: Term) -> tuple[Term, ...]:
    return -term, 2 * term, term / 2


def _miswritten(unknowns: list[Term], term: Term) -> Iterator[Term]:
    yield from (*_rescaled(term), 1 / term, term**2, call("sqrt", term), lift(0), lift(1))
    if isinstance(term, Num | Var) or term in unknowns:
        yield from (term + count for count in (1, -1, 2, -2))
        yield from (changed for other in unknowns for changed in (other, term * other))
    if getattr(term, "head", "") == "+":
        yield from (changed for other in unknowns for changed in (term + other, term - other))
    if len(names := sorted(free_variables(term))) <= MOST_SWAPPED:
        yield from (replace(term, {x: Var(y), y: Var(x)}) for x, y in combinations(names, 2))
    match term:
        case App(head, (App("+", terms), *rest)) if head in ("**", "sqrt", "log", "exp"):  # as if it were linear
            signed = [(-1, t.args[0]) if isinstance(t, App) and t.head == "neg" else (1, t) for t in terms]
            yield joined("+", [sign * App(head, (size, *rest)) for sign, size in signed])


def _operands(term: Term) -> tuple[Term, ...]:
    if not isinstance(term, App) or is_opaque(term):
        return ()
    return term.args[:1] if term.head in BINDERS else term.args


def _in_one_place(change: Change, term: Term) -> Iterator[Term]:
    """The term with each of its proper parts changed in turn."""
    for index, part in enumerate(_operands(term)):
        assert isinstance(term, App)
        for changed in chain(change(part), _in_one_place(change, part)):
            yield App(term.head, (*term.args[:index], changed, *term.args[index + 1 :]))


def _throughout(change: Change, term: Term) -> Iterator[Term]:
    """The term changed as a whole, or with one of its symbols changed wherever it stands."""
    yield from (changed for changed in change(term) if symbols(changed) >= symbols(term))
    for name in sorted(free_variables(term)):
        yield from (replace(term, {name: changed}) for changed in change(Var(name)) if Var(name) in symbols(changed))
