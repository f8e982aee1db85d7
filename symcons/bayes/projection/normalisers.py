"""The total of a density that is typed without its constant, as a function of the parameters."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import sympy
from flint import ctx

from proofs_check.terms import Var, subterms
from symcons.bayes.attempts import attempt
from symcons.bayes.projection.ranges import WHOLE, Range, bounds
from symcons.bayes.projection.rewriting import rewritten
from symcons.bayes.projection.signs import probes
from symcons.bayes.projection.support import Piece, inside
from symcons.calculus.expectations import closed_integral, closed_sum
from symcons.distributions.laws import Scalar, Typed
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.numerics.integrals import rough_total
from symcons.numerics.tails import Divergent

BITS = 130
OUTSIDE = "the prior has mass outside the parameter space"


def normalising_constant(law: Scalar, spans: Mapping[str, Piece]) -> Any:
    """In plain symbols. Where a closed form is missing, or has a hole, the total is integrated numerically."""
    if law.normalised:
        return sympy.S.One
    if (total := _total_of_even_part(law)) is not None:
        return total
    given = [hypothesis for name, span in spans.items() for hypothesis in inside(name, span)]
    try:
        total = (closed_sum if law.discrete else closed_integral)(
            law.density, Var(law.variable), law.low, law.high, given, timeout=2
        )
    except Undecided:
        if len(law.symbols) != 1:
            raise
        return _numerical(law, None, spans)
    branches = [value for value, _ in total.args] if total.is_Piecewise else [total]
    if any(branch.has(sympy.oo) for branch in branches):
        raise InputError(
            f"{OUTSIDE}: {law} has no finite total" + (f" unless {total.args[0].cond}" if total.is_Piecewise else "")
        )
    if len(branches) == 1:
        is_smooth = not any(total.diff(symbol).has(sympy.Derivative) for symbol in total.free_symbols)
        return total if is_smooth or len(law.symbols) != 1 else _numerical(law, total, spans)
    if len(law.symbols) != 1:
        raise Undecided(f"the total of {law} has several cases")
    has_only_holes = all(isinstance(part, sympy.Ne) for part in sympy.And.make_args(total.args[0].cond))
    return _numerical(law, branches[0] if has_only_holes else None, spans)


def _total_of_even_part(law: Scalar) -> Any:
    """A skewed law may have all its parameters in its odd part, which adds nothing to the total."""
    x, low, high = sympy.Symbol(law.variable), to_sympy(law.low), to_sympy(law.high)
    if not (isinstance(law, Typed) and law.symbols and low == -high):
        return None
    density = to_sympy(law.density)
    even = rewritten(sympy.expand_mul, (density + density.subs(x, -x)) / 2)
    return normalising_constant(replace(law, density=as_term(even)), {}) if even.free_symbols == {x} else None


def _numerical(law: Scalar, closed: Any, spans: Mapping[str, Piece]) -> Any:
    (name,) = law.symbols
    if Var(name) in (*subterms(law.low), *subterms(law.high)):
        raise Undecided(f"the total of {law} has no closed form that was found")
    theta = sympy.Symbol(name)
    for point in islice(probes(spans[name]), 7 * (closed is None)):
        try:
            rough_total(law.density, law.variable, law.low, law.high, {name: point.ball}, 8, law.discrete)
        except Divergent:
            raise InputError(f"{OUTSIDE}: {law} has no finite total at {name} = {point.math().text}") from None
    return _total_function(law, to_sympy(law.density), closed, theta, positive=True)(0 if _is_location(law) else theta)


def _is_location(law: Scalar) -> bool:
    """Whether the parameter only shifts a density on the line, so that the total is the same at every value."""
    x, theta = sympy.Symbol(law.variable), sympy.Symbol(*law.symbols)
    on_line = (to_sympy(law.low), to_sympy(law.high)) == (-sympy.oo, sympy.oo) and not law.discrete
    return on_line and not sympy.expand_mul(to_sympy(law.density).subs(x, x + theta)).has(theta)


def _total_function(law: Scalar, kernel: Any, closed: Any, theta: Any, positive: bool | None = None) -> Any:
    """A SymPy function that can be differentiated, and that `bounds` can enclose."""

    @cache
    def derivative() -> Any:
        return _total_function(law, kernel.diff(theta), None if closed is None else closed.diff(theta), theta)

    def enclosure(where: Range, bits: int) -> Range:
        value = WHOLE if closed is None else bounds(closed, {theta: where})
        if not where.finite or (value.finite and value.ball.rel_accuracy_bits() > 0.75 * bits):
            return value
        at = {theta.name: where.ball}
        total = attempt(lambda: rough_total(as_term(kernel), law.variable, law.low, law.high, at, bits, law.discrete))
        return value if total is None else Range.of(total)

    remembered = lru_cache(maxsize=1024)(enclosure)

    class Total(sympy.Function):
        is_positive = positive

        def fdiff(self, argindex: int = 1) -> Any:
            return derivative()(*self.args)

        @staticmethod
        def enclose(where: Range) -> Range:
            return (remembered if where.finite else enclosure)(where, min(BITS, ctx.prec - 40))

    Total.__name__ = f"Total{id(Total)}"  # SymPy tells functions apart by name
    return Total
