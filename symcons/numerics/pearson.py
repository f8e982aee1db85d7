"""Tails of the Beta and Gamma laws, at a cost that does not grow with the shapes.

Both densities satisfy (s f)' = D f, where s = x y and D = a y - b x. For Beta(a, b), y = 1 - x. For Gamma(a), y and b
are 1. Every route below follows from that equation. Floats choose a route and its length; balls bound its error.
"""

import math
from typing import NamedTuple

from flint import acb, arb

Point = tuple[arb, arb]  # x and y, each to full relative accuracy
# Below these shapes FLINT's own functions are the quickest route. Above them they can be a thousand times slower.
SMALL_BETA, SMALL_WHOLE_BETA, SMALL_GAMMA = arb(400), arb(105), arb(64)
MODERATE = arb(2000)  # below this FLINT still wins on Gamma's upper side, and the series near Beta's mean
ONE = arb(1)
MAX_TERMS = 2_000_000


class Tail(NamedTuple):
    """The mass on one side of a point: as a rule the smaller side, so that nothing has cancelled."""

    below: bool
    mass: arb


class Pearson:
    """Beta(a, b), or Gamma(a) if there is no b."""

    def __init__(self, a: arb, b: arb | None = None) -> None:
        self.a, self.b, self.bend = (a, ONE, 0) if b is None else (a, b, 1)  # y = 1 - bend*x
        self.pull = self.b + a if self.bend else self.b  # -D'
        self.small = (
            self.pull < SMALL_WHOLE_BETA or (self.pull < SMALL_BETA and not (a.is_integer() or self.b.is_integer()))
            if self.bend
            else a < SMALL_GAMMA
        )
        self._log_constant: arb | None = None

    def _front(self, x: arb, y: arb) -> arb:
        """s f, at a point."""
        a, b = self.a, self.b
        if self._log_constant is None:
            self._log_constant = a.lgamma() + b.lgamma() - self.pull.lgamma() if self.bend else a.lgamma()
        return (a * x.log() + (b * y.log() if self.bend else -x) - self._log_constant).exp()

    def tail(self, point: Point, goal: int) -> Tail:
        x, y = point
        drift = self.a * y - self.b * x
        below = drift > 0
        if self.small:
            if (mass := self._by_flint(x, y, below)).rel_accuracy_bits() >= goal - 4:
                return Tail(below, mass)
        elif (self.pull if self.bend else self.a) < MODERATE:
            central = drift * drift < 9 * x * y * self.pull  # so that neither side is small
            if self.bend and central:
                return self._by_series(x, y, goal)
            if not self.bend and (central or not below):
                return Tail(False, self._by_flint(x, y, False))
        for route in (self._by_fraction, self._by_detour):
            if (found := route(x, y, below, goal)) is not None:
                return Tail(below, found)
        return self._by_series(x, y, goal)

    def _by_flint(self, x: arb, y: arb, below: bool) -> arb:
        if self.bend:
            return x.beta_lower(self.a, self.b, 1) if below else y.beta_lower(self.b, self.a, 1)
        return x.gamma_lower(self.a, 1) if below else x.gamma_upper(self.a, 1)

    def _by_fraction(self, x: arb, y: arb, below: bool, goal: int) -> arb | None:
        """The tail is front/(d + R_1), where R_k = m_k/(d + k e + R_(k+1)), if that converges quickly.

        Here d = |D|, e = s' below the mean and -s' above, and m_k = k s (pull + bend (k - 1)). Each R_k is a ratio of
        moments of the tail, and so positive. While d + k e > 0, the true value thus lies between any two successive
        convergents. They differ by m_1 ... m_k / (B_(k-1) B_k), where the denominators have B_k >= (d + k e) B_(k-1).
        """
        s, d, e = x * y, self.a * y - self.b * x, y - x if self.bend else y
        if not below:
            d, e = -d, -e
        if not d > 0:
            return None
        first, bend = s * self.pull, s * self.bend
        depth = _depth(float(e / d), float(first / (d * d)), float(bend / (d * d)), goal)
        if not depth or not (denominator := d + e * depth) > 0:
            return None
        m = (first + bend * (depth - 1)) * depth
        step, step_change = first + bend * (2 * depth - 2), bend * 2
        gap = arb.fac_ui(depth) * ((s**depth * self.pull.rising(depth)) if self.bend else s**depth) / denominator
        top, bottom = arb(0), arb(1)
        for _ in range(depth):
            denominator -= e
            top, bottom = bottom, denominator * bottom + m * top
            m -= step
            step -= step_change
        return self._front(x, y) * (top + arb(0, (gap / bottom).upper())) / bottom

    def _by_detour(self, x: arb, y: arb, below: bool, goal: int) -> arb | None:
        """Near the mean: the tail from a point further out, where the fraction is quick, plus the mass between."""
        spread = (x * y * self.pull).sqrt()
        shift = ((spread * (0.55 * math.sqrt(goal)) - abs(self.a * y - self.b * x)) / self.pull).mid()
        if not 0 < shift * 2.5 < (x.min(y) if self.bend else x):
            return None
        half = -shift / 2 if below else shift / 2
        far = self._by_fraction(x + 2 * half, y - 2 * self.bend * half, below, goal)
        near = None if far is None else self._around(x + half, y - self.bend * half, abs(half), goal)
        return None if near is None else near + far

    def between(self, low: Point, high: Point, goal: int) -> arb | None:
        """The mass of an interval across which the density changes little, or None for any other."""
        x, y, radius = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (high[0] - low[0]) / 2
        ratio, limit = radius / (x * y), 0.01 if self.small else 10
        if (
            ratio * (abs(self.a * y - self.b * x) + radius * self.pull) < limit
            and ratio * (y + x * self.bend) < limit / 50
        ):
            return self._around(x, y, radius, goal)
        return None

    def _around(self, x: arb, y: arb, radius: arb, goal: int) -> arb | None:
        """The mass within `radius` of a point, from the Taylor series f(x + radius*t) = f(x) sum c_k t^k.

        The equation gives (k + 1) c_(k+1) = (u - k du) c_k + (v + (k - 1) dv) c_(k-1). Once the two factors,
        over k + 1, sum in size to at most q < 1 for all later k, the remaining |c| sum to at most 2 q/(1 - q) times the
        larger of the last two.
        """
        ratio = radius / (x * y)
        du, dv = ratio * (y - x if self.bend else y), ratio * radius * self.bend
        u, v = ratio * (self.a * y - self.b * x) - du, 2 * dv - ratio * radius * self.pull
        falling, lasting = abs(u) + abs(v), abs(du) + dv
        v -= dv
        odd, even, total, k, tolerance = arb(0), arb(1), arb(1), arb(1), arb(2) ** -goal
        for _ in range(2 * goal):
            for _ in range(2):
                odd = (u * even + v * odd) / k
                u, v, k = u - du, v + dv, k + 1
                even = (u * odd + v * even) / k
                u, v, k = u - du, v + dv, k + 1
                total += even / k
            if abs(even) < tolerance or not even.rel_accuracy_bits() > 0:
                q = falling / k + lasting
                rest = abs(even).max(abs(odd)) * 2 * q / (1 - q)
                if q < 1 and rest < tolerance * total:
                    return self._front(x, y) * 2 * ratio * (total + arb(0, rest.upper()))
        return None

    def _by_series(self, x: arb, y: arb, goal: int) -> Tail:
        """The mass below is front/a times the sum of t_k, where t_0 = 1, t_(k+1)/t_k = x (pull + bend k)/(a + 1 + k).

        Given the number of terms, FLINT adds them and bounds the rest by a geometric series, with no slow detours.
        """
        below = not (self.bend and y.mid() < x.mid())
        near, a = (x, self.a) if below else (y, self.b)
        bottom = a + 1
        length = _length(float(near * self.pull / bottom), float(near) * self.bend, float(1 / bottom), goal)
        if length and not self.bend:  # FLINT bounds the ratio by 2x/k
            length = max(length, math.ceil(3 * float(x)))
        if not 0 < length < MAX_TERMS:
            return Tail(below, arb.nan())
        total = acb(near).hypgeom([self.pull, 1] if self.bend else [1], [bottom], False, length).real
        return Tail(below, self._front(x, y) / a * total)


