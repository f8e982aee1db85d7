"""Distributions as immutable values. Parameters are terms, so a model is a distribution with free symbols."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from proofs_check.terms import App, Num, Relation, Term, Var, lift, substitute, variables
from symcons.distributions.families import FAMILIES
from symcons.notation.reading import INFINITY, as_relations, as_term
from symcons.notation.text import show
from symcons.notation.typesetting import Math, latex
from symcons.results.base import Result
from symcons.results.blocks import Block, Paragraph

_read = cache(as_term)


class Distribution(Result):
    """A probability law, or a model when it has free symbols."""

    @property
    @abstractmethod
    def symbols(self) -> set[str]:
        """The names of the free symbols."""

    @property
    def constraints(self) -> list[Relation]:
        """What the parameters must satisfy."""
        return []

    @property
    def integers(self) -> list[Term]:
        """The parameters that must be integers."""
        return []

    @abstractmethod
    def at(self, values: Mapping[str, Term]) -> "Distribution":
        """The law with terms in place of some symbols. The constraints are not checked again."""

    @abstractmethod
    def math(self) -> Math:
        """The law's name, whose text `distribution` reads back."""

    def blocks(self) -> list[Block]:
        return [Paragraph(self.math())]

    def to_json(self) -> dict[str, Any]:
        return {"distribution": self.math().text}


class Scalar(Distribution):
    """A law with one formula for its density from `low` to `high`: on the integers if `discrete`, else on the reals."""

    variable: str
    density: Term
    low: Term
    high: Term
    discrete: bool
    normalised: bool

    def density_at(self, x: Term) -> Term:
        return substitute(self.density, {self.variable: x})


@dataclass(frozen=True, repr=False)
class Named(Scalar):
    """A member of a built-in family."""

    family: str
    parameters: Mapping[str, Term] = field(hash=False)

    def _filled(self, text: str) -> Term:
        return substitute(_read(text), {**self.parameters, "x": Var(self.variable)})

    @cached_property
    def variable(self) -> str:  # type: ignore[override]
        return fresh("x", self.symbols)

    @cached_property
    def density(self) -> Term:  # type: ignore[override]
        return self._filled(FAMILIES[self.family].density)

    @cached_property
    def low(self) -> Term:  # type: ignore[override]
        return self._filled(FAMILIES[self.family].low)

    @cached_property
    def high(self) -> Term:  # type: ignore[override]
        return self._filled(FAMILIES[self.family].high)

    @cached_property
    def discrete(self) -> bool:  # type: ignore[override]
        return FAMILIES[self.family].discrete

    @cached_property
    def normalised(self) -> bool:  # type: ignore[override]
        return FAMILIES[self.family].normalised

    @property
    def integers(self) -> list[Term]:
        return [self.parameters[name] for name in FAMILIES[self.family].integers.split()]

    @property
    def symbols(self) -> set[str]:
        return variables(*self.parameters.values())

    @property
    def constraints(self) -> list[Relation]:
        return [
            _plain(Relation(substitute(left, self.parameters), op, substitute(right, self.parameters)))
            for left, op, right in family_constraints(self.family)
        ]

    def at(self, values: Mapping[str, Term]) -> "Named":
        return Named(self.family, {name: substitute(term, values) for name, term in self.parameters.items()})

    def math(self) -> Math:
        unnamed = FAMILIES[self.family].positional
        texts = [f"{name}={show(term)}" for name, term in self.parameters.items()]
        typeset = [
            rf"\text{{{name}}} = " * (place >= unnamed) + latex(term, script=True)
            for place, (name, term) in enumerate(self.parameters.items())
        ]
        return Math(f"{self.family}({', '.join(texts)})", rf"\mathrm{{{self.family}}}({', '.join(typeset)})")


