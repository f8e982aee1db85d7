"""Integrals and sums in closed form: cut at the kinks, settle convergence, then find each term's kernel."""

from dataclasses import dataclass, replace

from sympy import Abs, Add, Max, Min, S, floor, sign

from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr, canonical, factored, line
from symcons.calculus.algebra.powers import normal
from symcons.calculus.kernels import integrals, moves, series
from symcons.calculus.kernels.growth import divergence
from symcons.calculus.kernels.terms import NoRule, Term, terms

MAX_MOVES = 7
FEW_POINTS = 3  # so few are added up at once
MAX_POINTS = 64  # and so many when no rule applies


@dataclass(frozen=True)
class Moment:
    """The integral of weight * statistic over the span is `value`, by the `methods` named."""

    weight: Expr
    statistic: Expr
    span: Span
    value: Expr
    methods: tuple[str, ...]


def moments_found(span: Span) -> list[Moment]:
    """The record of what has been integrated under the span's facts, from which the steps are written."""
    return span.facts.memo.setdefault("moments", [])


def integrate(weight: Expr, factor: Expr, span: Span) -> Expr:
    """The integral or sum of weight * factor. It is oo or -oo where it diverges, and nan where it is oo - oo.

    The factor is expanded into statistics, and the weight is kept whole as their kernel.
    """
    count = canonical(span.high - span.low + 1) if span.discrete and not any(e.is_infinite for e in span.ends) else None
    points = count.p if count is not None and count.is_Integer else MAX_POINTS + 1
    if points <= FEW_POINTS:
        return _enumerated(weight, factor, span, points)
    try:
        return Add(*[_smooth(*piece) for piece in _without_kinks(weight, factor, span)])
    except NoRule:
        if points > MAX_POINTS:
            raise
        return _enumerated(weight, factor, span, points)


def _enumerated(weight: Expr, factor: Expr, span: Span, count: int) -> Expr:
    places = ({span.x: span.low + step} for step in range(count))
    weighted = ((normal(weight.xreplace(place), span.facts), factor.xreplace(place)) for place in places)
    return Add(*[mass * value for mass, value in weighted if mass != 0])


def _without_kinks(weight: Expr, factor: Expr, span: Span) -> list[tuple[Expr, Expr, Span]]:
    """Pieces of the span, on each of which every absolute value, minimum and maximum has one formula."""
    x = span.x
    kinks = [k for part in (weight, factor) for k in part.atoms(Abs, sign, Min, Max) if x in k.free_symbols]
    if not kinks:
        return [(weight, factor, span)]
    kink = min(kinks, key=lambda k: (k.count_ops(), str(k)))
    if isinstance(kink, Abs | sign):
        gap = kink.args[0]
        above, below = (gap, -gap) if isinstance(kink, Abs) else (S.One, S.NegativeOne)
    else:
        first, rest = kink.args[0], kink.func(*kink.args[1:])
        gap, (above, below) = first - rest, (first, rest) if isinstance(kink, Max) else (rest, first)
    return [
        piece
        for part, side in _sides(gap, span)
        for piece in _without_kinks(*(e.xreplace({kink: above if side > 0 else below}) for e in (weight, factor)), part)
    ]


def _sides(gap: Expr, span: Span) -> list[tuple[Span, int]]:
    """The span, cut where `gap` changes sign, with the sign on each part."""
    facts = span.facts
    content, factors = factored(normal(gap, span))
    parts = [(span, facts.sign(content))]
    for factor in (factor for factor, count in factors if count % 2):
        parts = [(part, side * other) for whole, side in parts for part, other in _sides_of_factor(factor, whole)]
    return parts


def _sides_of_factor(factor: Expr, span: Span) -> list[tuple[Span, int]]:
    facts = span.facts
    if not factor.has(span.x):
        return [(span, facts.sign(factor))]
    if side := span.orientation(factor):
        return [(span, side)]
    if not (found := line(factor, span.x)) or not (rising := facts.sign(found[1])):
        raise NoRule(f"the sign changes of {factor} are not known")
    root = canonical(-found[0] / found[1])
    if facts.at_most(root, span.low):
        return [(span, rising)]
    if facts.at_most(span.high, root):
        return [(span, -rising)]
    if span.discrete and not (root.is_number or facts.is_integer(root)):
        raise NoRule(f"the sum is cut at {root}, which need not be an integer")
    last, first = (
        (root, root) if not span.discrete else (floor(root), floor(root) + 1) if root.is_number else (root, root + 1)
    )
    return [(span.between(span.low, last), -rising), (span.between(first, span.high), rising)]


def _smooth(weight: Expr, factor: Expr, span: Span) -> Expr:
    x = span.x
    if span.orientation(x) < 0 and span.low != span.high:
        return _smooth(weight.xreplace({x: -x}), factor.xreplace({x: -x}), span.between(-span.high, -span.low))
    found = terms(weight, factor, span)
    for _, term in found.values():
        _require_no_poles(term)
    infinite = divergence([replace(term, constant=c * term.constant) for c, term in found.values()], span)
    if infinite is not None:
        moments_found(span).append(Moment(weight, factor, span, infinite, ("its growth at an end",)))
        return infinite
    total = []
    for statistic, (coefficient, term) in found.items():
        value, methods = _solved(term, 0)
        moments_found(span).append(Moment(weight, statistic, span, value, methods))
        total.append(coefficient * value)
    return Add(*total)


def _require_no_poles(term: Term) -> None:
    for base in term.hard:
        if not term.span.orientation(base):
            raise NoRule(f"{base} may vanish inside the range")


def _solved(term: Term, depth: int) -> tuple[Expr, tuple[str, ...]]:
    """The term's integral, and the names of the methods that gave it."""
    term.facts.deadline.check()
    discrete = term.span.discrete
    stages = (
        [(series.RULES, moves.FOR_SUMS)]
        if discrete
        else [(integrals.RULES, moves.FOR_INTEGRALS), (integrals.LAST_RULES, moves.LAST_FOR_INTEGRALS)]
    )
    for rules, changes in stages:
        for name, rule in rules.items():
            if (value := rule(term)) is not None:
                return term.constant * value, (f"the {name} {'series' if discrete else 'kernel'}",)
        for name, move in changes.items() if depth < MAX_MOVES else ():
            try:
                if (pieces := move(term)) is not None:
                    value, methods = _assembled(pieces, depth + 1)
                    return term.constant * value, (name, *methods)
            except NoRule:
                continue
    raise NoRule(f"no rule {'sums' if discrete else 'integrates'} {term.weight * term.logarithms}")


def _assembled(pieces: list[moves.Piece], depth: int) -> tuple[Expr, tuple[str, ...]]:
    values, methods = [], []
    for weight, factor, span in pieces:
        if span is None:
            values.append(weight * factor)
            continue
        x = span.x
        if span.orientation(x) < 0:
            weight, factor, span = (
                weight.xreplace({x: -x}),
                factor.xreplace({x: -x}),
                span.between(-span.high, -span.low),
            )
        found = terms(weight, factor, span).values()
        # The rules continue analytically past divergence, which a sum that converges only as a whole would meet.
        if len(found) > 1 and divergence([term for _, term in found], span) is not None:
            raise NoRule("the parts diverge")
        for coefficient, term in found:
            value, names = _solved(term, depth)
            values.append(coefficient * value)
            methods += names
    return Add(*values), tuple(dict.fromkeys(methods))
