"""Integrals and sums in closed form: cut at the kinks, settle convergence, then find each term's kernel."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from sympy import Abs, Add, Max, Min, Pow, S, Tuple, exp, floor, log, sign

from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import Expr, canonical, factored, line
from symcons.calculus.algebra.powers import normal, powers, product
from symcons.calculus.algebra.signs import NONNEGATIVE, same_sign
from symcons.calculus.kernels import integrals, moves, series
from symcons.calculus.kernels.growth import divergence
from symcons.calculus.kernels.record import Expansion, Moment, record
from symcons.calculus.kernels.signed_series import power_series, signed_powers
from symcons.calculus.kernels.terms import SINGULAR, NoRule, Term, is_natural, linear_form, term_of, terms

MAX_MOVES = 7
MAX_EXPONENT = 1000
FEW_POINTS = 3  # so few are added up at once
MAX_POINTS = 64  # and so many when no rule applies
MAX_NUMERIC_POINTS = 32  # an enclosure reads better than a longer sum of numbers


def added(integrals: Iterable[Expr]) -> Expr:
    """Their sum. SymPy would keep symbols beside an infinity, not knowing them to be finite."""
    values = list(integrals)
    return Add(*([value for value in values if value.is_infinite or value is S.NaN] or values))


def integrate(weight: Expr, factor: Expr, span: Span) -> Expr:
    """The integral or sum of weight * factor. It is oo or -oo where it diverges, and nan where it is oo - oo.

    The factor is expanded into statistics, and the weight is kept whole as their kernel.
    """
    if any(power.exp.is_Rational and abs(power.exp) > MAX_EXPONENT for power in Tuple(weight, factor).atoms(Pow)):
        raise NoRule(f"an exponent above {MAX_EXPONENT} is too large to compute with exactly")
    count = canonical(span.high - span.low + 1) if span.discrete and not any(e.is_infinite for e in span.ends) else None
    points = count.p if count is not None and count.is_Integer else MAX_POINTS + 1
    if points <= FEW_POINTS:
        return _enumerated(weight, factor, span, points)
    try:
        return _continued(weight, factor, span)
    except NoRule:
        if points > (MAX_POINTS if span.facts.symbols else MAX_NUMERIC_POINTS):
            raise
        return _enumerated(weight, factor, span, points)


def _continued(weight: Expr, factor: Expr, span: Span) -> Expr:
    """Statistics without a kink may have a rule on the whole span that they lack on its parts."""
    if signed := signed_powers(Tuple(weight, factor), span):
        return power_series(weight, factor, signed, span)
    mark = len(record(span.facts))
    try:
        return added(_smooth(*piece) for piece in without_kinks(weight, factor, span))
    except NoRule:
        if _kinks(weight, span) or not _kinks(factor, span):
            raise
    del record(span.facts)[mark:]
    form = linear_form(factor, span)
    bent, smooth = (Add(*[c * s for s, c in form.items() if bool(_kinks(s, span)) == side]) for side in (True, False))
    total = added(_smooth(*piece) for part in (bent, smooth) for piece in without_kinks(weight, part, span))
    if total is S.NaN:
        raise NoRule("terms that diverge may cancel")
    return total


def _kinks(expr: Expr, span: Span) -> list[Expr]:
    return [kink for kink in expr.atoms(Abs, sign, Min, Max) if span.x in kink.free_symbols]


def _enumerated(weight: Expr, factor: Expr, span: Span, count: int) -> Expr:
    places = [{span.x: span.low + step} for step in range(count)]
    weighted = [(normal(weight.xreplace(place), span.facts), factor.xreplace(place)) for place in places]
    total = Add(*[mass * value for mass, value in weighted if mass != 0])
    record(span.facts).append(Expansion(weight, factor, span, [Moment(S.One, factor, total, ("adding the terms",))]))
    return total


def without_kinks(weight: Expr, factor: Expr, span: Span) -> list[tuple[Expr, Expr, Span]]:
    """Pieces of the span, on each of which every absolute value, minimum and maximum has one formula."""
    kinks = _kinks(weight, span) + _kinks(factor, span)
    if not kinks:
        return [(weight, factor, span)]
    kink = min(kinks, key=lambda k: (k.count_ops(), str(k)))
    if isinstance(kink, Abs | sign):
        gap = kink.args[0]
        above, below = (gap, -gap) if isinstance(kink, Abs) else (S.One, S.NegativeOne)
    else:
        first, second, *others = kink.args
        gap, chosen = first - second, (first, second) if isinstance(kink, Max) else (second, first)
        above, below = (kink.func(part, *others) for part in chosen)
    pieces = []
    for part, side in sides(gap, span):
        formula = {kink: above if side > 0 else below}
        pieces += without_kinks(weight.xreplace(formula), factor.xreplace(formula), part)
    return pieces


def sides(gap: Expr, span: Span) -> list[tuple[Span, int]]:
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
    if (simpler := same_sign(factor)) is not None:
        return sides(simpler, span)
    if not (found := line(factor, span.x)) or not (rising := facts.sign(found[1])):
        raise NoRule(f"the sign changes of {factor} are not known")
    root = canonical(-found[0] / found[1])
    if _is_beyond(span.low, root, facts):
        return [(span, rising)]
    if _is_beyond(-span.high, -root, facts):
        return [(span, -rising)]
    if span.discrete and not (root.is_number or facts.is_integer(root)):
        raise NoRule(f"the sum is cut at {root}, which need not be an integer")
    last, first = (
        (root, root) if not span.discrete else (floor(root), floor(root) + 1) if root.is_number else (root, root + 1)
    )
    return [(span.between(span.low, last), -rising), (span.between(first, span.high), rising)]


def _is_beyond(end: Expr, root: Expr, facts: Facts) -> bool:
    """A root that may only just reach the end is cut at, which leaves an empty part and saves a case."""
    return not end.is_infinite and facts.possible(root - end) != NONNEGATIVE and facts.at_most(root, end)


def _on_the_right(weight: Expr, factor: Expr, span: Span) -> tuple[Expr, Expr, Span]:
    """A span of negative numbers, reflected, so that the rules meet x and never -x."""
    x = span.x
    if span.orientation(x) >= 0:
        return weight, factor, span
    return weight.xreplace({x: -x}), factor.xreplace({x: -x}), span.between(-span.high, -span.low)


def _between_poles(term: Term) -> list[Span]:
    """The span, cut at a zero of a base that may have either sign: one in |.|, or under a negative whole power."""
    for base in (*term.bases, *term.logs) if not term.span.discrete else ():
        inner = base.args[0] if isinstance(base, Abs) else base
        either = inner != base or (base in term.hard and base not in term.logs and term.exponent(base).is_Integer)
        if either and not term.span.orientation(inner):
            return [part for part, _ in sides(inner, term.span)]
    return [term.span]


def _smooth(weight: Expr, factor: Expr, span: Span) -> Expr:
    weight, factor, span = _on_the_right(weight, factor, span)
    found = terms(weight, factor, span)
    for _, term in found.values():
        if len(parts := _between_poles(term)) > 1:
            return added(_smooth(weight, factor, part) for part in parts)
        term.require_no_poles()
    infinite = _divergence(
        weight, factor, [replace(term, constant=c * term.constant) for c, term in found.values()], span
    )
    if infinite is not None:
        if not (span.low.is_infinite or span.high.is_infinite) and span.facts.is_zero(span.high - span.low):
            return S.Zero
        moments = [Moment(S.One, factor, infinite, ("its growth at an end",))]
    else:
        moments = [Moment(c, statistic, *_solved(term, 0)) for statistic, (c, term) in found.items()]
    record(span.facts).append(Expansion(weight, factor, span, moments))
    return Add(*[_spread(moment.coefficient, moment.value) for moment in moments])


def _divergence(weight: Expr, factor: Expr, parts: list[Term], span: Span) -> Expr | None:
    """Where the terms of a logarithm tie, the logarithm as a whole may still be seen to diverge."""
    try:
        return divergence(parts, span)
    except NoRule:
        logarithm, count = factor.as_base_exp()
        if not (is_natural(count) and logarithm.has(log)) or weight.has(log):
            raise
        whole = replace(term_of(powers(weight, span), span), logs={product(powers(exp(logarithm), span)): count.p})
        if (infinite := divergence([whole], span)) is None:
            raise
        return infinite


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
            if (value := rule(term)) is not None and not value.has(*SINGULAR):
                return _spread(term.constant, value), (f"the {name} {'series' if discrete else 'kernel'}",)
        for name, move in changes.items() if depth < MAX_MOVES else ():
            with suppress(NoRule):
                if (pieces := move(term)) is not None:
                    value, methods = _assembled(pieces, depth + 1)
                    return _spread(term.constant, value), (name, *methods)
    raise NoRule(f"no rule {'sums' if discrete else 'integrates'} {term.weight * term.logarithms}")


def _spread(factor: Expr, value: Expr) -> Expr:
    """The product, multiplied out once, so that exponentials meet and merge."""
    return Add(*[factor * part for part in Add.make_args(value)])


def _assembled(pieces: list[moves.Piece], depth: int) -> tuple[Expr, tuple[str, ...]]:
    values: list[Expr] = []
    methods: list[str] = []
    for weight, factor, span in pieces:
        if span is None:
            values.append(weight * factor)
            continue
        weight, factor, span = _on_the_right(weight, factor, span)
        found = terms(weight, factor, span).values()
        # The rules continue analytically past divergence, which a sum that converges only as a whole would meet.
        if len(found) > 1 and divergence([term for _, term in found], span) is not None:
            raise NoRule("the parts diverge")
        for coefficient, term in found:
            value, names = _solved(term, depth)
            values.append(_spread(coefficient, value))
            methods += names
    if Tuple(*values).has(*SINGULAR):
        raise NoRule("the parts diverge")
    return Add(*values), tuple(dict.fromkeys(methods))
