"""An integrand as a sum of terms, each a product of powers, an exponential of statistics, and logarithms."""

from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, E, Mul, S, exp, log

from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import Expr, canonical, is_small_power
from symcons.calculus.algebra.powers import Powers, merged, normal, powers, product, remembered
from symcons.errors import Undecided

Form = dict[Expr, Expr]  # statistic to coefficient; the statistic 1 holds the constant
SINGULAR = S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity  # a rule met a pole of its formula


class NoRule(Undecided):
    """No kernel rule applies."""


def is_natural(exponent: Expr) -> bool:
    return bool(exponent.is_Integer and exponent.p >= 0)


def _summed(forms: list[Form]) -> Form:
    total: dict[Expr, list[Expr]] = {}
    for form in forms:
        for statistic, coefficient in form.items():
            total.setdefault(statistic, []).append(coefficient)
    sums = {statistic: canonical(Add(*parts)) if len(parts) > 1 else parts[0] for statistic, parts in total.items()}
    return {statistic: coefficient for statistic, coefficient in sums.items() if coefficient is not S.Zero}


def _multiplied(left: Form, right: Form) -> Form:
    return _summed([{s * t: c * d for t, d in right.items()} for s, c in left.items()])


@remembered
def linear_form(expr: Expr, span: Span) -> Form:
    """The expression as a sum of coefficient times statistic, where only the statistics depend on the variable."""
    return _expanded(normal(expr, span), span)


@remembered
def _expanded(expr: Expr, span: Span) -> Form:
    if span.x not in expr.free_symbols:
        return {S.One: expr} if expr is not S.Zero else {}
    if expr == span.x or isinstance(expr, log):
        return {expr: S.One}
    if expr.is_Add:
        return _summed([_expanded(arg, span) for arg in expr.args])
    if expr.is_Mul or (is_small_power(expr) and expr.exp > 0):
        span.facts.deadline.check()
        form: Form = {S.One: S.One}
        for factor in expr.args if expr.is_Mul else [expr.base] * expr.exp.p:
            form = _multiplied(form, _expanded(factor, span))
        return form
    constant, moving = separated(powers(expr, span), span)
    return {product(moving): product(constant)}


def separated(parts: Powers, span: Span) -> tuple[Powers, Powers]:
    """The factors that are free of the variable, and the others."""
    constant: Powers = {}
    moving: Powers = {}
    for base, exponent in parts.items():
        if span.x in base.free_symbols:
            moving[base] = exponent
        elif span.x not in exponent.free_symbols:
            constant[base] = exponent
        else:
            fixed = linear_form(exponent, span).get(S.One, S.Zero)
            constant[base], moving[base] = fixed, canonical(exponent - fixed)
    return merged(constant), moving


@dataclass(frozen=True, eq=False)
class Term:
    """constant * prod(base ** exponent) * exp(sum(coefficient * statistic)) * prod(log(base) ** count)."""

    span: Span
    constant: Expr
    bases: Powers
    statistics: Form
    logs: dict[Expr, int]

    @property
    def x(self) -> Expr:
        return self.span.x

    @property
    def facts(self) -> Facts:
        return self.span.facts

    def exponent(self, base: Expr) -> Expr:
        return self.bases.get(base, S.Zero)

    @cached_property
    def hard(self) -> list[Expr]:
        """The bases that are more than a polynomial factor."""
        return [*{b: 0 for b in (*self.bases, *self.logs) if b in self.logs or not is_natural(self.bases[b])}]

    @cached_property
    def weight(self) -> Expr:
        """All but the constant and the logarithms."""
        return product(self.bases) * Mul(*[exp(c * statistic) for statistic, c in self.statistics.items()])

    @cached_property
    def logarithms(self) -> Expr:
        return Mul(*[log(base) ** count for base, count in self.logs.items()])

    def require_no_poles(self) -> None:
        for base in self.hard:
            if not self.span.orientation(base):
                raise NoRule(f"{base} may vanish inside the range")

    def without(self, *bases: Expr) -> "Term":
        return replace(self, bases={base: e for base, e in self.bases.items() if base not in bases})


def term_of(parts: Powers, span: Span) -> Term:
    constant: list[Expr] = []
    bases: Powers = {}
    logs: dict[Expr, int] = {}
    forms: list[Form] = []
    for base, exponent in parts.items():
        if span.x in exponent.free_symbols:
            form = dict(linear_form(exponent, span))
            exponent = form.pop(S.One, S.Zero)
            forms.append(form if base is E else _multiplied(form, linear_form(log(base), span)))
        if exponent is S.Zero:
            continue
        if span.x not in base.free_symbols:
            constant.append(product({base: exponent}))
        elif isinstance(base, log) and is_natural(exponent):
            logs[base.args[0]] = logs.get(base.args[0], 0) + exponent.p
        elif base.is_Mul and isinstance(-base, log) and is_natural(exponent):
            constant.append(S.NegativeOne**exponent)
            logs[(-base).args[0]] = logs.get((-base).args[0], 0) + exponent.p
        else:
            bases[base] = exponent
    return Term(span, Mul(*constant), bases, {s: canonical(c) for s, c in _summed(forms).items()}, logs)


def terms(weight: Expr, factor: Expr, span: Span) -> dict[Expr, tuple[Expr, Term]]:
    """For each statistic in the factor, its coefficient and its product with the weight, which is not expanded."""
    if weight is S.Zero:
        return {}
    common = powers(weight, span)
    return {
        statistic: (coefficient, term_of(merged(common, powers(statistic, span)), span))
        for statistic, coefficient in linear_form(factor, span).items()
    }
