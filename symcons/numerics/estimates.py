"""The mpmath engine. It follows the certified integrator's plan, and computes every value in mpmath.

Named laws go by their densities here, so the engine also checks the tuned routes, which it never uses.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from proofs_check.balls import precision
from proofs_check.terms import Term, lift
from symcons.distributions.laws import Distribution, Mixture, Named
from symcons.numerics.algebra import ONE
from symcons.numerics.cells import cover
from symcons.numerics.masses import ByCounts, ByPoint, method_for
from symcons.numerics.measures import EVERYWHERE, GUARD, Computed, Measure, Span, measure_of
from symcons.numerics.mpmath_arithmetic import Floats
from symcons.numerics.mpmath_cells import cell_value
from symcons.numerics.reals import INFINITE, Real, ceiling, floor, real, size
from symcons.numerics.refinement import refine

ROUGH_GOAL = 8  # bits, enough to tell what is negligible


def _total(measure: Measure, spans: Sequence[Span], floats: Floats, goal: int, scale: arb) -> Any:
    scale, total = scale.max(measure.total(ROUGH_GOAL, spans, scale).abs_lower()), floats.context.zero
    for part, weight in zip(measure.parts, measure.weights(ROUGH_GOAL)):
        share = (scale / weight).abs_lower()
        negligible = share / 2 ** (goal + GUARD)
        cells = cover([c for span in spans for c in part.cells(span, arb(1), goal + GUARD)], goal + GUARD, share)
        value = sum(cell_value(c, floats, negligible) for c in cells if c.ball.abs_upper() > negligible)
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
        return part / (part + _total(measure, unwanted, floats, goal, measure.total(ROUGH_GOAL, wanted).abs_lower()))


def estimated_total(measure: Measure, bits: int, magnitude: arb) -> Any:
    """The total of a measure whose parts may cancel down to `magnitude`. It is 0 where they cancel fully."""
    if magnitude.contains(0):
        return Floats(bits).context.zero
    with precision(bits + measure.size + 64):
        largest = sum((cell.ball.abs_upper() for cell in measure.cover(ROUGH_GOAL, EVERYWHERE, arb(0))), arb(0))
        goal = bits + 4 + max(0, int(float((largest / abs(magnitude)).log_base(2))))
    with precision(working := 2 * goal + 2 * measure.size):
        return _total(measure, EVERYWHERE, Floats(working), goal, largest)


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
    method, floats = method_for(law), Floats(bits + 16)
    if isinstance(law, Mixture) and not isinstance(law, Computed):
        masses = (estimated_mass(part, low, high, outside, bits) for part in law.parts)
        return sum(floats.constant(weight) * mass for weight, mass in zip(law.weights, masses))
    if isinstance(method, ByPoint):
        return floats.context.mpf(Span(low, high).holds(method.point) != outside)
    if isinstance(method, ByCounts) and isinstance(law, Named):
        return _count_mass(law, low, high, outside, bits + method.size + 16)
    return _share(measure_of(law), low, high, outside, bits)
