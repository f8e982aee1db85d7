"""Two special functions that SymPy lacks. They evaluate like its own, by `evalf`."""

from typing import Any

import mpmath
import sympy


class zeta_derivative(sympy.Function):
    """`zeta_derivative(k, s)` is the k-th derivative of the Riemann zeta function at s."""

    def fdiff(self, argindex: int = 2) -> Any:
        return zeta_derivative(self.args[0] + 1, self.args[1])

    def _eval_mpmath(self) -> tuple[Any, tuple[Any, ...]]:
        return (lambda order, s: mpmath.zeta(s, 1, int(order))), self.args


class real_dilogarithm(sympy.Function):
    """`real_dilogarithm(u, v)` is the real part of Li2(u + iv)."""

    def _eval_mpmath(self) -> tuple[Any, tuple[Any, ...]]:
        return (lambda u, v: mpmath.re(mpmath.polylog(2, mpmath.mpc(u, v)))), self.args
