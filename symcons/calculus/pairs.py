"""Two laws side by side: the integrals from which every divergence is made, in closed form and by quadrature."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from flint import arb
from sympy import Add, And, Eq, Or, Piecewise, S, log

from symcons.calculus.algebra.definedness import logarithm_of_total
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator, Integrand
from symcons.calculus.kernels.engine import added
from symcons.calculus.kernels.record import record
from symcons.calculus.kernels.terms import linear_form
from symcons.calculus.measures import Cell, cells, integral
from symcons.calculus.question import Question
from symcons.calculus.scores import mean_on
from symcons.distributions.laws import Categorical, Distribution
from symcons.notation.symbolic import to_sympy

Law = TypeVar("Law", bound=Distribution)


@dataclass(frozen=True)
class Pair(ABC, Generic[Law]):
    p: Law
    q: Law
    question: Question

    @abstractmethod
    def kl(self, facts: Facts) -> Expr: ...

    @abstractmethod
    def kl_variance(self, facts: Facts) -> Expr: ...

    @abstractmethod
    def affinity(self, order: Expr, facts: Facts) -> Expr:
        """The integral of p^order q^(1 - order)."""

    def renyi(self, order: Expr, facts: Facts) -> Expr:
        affinity = self.affinity(order, facts)
        return (
            S.Infinity
            if affinity in (0, S.Infinity)
            else tidy(logarithm_of_total(affinity, facts) / (order - 1), facts)
        )

    def coordinates(self, estimator: Estimator) -> list[tuple[Distribution, Distribution]]:
        """Laws of numbers that are independent under both p and q, and together carry all of the difference."""
        return [(self.p, self.q)]

    def _totals(self, estimator: Estimator, *integrands: Integrand) -> list[list[arb]]:
        pairs = [(estimator.parts(p), estimator.parts(q)) for p, q in self.coordinates(estimator)]
        return [[estimator.total(f, *laws) for f in integrands] for laws in pairs]

    def estimated_kl(self, estimator: Estimator) -> arb:
        return sum(total for (total,) in self._totals(estimator, _information))

    def estimated_kl_variance(self, estimator: Estimator) -> arb:
        moments = self._totals(estimator, _information, lambda x, p, q: p * math.prod([(p / q).log()] * 2))
        return sum(square - mean * mean for mean, square in moments)

    def estimated_affinity(self, estimator: Estimator, order: arb) -> arb:
        def mixed(x: arb, p: arb, q: arb) -> arb:
            return arb(0) if order < 1 and q.contains(0) else p**order * q ** (1 - order)

        return math.prod(total for (total,) in self._totals(estimator, mixed))


def _information(x: arb, p: arb, q: arb) -> arb:
    return p * (p / q).log()


class ScalarPair(Pair[Distribution]):
    def cells(self, facts: Facts) -> list[Cell]:
        return list(cells(self.question.pieces(self.p, facts), self.question.pieces(self.q, facts)))

    def _shared(self, facts: Facts) -> list[Cell] | None:
        """None when p has mass where q has none."""
        found = self.cells(facts)
        if any(cell.q == 0 and not cell.is_empty for cell in found):
            record(facts).append("p has mass where q has none")
            return None
        return [cell for cell in found if cell.q != 0]

    def kl(self, facts: Facts) -> Expr:
        if (shared := self._shared(facts)) is None:
            return S.Infinity
        law = self.question.pieces(self.p, facts)
        return tidy(added(mean_on(cell, log(cell.p) - log(cell.q), law) for cell in shared), facts)

    def kl_variance(self, facts: Facts) -> Expr:
        if (shared := self._shared(facts)) is None:
            return S.Infinity
        ratios = [log(cell.p) - log(cell.q) for cell in shared]
        if len(shared) == 1 and facts.symbols:  # a constant adds nothing but length
            ratios = [Add(*[c * s for s, c in linear_form(ratios[0], shared[0].span).items() if s != 1])]
        second = added([integral(cell.p, ratio**2, cell.span) for cell, ratio in zip(shared, ratios)])
        if second.is_infinite:
            return second
        first = added([integral(cell.p, ratio, cell.span) for cell, ratio in zip(shared, ratios)])
        return tidy(second - first**2, facts)

    def affinity(self, order: Expr, facts: Facts) -> Expr:
        if facts.sign(order - 1) > 0:
            if (shared := self._shared(facts)) is None:
                return S.Infinity
        else:
            shared = [cell for cell in self.cells(facts) if cell.q != 0 and not cell.is_empty]
        return tidy(
            added([integral(cell.p**order * cell.q ** (1 - order), S.One, cell.span) for cell in shared]), facts
        )


class CategoricalPair(Pair[Categorical]):
    """Each category guards its own zero, since k symbols would otherwise need 3^k cases."""

    def _rows(self, facts: Facts) -> list[tuple[Expr, Expr]]:
        record(facts).append("one term for each category, with 0 log 0 = 0")
        these, those = ([facts.reduced(to_sympy(weight)) for weight in law.weights] for law in (self.p, self.q))
        return [(p, q) for p, q in zip(these, those + [S.Zero] * len(these)) if p != 0]

    def _sum(self, facts: Facts, term: Expr) -> Expr:
        return Add(*[unless_zero(p, term(p, q), facts) for p, q in self._rows(facts)])

    def _if_dominated(self, value: Expr, facts: Facts) -> Expr:
        rows = self._rows(facts)
        dominated = And(*[Or(is_positive(q, facts), Eq(p, 0) if 0 in facts.possible(p) else False) for p, q in rows])
        return Piecewise((value, dominated), (S.Infinity, True))

    def kl(self, facts: Facts) -> Expr:
        return self._if_dominated(self._sum(facts, lambda p, q: p * log(p / q) if q != 0 else S.Zero), facts)

    def kl_variance(self, facts: Facts) -> Expr:
        first, second = (self._sum(facts, lambda p, q, k=k: p * log(p / q) ** k if q != 0 else S.Zero) for k in (1, 2))
        return self._if_dominated(second - first**2, facts)

    def affinity(self, order: Expr, facts: Facts) -> Expr:
        rows = [(p, q) for p, q in self._rows(facts) if q != 0]
        if facts.sign(order - 1) > 0:
            return Add(*[unless_zero(p, p**order * q ** (1 - order), facts) for p, q in rows])
        return Add(*[(p * q) ** order if order == S.Half else p**order * q ** (1 - order) for p, q in rows])

    def renyi(self, order: Expr, facts: Facts) -> Expr:
        value = log(self.affinity(order, facts)) / (order - 1)
        if facts.sign(order - 1) > 0:
            return self._if_dominated(value, facts)
        overlap = Or(*[And(is_positive(p, facts), is_positive(q, facts)) for p, q in self._rows(facts)])
        return Piecewise((value, overlap), (S.Infinity, True))


def is_positive(mass: Expr, facts: Facts) -> Expr:
    return mass > 0 if 0 in facts.possible(mass) else S.true


def unless_zero(mass: Expr, value: Expr, facts: Facts) -> Expr:
    return Piecewise((value, is_positive(mass, facts)), (S.Zero, True))