@dataclass(frozen=True, repr=False)
class Typed(Scalar):
    """A user's `Density` or `Mass`, which need not integrate to one."""

    density: Term
    variable: str
    low: Term
    high: Term
    discrete: bool
    normalised: bool = False

    @property
    def symbols(self) -> set[str]:
        return variables(self.density, self.low, self.high) - {self.variable}

    @property
    def constraints(self) -> list[Relation]:
        return [Relation(self.low, "<=" if self.discrete else "<", self.high)]

    @property
    def integers(self) -> list[Term]:
        return [end for end in (self.low, self.high) if self.discrete and end not in (INFINITY, -INFINITY)]

    def at(self, values: Mapping[str, Term]) -> "Typed":
        variable = fresh(self.variable, variables(*values.values()) | self.symbols)
        filling = {**values, self.variable: Var(variable)}
        density, low, high = (substitute(term, filling) for term in (self.density, self.low, self.high))
        return Typed(density, variable, low, high, self.discrete, self.normalised)

    def math(self) -> Math:
        x, low, high = Var(self.variable), self.low, self.high
        arguments = ", ".join(map(show, (self.density, x, low, high)))
        span = rf"{latex(low)}, \dots, {latex(high)}" if self.discrete else f"{latex(low)}, {latex(high)}"
        typeset = rf"p({latex(x)}) \propto {latex(self.density)} \text{{ on }} " + (
            rf"\{{{span}\}}" if self.discrete else f"({span})"
        )
        return Math(f"{'Mass' if self.discrete else 'Density'}({arguments})", typeset)


@dataclass(frozen=True, repr=False)
class PointMass(Distribution):
    point: Term

    @property
    def symbols(self) -> set[str]:
        return variables(self.point)

    def at(self, values: Mapping[str, Term]) -> "PointMass":
        return PointMass(substitute(self.point, values))

    def math(self) -> Math:
        return Math(f"PointMass({show(self.point)})", rf"\delta_{{{latex(self.point, script=True)}}}")


@dataclass(frozen=True, repr=False)
class Mixture(Distribution):
    """The weights sum to one. Each part counts as normalised."""

    weights: tuple[Term, ...]
    parts: tuple[Distribution, ...]

    @property
    def symbols(self) -> set[str]:
        return variables(*self.weights).union(*(part.symbols for part in self.parts))

    @property
    def constraints(self) -> list[Relation]:
        nonnegative = [Relation(weight, ">=", _read("0")) for weight in self.weights]
        return nonnegative + [constraint for part in self.parts for constraint in part.constraints]

    @property
    def integers(self) -> list[Term]:
        return [term for part in self.parts for term in part.integers]

    def at(self, values: Mapping[str, Term]) -> "Mixture":
        return Mixture(tuple(substitute(w, values) for w in self.weights), tuple(p.at(values) for p in self.parts))

    def math(self) -> Math:
        parts = [part.math() for part in self.parts]
        text = f"Mixture([{', '.join(map(show, self.weights))}], [{', '.join(part.text for part in parts)}])"
        return Math(text, " + ".join(rf"{latex(w, 2)}\,{part.latex}" for w, part in zip(self.weights, parts)))


class Categorical(Mixture):
    """The law on 0, 1, ..., k - 1 with the given probabilities, which are its `weights`."""

    def __init__(self, probs: Sequence[Term]) -> None:
        super().__init__(tuple(probs), tuple(PointMass(lift(place)) for place in range(len(probs))))

    def at(self, values: Mapping[str, Term]) -> "Categorical":
        return Categorical([substitute(weight, values) for weight in self.weights])

    def math(self) -> Math:
        probs = App("Tuple", self.weights)
        return Math(f"Categorical(probs={show(probs)})", rf"\mathrm{{Categorical}}{latex(probs)}")


def _plain(constraint: Relation) -> Relation:
    """s > 0 for 1/s > 0 or sqrt(s) > 0, which is how a scale or a variance enters."""
    match constraint:
        case Relation(App("sqrt", (inner,)) | App("/", (Num(1), inner)), ">", Num(0) as zero):
            return Relation(inner, ">", zero)
    return constraint


def fresh(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "x"
    return name


@cache
def family_constraints(family: str) -> list[Relation]:
    return [link for text in FAMILIES[family].constraints.split(",") for link in as_relations(text)]
