"""Where a term has kinks and singular points, and its smooth form between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from flint import fmpq, fmpq_poly

from proofs_check.balls import precision
from proofs_check.terms import App, Num, Term, lift, subterms
from symcons.numerics.algebra import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    base_and_exponent,
    build,
    collected,
    depends,
    derivative,
    div,
    exp,
    is_integer,
    log,
    mul,
    operands,
    sub,
)
from symcons.numerics.arithmetic import value_of
from symcons.numerics.programs import Data, Within, X
from symcons.numerics.reals import Real, compare, is_inside, real, stretches, term_of

MAX_DEGREE = 24


def _ratio(term: Term) -> tuple[fmpq_poly, fmpq_poly] | None:
    """Numerator and denominator, if the term is a rational function with rational coefficients."""
    one = fmpq_poly([1])
    match term:
        case Num(value):
            return fmpq_poly([fmpq(*value.as_integer_ratio())]), one
        case App("**", (base, Num(count))) if count.denominator == 1 and abs(count) <= MAX_DEGREE:
            if (ratio := _ratio(base)) and max(part.degree() for part in ratio) <= MAX_DEGREE:
                top, bottom = (part ** abs(count.numerator) for part in ratio)
                return (top, bottom) if count > 0 else (bottom, top)
        case App("+" | "*" as head, args):
            top, bottom = one * int(head == "*"), one
            for ratio in map(_ratio, args):
                if ratio is None:
                    return None
                top = top * ratio[0] if head == "*" else top * ratio[1] + ratio[0] * bottom
                bottom *= ratio[1]
            return top, bottom
    return (fmpq_poly([0, 1]), one) if term == X else None


def _polynomial_zeros(polynomial: fmpq_poly) -> tuple[list[Real], bool]:
    zeros, complete = [], True
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            zeros.append(-factor[0] / factor[1])
        elif factor.degree() > 2:
            with precision(64):
                complete &= not any(root.imag.contains(0) for root, _ in factor.complex_roots())
        elif factor[1] ** 2 > 4 * factor[0] * factor[2]:
            complete = False
    return zeros, complete


@lru_cache(maxsize=256)
def sign_changes(term: Term) -> tuple[list[Real], bool]:
    """Exact zeros and poles of the term, and whether it is certain to have no others."""
    if any(isinstance(part, Data | Within) for part in subterms(term)):
        return [], False
    if not depends(term, X):
        return [], True
    if ratio := _ratio(term):
        return _polynomial_zeros(ratio[0] * ratio[1])
    match term:
        case App("*", factors):
            found = list(map(sign_changes, factors))
            return [zero for zeros, _ in found for zero in zeros], all(complete for _, complete in found)
        case App("**", (base, _)) | App("Abs" | "atan" | "sinh" | "tanh" | "asinh" | "erf", (base,)):
            return sign_changes(base)
        case App("exp" | "cosh" | "erfc"):
            return [], True
        case App("log", (argument,)):
            return sign_changes(mul(argument, sub(argument, ONE)))
    slope = derivative(term, X)
    if slope is not None and not depends(slope, X):
        zero = mul(MINUS_ONE, div(collected(term, X, ZERO), slope))
        with precision(128):
            if not value_of(slope).contains(0) and value_of(zero).is_finite():
                return [real(zero)], True
    return [], False


def _critical(term: Term) -> Iterator[Term]:
    """The terms at whose zeros `term` may fail to be smooth."""
    for part in subterms(term):
        match part:
            case App("Abs" | "log" | "logabs" | "gamma" | "loggamma", (argument,)):
                yield argument
            case App("Min" | "Max", (left, right)):
                yield sub(left, right)
            case App("**", (base, exponent)) if not (
                isinstance(exponent, Num) and is_integer(exponent) and exponent.value > 0
            ):
                yield base


def smooth_pieces(term: Term, low: Real, high: Real) -> Iterator[tuple[Term, Real, Real]]:
    """The range, cut at every kink and singular point whose place is known exactly, with the term's form on each."""
    zeros = (zero for critical in dict.fromkeys(_critical(term)) for zero in sign_changes(critical)[0])
    for start, stop in stretches(low, high, zeros):
        form = resolved(term, start, stop)
        # Resolving an inner kink can reveal where an outer one lies, as in Abs(Abs(x) - 1).
        yield from [(form, start, stop)] if form == term else smooth_pieces(form, start, stop)


