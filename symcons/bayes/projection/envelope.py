"""Upper bounds on a log-density that stay sharp as a positive parameter nears 0 or grows without bound.

There the terms of a log-density may be infinite and cancel, as with the degrees of freedom of Student's t. Interval
arithmetic cannot see that, so the cancelling is done first, by exact rewriting.
"""

from typing import Any

import sympy

from symcons.bayes.projection.ranges import INFINITE, ONE, WHOLE, ZERO, Box, Range, bounds


class StirlingRemainder(sympy.Function):
    """log Gamma(z) - (z - 1/2) log z + z - log(2 pi)/2, which is between 0 and 1/(12 z)."""

    @staticmethod
    def enclose(z: Range) -> Range:
        return Range(ZERO, (1 / (12 * z.low)).upper()) if ZERO < z.low < INFINITE else WHOLE


class LogRatio(sympy.Function):
    """log(1 + y)/y, which falls from 1 to 0 as y runs from 0 up."""

    @staticmethod
    def enclose(y: Range) -> Range:
        if y.low < 0:
            return WHOLE
        most, least = (ONE if end.is_zero() else end.log1p() / end if end.is_finite() else ZERO for end in y)
        return Range(least.lower(), most.upper())


class Envelope:
    """The log-density in several equal forms, of which the least bound counts. A mass is never above 1."""

    def __init__(self, log_density: Any, theta: Any, discrete: bool) -> None:
        self.forms, self.ceiling = [log_density], ZERO if discrete else INFINITE
        if theta.is_positive and any(term.has(theta) for term in log_density.atoms(sympy.loggamma)):
            self.forms += [_for_small(log_density), _for_large(log_density, theta)]

    def top(self, box: Box) -> Any:
        return min(self.ceiling, *(bounds(form, box).high for form in self.forms))


def _for_small(expr: Any) -> Any:
    return sympy.expand_log(expr.replace(sympy.loggamma, lambda z: sympy.loggamma(z + 1) - sympy.log(z)))


def _for_large(expr: Any, theta: Any) -> Any:
    def stirling(z: Any) -> Any:
        if not z.has(theta):
            return sympy.loggamma(z)
        return (z - sympy.S.Half) * sympy.log(z) - z + sympy.log(2 * sympy.pi) / 2 + StirlingRemainder(z)

    def logarithm(z: Any) -> Any:
        """Of a*theta + b, or of a + b/theta, about its leading term."""
        for lead in (theta, sympy.S.One):
            a, b = sympy.expand(z / lead).as_independent(theta, as_Add=True)
            if a.is_number and a > 0 and not (b * theta).expand().has(theta):
                return sympy.log(a) + sympy.log(lead) + b / a * LogRatio(b / a)
        return sympy.log(z)

    return sympy.expand(expr.replace(sympy.loggamma, stirling).replace(sympy.log, logarithm))
