"""Numbers held as symbols during a derivation.

The result then keeps the textbook's shape, and SymPy never expands gamma(10^6) or 0.3^(10^9) into digits.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from sympy import Function, Rational, Symbol

from proofs_check.terms import Term, Var
from symcons.calculus.algebra.polynomials import Expr
from symcons.distributions.laws import Distribution, Mixture, Named, fresh
from symcons.distributions.vectors import Dirichlet
from symcons.notation.reading import rational

SMALL = 24  # integers and halves up to here stay, since rules for whole exponents need to see them
LARGE = 200  # a number past this is never handed to SymPy
SPELLED_OUT = ("gamma", "loggamma", "polygamma", "beta", "lowergamma", "uppergamma", "expint", "zeta")


def hold(laws: Sequence[Distribution], taken: set[str]) -> tuple[list[Distribution], dict[Expr, Expr]]:
    """The laws with symbols for their awkward parameters, and what each symbol stands for."""
    names: dict[Fraction, str] = {}

    def held(term: Term) -> Term:
        value = rational(term)
        if value is None or (value.denominator <= 2 and abs(value) <= SMALL):
            return term
        return Var(names.setdefault(value, fresh(f"c{len(names)}", taken)))

    def with_held(law: Distribution) -> Distribution:
        if isinstance(law, Named):
            return Named(law.family, {name: held(term) for name, term in law.parameters.items()})
        if isinstance(law, Dirichlet):
            return Dirichlet(tuple(map(held, law.alpha)))
        return Mixture(law.weights, tuple(map(with_held, law.parts))) if type(law) is Mixture else law

    return list(map(with_held, laws)), {Symbol(name): Rational(*v.as_integer_ratio()) for v, name in names.items()}


def released(expr: Expr, held: Mapping[Expr, Expr]) -> Expr:
    """With the numbers back. What SymPy would spell out at great length stays unevaluated."""
    return _released(expr, held)[0] if held else expr


def _released(expr: Expr, held: Mapping[Expr, Expr]) -> tuple[Expr, bool]:
    """The result, and whether it holds a power that any product around it would evaluate."""
    if not expr.args:
        return held.get(expr, expr), False
    args, fragile = zip(*(_released(arg, held) for arg in expr.args))
    large = [arg.is_Rational and abs(arg) > SMALL for arg in args]
    if (any(fragile) and (expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, Function))) or (
        expr.is_Pow and large[1] and args[0].is_number
    ):
        return expr.func(*args, evaluate=False), True
    if type(expr).__name__ in SPELLED_OUT and any(a.is_Rational and (big or a.q > 2) for a, big in zip(args, large)):
        return expr.func(*args, evaluate=False), False
    return expr.func(*args), any(fragile)
