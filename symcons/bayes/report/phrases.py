"""Small pieces of prose and notation that the parts of a report share."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from proofs_check.terms import Var
from symcons.bayes.projection.points import Point
from symcons.bayes.sample_size.result import number
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Inline
from symcons.results.prose import Notation

DIGITS = 6
OUTSIDE_MASS = Math("Pi_n(U^c)", r"\Pi_n(U^c)")
Place = Mapping[str, Point]


def prose(*parts: Inline) -> list[Inline]:
    """Our own words, in which backticks mark formulas."""
    return [piece for part in parts for piece in (Notation().prose(part) if isinstance(part, str) else [part])]


def joined(*parts: Math | str) -> Math:
    """One formula. A string is the same in text and in LaTeX."""
    both = [Math(part, part) if isinstance(part, str) else part for part in parts]
    return Math("".join(part.text for part in both), "".join(part.latex for part in both))


def listed(items: Sequence[Inline], last: str = " and ") -> list[Inline]:
    glue = [", "] * (len(items) - 2) + [last]
    return [part for pair in zip(items, [*glue, ""]) for part in pair][:-1]


def symbol(name: str) -> Math:
    return math(Var(name) if name.isidentifier() else name)


def place_math(place: Place) -> Math:
    """`theta = 0.3`, or `(mu, sigma) = (0, 1)`."""

    def side(items: list[Math]) -> Math:
        inner = joined(*[part for item in items for part in (", ", item)][1:])
        return inner if len(items) == 1 else joined("(", inner, ")")

    return joined(side([symbol(name) for name in place]), " = ", side([point.math() for point in place.values()]))


def places_text(places: Sequence[Place]) -> list[Inline]:
    return listed([place_math(place) for place in places])


def neighbourhood(places: Sequence[Place], eps: Mapping[str, Fraction]) -> list[Inline]:
    """The inequalities that define it."""

    def within(name: str, centre: Point) -> Math:
        text, latex = centre.math()
        if centre.exact == 0:
            offset = Math("", "")
        elif centre.exact is not None and centre.exact.is_Add and not text.replace(".", "").lstrip("-").isdigit():
            offset = Math(f" - ({text})", rf" - ({latex})")
        else:
            offset = Math(f" + {text[1:]}", f" + {latex[1:]}") if text[0] == "-" else Math(f" - {text}", f" - {latex}")
        return joined(Math("|", r"\lvert "), symbol(name), offset, Math("|", r"\rvert"), " < ", number(eps[name]))

    boxes = [listed([within(name, place[name]) for name in eps]) for place in places]
    return [part for box in boxes for part in (" or ", *box)][1:]
