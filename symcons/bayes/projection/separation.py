"""A log-density as a sum, and the exponential family that the sum may be."""

from typing import Any, NamedTuple

import sympy

from symcons.bayes.projection.ranges import Box, bounds
from symcons.bayes.projection.rewriting import rewritten


class Separated(NamedTuple):
    """Up to a term in x alone, the log-density is the sum of natural * statistic, minus the normaliser."""

    natural: list[Any]
    statistics: list[Any]
    normaliser: Any


def logarithm(product: Any, box: Box) -> Any:
    """The logarithm as a sum. A factor is split off only where its sign on the box is known."""
    logs, rest, sign = [], [], 1
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if (
            factor.is_Add
            and len(factor.free_symbols) == 1
            and not sympy.denom(quotient := sympy.together(factor)).is_number
        ):
            logs.append(logarithm(sympy.numer(quotient) / sympy.denom(quotient), box))
        elif isinstance(factor, sympy.exp):
            logs.append(exponent)
        elif isinstance(factor, sympy.gamma) and bounds(factor.args[0], box).low >= 0:
            logs.append(sympy.loggamma(factor.args[0]))
        elif isinstance(factor, sympy.beta):
            a, b = factor.args
            logs.append(sympy.loggamma(a) + sympy.loggamma(b) - sympy.loggamma(a + b))
        elif isinstance(factor, sympy.Abs) and len(factor.free_symbols) == 1:
            logs.append(sympy.log(factor.args[0] ** 2) / 2)
        elif exponent != 1 and (not exponent.is_Integer or _is_nonnegative(base, box)):
            logs.append(exponent * logarithm(base, box))
        elif exponent.is_even:
            logs.append(exponent / 2 * sympy.log(base**2))
        elif _is_nonnegative(factor, box):
            logs.append(sympy.log(factor))
        elif _is_nonnegative(-factor, box):
            logs.append(sympy.log(-factor))
            sign = -sign
        else:
            rest.append(factor)
    return sympy.Add(*logs, sympy.log(sign * sympy.Mul(*rest)))


def _is_nonnegative(expr: Any, box: Box) -> bool:
    counting = isinstance(expr, sympy.gamma | sympy.beta | sympy.factorial | sympy.binomial)
    return counting or (expr.is_Function and expr.is_positive) or bounds(expr, box).low >= 0


def separate(log_density: Any, x: Any, parameters: Any) -> Separated | None:
    """Terms with the same statistic are gathered, and then those with proportional coefficients."""
    by_statistic: dict[Any, Any] = {}
    for term in sympy.Add.make_args(_spread(log_density, x)):
        coefficient, statistic = term.as_independent(x, as_Add=False)
        if statistic.has(*parameters):
            return None
        if coefficient.has(*parameters):
            by_statistic[statistic] = by_statistic.get(statistic, 0) + coefficient
    normaliser = -by_statistic.pop(sympy.S.One, sympy.S.Zero)
    gathered: dict[Any, Any] = {}
    for statistic, coefficient in by_statistic.items():
        ratios = ((known, rewritten(sympy.cancel, coefficient / known)) for known in gathered)
        natural, ratio = next(((known, r) for known, r in ratios if not r.free_symbols), (coefficient, 1))
        gathered[natural] = gathered.get(natural, 0) + ratio * statistic
    return Separated(list(gathered), list(gathered.values()), normaliser)


def _spread(expr: Any, x: Any) -> Any:
    """Multiplied out, with the factors inside an absolute value taken out of it where they are positive."""
    expr = expr.replace(sympy.Abs, lambda inner: sympy.Abs(sympy.factor_terms(inner)))
    frozen = {part: sympy.Dummy() for part in expr.atoms(sympy.log, sympy.loggamma, sympy.exp) if not part.has(x)}
    return sympy.expand(expr.xreplace(frozen), trig=expr.has(sympy.sin, sympy.cos)).xreplace(
        {dummy: part for part, dummy in frozen.items()}
    )
