"""An integral of numbers that has no closed form, as an atom that a formula can be built around."""

from typing import Any

import sympy
from flint import arb, ctx

from proofs_check.terms import Term, substitute
from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.held import released
from symcons.errors import Undecided
from symcons.notation.symbolic import from_sympy
from symcons.numerics.integrals import integral, series
from symcons.numerics.programs import Within

LEAST_DIGITS, MOST_DIGITS, GUARD_DIGITS = 40, 90, 20


class Enclosed(sympy.AtomicExpr):
    """`definition` is the unevaluated integral or sum. `ball_of` asks for its `ball`."""

    is_commutative = True
    known: tuple[int, arb]  # the most digits asked for so far, and the ball that has them

    def __new__(cls, integrand: Expr, span: Span) -> Any:
        atom = super().__new__(cls)
        atom.integrand, *ends = (released(part, span.facts.held) for part in (integrand, *span.ends))
        atom.definition = (sympy.Sum if span.discrete else sympy.Integral)(defined(atom.integrand), (span.x, *ends))
        atom.known = 0, arb("nan")
        return atom

    def _hashable_content(self) -> tuple[Expr]:
        return (self.definition,)

    def _sympystr(self, printer: Any) -> str:
        return printer.doprint(self.definition)

    def ball(self) -> arb:
        """Enclosed to about the working precision. The limit ends the search for digits in a value that is zero."""
        return self.to(min(max(int(ctx.prec / 3.33) - 10, LEAST_DIGITS), MOST_DIGITS))

    def to(self, digits: int) -> arb:
        if digits > self.known[0]:
            x, low, high = self.definition.args[1]
            enclose = series if isinstance(self.definition, sympy.Sum) else integral
            self.known = digits, enclose(self._term(digits), x.name, from_sympy(low), from_sympy(high), digits).ball
        return self.known[1]

    def _term(self, digits: int) -> Term:
        """The integrand, with a narrower ball for each constant in it that is itself enclosed."""
        names = {inner: sympy.Symbol(f"#{place}") for place, inner in enumerate(self.integrand.atoms(Enclosed))}
        balls = {name.name: Within(inner.to(digits + GUARD_DIGITS)) for inner, name in names.items()}
        return substitute(from_sympy(self.integrand.xreplace(names)), balls)


def require_absolute_convergence(integrand: Expr, span: Span) -> None:
    """An expectation does not exist where only the cancelling of waves makes its integral converge."""

    def envelope(factor: Expr) -> Expr:
        base, exponent = factor.as_base_exp()
        if isinstance(base, sympy.sin | sympy.cos) and exponent.is_positive:
            return sympy.S.One
        return (-base) ** exponent if base.is_negative and exponent.has(span.x) else factor

    if all(envelope(part) == part for part in integrand.atoms(sympy.sin, sympy.cos, sympy.Pow)):
        return
    for term in sympy.Add.make_args(sympy.expand_mul(integrand, deep=False)):
        if (bound := sympy.Mul(*map(envelope, sympy.Mul.make_args(term)))) != term:
            try:
                Enclosed(bound, span).to(3)
            except Undecided:
                raise Undecided("the integral was not shown to converge absolutely, so it may not exist") from None


def defined(expr: Expr) -> Expr:
    """With each enclosed atom written as its integral."""
    return expr.xreplace({atom: atom.definition for atom in expr.atoms(Enclosed)})
