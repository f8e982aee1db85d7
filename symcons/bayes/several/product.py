"""A prior with one law for each parameter. A law that mentions another parameter is conditional on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy
from flint import arb

from proofs_check.terms import variables
from symcons.bayes.projection.domain import check_parameter_space, support
from symcons.bayes.projection.ranges import bounds
from symcons.bayes.projection.support import Piece
from symcons.bayes.projection.weighing import mass_on
from symcons.bayes.report.phrases import joined, symbol
from symcons.distributions.laws import Distribution, Named
from symcons.errors import InputError
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import Math


@dataclass(frozen=True)
class ProductPrior:
    factors: Mapping[str, Distribution]

    @cached_property
    def supports(self) -> dict[str, list[Piece]]:
        free = {name for name, law in self.factors.items() if not law.symbols}
        for name, law in self.factors.items():
            if law.symbols - free:
                raise InputError(
                    f"the prior of {name} needs a number in place of {', '.join(sorted(law.symbols - free))}"
                )
            if law.symbols and not (
                isinstance(law, Named) and law.normalised and not law.discrete and not variables(law.low, law.high)
            ):
                raise InputError(
                    f"a prior of {name} that depends on another parameter must be a built-in density with a fixed range"
                )
        supports = {name: support(law) for name, law in self.factors.items()}
        for law in self.factors.values():
            check_parameter_space(law, supports)
        return supports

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
