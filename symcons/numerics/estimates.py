"""The mpmath engine. It follows the certified integrator's plan, and computes every value in mpmath.

Named laws go by their densities here, so the engine also checks the tuned routes, which it never uses.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from flint import arb, ctx

from proofs_check.balls import precision
from proofs_check.terms import Term, lift
from symcons.distributions.laws import Distribution, Mixture, Named
from symcons.errors import InputError, Undecided
from symcons.numerics.algebra import ONE
from symcons.numerics.cells import Cell, cover
from symcons.numerics.ends import End
from symcons.numerics.masses import ByCounts, ByPoint, method_for
from symcons.numerics.measures import EVERYWHERE, GUARD, Atom, Measure, Span, measure_of
from symcons.numerics.mpmath_arithmetic import Floats
from symcons.numerics.panels import Panel, Rule
from symcons.numerics.programs import Runner
from symcons.numerics.reals import INFINITE, Real, ceiling, floor, real, size
from symcons.numerics.refinement import refine
from symcons.numerics.summation import Remainder, Terms

MAX_BITS = 1700  # 500 digits; mpmath takes minutes to find the nodes for more


def _tail(end: End, floats: Floats, negligible: arb, goal: int) -> Any:
    """The integral over 0 < u <= reach, as one over t = log(reach/u) on panels that double in width."""
    if end.oscillates:
        raise Undecided("the mpmath engine cannot integrate an oscillation that never ends")
    mp, total, saved = floats.context, 0, floats.context.prec
    for octave in count():
        start, stop = (2**octave - 1) * 2, (2**octave - 1) * 4 + 2
        rest = End(end.curve, end.end, end.side, (end.reach * arb(-start).exp()).mid(), end.order)
        if rest.ball.abs_upper() < negligible:
            break
        with mp.workprec(saved + octave + min(4 * stop, 4 * saved)):  # terms such as 1 - cos(u) cancel as u falls
            values = Runner(end.local, floats)
            with mp.workprec(saved):
                times, weights = floats.rule(mp.mpf(start), mp.mpf(stop), goal // 3 + 8)
            points = [floats.number(end.reach) * mp.exp(-t) for t in times]
            total += values.weighted_sum(points, [w / u if end.infinite else w * u for w, u in zip(weights, points)])
    return total


def _remainder(cell: Remainder, floats: Floats, negligible: arb, goal: int) -> Any:
    """By the Euler-Maclaurin formula."""
    mp, program = floats.context, cell.curve.integrand.values
    area = _tail(
        End(cell.curve, -cell.side * INFINITE, cell.side, 1 / arb(cell.last), cell.order), floats, negligible, goal
    )

    def term(k: Any) -> Any:
        return Runner(program, floats).weighted_sum([-cell.side * k], [1])

    return mp.sumem(term, [cell.last, mp.inf], tol=floats.number(negligible), integral=area) - term(mp.mpf(cell.last))


def _cell_value(cell: Cell, floats: Floats, negligible: arb, goal: int) -> Any:
    match cell:
        case Rule(panel=panel) | (Panel() as panel):
            ends = floats.number(panel.low.x), floats.number(panel.high.x)
            rule = floats.rule(*ends, cell.degree if isinstance(cell, Rule) else 2)
            return Runner(panel.curve.integrand.values, floats).weighted_sum(*rule)
        case Terms(first=first, last=last):
            values = Runner(cell.sequence.program, floats)
            if not cell.final:  # the terms hardly differ
                return values.weighted_sum([floats.context.mpf(first)], [last - first + 1])
            return values.weighted_sum(list(map(floats.context.mpf, range(first, last + 1))), [1] * (last - first + 1))
        case End():
            return _tail(cell, floats, negligible, goal)
        case Remainder():
            return _remainder(cell, floats, negligible, goal)
    assert isinstance(cell, Atom)
    return floats.constant(cell.term)


def _total(measure: Measure, spans: Sequence[Span], floats: Floats, goal: int, scale: arb) -> Any:
    scale, total = scale.max(measure.total(goal, spans, scale).abs_lower()), floats.context.zero
    for part, weight in zip(measure.parts, measure.weights(goal)):
        share = (scale / weight).abs_lower()
        negligible = share / 2 ** (goal + GUARD)
        cells = cover([c for span in spans for c in part.cells(span, arb(1), goal + GUARD)], goal + GUARD, share)
        value = sum(_cell_value(c, floats, negligible, goal) for c in cells if c.ball.abs_upper() > negligible)
        for divisor in part.divisors:
            value /= _total(divisor, EVERYWHERE, floats, goal, arb(0))
        total += value
    return total


def _share(measure: Measure, low: Real, high: Real, outside: bool, bits: int) -> Any:
    """At the precision that the certified integrator turns out to need."""
    attempts = []

    def plan(goal: int) -> arb:
        attempts.append((goal, ctx.prec))
        return measure.probability(low, high, outside, goal)

    refine(plan, bits, measure.size + max(size(low), size(high)))
    goal, working = attempts[-1]
    floats = Floats(working + 16)
    wanted, unwanted = Span(low, high).sides(outside)
    with precision(working):
        part = _total(measure, wanted, floats, goal, arb(0))
        if measure.normalised or not part:
            return part
        return part / (part + _total(measure, unwanted, floats, goal, measure.total(goal, wanted).abs_lower()))


def _check_bits(bits: int) -> None:
    if bits > MAX_BITS:
        raise InputError("the mpmath engine gives 500 digits at most")


def estimated_total(measure: Measure, bits: int, magnitude: arb) -> Any:
    """The total of a measure whose parts may cancel down to `magnitude`. It is 0 where they cancel fully."""
    _check_bits(bits)
    if magnitude.contains(0):
        return Floats(bits).context.zero
    with precision(bits + measure.size + 64):
        largest = sum((cell.ball.abs_upper() for cell in measure.cover(8, EVERYWHERE, arb(0))), arb(0))
        goal = bits + 4 + max(0, int(float((largest / abs(magnitude)).log_base(2))))
    with precision(working := 2 * goal + 2 * measure.size):
        return _total(measure, EVERYWHERE, Floats(working), goal, arb(0))


def estimated_quantile(law: Distribution, level: Fraction, bracket: arb, bits: int) -> Any:
    """By one secant step across a narrow bracket."""
    floats, upper = Floats(bits + 32), level > 0.5
    with precision(2 * bits + 64):
        ends = [(bracket.mid() + side * 16 * bracket.rad()).mid() for side in (-1, 1)]
    left, right = (estimated_mass(law, -INFINITE, end.fmpq(), upper, bits + 32) for end in ends)
    low, high = map(floats.number, ends)
    return low + (high - low) * (floats.constant(lift(1 - level if upper else level)) - left) / (right - left)


def _wait(law: Named, k: int) -> tuple[Named, Term, bool]:
    """A continuous law and a time: P(X <= k) is its mass above that time if the flag is set, else below."""
    given, events = law.parameters, lift(k + 1)
    if law.family == "Poisson":
        return Named("Gamma", {"shape": events, "rate": ONE}), given["rate"], True
    if law.family == "DiscreteUniform":
        return Named("Uniform", {"low": law.low, "high": law.high + 1}), events, False
    if law.family in ("Bernoulli", "Binomial"):
        return Named("Beta", {"a": events, "b": law.high - k}), given["p"], True
    return Named("Beta", {"a": given.get("r", ONE), "b": events}), given["p"], False


def _count_mass(law: Named, low: Real, high: Real, outside: bool, bits: int) -> Any:
    def tail(k: Any, above: bool) -> Any:
        if not floor(real(law.low)) <= k < floor(real(law.high)):
            return Floats(bits).context.mpf((k < floor(real(law.low))) == above)
        wait, time, flipped = _wait(law, k)
        return _share(measure_of(wait), -INFINITE, real(time), above != flipped, bits)

    before, last = ceiling(low) - 1, floor(high)
    if outside:
        return tail(before, False) + tail(last, True)
    beyond = tail(before, True)
    return beyond - tail(last, True) if beyond < 0.5 else tail(last, False) - tail(before, False)


def estimated_mass(law: Distribution, low: Real, high: Real, outside: bool, bits: int) -> Any:
    """A mass as an mpmath number."""
    _check_bits(bits)
    method, floats = method_for(law), Floats(bits + 16)
    if isinstance(law, Mixture):
        masses = (estimated_mass(part, low, high, outside, bits) for part in law.parts)
        return sum(floats.constant(weight) * mass for weight, mass in zip(law.weights, masses))
    if isinstance(method, ByPoint):
        return floats.context.mpf(Span(low, high).holds(method.point) != outside)
    if isinstance(method, ByCounts) and isinstance(law, Named):
        return _count_mass(law, low, high, outside, bits + method.size + 16)
    return _share(measure_of(law), low, high, outside, bits)
