"""Terms: expression trees that never simplify by themselves, so `x/x` keeps its hole at 0."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple


class Term:
    """A real expression. The operators only build trees."""

    __slots__ = ()

    def __add__(self, other: Operand) -> Term:
        return App("+", (self, lift(other)))

    def __radd__(self, other: Operand) -> Term:
        return lift(other) + self

    def __neg__(self) -> Term:
        return App("neg", (self,))

    def __sub__(self, other: Operand) -> Term:
        return self + -lift(other)

    def __rsub__(self, other: Operand) -> Term:
        return lift(other) - self

    def __mul__(self, other: Operand) -> Term:
        return App("*", (self, lift(other)))

    def __rmul__(self, other: Operand) -> Term:
        return lift(other) * self

    def __truediv__(self, other: Operand) -> Term:
        return App("/", (self, lift(other)))

    def __rtruediv__(self, other: Operand) -> Term:
        return lift(other) / self

    def __pow__(self, other: Operand) -> Term:
        return App("**", (self, lift(other)))

    def __rpow__(self, other: Operand) -> Term:
        return lift(other) ** self


Operand = Term | int | Fraction


@dataclass(frozen=True, slots=True)
class Num(Term):
    """An exact rational. `literal` is how it was typed, and serves for display alone."""

    value: Fraction
    literal: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Var(Term):
    name: str


@dataclass(frozen=True, slots=True)
class App(Term):
    """`+` and `*` take two or more arguments, `/` and `**` two, `neg` one. Other heads name functions and constants."""

    head: str
    args: tuple[Term, ...] = ()
    depth: int = field(init=False, compare=False, repr=False)
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((a.depth for a in self.args if isinstance(a, App)), default=0))
        object.__setattr__(self, "_hash", hash((self.head, self.args)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[str, tuple[Term, ...]]]:
        return App, (self.head, self.args)  # the hash of a string differs between processes


class Relation(NamedTuple):
    """`op` is one of `<`, `<=`, `>`, `>=`, `==` and `!=`."""

    left: Term
    op: str
    right: Term


def lift(value: Operand) -> Term:
    return value if isinstance(value, Term) else Num(Fraction(value))


def call(name: str, *args: Operand) -> Term:
    return App(name, tuple(map(lift, args)))


def subterms(term: Term) -> Iterator[Term]:
    """Every subterm, arguments before the term that holds them."""
    if isinstance(term, App):
        for arg in term.args:
            yield from subterms(arg)
    yield term


def variables(*terms: Term) -> set[str]:
    return {part.name for term in terms for part in subterms(term) if isinstance(part, Var)}


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace variables, all at once."""
    if isinstance(term, App):
        return App(term.head, tuple(substitute(arg, values) for arg in term.args))
    return values.get(term.name, term) if isinstance(term, Var) else term
