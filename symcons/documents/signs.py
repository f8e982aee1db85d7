"""What a step needs of the signs of its terms, in order to be defined or to be rearranged."""

from collections.abc import Iterable, Iterator

from proofs_check.terms import App, Num, Relation, Term, lift
from symcons.notation.forms import factors, joined, parts
from symcons.notation.reading import rational

ZERO = lift(0)
NEEDS_POSITIVE = ("log", "gamma", "loggamma", "digamma", "beta")
ALWAYS_POSITIVE = ("exp", "pi", "E", "cosh")


def _is_whole(term: Term) -> bool:
    return (value := rational(term)) is not None and value.denominator == 1


def is_positive(term: Term, positive: Iterable[Term] = ()) -> bool:
    """Whether it is so at a glance, given terms that are."""
    match term:
        case Num(value):
            return value > 0
        case _ if term in positive:
            return True
        case App("**", (base, _)):
            return is_positive(base, positive)
        case App("+" | "*" | "/" | "sqrt" | "gamma" | "beta" | "factorial", args):
            return all(is_positive(arg, positive) for arg in args)
    return isinstance(term, App) and term.head in ALWAYS_POSITIVE


def sign_sensitive(relation: Relation) -> list[Term]:
    """The terms on whose sign the truth of an identity may turn."""
    roots = [part.args[0] for part in parts(relation) if part.head == "**" and not _is_whole(part.args[1])]
    takers = (*NEEDS_POSITIVE, "sqrt", "Abs", "factorial", "binomial")
    return roots + [arg for part in parts(relation) if part.head in takers for arg in part.args]


def splittable(relation: Relation) -> list[Term]:
    """The factors that must be positive for every logarithm, root, power and product to be split over them."""
    wholes = [
        part.args[0]
        for part in parts(relation)
        if part.head in ("log", "sqrt", "Product") or (part.head == "**" and not _is_whole(part.args[1]))
    ]
    return list(dict.fromkeys(leaf for whole in wholes for leaf in _leaves(whole) if not is_positive(leaf)))


def _leaves(term: Term) -> Iterator[Term]:
    if isinstance(term, App) and term.head in ("*", "/", "sqrt", "**", "Product"):
        for arg in term.args if term.head in ("*", "/") else term.args[:1]:
            yield from _leaves(arg)
    else:
        yield term


def domain(relation: Relation) -> list[Relation]:
    """Conditions under which both sides are defined, the simplest first."""
    conditions = dict.fromkeys(condition for part in parts(relation) for condition in _domain(part))
    return sorted(conditions, key=lambda condition: (condition.op == "!=", getattr(condition.left, "depth", 0)))


def _domain(part: App) -> Iterator[Relation]:
    match part:
        case App("/", (_, bottom)):
            yield from _nonzero(bottom)
        case App("**", (base, exponent)) if not _is_whole(exponent):
            yield from _signed(base, ">")
        case App("**", (base, exponent)) if (rational(exponent) or 0) < 0:
            yield from _nonzero(base)
        case App("sqrt" | "factorial", (argument,)):
            yield from _signed(argument, ">=")
        case App("binomial", (top, bottom)):
            yield from (Relation(bottom, ">=", ZERO), Relation(top, ">=", bottom))
        case App(head, args) if head in NEEDS_POSITIVE:
            for argument in args:
                yield from _signed(argument, ">")


def _nonzero(term: Term) -> Iterator[Relation]:
    match term:
        case App("*" | "/" | "neg" | "sqrt" | "Abs", args):
            for arg in args:
                yield from _nonzero(arg)
        case App("**", (base, _)):
            yield from _nonzero(base)
        case App("exp" | "gamma" | "beta" | "factorial" | "binomial"):
            return
        case _:
            yield Relation(term, "!=", ZERO)


def _signed(term: Term, op: str) -> Iterator[Relation]:
    """That the term is positive, without the factors whose sign is known."""
    if isinstance(term, App) and term.head == "/" and is_positive(term.args[1]):
        term = term.args[0]
    unsure = []
    for factor in factors(term):
        match factor:
            case App("**", (base, Num(power))) if power % 2 == 0:
                yield from _nonzero(base) if op == ">" else ()
            case _ if not is_positive(factor):
                unsure.append(factor)
    if unsure:
        yield Relation(joined("*", unsure), op, ZERO)
