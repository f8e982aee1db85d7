"""Power series whose ratio is negative or zero.

Where the series converges absolutely, the formula for a positive ratio holds for a negative one as it stands.
"""

from dataclasses import replace

from sympy import Abs, Add, I, Max, Min, Mul, Pow, S, Tuple, hyper, pi, sign

from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr, line
from symcons.calculus.kernels import series
from symcons.calculus.kernels.growth import divergence
from symcons.calculus.kernels.record import Expansion, Moment, record
from symcons.calculus.kernels.terms import SINGULAR, NoRule, Term, terms


def signed_powers(expr: Expr, span: Span) -> list[Expr]:
    """The powers b^f(x) in which b is not positive."""
    moving = (power for power in expr.atoms(Pow) if power.exp.has(span.x) and not power.base.has(span.x))
    return [power for power in sorted(moving, key=str) if span.facts.sign(power.base) <= 0]


def power_series(weight: Expr, factor: Expr, signed: list[Expr], span: Span) -> Expr:
    """The endless sum of weight * factor, where the `signed` powers are factors of the weight.

    A sum of numbers is left to an enclosure: quadrature cannot confirm an alternating one whose terms fall slowly.
    """
    rest = Mul(*[part for part in Mul.make_args(weight) if part not in signed])
    others, exponents = Tuple(rest, factor), [line(power.exp, span.x) for power in signed]
    endless = span.discrete and span.low.is_Integer and span.high is S.Infinity
    whole = all(found and found[0].is_Integer and found[1].is_Integer for found in exponents)
    if not (endless and whole and span.facts.symbols) or others.has(*signed, Abs, sign, Min, Max):
        raise NoRule(f"the rules need a positive base in {signed[0]}")
    zeros = [power for power in signed if span.facts.is_zero(power.base)]
    found = terms(Mul(rest, *[(-power.base) ** power.exp for power in signed if power not in zeros]), factor, span)
    for _, term in found.values():
        term.require_no_poles()
    if zeros:
        moments = [Moment(S.One, factor, _first_term(weight * factor, zeros, span), ("its first term",))]
    elif divergence([term for _, term in found.values()], span) is not None:
        raise NoRule(f"the sum with {signed[0]} does not converge absolutely")
    else:
        turns = Add(*[power.exp for power in signed])
        moments = [Moment(c, statistic, *_signed(term, turns)) for statistic, (c, term) in found.items()]
    record(span.facts).append(Expansion(weight, factor, span, moments))
    return Add(*[moment.coefficient * moment.value for moment in moments])


def _first_term(summand: Expr, zeros: list[Expr], span: Span) -> Expr:
    first = {span.x: span.low}
    if not all(power.exp.diff(span.x) > 0 and power.exp.xreplace(first) >= 0 for power in zeros):
        raise NoRule("a term divides by zero")
    return summand.xreplace(first)


def _signed(term: Term, turns: Expr) -> tuple[Expr, tuple[str, ...]]:
    """The sum of the term times (-1)^turns. The rules take z^x as exp(x log z), and log(-z) is log(z) + i pi."""
    x = term.x
    if turns.diff(x) % 2:
        term = replace(term, statistics=term.statistics | {x: term.statistics.get(x, S.Zero) + I * pi})
    for name, rule in series.RULES.items():
        if (value := rule(term)) is not None and not value.has(I, hyper, *SINGULAR):
            return (-1) ** turns.xreplace({x: S.Zero}) * term.constant * value, (f"the {name} series",)
    raise NoRule(f"no rule sums the alternating series of {term.weight.xreplace({I: S.Zero}) * term.logarithms}")
