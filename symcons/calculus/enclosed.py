"""An integral of numbers that has no closed form, as an atom that a formula can be built around."""

from typing import Any

import sympy
from flint import arb, ctx

from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.held import released
from symcons.errors import Undecided
from symcons.notation.symbolic import from_sympy
from symcons.numerics.integrals import integral, series

LEAST_DIGITS, MOST_DIGITS = 40, 200


class Enclosed(sympy.AtomicExpr):
    """`definition` is the unevaluated integral or sum. `ball_of` asks for its `ball`."""

    is_commutative = True
    known: tuple[int, arb]  # the most digits asked for so far, and the ball that has them

    def __new__(cls, integrand: Expr, span: Span) -> Any:
        atom = super().__new__(cls)
        body, low, high = (released(part, span.facts.held) for part in (integrand, *span.ends))
        atom.definition = (sympy.Sum if span.discrete else sympy.Integral)(body, (span.x, low, high))
        atom.known = 0, arb("nan")
        return atom

    def _hashable_content(self) -> tuple[Expr]:
        return (self.definition,)

    def _sympystr(self, printer: Any) -> str:
        return printer.doprint(self.definition)

    def ball(self) -> arb:
        """Enclosed to about the working precision."""
        digits = max(int(ctx.prec / 3.33) - 10, LEAST_DIGITS)
        if digits > MOST_DIGITS:
            raise Undecided(f"the value cancels to more than {MOST_DIGITS} digits")
        if digits > self.known[0]:
            integrand, (x, low, high) = self.definition.args
            enclose = series if isinstance(self.definition, sympy.Sum) else integral
            self.known = digits, enclose(from_sympy(integrand), x.name, from_sympy(low), from_sympy(high), digits).ball
        return self.known[1]
