"""A normal form in which equal products look alike, logarithms are expanded, and gamma functions cancel.

SymPy leaves `sqrt(s**2)` and `log(a*b)` alone because it does not know the signs. Here the scope does.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import sympy
from sympy import Abs, Add, E, Mul, S, cos, digamma, exp, gamma, log, loggamma, polygamma, sin

from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import (
    Expr,
    Factors,
    canonical,
    collected,
    factored,
    is_small_power,
)
from symcons.calculus.algebra.signs import NONNEGATIVE, POSITIVE
from symcons.errors import Undecided

Scope = Facts | Span
Powers = dict[Expr, Expr]  # base to exponent; the base E holds the argument of exp
T = TypeVar("T")
MAX_FACTORED = 10**6
MAX_SHIFT = 4
REWRITTEN: dict[str, Callable[..., Expr]] = {
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "factorial": lambda n: gamma(n + 1),
    "binomial": lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    "sinh": lambda u: (exp(u) - exp(-u)) / 2,
    "cosh": lambda u: (exp(u) + exp(-u)) / 2,
    "tanh": lambda u: (exp(2 * u) - 1) / (exp(2 * u) + 1),
    "tan": lambda u: sin(u) / cos(u),
    "re": lambda u: u,
    "im": lambda u: S.Zero,
}


def remembered(function: Callable[[Expr, Any], T]) -> Callable[[Expr, Any], T]:
    """Cache a function of an expression in its scope. Callers must not change the result."""

    @wraps(function)
    def cached(expr: Expr, scope: Any) -> T:
        memo, key = scope.memo, (function, expr)
        if key not in memo:
            memo[key] = function(expr, scope)
        return memo[key]

    return cached


def _facts(scope: Scope) -> Facts:
    return scope.facts if isinstance(scope, Span) else scope


def _moves(expr: Expr, scope: Scope) -> bool:
    return isinstance(scope, Span) and scope.x in expr.free_symbols


def merged(*parts: Powers) -> Powers:
    total: Powers = {}
    for part in parts:
        for base, exponent in part.items():
            if base in total:
                exponent = total[base] + exponent
                exponent = exponent if exponent.is_Atom else canonical(exponent)
            total[base] = exponent
    return {base: exponent for base, exponent in total.items() if exponent is not S.Zero}


def scaled(parts: Powers, by: Expr) -> Powers:
    return {base: by if exponent is S.One else canonical(exponent * by) for base, exponent in parts.items()}


def product(parts: Powers) -> Expr:
    return Mul(*[exp(exponent) if base is E else base**exponent for base, exponent in parts.items()])


@remembered
def powers(expr: Expr, scope: Scope) -> Powers:
    """The expression as a product. Bases are irreducible, and positive where their sign is known."""
    if isinstance(scope, Span) and not _moves(expr, scope):
        return powers(expr, scope.facts)
    if expr.is_Symbol:
        return _oriented(expr, scope)
    if expr.is_Atom:
        return {} if expr is S.One else {expr: S.One}
    if expr.is_Mul:
        return merged(*[powers(arg, scope) for arg in expr.args])
    if isinstance(expr, exp):
        return _exponential(normal(expr.args[0], scope), scope)
    if expr.is_Pow:
        exponent = canonical(normal(expr.exp, scope))
        if not exponent.is_Integer and _facts(scope).is_integer(exponent) and _may_be_negative(expr.base, scope):
            raise Undecided(f"no closed form was found: the sign of {expr} may alternate")
        base = powers(expr.base, scope)
        return merged(scaled(base if exponent.is_Integer else positive(base, scope), exponent))
    rewritten = normal(expr, scope)
    if rewritten.is_Add:
        return _of_sum(rewritten, scope)
    return {expr: S.One} if rewritten == expr else powers(rewritten, scope)


def _may_be_negative(base: Expr, scope: Scope) -> bool:
    return scope.orientation(base) <= 0 if _moves(base, scope) else not _facts(scope).proves(base, NONNEGATIVE)


def _oriented(factor: Expr, scope: Scope) -> Powers:
    return {S.NegativeOne: S.One, -factor: S.One} if scope.orientation(factor) < 0 else {factor: S.One}


def _of_sum(total: Expr, scope: Scope) -> Powers:
    """Sums in the variable are not split further than their multiplicities ask, so 1 - x^2 stays whole."""
    content, factors = factored(total)
    if not _moves(total, scope):
        _remember_sign(total, factors, _facts(scope))
    parts = [powers(content, scope)]
    moving: dict[int, Expr] = {}
    for factor, count in factors:
        if factor.is_Add and _moves(factor, scope):
            moving[count] = moving.get(count, S.One) * factor
        else:
            parts.append(scaled(_oriented(factor, scope) if factor.is_Add else powers(factor, scope), S(count)))
    parts += [scaled(_oriented(canonical(factor), scope), S(count)) for count, factor in moving.items()]
    return merged(*parts)


def _remember_sign(total: Expr, factors: Factors, facts: Facts) -> None:
    """A sum of positive terms may not look it once it is multiplied out."""
    unclear = any(factor.is_Add and len(facts.possible(factor)) > 1 for factor, _ in factors)
    if unclear and len(signs := facts.possible(total)) == 1:
        facts.note(total, signs)


def _exponential(argument: Expr, scope: Scope) -> Powers:
    """exp(c log b) is b^c."""
    if not argument.has(log, loggamma):
        return merged({E: canonical(argument)})
    parts, rest = [], []
    for monomial, coefficient in collected(argument, lambda atom: isinstance(atom, log | loggamma)).items():
        if isinstance(monomial, log | loggamma):
            base = monomial.args[0] if isinstance(monomial, log) else gamma(monomial.args[0])
            parts.append(scaled(positive(powers(base, scope), scope), canonical(coefficient)))
        else:
            rest.append(monomial * coefficient)
    return merged(*parts, {E: canonical(Add(*rest))})


def _primes(number: Expr) -> Powers:
    if max(number.p, number.q) > MAX_FACTORED:
        return merged({S(number.p): S.One}, {S(number.q): S.NegativeOne}) if number.q > 1 else {number: S.One}
    return {S(prime): S(count) for prime, count in sympy.factorrat(number).items()}


def positive(parts: Powers, scope: Scope) -> Powers:
    """A product that is not negative, on bases that are not. Those of unknown sign stay together."""
    result, unknown, negated = [], [], False
    for base, exponent in parts.items():
        odd = bool(exponent.is_Integer and exponent.p % 2)
        if base is S.Zero or base is E or not exponent.is_Integer:
            result.append(scaled(_primes(base), exponent) if base.is_Rational and base > 0 else {base: exponent})
        elif side := scope.orientation(base):
            negated ^= odd and side < 0
            result.append(scaled(_primes(abs(base)), exponent) if base.is_Rational else {side * base: exponent})
        elif odd:
            unknown.append(base**exponent)
        else:
            result.append({Abs(base, evaluate=False): exponent})
    if unknown or negated:
        result.append({Mul(*unknown) * (-1 if negated else 1): S.One})
    return {base: exponent for base, exponent in merged(*result).items() if base is not S.One}


@remembered
def normal(expr: Expr, scope: Scope) -> Expr:
    """The same value, written as arithmetic on atoms that are in normal form."""
    if expr.is_Atom:
        return expr
    if isinstance(scope, Span) and not _moves(expr, scope):
        return normal(expr, scope.facts)
    if expr.is_Add:
        return Add(*[normal(arg, scope) for arg in expr.args])
    if is_small_power(expr) and not _is_exponential(expr):
        return normal(expr.base, scope) ** expr.exp
    if expr.is_Mul or _is_exponential(expr):
        factors = Mul.make_args(expr)
        exponentials = merged(*[powers(f, scope) for f in factors if _is_exponential(f)])
        return Mul(product(exponentials), *[normal(f, scope) for f in factors if not _is_exponential(f)])
    return _function(expr, scope)


def _is_exponential(expr: Expr) -> bool:
    return isinstance(expr, exp) or bool(expr.is_Pow and not is_small_power(expr))


def _function(expr: Expr, scope: Scope) -> Expr:
    name = type(expr).__name__
    if name in REWRITTEN:
        return normal(REWRITTEN[name](*expr.args), scope)
    if name == "log":
        parts = positive(powers(expr.args[0], scope), scope)
        return Add(*[exponent * _log(base) for base, exponent in parts.items()])
    if name == "hyper":
        above, below = ([canonical(normal(entry, scope)) for entry in row] for row in (expr.ap, expr.bq))
        return expr.func(above, below, canonical(normal(expr.argument, scope)))
    if not expr.is_Function or expr.is_Piecewise:
        return expr
    args = [canonical(normal(arg, scope)) for arg in expr.args]
    if name == "Abs":
        return Mul(*[product({_size(base, scope): exponent}) for base, exponent in powers(args[0], scope).items()])
    if name in ("gamma", "loggamma", "polygamma") and not _moves(expr, scope):
        return _shifted(name, args, _facts(scope))
    if name in ("sin", "cos") and args[0].is_Add:
        first, rest = args[0].as_independent(scope.x) if isinstance(scope, Span) else args[0].as_two_terms()
        if first != 0:
            pair = (sin(first), cos(first)) if name == "sin" else (cos(first), -sin(first))
            return normal(pair[0] * cos(rest) + pair[1] * sin(rest), scope)
    return _rebuilt(expr, args, scope)


def _rebuilt(expr: Expr, args: list[Expr], scope: Scope) -> Expr:
    """SymPy may evaluate a function at new arguments into something that is not in normal form."""
    if tuple(args) == expr.args:
        return expr
    result = expr.func(*args)
    return result if result.func is expr.func else normal(result, scope)


def _size(base: Expr, scope: Scope) -> Expr:
    side = scope.orientation(base)
    return side * base if side else Abs(base, evaluate=False)


def _log(base: Expr) -> Expr:
    return loggamma(base.args[0]) if isinstance(base, gamma) else log(base)


def _shifted(name: str, args: list[Expr], facts: Facts) -> Expr:
    """Gamma and its relatives, with the argument's constant brought into [0, 1) where that passes no pole."""
    *order, z = args
    constant = z.as_coeff_Add(rational=True)[0]
    steps = constant.p // constant.q
    if z.is_Integer or abs(steps) > MAX_SHIFT:
        steps = 0
    while steps > 0 and facts.possible(z - steps) != POSITIVE:
        steps -= 1
    start = z - steps
    passed = [start + j for j in range(steps)] or [z + j for j in range(-steps)]
    direction = 1 if steps > 0 else -1
    if name == "gamma":
        return gamma(start) * Mul(*passed) ** direction
    if name == "loggamma":
        return loggamma(start) + direction * Add(*[normal(log(u), facts) for u in passed])
    (k,) = order
    value = digamma(start) if k == 0 else polygamma(k, start)
    value = normal(value, facts) if z.is_Rational and not isinstance(value, polygamma) else value
    return value + direction * (-1) ** k * sympy.factorial(k) * Add(*[u ** (-k - 1) for u in passed])
