"""The one table of functions and constants."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import arb


@dataclass(frozen=True)
class Function:
    arity: int
    ball: Callable[..., arb]


FUNCTIONS = {
    "pi": Function(0, arb.pi),
    "E": Function(0, arb.const_e),
    "exp": Function(1, arb.exp),
    "log": Function(1, arb.log),
    "sqrt": Function(1, arb.sqrt),
    "sin": Function(1, arb.sin),
    "cos": Function(1, arb.cos),
    "tan": Function(1, arb.tan),
    "asin": Function(1, arb.asin),
    "acos": Function(1, arb.acos),
    "atan": Function(1, arb.atan),
    "sinh": Function(1, arb.sinh),
    "cosh": Function(1, arb.cosh),
    "tanh": Function(1, arb.tanh),
    "asinh": Function(1, arb.asinh),
    "acosh": Function(1, arb.acosh),
    "atanh": Function(1, arb.atanh),
    "erf": Function(1, arb.erf),
    "erfc": Function(1, arb.erfc),
    "gamma": Function(1, arb.gamma),
    "loggamma": Function(1, arb.lgamma),
    "digamma": Function(1, arb.digamma),
    "factorial": Function(1, lambda n: (n + 1).gamma()),
    "binomial": Function(2, lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()),
    "beta": Function(2, lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma()),
    "zeta": Function(1, arb.zeta),
    "besseli": Function(2, lambda order, x: x.bessel_i(order)),
    "LambertW": Function(1, arb.lambertw),
    "Abs": Function(1, abs),
    "Min": Function(2, arb.min),
    "Max": Function(2, arb.max),
    "floor": Function(1, arb.floor),
    "ceiling": Function(1, arb.ceil),
}
