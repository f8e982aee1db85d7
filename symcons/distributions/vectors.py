"""Laws of random vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

from proofs_check.terms import App, Relation, Term, lift, substitute, variables
from symcons.distributions.laws import Distribution
from symcons.notation.text import show
from symcons.notation.typesetting import Math, latex

Vector = tuple[Term, ...]
MAX_SYMBOLIC_DIMENSION = 4  # a determinant of symbols has k! terms


def _filled(vector: Vector, values: Mapping[str, Term]) -> Vector:
    return tuple(substitute(term, values) for term in vector)


@dataclass(frozen=True, repr=False)
class Dirichlet(Distribution):
    """The law on probability vectors x with density proportional to the product of x_i^(alpha_i - 1)."""

    alpha: Vector

    @property
    def symbols(self) -> set[str]:
        return variables(*self.alpha)

    @property
    def constraints(self) -> list[Relation]:
        return [Relation(entry, ">", lift(0)) for entry in self.alpha]

    def at(self, values: Mapping[str, Term]) -> "Dirichlet":
        return Dirichlet(_filled(self.alpha, values))

    def math(self) -> Math:
        alpha = App("Tuple", self.alpha)
        return Math(f"Dirichlet(alpha={show(alpha)})", rf"\mathrm{{Dirichlet}}{latex(alpha)}")


@dataclass(frozen=True, repr=False)
class MultivariateNormal(Distribution):
    """`cov` is symmetric and positive definite, and is listed by rows."""

    mean: Vector
    cov: tuple[Vector, ...]

    @property
    def symbols(self) -> set[str]:
        return variables(*self.mean, *(entry for row in self.cov for entry in row))

    @property
    def constraints(self) -> list[Relation]:
        """The leading minors are positive. A matrix of numbers is checked once, when it is read."""
        if not variables(*(entry for row in self.cov for entry in row)):
            return []
        corners = ([row[:size] for row in self.cov[:size]] for size in range(1, len(self.cov) + 1))
        return [Relation(_determinant(corner), ">", lift(0)) for corner in corners]

    def at(self, values: Mapping[str, Term]) -> "MultivariateNormal":
        return MultivariateNormal(_filled(self.mean, values), tuple(_filled(row, values) for row in self.cov))

    def math(self) -> Math:
        mean, cov = App("Tuple", self.mean), App("Matrix", tuple(App("Tuple", row) for row in self.cov))
        return Math(
            f"MultivariateNormal(mean={show(mean)}, cov={show(cov)})",
            rf"\mathrm{{Normal}}\left({latex(mean)}, {latex(cov)}\right)",
        )


def _determinant(rows: list[Vector]) -> Term:
    first, *rest = rows
    if not rest:
        return first[0]
    products = (entry * _determinant([row[:j] + row[j + 1 :] for row in rest]) for j, entry in enumerate(first))
    return App("+", tuple(-product if j % 2 else product for j, product in enumerate(products)))