def _depth(e: float, first: float, bend: float, goal: int) -> int:
    """How many levels of the fraction, scaled to d = 1, reach the goal; 0 if too many."""
    wanted, k, limit = (goal + 3) * math.log(2), 0, 1.6 * goal + 20
    while k < limit:
        stride = 2 + k // 3
        middle = k + (stride + 1) / 2
        denominator = 1 + e * middle
        if not 1 + e * (k + stride + 2) > 0.01:
            return 0
        m = middle * (first + bend * (middle - 1)) / denominator**2 + 1e-300
        gain = math.log((1 + math.sqrt(1 + 4 * m)) ** 2 / (4 * m)) if m < 1e9 else 0
        if gain * stride >= wanted:
            return k + math.ceil(wanted / gain) + 1
        wanted, k = wanted - gain * stride, k + stride
    return 0


def _length(first: float, last: float, pace: float, goal: int) -> int:
    """How many terms reach the goal, where their ratio is (first + last pace k)/(1 + pace k); 0 if too many."""
    wanted, k = (goal + 14) * math.log(2), 0
    while k < MAX_TERMS:
        stride = 8 + k // 2
        progress = pace * (k + stride / 2)
        gain = -math.log((first + last * progress) / (1 + progress) + 1e-300)
        if gain * stride >= wanted:
            return k + math.ceil(wanted / gain) + stride // 4
        wanted, k = wanted - gain * stride, k + stride
    return 0
