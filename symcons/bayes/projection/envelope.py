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
    """log(1 + y)/y, which falls to 0 as y runs from -1 up, and is 1 at 0."""

    @staticmethod
    def enclose(y: Range) -> Range:
        if not y.low > -1:
            return WHOLE
        most, least = (ONE if end.is_zero() else end.log1p() / end if end.is_finite() else ZERO for end in y)
        return Range(least.lower(), most.upper())


class Envelope:
    """The log-density in several equal forms, of which the least bound counts. A mass is never above 1."""

    def __init__(self, log_density: Any, theta: Any, discrete: bool) -> None:
        self.forms, self.ceiling = [log_density], ZERO if discrete else INFINITE
        self.deltas = log_density.atoms(sympy.KroneckerDelta)
        if theta.is_positive:
            others = (_for_small(log_density), _for_large(log_density, theta))
            self.forms += [form for form in others if form != log_density]

    def top(self, box: Box) -> Any:
        # Interval arithmetic would not drop a term with a zero delta where its other factor has a pole.
        zeros = {delta: sympy.S.Zero for delta in self.deltas if bounds(delta, box).high == 0}
        return min(self.ceiling, *(bounds(form.xreplace(zeros), box).high for form in self.forms))


def _shifted(z: Any) -> Any:
    return sympy.loggamma(z + 1) - sympy.log(z)


def _for_small(expr: Any) -> Any:
    return sympy.expand_log(expr.replace(sympy.loggamma, _shifted)) if expr.has(sympy.loggamma) else expr


def _for_large(expr: Any, theta: Any) -> Any:
    def about(z: Any, lead: Any) -> tuple[Any, Any] | None:
        """a and b with z = lead*(a + b), where b tends to 0 and a is free of the parameter."""
        a, b = sympy.expand_mul(z / lead).as_independent(theta, as_Add=True)
        return (a, b) if a != 0 and b.subs(theta, 1 / theta).is_polynomial(theta) else None

    def log_gamma(z: Any) -> Any:
        if not about(z, theta):
            return _shifted(z) if z.has(theta) else sympy.loggamma(z)
        return (z - sympy.S.Half) * sympy.log(z) - z + sympy.log(2 * sympy.pi) / 2 + StirlingRemainder(z)

    def logarithm(z: Any) -> Any:
        for lead in (theta, sympy.S.One) if z.has(theta) else ():
            if found := about(z, lead):
                a, b = found
                rest = sympy.log(a) + b / a * LogRatio(b / a) if a.is_number and a > 0 else sympy.log(a + b)
                return sympy.log(lead) + rest
        return sympy.log(z)

    rewritten = expr.replace(sympy.loggamma, log_gamma).replace(sympy.log, logarithm)
    return expr if rewritten == expr else sympy.expand_log(sympy.expand_mul(rewritten))
