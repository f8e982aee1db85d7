"""SymPy expressions in ball arithmetic. Call these inside `proofs_check.balls.precision`."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from flint import acb, arb, arb_series

from proofs_check.functions import FUNCTIONS
from symcons.errors import Undecided

NAN = arb("nan")


def _through_complex(function: Callable[..., acb]) -> Callable[..., arb]:
    def real(*args: arb) -> arb:
        value = function(*map(acb, args))
        return value.real if value.imag.contains(0) else NAN

    return real


def _power(base: arb, exponent: arb) -> arb:
    return arb(0) if base.is_zero() and exponent > 0 else base**exponent


def _zeta_derivative(order: arb, s: arb) -> arb:
    count = int(order.unique_fmpz())
    return arb_series([s, 1], prec=count + 1).zeta().coeffs()[count] * math.factorial(count)


def _harmonic(n: arb, *order: arb) -> arb:
    return order[0].zeta() - order[0].zeta(n + 1) if order else (n + 1).digamma() + arb.const_euler()


CALLS: dict[str, Callable[..., arb]] = {name: function.ball for name, function in FUNCTIONS.items()} | {
    "Add": lambda *parts: reduce(operator.add, parts),
    "Mul": lambda *parts: reduce(operator.mul, parts),
    "Pow": _power,
    "Min": lambda *parts: reduce(arb.min, parts),
    "Max": lambda *parts: reduce(arb.max, parts),
    "Pi": arb.pi,
    "Exp1": arb.const_e,
    "EulerGamma": arb.const_euler,
    "Catalan": arb.const_catalan,
    "GoldenRatio": lambda: (1 + arb(5).sqrt()) / 2,
    "Infinity": arb.pos_inf,
    "NegativeInfinity": arb.neg_inf,
    "NaN": lambda: NAN,
    "ComplexInfinity": lambda: NAN,
    "ImaginaryUnit": lambda: NAN,
    "sign": arb.sgn,
    "cot": arb.cot,
    "coth": arb.coth,
    "erfi": arb.erfi,
    "Ei": arb.ei,
    "Si": arb.si,
    "Ci": arb.ci,
    "expint": lambda order, x: x.expint(order),
    "besselk": lambda order, x: x.bessel_k(order),
    "besselj": lambda order, x: x.bessel_j(order),
    "uppergamma": lambda a, x: x.gamma_upper(a),
    "lowergamma": lambda a, x: x.gamma_lower(a),
    "zeta": lambda s, *start: s.zeta(*start),
    "zeta_derivative": _zeta_derivative,
    "real_dilogarithm": lambda real, imaginary: acb(real, imaginary).polylog(2).real,
    "harmonic": _harmonic,
    "LambertW": lambda x, *branch: x.lambertw(int(branch[0].unique_fmpz()) if branch else 0),
    "polygamma": _through_complex(lambda order, x: x.polygamma(order)),
    "polylog": _through_complex(lambda order, x: x.polylog(order)),
    "elliptic_k": _through_complex(acb.elliptic_k),
    "elliptic_e": _through_complex(acb.elliptic_e),
}
DECIDE: dict[str, Callable[[arb], bool]] = {
    "<": lambda gap: gap < 0, "<=": lambda gap: gap <= 0, ">": lambda gap: gap > 0, ">=": lambda gap: gap >= 0,
    "==": lambda gap: gap.is_zero(), "!=": lambda gap: gap > 0 or gap < 0,
}  # fmt: skip


def _hypergeometric(above: int) -> Callable[..., arb]:
    def value(*args: arb) -> arb:
        *parameters, z = args
        if (above, len(parameters)) == (2, 3):
            return z.hypgeom_2f1(*parameters)
        return z.hypgeom(parameters[:above], parameters[above:])

    return value


def _operation(expr: Any) -> tuple[Callable[..., arb], tuple[Any, ...]]:
    """How to compute the expression's head, and from what."""
    name = type(expr).__name__
    if name == "Pow" and expr.exp.is_Integer and abs(count := int(expr.exp)) <= 8:
        # FLINT's power is NaN on a ball around 0.
        if count > 0:
            return (lambda base: reduce(operator.mul, [base] * count)), (expr.base,)
        return (lambda base: 1 / math.prod([base] * -count)), (expr.base,)
    if name == "hyper":
        return _hypergeometric(len(expr.ap)), (*expr.ap, *expr.bq, expr.argument)
    if name not in CALLS:
        raise Undecided(f"{name} cannot be evaluated in ball arithmetic")
    return CALLS[name], expr.args


def ball_of(expr: Any, at: Mapping[Any, arb]) -> arb:
    """A ball that holds the value at `at`, which maps symbols to balls. It is NaN where the value is undefined."""
    if expr.is_Rational:
        return arb(expr.p) / expr.q
    if expr.is_Symbol:
        return at[expr]
    if hasattr(expr, "ball"):  # a number that encloses itself
        return expr.ball()
    if expr.is_Piecewise:
        for value, condition in expr.args:
            if (holds := truth_of(condition, at)) is not False:
                return ball_of(value, at) if holds else NAN
        return NAN
    function, args = _operation(expr)
    return function(*[ball_of(arg, at) for arg in args])


def truth_of(condition: Any, at: Mapping[Any, arb]) -> bool | None:
    """None when the balls are too wide to tell."""
    if condition.is_Relational:
        gap = ball_of(condition.lhs, at) - ball_of(condition.rhs, at)
        return True if DECIDE[condition.rel_op](gap) else False if DECIDE[condition.negated.rel_op](gap) else None
    if not condition.args:
        return bool(condition)
    truths = {truth_of(part, at) for part in condition.args}
    decisive = type(condition).__name__ == "Or"
    return decisive if decisive in truths else None if None in truths else not decisive


def ball_function(expr: Any, variable: Any, at: Mapping[Any, arb]) -> Callable[[arb], arb]:
    """The expression as a function of one symbol. Whatever does not depend on that symbol is computed once."""
    if expr == variable:
        return lambda x: x
    if variable not in expr.free_symbols:
        value = ball_of(expr, at)
        return lambda x: value
    if expr.is_Piecewise:
        return lambda x: ball_of(expr, {**at, variable: x})
    function, args = _operation(expr)
    if expr.is_Add or expr.is_Mul:
        fixed = [ball_of(arg, at) for arg in args if variable not in arg.free_symbols]
        constant = function(*fixed) if fixed else arb(int(expr.is_Mul))
        return _folded(operator.mul if expr.is_Mul else operator.add, constant, [
            ball_function(arg, variable, at) for arg in args if variable in arg.free_symbols
        ])  # fmt: skip
    parts = [ball_function(arg, variable, at) for arg in args]
    if len(parts) == 1:
        return lambda x: function(parts[0](x))
    return lambda x: function(*[part(x) for part in parts])


def _folded(join: Callable[[arb, arb], arb], start: arb, parts: list[Callable[[arb], arb]]) -> Callable[[arb], arb]:
    def value(x: arb) -> arb:
        total = start
        for part in parts:
            total = join(total, part(x))
        return total

    return value
