"""Expectations, moments and cumulant generating functions, and integrals and sums of plain formulas."""

from collections.abc import Callable
from typing import Any

import sympy
from flint import arb
from sympy import Mul, S, Symbol, exp, log

from proofs_check.terms import Term, Var, substitute, variables
from symcons.calculus.algebra.branches import piecewise
from symcons.calculus.algebra.definedness import logarithm_of_total
from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.signs import POSITIVE
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator, kinks
from symcons.calculus.kernels.engine import added, integrate
from symcons.calculus.kernels.terms import NoRule, is_natural
from symcons.calculus.measures import integral
from symcons.calculus.question import TIMEOUT, Question
from symcons.distributions.laws import Distribution
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_list, as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import Math, math
from symcons.results.formula import Formula
from symcons.results.limits import run_limited

FALLBACK_SECONDS = 3.0
FALLBACK_POINTS = 5


def expected(f: Expr, law: Distribution, question: Question, facts: Facts) -> Expr:
    """E f(X), not yet tidy. Exponentials in f tilt the kernel, and the rest are its statistics."""
    tilt, rest = _weight_and_factor(facts.reduced(f))
    return added([integral(piece.density * tilt, rest, piece.span) for piece in question.pieces(law, facts)])


def estimated(f: Expr, law: Distribution, estimator: Estimator) -> arb:
    values = estimator.function(f)
    cuts = kinks(f, estimator.x, estimator.point)
    return estimator.total(lambda x, p: p * values(x), estimator.parts(law), cuts=cuts)


def _weight_and_factor(expr: Expr) -> tuple[Expr, Expr]:
    """Sums, logarithms and whole powers of symbols are statistics; other powers and exponentials make up the kernel."""

    def is_statistic(part: Expr) -> bool:
        base, exponent = part.as_base_exp()
        return bool(part.is_Add or isinstance(base, log) or (base.is_Symbol and is_natural(exponent)))

    expanded = list(filter(is_statistic, Mul.make_args(expr)))
    return Mul(*[part for part in Mul.make_args(expr) if part not in expanded]), Mul(*expanded)


def _name(value: Any, role: str) -> str:
    if not isinstance(term := as_term(value), Var):
        raise InputError(f"{role} must be a name, not {value!r}")
    return term.name


def _others(terms: list[Term], variable: str) -> list[Term]:
    return [Var(name) for name in variables(*terms) - {variable}]


def _averaged(shown: Math) -> Math:
    return Math(f"E[{shown.text}]", rf"\mathbb{{E}}\left[{shown.latex}\right]")


def expectation(
    f: Any, law: Any, given: Any = (), integers: Any = (), variable: Any = "x", timeout: float = TIMEOUT
) -> Formula:
    """The expectation of the formula `f`, in which `variable` has the given law. Other arguments are as for `kl`."""
    law, term, variable = distribution(law), as_term(f), _name(variable, "the variable")
    if variable in law.symbols:
        raise InputError(f"{variable} is both the variable and a parameter; choose another variable")
    question = Question([law], given, integers, timeout, _others([term], variable), variable)
    (law,) = question.laws
    function = to_sympy(substitute(term, {variable: Var(question.x.name)}))
    name, shown = _averaged(math(term)), math(term * Var("p"))
    return question.answer(
        name,
        Math(f"integral of {shown.text}", rf"\int {shown.latex}"),
        lambda facts: tidy(question.existing(expected(function, law, question, facts), name.text), facts),
        lambda estimator: estimated(function, law, estimator),
        "p" if _weight_and_factor(function)[0] == 1 else "w",
    )


