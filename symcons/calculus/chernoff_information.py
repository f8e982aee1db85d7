"""Chernoff information: the best error exponent of a test between two laws."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import sympy
from flint import arb
from sympy import S, Symbol, log

from proofs_check.balls import ball, precision
from proofs_check.terms import Var
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.solving import root
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator
from symcons.calculus.held import released
from symcons.calculus.kernels.terms import NoRule
from symcons.calculus.pairs import Pair, ScalarPair
from symcons.calculus.question import TIMEOUT, Question
from symcons.calculus.vectors import dimension, pair_of
from symcons.distributions.laws import fresh
from symcons.distributions.reading import distribution
from symcons.errors import Undecided
from symcons.notation.reading import as_list
from symcons.notation.symbolic import from_sympy
from symcons.notation.typesetting import Math
from symcons.results.enclosure import Enclosure
from symcons.results.evaluation import ball_of
from symcons.results.formula import Formula

NAME = Math("C(p, q)", "C(p, q)")
DEFINITION = Math("max over s of -log(integral of p^s*q^(1 - s))", r"\max_{0 < s < 1} -\log \int p^s q^{1 - s}")
DIGITS = 12
EDGE = Fraction(1, 10**16)
NEWTON_STEPS = 40


def chernoff_information(p: Any, q: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The largest value of -log of the integral of p^s q^(1-s), for s from 0 to 1. Arguments are as for `kl`.

    With numbers and no closed form, the result is an enclosure to 12 digits.
    """
    laws = [distribution(p), distribution(q)]
    taken = {symbol.name for symbol in Question(laws, given, integers, timeout).facts.symbols}
    s = Symbol(fresh("s", taken))
    question = Question(laws, [*as_list(given), f"0 < {s} < 1"], integers, timeout, [Var(s.name)])
    question.conditions = [c for c in question.conditions if Var(s.name) not in (c.left, c.right)]
    first, second = question.laws
    pair = (
        pair_of(first, second, question)
        if dimension(first) or dimension(second)
        else ScalarPair(first, second, question)
    )
    try:
        return question.answer(
            NAME, DEFINITION, lambda facts: _closed(pair, s, facts), lambda e: _estimated(pair, e), "w"
        )
    except Undecided:
        if any(law.symbols for law in laws):
            raise
    return _enclosed(pair, s)


def _closed(pair: Pair, s: Symbol, facts: Facts) -> Expr:
    """The logarithm of the affinity is convex in s, so it is least at its stationary point or at an end."""
    if (affinity := pair.affinity(s, facts)) == 0:
        return S.Infinity
    curve = tidy(log(affinity), facts)
    slope = tidy(curve.diff(s), facts)
    if slope.has(sympy.Derivative, sympy.Subs):
        raise NoRule("the affinity cannot be differentiated in its order")
    if not slope.has(s):
        return tidy(-curve.xreplace({s: S.One if facts.at_most(slope, S.Zero) else S.Zero}), facts)
    if not _share_support(pair, facts):
        for end, side in ((S.Zero, 1), (S.One, -1)):
            if facts.at_most(S.Zero, tidy(side * slope.xreplace({s: end}), facts)):
                return tidy(-curve.xreplace({s: end}), facts)
    if (best := root(slope, s, facts, s, 1 - s)) is None:
        raise NoRule("the best order has no closed form")
    return tidy(-curve.xreplace({s: best}), facts)


def _share_support(pair: Pair, facts: Facts) -> bool:
    if not isinstance(pair, ScalarPair):
        return True
    return (
        len({frozenset(piece.span.ends for piece in pair.question.pieces(law, facts)) for law in (pair.p, pair.q)}) == 1
    )


def _estimated(pair: Pair, estimator: Estimator) -> arb:
    @cache
    def curve(s: Fraction) -> arb:
        return pair.estimated_affinity(estimator, ball(s)).log()

    if not curve(Fraction(1, 2)).is_finite():
        return curve(Fraction(1, 2))
    return -curve(_least(curve, Fraction(1, 1000), inside=False))


def _least(curve: Callable[[Fraction], arb], step: Fraction, inside: bool) -> Fraction:
    """Where a convex function on (0, 1) is least, by Newton's method on differences, within a shrinking bracket."""
    low, high, place = Fraction(0), Fraction(1), Fraction(1, 2)
    for edge, inner in ((EDGE, step), (1 - EDGE, 1 - step)) if not inside else ():
        if curve(edge).mid() <= curve(inner).mid():
            return edge
    for _ in range(NEWTON_STEPS):
        width = min(step, place / 2, (1 - place) / 2)
        left, middle, right = (curve(place + way * width).mid() for way in (-1, 0, 1))
        low, high = (low, place) if right > left else (place, high)
        bend = left - 2 * middle + right
        move = Fraction(float((left - right) / (2 * bend))) * width if bend > 0 else Fraction(0)
        if abs(move) < step / 10:
            return place + move
        place = place + move if low < place + move < high else (low + high) / 2
    return place


def _enclosed(pair: Pair, s: Symbol) -> Formula:
    """A convex function lies above the extensions of its chords, which bounds its least value from below."""
    curve, definition = _rigorous_curve(pair, s)
    step = Fraction(1, 10**8)
    with precision(192):
        best = _least(curve, step, _share_support(pair, pair.question.facts))
        places = [min(max(best, 3 * step), 1 - 3 * step) + way * step for way in (-1, 0, 1)]
        left, middle, right = map(curve, places)
        if left >= middle and right >= middle:
            least = middle.union(2 * middle - left.max(right))
        elif best in (EDGE, 1 - EDGE):
            near, far = (curve(best + (way if best == EDGE else -way) * EDGE) for way in (1, 2))
            if not curve(best) <= near:
                raise Undecided("the best order was not located")
            least = curve(best).union(3 * near - 2 * far)
        else:
            raise Undecided("the best order was not located")
        return Formula(definition, (), NAME, enclosure=Enclosure.from_ball(-least, DIGITS))


def _rigorous_curve(pair: Pair, s: Symbol) -> tuple[Callable[[Fraction], arb], Expr]:
    """The logarithm of the affinity as a function that encloses, and the expression that is maximised."""
    from symcons.numerics.integrals import integral, series

    facts = pair.question.facts
    maximum = sympy.Function("max_over_order")
    if not isinstance(pair, ScalarPair):
        closed = released(log(pair.affinity(s, facts)), facts.held)
        return cache(lambda order: ball_of(closed, {s: ball(order)})), maximum(-closed)
    shared = [
        (*(released(part, facts.held) for part in (cell.p, cell.q, *cell.span.ends)), cell.span.discrete)
        for cell in pair.cells(facts)
        if cell.q != 0
    ]
    x = pair.question.x

    @cache
    def curve(order: Fraction) -> arb:
        total = arb(0)
        for *parts, discrete in shared:
            p, q, low, high = map(from_sympy, parts)
            total += (series if discrete else integral)(p**order * q ** (1 - order), x.name, low, high, 35).ball
        return total.log()

    integrals = [
        (sympy.Sum if d else sympy.Integral)(p**s * q ** (1 - s), (x, low, high)) for p, q, low, high, d in shared
    ]
    return curve, maximum(-log(sympy.Add(*integrals)))
