"""The signs that an expression can take, as far as its form and a table of known factors show."""

import itertools
from collections.abc import Mapping
from functools import reduce

from sympy import Mul, S, exp, log, pi, powsimp

from symcons.calculus.algebra.polynomials import Expr, coefficients, factored
from symcons.calculus.algebra.sampling import Signs, held_point, sign_at

POSITIVE, NEGATIVE, ZERO = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
ANY = NONZERO | ZERO
SIGNS_OF = {">": POSITIVE, ">=": NONNEGATIVE, "<": NEGATIVE, "<=": NONPOSITIVE, "==": ZERO, "!=": NONZERO}
RELATION_OF = {signs: op for op, signs in SIGNS_OF.items()}
ODD = ("erf", "erfi", "atan", "sinh", "tanh", "asinh", "asin", "atanh")
ALWAYS_POSITIVE = ("exp", "cosh", "erfc")
POSITIVE_ON_POSITIVES = ("gamma", "beta", "besseli", "uppergamma", "lowergamma", "expint", "besselk")


def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def plus(left: Signs, right: Signs) -> Signs:
    pairs = list(itertools.product(left, right))
    return ANY if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)


def raised(signs: Signs, count: int) -> Signs:
    """Where the power is defined."""
    return frozenset(sign ** abs(count) for sign in signs if sign or count > 0)


def same_sign(factor: Expr) -> Expr | None:
    """A simpler expression with the factor's sign, where a monotone function can be undone."""
    name = type(factor).__name__
    if name in ODD:
        return factor.args[0]
    if name == "log":
        return factor.args[0] - 1
    if not factor.is_Add:
        return None
    terms = factor.as_coefficients_dict()
    if all(isinstance(term, log) for term in terms) and all(c.is_Integer and abs(c) < 5 for c in terms.values()):
        return Mul(*[term.args[0] ** c for term, c in terms.items()]) - 1
    if sorted(terms.values()) != [-1, 1]:
        return None
    small, large = map(powsimp, sorted(terms, key=terms.get))
    if type(small) is type(large) and type(small).__name__ in ODD:
        return large.args[0] - small.args[0]
    if all(side == 1 or isinstance(side, exp) or (side.is_Pow and not side.exp.is_Integer) for side in (small, large)):
        return _logarithm(large) - _logarithm(small)
    return None


def _logarithm(power: Expr) -> Expr:
    base, exponent = power.as_base_exp()
    return exponent * log(base)


class SignTable:
    """`known` holds irreducible factors, as `factored` returns them. Symbols in `held` stand for numbers."""

    def __init__(self, known: dict[Expr, Signs], held: Mapping[Expr, Expr]) -> None:
        self.held = held
        self.point = held_point(held)
        self.known = known
        self.found: dict[Expr, Signs] = {}

    def of(self, expr: Expr) -> Signs:
        if expr.is_Rational:
            return POSITIVE if expr.p > 0 else NEGATIVE if expr.p else ZERO
        if expr not in self.found:
            self.found[expr] = self.known.get(expr, ANY)  # ends any circle of reasoning
            self.found[expr] = self._of(expr)
        return self.found[expr]

    def _of(self, expr: Expr) -> Signs:
        if expr.free_symbols <= self.held.keys():
            if (sign := sign_at(expr, self.point)) is not None:
                return frozenset({sign})
            if expr.free_symbols and expr.is_polynomial() and (exact := expr.xreplace(self.held)).is_Rational:
                return self.of(exact)
        if expr.is_Mul:
            return reduce(times, map(self.of, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return raised(self.of(expr.base), expr.exp.p)
        if not expr.is_Add:
            return self._of_factor(expr)
        content, factors = factored(expr)
        if factors == ((expr, 1),):
            return self._of_factor(expr)
        signs = reduce(times, (raised(self.of(f), count) for f, count in factors), self.of(content))
        return signs if len(signs) == 1 else signs & self._termwise(expr)

    def _of_factor(self, factor: Expr) -> Signs:
        signs = self.known.get(factor, ANY)
        if len(signs) > 1:
            signs &= self._termwise(factor) if factor.is_Add else self._of_function(factor)
        if len(signs) > 1 and (simpler := same_sign(factor)) is not None:
            signs &= self.of(simpler)
        if len(signs) > 1 and factor.is_Add and len(factor.free_symbols) == 1:
            signs &= self._of_parabola(factor)
        if len(signs) > 1 and (factor.is_Add or factor.is_Symbol):
            signs &= self._by_hypotheses(factor, 3)
        return signs

    def _of_parabola(self, factor: Expr) -> Signs:
        found = coefficients(factor, *factor.free_symbols) or ()
        without_zeros = len(found) == 3 and self.of(found[1] ** 2 - 4 * found[0] * found[2]) == NEGATIVE
        return self.of(found[2]) if without_zeros else ANY

    def _termwise(self, expr: Expr) -> Signs:
        return reduce(plus, map(self.of, expr.args)) if expr.is_Add else self.of(expr)

    def _of_function(self, expr: Expr) -> Signs:
        name = type(expr).__name__
        if name in ALWAYS_POSITIVE or (name == "besseli" and expr.args[0] == 0):
            return POSITIVE
        if name == "Abs":
            return raised(self.of(expr.args[0]), 2)
        if expr.is_Pow:
            base = self.of(expr.base)
            return ANY if base == NEGATIVE else NONNEGATIVE if 0 in base else POSITIVE
        if name in ("sin", "cos"):
            angle = expr.args[0] + (pi / 2 if name == "cos" else 0)
            return POSITIVE if self.of(angle) == self.of(pi - angle) == POSITIVE else ANY
        if name == "factorial":
            return POSITIVE if self.of(expr.args[0] + 1) == POSITIVE else ANY
        if name == "zeta":
            return POSITIVE if self.of(expr.args[0] - 1) == POSITIVE else ANY
        if name in POSITIVE_ON_POSITIVES and all(self.of(arg) == POSITIVE for arg in expr.args):
            return POSITIVE
        return ANY

    def _by_hypotheses(self, expr: Expr, depth: int) -> Signs:
        """Cancel a term against a known sum, and look at what is left: a < b and b < c give a < c."""
        terms = expr.as_coefficients_dict()
        signs = ANY
        for gap, allowed in self.known.items():
            if not gap.is_Add or allowed >= NONZERO:
                continue
            for monomial, coefficient in gap.as_coefficients_dict().items():
                if monomial is S.One or monomial not in terms:
                    continue
                multiple = terms[monomial] / coefficient
                part, rest = times(self.of(multiple), allowed), expr - multiple * gap
                left = self._termwise(rest) if rest.is_Add or not rest.is_Symbol else self.known.get(rest, ANY)
                if depth > 1 and plus(part, left) == ANY and len(rest.args) <= len(expr.args) and not rest.is_Rational:
                    left &= self._by_hypotheses(rest, depth - 1)
                signs &= plus(part, left)
                if len(signs) == 1:
                    return signs
        return signs