def mean(law: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The mean. It is nan at parameters where it does not exist. Arguments are as for `kl`."""
    law = distribution(law)
    x = Question([law], given, integers, timeout, variable="X").x.name
    return expectation(x, law, given, integers, x, timeout)


def variance(law: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The variance, which is infinite wherever the second moment is. Arguments are as for `kl`."""
    law = distribution(law)
    question = Question([law], given, integers, timeout)
    x, (law,) = question.x, question.laws

    def derive(facts: Facts) -> Expr:
        second = expected(x**2, law, question, facts)
        return second if second.is_infinite else tidy(second - expected(x, law, question, facts) ** 2, facts)

    def estimate(estimator: Estimator) -> arb:
        first = estimated(x, law, estimator)
        return estimated(x**2, law, estimator) - first * first

    definition = Math("E[X^2] - E[X]^2", r"\mathbb{E}[X^2] - \mathbb{E}[X]^2")
    return question.answer(Math("Var[X]", r"\operatorname{Var} X"), definition, derive, estimate)


def cumulant_generating_function(
    law: Any, argument: Any = "t", given: Any = (), integers: Any = (), timeout: float = TIMEOUT
) -> Formula:
    """log E exp(t X), at the symbol or number `argument`. Other arguments are as for `kl`."""
    law, term = distribution(law), as_term(argument)
    if isinstance(term, Var) and term.name in law.symbols:
        raise InputError(f"{term.name} is both the argument and a parameter; choose another argument")
    question = Question([law], given, integers, timeout, [term])
    (law,) = question.laws
    tilt, shown = exp(to_sympy(term) * question.x), math(term)
    return question.answer(
        Math(f"K({shown.text})", f"K({shown.latex})"),
        Math(f"log(E[{math(tilt).text}])", rf"\log \mathbb{{E}}\left[{math(tilt).latex}\right]"),
        lambda facts: tidy(logarithm_of_total(tidy(expected(tilt, law, question, facts), facts), facts), facts),
        lambda estimator: estimated(tilt, law, estimator).log(),
        "w",
    )


def closed_integral(
    expr: Any, x: Any, low: Any, high: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT
) -> Expr:
    """The integral as a SymPy expression, confirmed by quadrature, or `Undecided`.

    Where no kernel rule applies, SymPy's `integrate` has a few seconds.
    """
    return _closed(False, expr, x, low, high, given, integers, timeout)


def closed_sum(
    expr: Any, k: Any, low: Any, high: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT
) -> Expr:
    """The sum, as `closed_integral` gives an integral. Symbols in the ends are integers, and an empty sum is 0."""
    integers = [*as_list(integers), *variables(as_term(low), as_term(high))]
    return _closed(True, expr, k, low, high, given, integers, timeout)


def _closed(discrete: bool, expr: Any, x: Any, low: Any, high: Any, given: Any, integers: Any, timeout: float) -> Expr:
    variable, (body, *ends) = _name(x, "the variable"), map(as_term, (expr, low, high))
    question = Question([], given, integers, timeout, [*_others([body], variable), *ends], variable)
    integrand, start, stop = map(to_sympy, (substitute(body, {variable: Var(question.x.name)}), *ends))

    def closed(method: Callable[[Expr, Span], Expr]) -> Callable[[Facts], Expr]:
        def derive(facts: Facts) -> Expr:
            span = Span(question.x, facts.reduced(start), facts.reduced(stop), discrete, facts)
            if facts.at_most(span.low, span.high):
                return method(facts.reduced(integrand), span)
            return S.Zero if discrete else -method(facts.reduced(integrand), span.between(span.high, span.low))

        return derive

    def estimate(estimator: Estimator) -> arb:
        if not estimator.value(start) > estimator.value(stop):
            return estimator.plain(integrand, start, stop, discrete)
        return arb(0) if discrete else -estimator.plain(integrand, stop, start, discrete)

    try:
        cases = question.cases(closed(_by_kernels), estimate)
    except NoRule:
        cases = question.cases(closed(_by_sympy), estimate, FALLBACK_POINTS)
    return piecewise(cases, question.facts)[0]


def _by_kernels(integrand: Expr, span: Span) -> Expr:
    value = integrate(*_weight_and_factor(integrand), span)
    if value is S.NaN:
        raise Undecided("the positive and negative parts are both infinite")
    return tidy(value, span.facts)


def _by_sympy(integrand: Expr, span: Span) -> Expr:
    facts = span.facts
    known = {
        s: Symbol(
            s.name, real=True, positive=facts.possible(s) == POSITIVE or None, integer=s in facts.integers or None
        )
        for s in facts.symbols
    } | {span.x: Symbol(span.x.name, real=True)}
    limits = sympy.Tuple(span.x, span.low, span.high).xreplace(known)
    method = sympy.summation if span.discrete else sympy.integrate
    try:
        value = run_limited(min(FALLBACK_SECONDS, facts.deadline.remaining), method, integrand.xreplace(known), limits)
    except Undecided:
        raise
    except Exception as error:  # SymPy fails in many ways
        raise Undecided(f"no closed form was found: SymPy raised {type(error).__name__}") from None
    if value.has(sympy.Integral, sympy.Sum, sympy.I, sympy.AccumBounds, S.Infinity, S.NegativeInfinity):
        raise Undecided("no closed form was found")
    return value.xreplace({assumed: plain for plain, assumed in known.items()})
