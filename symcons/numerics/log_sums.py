"""Logarithms of sums of exponentials, with the largest exponential taken out.

Off the real line e^a + e^b winds around 0, so its log is seen to be analytic on short panels alone, and a heavy tail
has too many of those. Where a is the larger, a + log(1 + e^(b - a)) is tame. The two are equal whichever is taken out,
so a poor choice costs time and never truth.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, groupby

from proofs_check.balls import precision
from proofs_check.terms import App, Term, subterms
from symcons.numerics.algebra import HALF, MINUS_ONE, ZERO, add, build, collected, depends, exp, mul, operands, sub
from symcons.numerics.arithmetic import value_of
from symcons.numerics.kinks import point_between, sign_changes
from symcons.numerics.programs import Data, Within, X
from symcons.numerics.reals import Real, stretches
from symcons.numerics.separation import expanded

FAR = 1 << 10  # from its finite end, where an endless stretch is sampled


def _exponentials(term: Term) -> list[tuple[Term, Term]]:
    """The summands, each as a factor and the argument of exp."""
    match term:
        case App("+", summands):
            return [pair for summand in summands for pair in _exponentials(summand)]
        case App("cosh", (argument,)):
            return [(HALF, argument), (HALF, mul(MINUS_ONE, argument))]
    factors = operands(term, "*")
    arguments = {f: f.args[0] for f in factors if isinstance(f, App) and f.head == "exp"}
    return [(mul(*(factor for factor in factors if factor not in arguments)), add(*arguments.values()))]


def _logged_sums(term: Term, logged: bool = False) -> Iterator[Term]:
    """The sums of exponentials inside logarithms. A logarithm in an exponent only makes a power."""
    if isinstance(term, App) and term.head != "exp":
        moves = logged and term.head in ("+", "cosh") and any(depends(a, X) for _, a in _exponentials(term))
        if moves and not any(isinstance(part, Data | Within) for part in subterms(term)):
            yield term
        for arg in term.args:
            yield from _logged_sums(arg, logged or term.head in ("log", "logabs"))


@lru_cache(maxsize=1024)
def _gap(left: Term, right: Term) -> Term:
    return expanded(sub(left, right), X)


def _factored(term: Term, totals: list[Term], point: Term) -> Term:
    """The term, with the exponential that is largest at the point taken out of each of the totals."""
    if not isinstance(term, App) or term.head == "exp":
        return term
    args = tuple(_factored(arg, totals, point) for arg in term.args)
    form = term if args == term.args else build(term.head, *args)
    if term not in totals:
        return form
    summands = _exponentials(form)
    with precision(128):
        lead = max((a for _, a in summands), key=lambda a: value_of(collected(a, X, point)).mid())
    return form if lead == ZERO else mul(exp(lead), add(*(mul(c, exp(_gap(a, lead))) for c, a in summands)))


def tame_pieces(term: Term, low: Real, high: Real) -> Iterator[tuple[Term, Real, Real]]:
    """An endless range, cut where another exponential becomes the largest, with the term's form on each piece."""
    endless = isinstance(low, float) or isinstance(high, float)
    if not (endless and (totals := list(_logged_sums(term)))):
        yield term, low, high
        return
    gaps = (_gap(a, b) for total in totals for (_, a), (_, b) in combinations(_exponentials(total), 2))
    pieces = stretches(low, high, (zero for gap in gaps for zero in sign_changes(gap)[0]))
    for form, group in groupby(pieces, lambda ends: _factored(term, totals, point_between(ends[0], ends[1], FAR))):
        run = list(group)
        yield form, run[0][0], run[-1][1]
