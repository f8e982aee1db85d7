"""The kernel rules for sums. Each takes a term that converges, and gives its sum without the constant."""

from collections import Counter
from collections.abc import Sequence

import sympy
from sympy import Add, LambertW, Mul, S, exp, gamma, hyper, log, polylog, zeta
from sympy.functions.combinatorial.numbers import stirling

from symcons.calculus.algebra.polynomials import Expr, canonical, line
from symcons.calculus.algebra.powers import normal
from symcons.calculus.kernels.functions import zeta_derivative
from symcons.calculus.kernels.integrals import Rule
from symcons.calculus.kernels.terms import Term, is_natural
from symcons.calculus.kernels.tilting import c, tilted, y

MAX_SKIPPED = 12  # terms taken off the front of a known series
MAX_MOMENT = 12
GEOMETRIC = exp(c * y) / (exp(c) - 1)


def _base(term: Term) -> Expr:
    """z, in a term that holds z^x."""
    return normal(exp(term.statistics.get(term.x, S.Zero)), term.facts)


def _value(term: Term, place: Expr) -> Expr:
    return (term.weight * term.logarithms).xreplace({term.x: place})


def _from(start: Expr, total: Expr, term: Term) -> Expr | None:
    """The sum from the span's low end, given the `total` from `start`."""
    skipped = canonical(term.span.low - start)
    if not is_natural(skipped) or skipped > MAX_SKIPPED:
        return None
    return total - Add(*[_value(term, start + j) for j in range(skipped)])


def geometric(term: Term) -> Expr | None:
    """x^k z^x, between any ends."""
    x, (low, high) = term.x, term.span.ends
    count = term.exponent(x)
    if term.hard or not {*term.bases, *term.statistics} <= {x} or count > MAX_MOMENT:
        return None
    if not term.statistics:
        return (sympy.bernoulli(count + 1, high + 1) - sympy.bernoulli(count + 1, low)) / (count + 1)
    primitive = tilted(GEOMETRIC, (c, count.p))
    start, stop = (
        S.Zero if e.is_infinite else primitive.xreplace({c: term.statistics[x], y: e}) for e in (low, high + 1)
    )
    return stop - start


def zeta_kernel(term: Term) -> Expr | None:
    """x^(-s) z^x, which gives a polylogarithm, and x^(-s) log(x)^k, which gives the zeta function's derivatives."""
    x = term.x
    if term.span.high is not S.Infinity or not {*term.bases, *term.logs, *term.statistics} <= {x}:
        return None
    order, count = -term.exponent(x), term.logs.get(x, 0)
    if term.statistics:
        total = -log(1 - _base(term)) if order == 1 else polylog(order, _base(term), evaluate=False)
        return None if count else _from(S.One, total, term)
    total = (-1) ** count * zeta_derivative(count, order) if count else zeta(order)
    return _from(S.One, total, term) or (None if count else zeta(order, term.span.low))


def tree(term: Term) -> Expr | None:
    """x^(x+k) z^x / x!, the tree function and its derivatives."""
    x = term.x
    count = term.exponent(x) + 1
    rest = term.without(x)
    if term.logs or rest.bases != {gamma(x + 1): -1} or term.statistics.get(x * log(x)) != 1:
        return None
    if not set(term.statistics) <= {x, x * log(x)} or not is_natural(count) or term.span.high is not S.Infinity:
        return None
    total = y
    for _ in range(count):
        total = canonical(total.diff(y) * y / (1 - y))
    return _from(S.One, total.xreplace({y: _tree_value(term)}), term)


def _tree_value(term: Term) -> Expr:
    """The T below 1 with T e^(-T) = z. It is plain to see when z is written that way."""
    z = _base(term)
    guess = -Add(*[factor.args[0] for factor in Mul.make_args(z) if isinstance(factor, exp)])
    if canonical(normal(guess * exp(-guess) - z, term.facts)) == 0 and term.facts.at_most(guess, S.One):
        return guess
    return -LambertW(-z)


