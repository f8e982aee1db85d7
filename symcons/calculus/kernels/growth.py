"""Whether an integral converges, from how fast its terms grow at each end.

An order is log|f| up to a bounded error, as a sum of coefficient times scale. Each scale tends to infinity at the end.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sympy import Add, Derivative, Dummy, S, gamma, log, loggamma

from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr, coefficients, line
from symcons.calculus.algebra.powers import merged, normal, powers, scaled
from symcons.calculus.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from symcons.calculus.kernels.terms import NoRule, Term, is_natural, term_of

T = TypeVar("T")
Order = dict[Expr, Expr]
# With t = |x| at an infinite end and 1/|x - end| at a finite one: log t, log log t and log log log t.
LOG, LOGLOG, LOGLOGLOG = ITERATED = Dummy("log"), Dummy("loglog"), Dummy("logloglog")
SETTLING = ("erf", "atan")
OSCILLATING = ("sin", "cos")
MAX_DERIVATIVES = 6


def _negated(order: Order) -> Order:
    return {scale: -coefficient for scale, coefficient in order.items()}


@dataclass(frozen=True)
class End:
    """`inward` is 1 at the low end of the span and -1 at the high one."""

    span: Span
    inward: int

    @property
    def place(self) -> Expr:
        return self.span.low if self.inward > 0 else self.span.high

    def excess(self, term: Term) -> Order:
        """The order of the term over that of 1/(t log t) dt, so that it is integrable just when this is negative."""
        return merged(self.order(term), {LOG: S.One if self.place.is_infinite else S.NegativeOne, LOGLOG: S.One})

    def converges(self, term: Term) -> bool:
        if not self.place.is_infinite and (self.span.discrete or self._is_tame(term)):
            return True
        if any(self._oscillates(base) and not is_natural(exponent) for base, exponent in term.bases.items()):
            raise NoRule("the order of a wave bounds its positive powers alone")
        unbounded = {base: count for base, count in term.logs.items() if self.trend(self._of(base))}
        if unbounded != term.logs and self.trend(self.excess(replace(term, logs=unbounded))) < 0:
            return True
        return self.trend(self.excess(term)) < 0

    def vanishes(self, base: Expr) -> bool:
        return self.trend(self._of(base)) < 0

    def _oscillates(self, base: Expr) -> bool:
        return self._behaviour(base)[1] is S.NaN

    def _is_tame(self, term: Term) -> bool:
        """Plainly integrable at a finite end, whether or not a polynomial vanishes there."""
        x, facts = self.span.x, self.span.facts
        entire = [
            part.args[0] if type(part).__name__ in OSCILLATING else part for part in (*term.statistics, *term.bases)
        ]
        return all(coefficients(part, x) for part in (*entire, *term.logs)) and all(
            facts.possible(exponent) <= NONNEGATIVE or 0 not in facts.possible(base.xreplace({x: self.place}))
            for base, exponent in term.bases.items()
        )

    def order(self, term: Term) -> Order:
        parts = [scaled(self._of_base(base), exponent) for base, exponent in term.bases.items()]
        parts += [scaled(self._of_base(log(base)), S(count)) for base, count in term.logs.items()]
        for statistic, coefficient in term.statistics.items():
            if self.trend(self._of(statistic)) > 0:
                side = self._sign_of(statistic)
                parts.append({side * statistic: side * coefficient})
        return merged(*parts)

    def trend(self, order: Order) -> int:
        """1 for a function that grows without bound, -1 for one that vanishes, and 0 for one that does neither."""
        facts = self.span.facts
        fast = [scale for scale in order if scale not in ITERATED]
        if fast and all(self._faster(scale, LOG) > 0 for scale in fast):
            agreed = frozenset().union(*(facts.possible(order[scale]) for scale in fast))
            if agreed in (POSITIVE, NEGATIVE):
                return min(agreed)
        left = dict(order)
        while left:
            signs = {facts.sign(left.pop(scale)) for scale in self._fastest(list(left))} - {0}
            if len(signs) > 1:
                raise NoRule("two terms grow alike, with opposite signs")
            if signs:
                return min(signs)
        return 0

    def _fastest(self, scales: list[Expr]) -> list[Expr]:
        top = scales[:1]
        for scale in scales[1:]:
            race = self._faster(scale, top[0])
            top = [scale] if race > 0 else top + [scale] * (race == 0)
        return top

    def _faster(self, scale: Expr, other: Expr) -> int:
        if scale in ITERATED and other in ITERATED:
            return ITERATED.index(other) - ITERATED.index(scale)
        return self.trend(merged(self._of(scale), _negated(self._of(other))))

    def _of(self, expr: Expr) -> Order:
        if expr in ITERATED:
            if expr == LOGLOGLOG:
                raise NoRule("the integrand changes too slowly to tell")
            return {ITERATED[ITERATED.index(expr) + 1]: S.One}
        memo, key = self.span.memo, ("order", self.inward, expr)
        if key not in memo:
            memo[key] = self.order(self._term(expr))
        return memo[key]

    def _term(self, expr: Expr) -> Term:
        return term_of(powers(expr, self.span), self.span)

    def _of_base(self, base: Expr) -> Order:
        return self._behaviour(base)[0]

    def _behaviour(self, base: Expr) -> tuple[Order, Expr]:
        """The order of an irreducible base, and an expression free of the variable that has its sign near the end."""
        memo, key = self.span.memo, ("behaviour", self.inward, base)
        if key not in memo:
            memo[key] = self._new_behaviour(base)
        return memo[key]

    def _new_behaviour(self, base: Expr) -> tuple[Order, Expr]:
        x, name = self.span.x, type(base).__name__
        if polynomial := coefficients(base, x):
            if not self.place.is_infinite:
                return self._by_derivatives(base)
            degree = len(polynomial) - 1
            self._require_nonzero(polynomial[-1])
            return {LOG: S(degree)}, polynomial[-1] * (-self.inward) ** degree
        if base.is_Add:
            return self._of_sum(base)
        if base.is_Mul or base.is_Pow:
            return self._of(base), self._sign_of(base)
        if isinstance(base, log | loggamma):
            return self._of_log(base.args[0] if isinstance(base, log) else gamma(base.args[0]))
        argument = base.args[-1]
        if self.trend(self._of(argument)) <= 0 and not self.place.is_infinite:
            return self._by_derivatives(base)
        if name in SETTLING and self.trend(self._of(argument)) > 0:
            return {}, self._sign_of(argument)
        if name == "gamma" and self.place is S.Infinity and (found := line(argument, x)):
            intercept, slope = found
            stirling = {x * log(x): slope, x: slope * (normal(log(slope), self.span) - 1), LOG: intercept - S.Half}
            return merged(stirling), S.One
        if name in OSCILLATING:
            return {}, S.NaN  # a bound, which shows convergence and never divergence
        raise NoRule(f"the growth of {base} is not known")

    def _require_nonzero(self, constant: Expr) -> None:
        if self.span.facts.is_zero(constant):
            raise NoRule(f"{constant} vanishes")

    def _by_derivatives(self, base: Expr) -> tuple[Order, Expr]:
        """Taylor's formula at a finite end."""
        x, facts = self.span.x, self.span.facts
        for count in range(MAX_DERIVATIVES):
            value = base.xreplace({x: self.place})
            if value.has(S.NaN, S.ComplexInfinity, S.Infinity):
                break
            if not facts.is_zero(value := normal(value, facts)):
                return merged({LOG: S(-count)}), value * self.inward**count
            if (base := base.diff(x)).has(Derivative):
                break
        raise NoRule(f"the behaviour near {self.place} is not known")

    def _of_sum(self, total: Expr) -> tuple[Order, Expr]:
        if not self.place.is_infinite and not self.span.facts.is_zero(self.place):
            return self._by_derivatives(total)
        top = self.dominant([(self._of(part), part) for part in Add.make_args(total)])
        order, parts = self._of(top[0]), [self._term(part) for part in top]
        if len(top) > 1 and not order and not self.place.is_infinite:
            return self._by_derivatives(total)
        if any(self._oscillates(base) for term in parts for base in term.bases):
            return order, S.NaN
        for term in parts:
            self._require_nonzero(term.constant)
        if len({self.sign(term) for term in parts}) > 1:
            raise NoRule(f"the leading terms of {total} may cancel")
        return order, S(self.sign(parts[0]))

    def _of_log(self, base: Expr) -> tuple[Order, Expr]:
        order = self._of(base)
        if trend := self.trend(order):
            return self._of(self._fastest(list(order))[0]), S(trend)
        return self._of(base - 1), self._sign_of(base - 1)

    def dominant(self, ordered: Sequence[tuple[Order, T]]) -> list[T]:
        """The items whose order is the largest."""
        top = list(ordered[:1])
        for order, item in ordered[1:]:
            race = self.trend(merged(order, _negated(top[0][0])))
            top = [(order, item)] if race > 0 else top + [(order, item)] * (race == 0)
        return [item for _, item in top]

    def _sign_of(self, expr: Expr) -> Expr:
        return S(self.sign(self._term(expr)))

    def sign(self, term: Term) -> int:
        """The sign of the term near the end."""
        facts = self.span.facts
        counts = {**term.bases, **{log(base): S(count) for base, count in term.logs.items()}}
        sign = facts.sign(term.constant)
        for base, count in counts.items():
            if self._oscillates(base):
                raise NoRule(f"{base} oscillates")
            if count.is_Integer and count.p % 2:
                sign *= facts.sign(self._behaviour(base)[1])
        return sign


def divergence(weighted: Sequence[Term], span: Span) -> Expr | None:
    """oo or -oo when the sum of the terms is shown to diverge, nan when it is oo - oo, and None when all converge."""
    total = S.Zero
    for end in (End(span, 1), End(span, -1)):
        wild = [term for term in weighted if not end.converges(term) and not span.facts.is_zero(term.constant)]
        signs = {end.sign(term) for term in end.dominant([(end.order(term), term) for term in wild])}
        if len(signs) > 1:
            raise NoRule("terms that diverge may cancel")
        total += sum(signs) * S.Infinity if signs else 0
    return None if total == 0 else total
