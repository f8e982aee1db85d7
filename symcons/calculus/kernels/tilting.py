"""Moments by tilting: a derivative of a kernel's integral in a coefficient brings down its statistic."""

from functools import cache

from sympy import Dummy, Mul, S, expand_mul

from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.kernels.terms import NoRule

MAX_ORDER = 16
a, b, c, u, v, w, y = (Dummy(name) for name in "abcuvwy")


@cache
def tilted(integral: Expr, *counts: tuple[Expr, int]) -> Expr:
    """The derivative of a formula in the dummies above. A product keeps its shape, times a moment."""
    orders = [(symbol, count) for symbol, count in counts if count]
    if sum(count for _, count in orders) > MAX_ORDER:
        raise NoRule(f"a moment of order above {MAX_ORDER} is not derived")
    if not orders:
        return integral
    if integral.is_Add:
        return integral.diff(*orders)
    moment = S.One
    for symbol, count in orders:
        score = sum(factor.diff(symbol) / factor for factor in Mul.make_args(integral))
        for _ in range(count):
            moment = expand_mul(moment * score + moment.diff(symbol))
    return integral * moment