def hypergeometric(term: Term) -> Expr | None:
    """x^k z^x times gamma functions of c + x and c - x: the exponential and binomial series, and their kin."""
    x = term.x
    count = term.exponent(x) if is_natural(term.exponent(x)) else S.Zero
    plain = term.without(x) if count else term
    if term.logs or not set(term.statistics) <= {x} or count > MAX_MOMENT or (found := _ratio(plain)) is None:
        return None
    above, below, z = found
    factorials = [1 - shift for shift in below if is_natural(canonical(term.span.low - 1 + shift))]
    start = max(factorials, key=lambda place: place - term.span.low) if factorials else term.span.low
    if not _ends_by_itself(term, above):
        return None
    tops, bottoms = (
        Counter([S.One, *(canonical(s + start) for s in above)]),
        Counter(canonical(s + start) for s in below),
    )
    above, below = list((tops - bottoms).elements()), list((bottoms - tops).elements())

    def falling_moment(order: int) -> Expr:
        rises = Mul(*[sympy.rf(s, order) for s in above]) / Mul(*[sympy.rf(s, order) for s in below])
        return z**order * rises * _named([s + order for s in above], [s + order for s in below], z)

    moment = Add(*[
        sympy.binomial(count, k) * start ** (count - k) * stirling(k, order) * falling_moment(order)
        for k in range(count + 1)
        for order in range(k + 1)
        if (start != 0 or k == count) and stirling(k, order)
    ])  # fmt: skip
    return _from(start, _value(plain, start) * moment, term)


def _ratio(term: Term) -> tuple[list[Expr], list[Expr], Expr] | None:
    """The next term over this one is z prod(x + above) / prod(x + below)."""
    above: list[Expr] = []
    below: list[Expr] = []
    z = _base(term)
    for base, exponent in term.bases.items():
        found = line(base.args[0] if isinstance(base, gamma) else base, term.x)
        if not found or not exponent.is_Integer or abs(exponent) > 4:
            return None
        intercept, slope = found
        if not isinstance(base, gamma):
            if base not in term.hard:
                return None  # expanded first
            tops, bottoms = [intercept / slope + 1], [intercept / slope]
        elif not slope.is_Integer or abs(slope) > 4:
            return None
        elif slope > 0:
            tops, bottoms = [(intercept + j) / slope for j in range(slope)], []
        else:
            tops, bottoms = [], [(intercept - 1 - j) / slope for j in range(-slope)]
        z *= slope ** (slope * exponent) if isinstance(base, gamma) else 1
        above += (tops if exponent > 0 else bottoms) * abs(exponent.p)
        below += (bottoms if exponent > 0 else tops) * abs(exponent.p)
    return above, below, z


def _ends_by_itself(term: Term, above: Sequence[Expr]) -> bool:
    return term.span.high is S.Infinity or any(canonical(term.span.high + shift) == 0 for shift in above)


def _named(above: Sequence[Expr], below: Sequence[Expr], z: Expr) -> Expr:
    """pFq, by its elementary name where it has one."""
    match above, below:
        case [], []:
            return exp(z)
        case [top], []:
            return (1 - z) ** -top
        case [first, second], [bottom] if z == 1:
            if second.could_extract_minus_sign() or first.could_extract_minus_sign():
                return _vandermonde(first, second, bottom)
            return gamma(bottom) * gamma(bottom - first - second) / (gamma(bottom - first) * gamma(bottom - second))
    return hyper(above, below, z)


def _vandermonde(first: Expr, second: Expr, bottom: Expr) -> Expr:
    """2F1(-n, b; c; 1) = (c - b)_n / (c)_n, reflected when c is negative."""
    top, other = (first, second) if first.could_extract_minus_sign() else (second, first)
    n = -top
    if bottom.could_extract_minus_sign():
        return gamma(1 - bottom + other) * gamma(1 - bottom - n) / (gamma(1 - bottom + other - n) * gamma(1 - bottom))
    return gamma(bottom - other + n) * gamma(bottom) / (gamma(bottom - other) * gamma(bottom + n))


def _parameters(term: Term) -> tuple[int, int] | None:
    """How many factors the ratio has above and below, for a series that starts at 1/0!."""
    found = _ratio(term.without(term.x))
    return (len(found[0]), len(found[1])) if found and 1 in found[1] else None


RULES: dict[str, Rule] = {
    "geometric": geometric,
    "zeta": zeta_kernel,
    "tree": tree,
    "exponential": lambda term: hypergeometric(term) if _parameters(term) == (0, 1) else None,
    "binomial": lambda term: hypergeometric(term) if _parameters(term) == (1, 1) else None,
    "hypergeometric": hypergeometric,
}
