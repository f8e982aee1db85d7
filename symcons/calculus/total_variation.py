"""The total variation distance, from the points where two densities cross."""

from typing import Any

from flint import arb
from sympy import Add, Max, S, log

from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import Expr, coefficients
from symcons.calculus.algebra.signs import POSITIVE
from symcons.calculus.algebra.solving import candidates
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator
from symcons.calculus.kernels.engine import integrate, sides, without_kinks
from symcons.calculus.kernels.terms import NoRule, linear_form
from symcons.calculus.measures import Cell, enclosed
from symcons.calculus.pairs import ScalarPair
from symcons.calculus.question import TIMEOUT, Question
from symcons.distributions.reading import distribution
from symcons.notation.typesetting import Math
from symcons.results.formula import Formula

FEW_POINTS = 4


def total_variation(p: Any, q: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The largest difference P(A) - Q(A), for laws of one number. Arguments are as for `kl`."""
    question = Question([distribution(p), distribution(q)], given, integers, timeout)
    pair = ScalarPair(question.laws[0], question.laws[1], question)

    def derive(facts: Facts) -> Expr:
        supports = {piece.span.ends for law in question.laws for piece in question.pieces(law, facts)}
        return tidy(Add(*[_excess(cell, len(supports) == 1) for cell in pair.cells(facts)]), facts)

    def estimate(estimator: Estimator) -> arb:
        laws = estimator.parts(pair.p), estimator.parts(pair.q)
        return estimator.total(lambda x, p, q: (p - q).max(0), *laws, bend=lambda x, p, q: p - q)

    name = Math("TV(p, q)", r"\mathrm{TV}(p, q)")
    return question.answer(name, Math("integral of Max(p - q, 0)", r"\int (p - q)_+"), derive, estimate, "w")


def _excess(cell: Cell, whole: bool) -> Expr:
    """The integral of p - q where that is positive. If both laws lie `whole` in the cell, they must cross inside it."""
    try:
        if cell.q == 0:
            return integrate(cell.p, S.One, cell.span)
        return Add(*[integrate(cell.p, S.One, s) - integrate(cell.q, S.One, s) for s in _crossed(cell, whole)])
    except NoRule as failure:
        return enclosed(Max(cell.p - cell.q, 0, evaluate=False), cell.span, failure)


def _crossed(cell: Cell, whole: bool) -> list[Span]:
    """The spans on which p exceeds q."""
    if not cell.span.discrete and (cell.p - cell.q).is_rational_function(cell.span.x):
        return [span for span, side in sides(cell.p - cell.q, cell.span) if side > 0]
    smooth = without_kinks(cell.p, cell.q, cell.span)
    return [span for p, q, part in smooth for span in _above(Cell(p, q, part), whole and len(smooth) == 1)]


def _above(cell: Cell, whole: bool) -> list[Span]:
    """The same, from the zeros of a log-ratio that is smooth."""
    span, facts, x = cell.span, cell.span.facts, cell.span.x
    if span.discrete and (count := span.high - span.low).is_Integer and count < FEW_POINTS:
        places = [span.low + step for step in range(count + 1)]
        return [span.between(k, k) for k in places if facts.at_most(*(d.xreplace({x: k}) for d in (cell.q, cell.p)))]
    form = {s: c for s, c in linear_form(log(cell.p) - log(cell.q), span).items() if s == 1 or not facts.is_zero(c)}
    ratio = Add(*[c * statistic for statistic, c in form.items()])
    moving = [statistic for statistic in form if statistic != 1]
    if not moving:
        return [] if whole or facts.at_most(ratio, S.Zero) else [span]
    if span.ends == (-S.Infinity, S.Infinity) and len(coefficients(ratio, x) or ()) == 3 and whole:
        return _outside_or_between(ratio, span)
    monotone = len(moving) == 1 and (moving[0] in (x, log(x)) or (whole and not moving[0].is_Function))
    rising = span.orientation(moving[0].diff(x)) if monotone else 0
    roots = [r for r in candidates(ratio, x, facts) if not whole or _is_inside(r, span)] if rising else []
    if not roots:
        raise NoRule("the points where the densities cross have no closed form")
    root, side = roots[0], rising * facts.sign(form[moving[0]])
    if whole and not span.discrete:
        return [span.between(root, span.high) if side > 0 else span.between(span.low, root)]
    return [part for part, sign in sides(x - root, span) if sign == side]


def _is_inside(root: Expr, span: Span) -> bool:
    gaps = [gap for gap, end in ((root - span.low, span.low), (span.high - root, span.high)) if not end.is_infinite]
    return all(span.facts.sampled(gap) == POSITIVE for gap in gaps)


def _outside_or_between(ratio: Expr, span: Span) -> list[Span]:
    """For a quadratic log-ratio, which has two zeros since both densities integrate to one."""
    c, b, a = coefficients(ratio, span.x) or ()
    side, discriminant = span.facts.sign(a), tidy(b**2 - 4 * a * c, span.facts)
    span.facts.note(discriminant, POSITIVE)
    first, second = ((-b + way * side * discriminant**S.Half) / (2 * a) for way in (-1, 1))
    return (
        [span.between(first, second)] if side < 0 else [span.between(span.low, first), span.between(second, span.high)]
    )
