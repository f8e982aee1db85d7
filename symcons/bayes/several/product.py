"""A prior with one law for each parameter. A law that mentions another parameter is conditional on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy
from flint import arb

from proofs_check.terms import variables
from symcons.bayes.projection.domain import check_parameter_space, support
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.signs import probes
from symcons.bayes.projection.support import Piece
from symcons.bayes.projection.weighing import mass_on
from symcons.bayes.report.phrases import joined, symbol
from symcons.distributions.laws import Distribution, Named
from symcons.errors import InputError
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import Math


@dataclass(frozen=True)
class ProductPrior:
    factors: Mapping[str, Distribution]

    @cached_property
    def numeric(self) -> dict[str, Distribution]:
        """Each factor as a law of numbers, with its own support: a conditional one at a value of its condition."""
        free = {name: law for name, law in self.factors.items() if not law.symbols}
        values = {name: as_term(next(probes(support(law)[0])).exact) for name, law in free.items()}
        for name, law in self.factors.items():
            if unknown := law.symbols - set(free):
                raise InputError(f"the prior of {name} needs a number in place of {', '.join(sorted(unknown))}")
            if law.symbols and not _has_fixed_range(law):
                raise InputError(f"a conditional prior of {name} must be a built-in density with a fixed range")
            check_parameter_space(law, {other: free[other] for other in law.symbols})
        return {name: law.at(values) for name, law in self.factors.items()}

    @cached_property
    def supports(self) -> dict[str, list[Piece]]:
        return {name: support(law) for name, law in self.numeric.items()}

    def mass(self, box: Mapping[str, Piece]) -> arb:
        """A lower bound. A conditional factor counts with its least density on the box."""
        total = arb(1)
        for name, law in self.factors.items():
            if isinstance(law, Named) and law.symbols:
                sides = {sympy.Symbol(key): piece.range for key, piece in box.items()} | {
                    sympy.Symbol(law.variable): box[name].range
                }
                total *= bounds(to_sympy(law.density), sides).low * (box[name].high.ball - box[name].low.ball)
            else:
                total *= mass_on(law, [box[name]], 6)
        return total

    def math(self) -> Math:
        parts = [
            (Math("; ", r",\ "), symbol(name), Math(" ~ ", r" \sim "), law.math()) for name, law in self.factors.items()
        ]
        return joined(*[part for factor in parts for part in factor][1:])


def _has_fixed_range(law: Distribution) -> bool:
    return isinstance(law, Named) and law.normalised and not law.discrete and not variables(law.low, law.high)
