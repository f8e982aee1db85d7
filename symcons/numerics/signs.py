"""A search for points at which a formula is negative or undefined."""

from collections import deque
from collections.abc import Iterator

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.terms import App, Term, subterms
from symcons.notation.reading import rational
from symcons.numerics.algebra import ZERO, collected, depends, derivative
from symcons.numerics.arithmetic import POINTS
from symcons.numerics.integrands import integrands
from symcons.numerics.kinks import sign_between, sign_changes
from symcons.numerics.programs import Program, Runner, X
from symcons.numerics.ranges import RANGES
from symcons.numerics.reals import Real, ball_of, compare, stretches, term_of
from symcons.numerics.windows import between

MAX_RANGES = 2000
MAX_DEPTH = 120
MAX_HOLE = 100  # further out, a value that is not finite may only be too large to compute
BITS = 512


def _is_monotone(slopes: Runner | None, start: arb, stop: arb) -> bool:
    bounds = slopes and slopes((start, stop))
    return bool(bounds and (bounds[0][0] >= 0 or bounds[0][1] <= 0))


def _search(term: Term, smooth: Term, low: Real, high: Real, integers: bool) -> tuple[arb, arb] | None:
    """Bisect breadth first, and drop each range on which `smooth`, which has the term's sign, is nonnegative.

    Where it is monotone its ends decide, so the search closes in on the least values alone.
    """
    values, ranges = Runner(Program([term]), POINTS), Runner(Program([smooth]), RANGES)
    slope = derivative(smooth, X)
    slopes = None if slope is None else Runner(Program([slope]), RANGES)
    pending = deque([(ball_of(low), ball_of(high), 0)])
    for _ in range(MAX_RANGES):
        if not pending:
            break
        start, stop, depth = pending.popleft()
        if depth > MAX_DEPTH or ((bounds := ranges((start, stop))) and bounds[0][0] >= 0):
            continue
        if bounds and _is_monotone(slopes, start, stop):
            ends = [ranges((end, end)) for end in (start, stop)]
            if not any(end and end[0][1] < 0 for end in ends):
                continue
        middle = between(start, stop, depth // 4)
        # An irregular point, since holes such as that of sin(x)/x lie at round ones.
        probe = middle.floor() if integers else (middle + (stop - start).min(arb(1)) * 0.0314159).mid()
        (value,) = values(probe) or [arb.nan()]
        if value < 0 or (integers and abs(probe) < MAX_HOLE and not value.is_finite()):
            return probe, value
        halves = [(start, probe - 1), (probe + 1, stop)] if integers else [(start, middle), (middle, stop)]
        pending += [(*half, depth + 1) for half in halves if not half[0] > half[1]]
    return None


def _domain(term: Term, integers: bool) -> Iterator[Term]:
    """Terms that are nonnegative wherever this one is defined."""
    for part in subterms(term):
        match part:
            case App("sqrt" | "log", (argument,)):
                yield argument
            case App("asin" | "acos" | "atanh", (argument,)):
                yield 1 - argument * argument
            case App("acosh", (argument,)):
                yield argument - 1
            case App("**", (base, exponent)):
                count = rational(exponent)
                if count.denominator != 1 if count is not None else not (integers and depends(exponent, X)):
                    yield base


def _zeros(term: Term) -> Iterator[Real]:
    form = collected(term)
    return (point for point in sign_changes(form)[0] if collected(form, X, term_of(point)) == ZERO)


def _holes(term: Term) -> Iterator[Real]:
    """The known zeros of the term's denominators."""
    for part in subterms(term):
        match part:
            case App("/", (_, bottom)):
                yield from _zeros(bottom)
            case App("**", (base, exponent)) if (rational(exponent) or 0) < 0:
                yield from _zeros(base)


def undefined_point(term: Term, low: Real, high: Real, integers: bool = False) -> float | None:
    """A point outside the domain of a root, a log or the like, if one is found. Collecting would hide it."""
    for hole in _holes(term) if integers else ():
        if type(hole) is fmpq and hole.q == 1 and compare(low, hole) <= 0 <= compare(high, hole):
            return float(hole)
    conditions = (condition for condition in dict.fromkeys(_domain(term, integers)) if depends(condition, X))
    return next((found[0] for condition in conditions if (found := _fault(condition, low, high, integers))), None)


def fault(term: Term, low: Real, high: Real, integers: bool = False) -> tuple[float, str] | None:
    """A point of the range at which a term in X is "negative" or "undefined", if one is found."""
    point = undefined_point(term, low, high, integers)
    return _fault(term, low, high, integers) if point is None else (point, "undefined")


def _fault(term: Term, low: Real, high: Real, integers: bool) -> tuple[float, str] | None:
    with precision(BITS):
        if integers:
            searches = [(term, collected(term), low, high)]
        else:
            pieces = integrands(collected(term), low, high)
            searches = [(p.term, p.factor, p.low, p.high) for p in pieces if sign_between(p.factor, p.low, p.high) <= 0]
        for search in searches:
            if found := _search(*search, integers):
                return float(found[0]), "negative" if found[1] < 0 else "undefined"
    return None


def nonnegative_ranges(term: Term, low: Real, high: Real) -> list[tuple[Real, Real]] | None:
    """The closed ranges between two ends on which a collected term in X is positive; None if they are not known."""
    found: list[tuple[Real, Real]] = []
    for start, stop in stretches(low, high, sign_changes(term)[0]):
        if not (sign := sign_between(term, start, stop)):
            return None
        if sign > 0:
            found.append((found.pop()[0] if found and found[-1][1] is start else start, stop))
    return found
