"""SymPy's polynomial rewriting, kept from degrees that would never end."""

from collections.abc import Callable
from typing import Any

import sympy

MAX_DEGREE = 60
MAX_OPERATIONS = 200


def rewritten(rewrite: Callable[[Any], Any], expr: Any) -> Any:
    """SymPy takes exp(1000*x) for a power of degree 1000, so such parts are set aside. A long expression is kept."""
    steep = {
        part: sympy.Dummy(positive=part.is_positive) for part in expr.atoms(sympy.exp, sympy.Pow) if _is_steep(part)
    }
    masked = expr.xreplace(steep)
    if sympy.count_ops(masked) > MAX_OPERATIONS:
        return expr
    return rewrite(masked).xreplace({dummy: part for part, dummy in steep.items()})


def factored(expr: Any) -> Any:
    return rewritten(lambda masked: sympy.factor(sympy.together(masked)), expr)


def _is_steep(power: Any) -> bool:
    exponent = power.as_base_exp()[1]
    return any(abs(number.p) > MAX_DEGREE for number in exponent.atoms(sympy.Rational))
