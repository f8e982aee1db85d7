"""Quick double-exponential quadrature. Balls keep it from overflowing; their radius is a tolerance, and no bound.

The rigorous `numerics.integrals` takes a hundred times longer, which a check on every formula cannot afford.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from flint import arb

from symcons.results.evaluation import NAN

Function = Callable[[arb], arb]
Node = tuple[arb, arb]
BITS = 320
TOLERANCE = 1e-7
NEGLIGIBLE = 1e-11
ROUNDING = 2.0**-240  # what is left of a term that is exactly zero
NEAR_REACH, FAR_REACH = 4.75, 8.0  # nodes come within 2^-260 of an end, and much nearer when that end is 0
BISECTIONS = 60
DIRECT_TERMS = 60  # at each end of a sum, times the steps; those between are integrated


@cache
def _finite_arm(steps: int, reach: float) -> list[Node]:
    """Distances from an end of the unit interval, with their weights. The middle is shared by two arms."""
    nodes = []
    for k in range(int(reach * steps) + 1):
        t = arb(k) / steps
        distance = 1 / (1 + (arb.pi() * t.sinh()).exp())
        nodes.append((distance.mid(), arb.pi() * t.cosh() * distance * (1 - distance) / (steps * (1 if k else 2))))
    return nodes


@cache
def _infinite_arm(steps: int, reach: float, direction: int) -> list[Node]:
    nodes = []
    for k in range(int(reach * steps) + 1):
        t = arb(direction * k) / steps
        distance = (arb.pi() / 2 * t.sinh()).exp()
        nodes.append((distance.mid(), arb.pi() / 2 * t.cosh() * distance / (steps * (1 if k else 2))))
    return nodes


def _arms(low: arb, high: arb, steps: int) -> list[Iterator[Node]]:
    """Two runs of nodes, each from the middle to an end. At least one end is finite."""

    def arm(end: arb, scale: arb, nodes: list[Node]) -> Iterator[Node]:
        size = abs(scale)
        return ((end + scale * distance, size * weight) for distance, weight in nodes)

    def reach(end: arb) -> float:
        return FAR_REACH if end.is_zero() else NEAR_REACH

    if low.is_finite() and high.is_finite():
        return [arm(end, other - end, _finite_arm(steps, reach(end))) for end, other in ((low, high), (high, low))]
    end, side = (low, arb(1)) if low.is_finite() else (high, arb(-1))
    inward = _infinite_arm(steps, FAR_REACH if end.is_zero() else NEAR_REACH + 0.7, -1)
    return [arm(end, side, inward), arm(end, side, _infinite_arm(steps, FAR_REACH, 1))]


@dataclass(frozen=True)
class Quadrature:
    """`steps` nodes per unit. A `careful` one cuts at the peak. A `patient` one follows each tail to its very end."""

    steps: int
    careful: bool = False
    patient: bool = False

    def integral(self, f: Function, low: arb, high: arb, guides: Sequence[Function] = ()) -> arb:
        """NaN where a tail does not die out. The peaks of the `guides` are looked for too."""
        cuts = [arb(0)] if not (low.is_finite() or high.is_finite()) else []
        if self.careful:
            stretches = list(pairwise([low, *cuts, high]))
            cuts += [peak for g in (f, *guides) for a, b in stretches if (peak := _peak(g, a, b)) is not None]
        ends = [low, *sorted(cuts, key=lambda cut: cut.mid()), high]
        return self._marched(f, [arm for a, b in pairwise(ends) if a < b for arm in _arms(a, b, self.steps)])

    def _marched(self, f: Function, arms: list[Iterator[Node]]) -> arb:
        total, size, count = arb(0), arb(0), 0
        last = dict.fromkeys(arms, arb(0))
        while arms:
            count += 1
            small = size * NEGLIGIBLE + ROUNDING
            for arm in list(arms):
                x, weight = next(arm, (NAN, NAN))
                term = f(x) * weight if weight.is_finite() else NAN
                if not (term.rad() < small or term.rel_accuracy_bits() > 30 or term.is_zero()):
                    if count == 1 or last[arm] > size * TOLERANCE / 10 + ROUNDING:
                        return NAN
                    arms.remove(arm)
                    continue
                magnitude = abs(term.mid())
                total, size = total + term.mid(), size + magnitude
                if not self.patient and count > self.steps and magnitude <= last[arm] <= size * NEGLIGIBLE:
                    arms.remove(arm)
                last[arm] = magnitude.mid()
        return total + arb(0, (size * TOLERANCE).abs_upper())

    def series(self, f: Function, low: arb, high: arb, guides: Sequence[Function] = ()) -> arb:
        """Terms near the ends are added up. The midpoint rule turns the rest into an integral."""
        if not low.is_finite():
            if not high.is_finite():
                return self.series(f, low, arb(-1), guides) + self.series(f, arb(0), high, guides)
            return self.series(lambda x: f(-x), -high, -low)
        direct = DIRECT_TERMS * self.steps // 4
        whole = high - low < 2 * direct
        count = int(float(high - low) + 1.5) if whole else direct
        total, size, last = arb(0), arb(0), arb(0)
        for step in range(count):
            term = f(low + step)
            total, size = total + term, size + abs(term.mid())
            if not (whole or self.patient or self.careful) and abs(term) <= last <= size * NEGLIGIBLE and step > 8:
                return total + arb(0, (size * TOLERANCE).abs_upper())
            last = abs(term.mid())
        if not whole:
            if high.is_finite():
                total += sum((f(high - step) for step in range(direct)), arb(0))
            start = low + direct - 0.5
            total += self.integral(f, start, high - direct + 0.5, guides) + (f(start + 0.5) - f(start - 0.5)) / 24
        return total + arb(0, (size * TOLERANCE).abs_upper()) if total.is_finite() else total


def crossings(f: Function, low: arb, high: arb) -> list[arb]:
    """Points where f is seen to change sign."""
    if not (low.is_finite() or high.is_finite()):
        return [*crossings(f, low, arb(0)), arb(0), *crossings(f, arb(0), high)]
    signed = [(x, value > 0) for x in _grid(low, high, 12) if not (value := f(x)).contains(0)]
    found = []
    for (left, side), (right, other) in pairwise(signed):
        for _ in range(BISECTIONS * (side != other)):
            middle = ((left + right) / 2).mid()
            left, right = (middle, right) if (f(middle) > 0) == side else (left, middle)
        found += [left] * (side != other)
    return found


def _grid(low: arb, high: arb, steps: int) -> list[arb]:
    return sorted({x.mid() for arm in _arms(low, high, steps) for x, _ in arm if abs(x) < 1e60})


def _peak(f: Function, low: arb, high: arb) -> arb | None:
    """Where |f| is largest, if that is inside. Balls do not underflow, so a far tail still points the way."""

    def height(x: arb) -> arb:
        value = abs(f(x).mid())
        return value.mid() if value.is_finite() else arb(0)

    grid = _grid(low, high, 3)
    heights = [height(x) for x in grid]
    best = max(range(len(grid)), key=heights.__getitem__)
    if best in (0, len(grid) - 1):
        return None
    left, middle, right, top = grid[best - 1], grid[best], grid[best + 1], heights[best]
    for _ in range(160):
        wider_left = middle - left > right - middle
        probe = (middle + ((left if wider_left else right) - middle) * 0.382).mid()
        if (value := height(probe)) > top:
            left, right = (left, middle) if wider_left else (middle, right)
            middle, top = probe, value
        elif wider_left:
            left = probe
        else:
            right = probe
        if min(height(left), height(right)) > 0.9 * top:
            break
    return middle
