"""The probability of an interval, or of its complement, under any law on the real line."""

import math
from typing import Any, Protocol

from flint import arb, fmpq

from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Distribution, Mixture, Named, PointMass
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import INFINITY
from symcons.notation.text import show
from symcons.numerics.arithmetic import value_of
from symcons.numerics.reals import Real, as_real, ball_of, ceiling, compare, floor, real, size, term_of
from symcons.numerics.refinement import certifies, goal_bits, refine
from symcons.numerics.routes import CONTINUOUS, DISCRETE, NOTHING_ABOVE, NOTHING_BELOW, from_tails
from symcons.results.enclosure import Enclosure, Estimate

ZERO, ONE = fmpq(0), fmpq(1)
_ENDS = {"-oo": -math.inf, "0": ZERO, "1": ONE, "oo": math.inf}
_FIXED_SUPPORTS = {
    name: (_ENDS[f.low], _ENDS[f.high]) for name, f in FAMILIES.items() if {f.low, f.high} <= _ENDS.keys()
}


class Method(Protocol):
    """How the masses of one law are found. `size` is about how many bits cancel on the way."""

    @property
    def size(self) -> int: ...

    def probability(self, low: Real, high: Real, outside: bool, goal: int) -> arb: ...


class ByRoute:
    def __init__(self, law: Named, parameters: list[Real]) -> None:
        self.family, self.parameters = law.family, parameters
        self.low, self.high = _FIXED_SUPPORTS.get(law.family) or (real(law.low), real(law.high))
        self.size = max(map(size, parameters))


class ByImage(ByRoute):
    def probability(self, low: Real, high: Real, outside: bool, goal: int) -> arb:
        cuts_low, cuts_high = compare(low, self.low) > 0, compare(high, self.high) < 0
        if not cuts_low and not cuts_high:
            return arb(int(not outside))
        if compare(low if cuts_low else self.low, high if cuts_high else self.high) >= 0:
            return arb(int(outside))
        standard, point, rising = CONTINUOUS[self.family](*map(ball_of, self.parameters))
        start, stop = point(ball_of(low)) if cuts_low else None, point(ball_of(high)) if cuts_high else None
        if not rising:
            start, stop = stop, start
        if cuts_low and cuts_high and not outside and (direct := standard.between(start, stop, goal)) is not None:
            return direct
        left = NOTHING_BELOW if start is None else standard.tail(start, goal)
        return from_tails(left, NOTHING_ABOVE if stop is None else standard.tail(stop, goal), outside)


class ByCounts(ByRoute):
    def probability(self, low: Real, high: Real, outside: bool, goal: int) -> arb:
        least, most = floor(self.low), floor(self.high)
        first, last = max(ceiling(low), least), min(floor(high), most)
        if first > last or first == math.inf or (first, last) == (least, most):
            return arb(int(outside != ((first, last) == (least, most))))
        standard = DISCRETE[self.family](*map(ball_of, self.parameters))
        if not outside and last < math.inf and (direct := standard.between(first - 1, last, goal)) is not None:
            return direct
        left = NOTHING_BELOW if first == least else standard.tail(first - 1, goal)
        return from_tails(left, NOTHING_ABOVE if last == most else standard.tail(last, goal), outside)


class ByPoint:
    size = 0

    def __init__(self, point: Real) -> None:
        self.point = point

    def probability(self, low: Real, high: Real, outside: bool, goal: int) -> arb:
        return arb(int((compare(low, self.point) <= 0 <= compare(high, self.point)) != outside))


class ByParts:
    def __init__(self, law: Mixture) -> None:
        self.parts = [(weight, method_for(part)) for weight, part in zip(law.weights, law.parts)]
        self.size = max(method.size for _, method in self.parts)

    def probability(self, low: Real, high: Real, outside: bool, goal: int) -> arb:
        terms = (value_of(weight) * method.probability(low, high, outside, goal) for weight, method in self.parts)
        return sum(terms, arb(0))


def _certain_count(law: Named, last: Real) -> Real | None:
    """The only value of a counting family whose last parameter, p or the rate, is at the edge of its range."""
    if "p" in law.parameters and not compare(last, ONE):
        return ZERO if law.high == INFINITY else real(law.high)
    return ZERO if law.family != "DiscreteUniform" and not compare(last, ZERO) else None


def require_numeric(law: Distribution) -> None:
    if law.symbols:
        raise InputError(f"{law.math().text} needs a value for {', '.join(sorted(law.symbols))}")


def method_for(law: Distribution) -> Method:
    if isinstance(law, Named) and (law.family in CONTINUOUS or law.family in DISCRETE):
        parameters = list(map(real, law.parameters.values()))
        for parameter in parameters:
            if type(parameter) is not fmpq:
                require_numeric(law)
        if law.family in CONTINUOUS:
            return ByImage(law, parameters)
        point = _certain_count(law, parameters[-1])
        return ByCounts(law, parameters) if point is None else ByPoint(point)
    require_numeric(law)
    if isinstance(law, PointMass):
        return ByPoint(real(law.point))
    if isinstance(law, Mixture):
        return ByParts(law)
    from symcons.numerics.measures import measure_of  # the integrator costs start-up time

    return measure_of(law)


def mass_ball(method: Method, low: Real, high: Real, outside: bool, bits: int) -> arb:
    """A mass to `bits` of relative accuracy."""
    guard = method.size + max(size(low), size(high))
    return refine(lambda goal: method.probability(low, high, outside, goal), bits, guard)


def mass(law: Any, low: Any, high: Any, digits: int = 30, engine: str = "arb", outside: bool = False) -> Any:
    """The probability of low <= X <= high, or with `outside` of the rest, as an `Enclosure`.

    Its width is at most 10^-digits of its value, however small that is. With `engine="mpmath"` the value is computed in
    mpmath instead, and is an `Estimate`.
    """
    law, start, stop, bits = distribution(law), as_real(low, "low"), as_real(high, "high"), goal_bits(digits)
    if compare(start, stop) > 0:
        raise InputError(f"low must not exceed high, but {show(term_of(start))[:40]} > {show(term_of(stop))[:40]}")
    if certifies(engine, digits):
        return Enclosure(mass_ball(method_for(law), start, stop, bool(outside), bits), digits)
    from symcons.numerics.estimates import estimated_mass

    return Estimate.from_mpf(estimated_mass(law, start, stop, bool(outside), bits), digits)