def _moving_bases(term: Term) -> list[Term]:
    return [base for base, exponent in map(base_and_exponent, subterms(term)) if depends(exponent, X)]


def point_between(low: Real, high: Real, step: int = 1) -> Term:
    """The middle, or the point one `step` from the only finite end."""
    finite = [term_of(end) for end in (low, high) if not isinstance(end, float)]
    if len(finite) == 1:
        return collected(finite[0] + (step if isinstance(high, float) else -step))
    return collected(sum(finite, ZERO) / 2)


def sign_between(term: Term, low: Real, high: Real) -> int:
    """1 or -1 if the term is known to have that sign strictly between the ends, else 0."""
    zeros, complete = sign_changes(term)
    if not complete or any(is_inside(zero, low, high) is not False for zero in zeros):
        return 0
    inside = point_between(low, high)
    with precision(512):
        value, *bases = (value_of(collected(part, X, inside)) for part in (term, *_moving_bases(term)))
        if not all(base > 0 for base in bases):  # (-1)^x changes sign without a zero
            return 0
        return (value > 0) - (value < 0)


def _distances(term: Term) -> Data | None:
    """The observations, if the term is the sum of their distances from X."""
    match term:
        case App("total", (App("Abs", (gap,)), Data() as data)) if ZERO in (
            add(gap, sub(X, data)),
            add(gap, sub(data, X)),
        ):
            return data
    return None


def data_kinks(term: Term) -> Sequence[fmpq]:
    """The observations at which a sum of distances in the term has its kinks."""
    return next((data.values for part in subterms(term) if (data := _distances(part))), ())


def strictly_between(values: Sequence[fmpq], low: Real, high: Real) -> range:
    """The places of those ascending values that lie between two ends."""
    start = bisect_right(values, 0, key=lambda value: compare(value, low))
    return range(start, bisect_left(values, 0, key=lambda value: compare(value, high)))


def _line(data: Data, below: int) -> Term:
    """The sum of distances, where X has so many distinct observations below it."""
    counts, sums = data.running
    return add(mul(lift(2 * counts[below] - counts[-1]), X), term_of(sums[-1] - 2 * sums[below]))


def resolved(term: Term, low: Real, high: Real) -> Term:
    """The term between two ends, with each branch chosen where a sign decides it."""

    @cache
    def rewrite(term: Term) -> Term:
        if not isinstance(term, App) or not depends(term, X):
            return term
        if term.head == "total":
            data = _distances(term)
            return (
                _line(data, inside.start) if data and not (inside := strictly_between(data.values, low, high)) else term
            )
        args = tuple(map(rewrite, term.args))
        match term.head, args:
            case "Abs" | "logabs", (argument,) if sign := sign_between(argument, low, high):
                positive = argument if sign > 0 else mul(MINUS_ONE, argument)
                return positive if term.head == "Abs" else log(positive)
            case "Min" | "Max", (left, right) if sign := sign_between(sub(left, right), low, high):
                return left if (sign > 0) == (term.head == "Max") else right
            case "gamma", (argument,) if sign_between(argument, low, high) > 0:
                return exp(App("loggamma", args))
            case "log", (argument,) if len(operands(argument, "*")) > 1 or base_and_exponent(argument)[1] != ONE:
                if sign_between(argument, low, high) > 0:
                    return rewrite(build("logabs", argument))
        return term if args == term.args else build(term.head, *args)

    return rewrite(term)
