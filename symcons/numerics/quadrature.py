"""Rigorous integration: cover the range with cells that each enclose their part, and refine the least certain."""

from __future__ import annotations

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

from flint import arb, ctx, fmpq

from proofs_check.balls import precision
from symcons.errors import Undecided
from symcons.notation.text import show
from symcons.numerics.expansions import Germs
from symcons.numerics.germs import ROUGH_ORDER, Germ, Stretch, Unresolved, scaled
from symcons.numerics.integrands import Curve, Integrand, Node
from symcons.numerics.kinks import resolved, strictly_between
from symcons.numerics.programs import Runner
from symcons.numerics.reals import Real, ball_of, term_of
from symcons.numerics.refinement import Imprecise
from symcons.numerics.tails import Divergent, tail_integral
from symcons.numerics.windows import between, window

UNKNOWN = arb(0, math.inf)
MAX_WORK = 1_500_000  # steps of a program, some ten seconds
MAX_STRIDE = 1 << 16  # octaves that an end retreats in one step


class Unbounded(Imprecise):
    """No bound was found near a point. More precision may find one."""

    def __init__(self, place: arb, undefined: bool = False) -> None:
        where = f"{float(place):.6g}".replace("inf", "oo")
        super().__init__(f"the formula {'is undefined' if undefined else 'cannot be bounded'} near {where}")
        self.undefined = undefined


class Cell(ABC):
    """A part of the range. `ball` holds the integral over it."""

    ball: arb
    final = False
    cost = 0  # about how many steps of a program a refinement takes

    @abstractmethod
    def refined(self, scale: arb, goal: int) -> list[Cell]:
        """Cells for the same part that come nearer to an error of scale * 2^-goal."""


def cover(cells: Iterable[Cell], goal: int, scale: arb) -> list[Cell]:
    """Refine until the error is about 2^-goal of the largest cell, or of `scale` if that is larger."""
    done: list[Cell] = []
    heap: list[tuple[arb, int, Cell]] = []
    ticket, tolerance = count(0, -1), arb(2) ** -goal
    work = 0
    while work < MAX_WORK:
        for cell in cells:
            if finite := cell.ball.is_finite():
                scale = scale.max(cell.ball.abs_lower())
            if cell.final:
                done.append(cell)
            else:
                heapq.heappush(heap, (-cell.ball.rad() if finite else arb.neg_inf(), next(ticket), cell))
        if not heap or -heap[0][0] <= scale * tolerance:
            return done + [cell for _, _, cell in heap]
        worst = heapq.heappop(heap)[2]
        cells, work = worst.refined(scale, goal), work + 20 + worst.cost
    raise Undecided("the formula varies too much: it has too many oscillations, kinks or terms that matter")


@lru_cache(maxsize=128)
def _gauss_legendre(degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    """Nodes and weights on [-1, 1], for an even degree."""
    with precision(bits):
        nodes, weights = zip(*(arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)))
        return [*nodes, *(-node for node in nodes)], [*weights, *weights]


def _tabulated(degree: float) -> int:
    """The next degree among those whose nodes are worth keeping."""
    step = max(2, 2 ** (int(degree).bit_length() - 4), 4 * (degree > 8))
    return max(2, math.ceil(degree / step) * step)


class Rule(Cell):
    """A panel that Gauss-Legendre quadrature has integrated."""

    final = True

    def __init__(self, panel: Panel, degree: int, error: arb) -> None:
        self.panel, self.degree = panel, degree
        centre, radius = (panel.low.x + panel.high.x) / 2, (panel.high.x - panel.low.x) / 2
        nodes, weights = _gauss_legendre(degree, -(-ctx.prec // 128) * 128)
        points = [centre + radius * node for node in nodes]
        self.ball = panel.curve.values.weighted_sum(points, weights) * radius * panel.curve.weight + arb(
            0, error.upper()
        )

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        return [self]


class Panel(Cell):
    """A finite stretch, enclosed at first by its width times the integrand's range."""

    def __init__(self, low: Node, high: Node) -> None:
        self.curve, self.low, self.high = low.curve, low, high
        self.width = high.x - low.x
        self.ranges = self.curve.ranges(low.x, high.x)
        self.ball = self.curve.enclosure(self.ranges, self.width) if self.ranges else UNKNOWN
        self.cost = self.curve.integrand.cost
        self.sharpened = not self.curve.integrand.peaked

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        if self.ranges and not self.sharpened:
            self.sharpened = True
            self.ball = self.curve.enclosure(self.ranges, self.width, (self.low, self.high))
            return [self]
        middle = self._geometric_middle()
        if middle is None:
            middle = Node(self.curve, (self.low.x + self.high.x) / 2)
            if self.ranges and (rule := self._rule(middle, scale, goal)):
                return [rule]
            middle = middle if middle.x.is_exact() else Node(self.curve, middle.x.mid())
        if not (self.ranges or any(node.value.is_finite() for node in (self.low, self.high))):
            self._reject_undefined()
        if not self.low.x < middle.x < self.high.x or (not self.ranges and self._is_sliver()):
            raise Unbounded(middle.x)
        return [Panel(self.low, middle), Panel(middle, self.high)]

    def _is_sliver(self) -> bool:
        return bool(self.width < arb(2) ** (-4 * ctx.prec) and self.low.x <= 0 <= self.high.x)

    def _reject_undefined(self) -> None:
        probes = [Node(self.curve, (self.low.x + self.width * share).mid()) for share in (0.2718, 0.6931)]
        if not any(probe.value.is_finite() for probe in probes):
            raise Unbounded(probes[0].x, undefined=True)

    def _geometric_middle(self) -> Node | None:
        """The middle on a log scale, if the panel spans octaves of distance from a singular point."""
        for anchor in self.curve.anchors:
            below, above = self.low.x - anchor, self.high.x - anchor
            if 0 < below * 6 < above or below < above * 6 < 0:
                return Node(self.curve, (anchor + (below * above).sqrt() * (1 if below > 0 else -1)).mid())
        return None

    def _rule(self, centre: Node, scale: arb, goal: int) -> Rule | None:
        """Gauss-Legendre quadrature, if a moderate degree is enough.

        If |f| <= M and f is analytic in the ellipse of parameter rho, the error with n nodes is at most
        radius * 64 M / (15 (rho^2 - 1) rho^(2n - 2)) (the Bernstein-ellipse bound).
        """
        radius = self.width / 2
        for node in (self.low, centre, self.high):
            if (value := node.value).is_finite():
                scale = scale.max(value.abs_lower() * radius / 16)
        allowed = (scale / radius).log() - goal * math.log(2)
        best: tuple[float, float, arb] | None = None
        for ladder in ((2.6, 4.5, 10, 40, 1e3, 1e6, 1e12), (1.7,)):
            for rho in () if best else ladder:
                bound = self.curve.log_bound(centre, radius, rho)
                excess = math.nan if bound is None else float(bound - allowed) + math.log(4.3 / (rho * rho - 1))
                degree = max(excess, 0) / (2 * math.log(rho)) + 1
                if bound is None or not degree < (best[0] if best else goal + 16):
                    break
                gain, best = best[0] - degree if best else math.inf, (degree, rho, bound)
                if gain < 4 or degree < 6:
                    break
        if not best:
            return None
        degree, ratio = _tabulated(best[0]), arb(best[1])
        return Rule(self, degree, radius * 64 * best[2].exp() / (15 * (ratio * ratio - 1) * ratio ** (2 * degree - 2)))


def germ_at(curve: Curve, end: Real, side: int, reach: arb, order: int) -> Germ:
    """The integrand for 0 < u <= reach, where u is the distance from the end, or 1/|x|."""
    stretch = Stretch(-reach.log(), order)
    values = Runner(curve.integrand.near(end, side), Germs(stretch))(Germ(stretch, {(1, 0): fmpq(1)}, {}))
    assert values
    return values[0]


class End(Cell):
    """The stretch next to a singular or infinite end, where the integrand is known by its germ."""

    def __init__(
        self, curve: Curve, end: Real, side: int, reach: arb, order: int = ROUGH_ORDER, stride: int = 3
    ) -> None:
        self.curve, self.end, self.side, self.reach, self.order, self.stride = curve, end, side, reach, order, stride
        self.infinite = isinstance(end, float)
        self.inner = Node(curve, -side / reach if self.infinite else ball_of(end) + side * reach)
        self.ball, self.expands = UNKNOWN, False
        try:
            germ = germ_at(curve, end, side, reach, order)
            per_du = Germ(germ.stretch, scaled(germ.terms, 1, (-2 * self.infinite, 0)), germ.growth)
            self.ball = tail_integral(per_du) * curve.weight
            self.expands = not self.ball.contains(0)
        except Unresolved:
            pass
        except Divergent:
            raise Divergent(f"the integral diverges at {show(term_of(end))}") from None

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        """Retreat toward the end. Once the germ says more than a bound, or says nothing, it gets more terms."""
        if self.stride > MAX_STRIDE:
            raise Unbounded(ball_of(self.end))
        order = min(8 + goal // 64, 24) if self.expands or self.stride > 8 else self.order
        nearer = End(self.curve, self.end, self.side, self.reach / (1 << self.stride), order, self.stride * 3 // 2 + 1)
        return [nearer, Panel(*(nearer.inner, self.inner)[:: self.side])]


class Kinked(Cell):
    """A stretch with a kink at each of many observations. Only the gaps that matter are ever integrated."""

    def __init__(self, curve: Curve, low: Real, high: Real, kinks: range) -> None:
        self.curve, self.low, self.high, self.kinks = curve, low, high, kinks
        start, stop = ball_of(low), ball_of(high)
        ranges = curve.ranges(start, stop)
        self.ball = curve.enclosure(ranges, stop - start).union(0) if ranges else UNKNOWN

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        curve, low, high, half = self.curve, self.low, self.high, len(self.kinks) // 2
        if self.kinks:
            cut = curve.integrand.kinks[self.kinks[half]]
            return [Kinked(curve, low, cut, self.kinks[:half]), Kinked(curve, cut, high, self.kinks[half + 1 :])]
        gap = Integrand(resolved(curve.integrand.term, low, high), low, high)
        return first_cells(Curve(gap, curve.weight), low, high, goal)


def first_cells(curve: Curve, low: Real, high: Real, goal: int) -> list[Cell]:
    """Cells that cover a part of the curve's range."""
    if kinks := curve.integrand.kinks:
        return [Kinked(curve, low, high, strictly_between(kinks, low, high))]
    start, stop = ball_of(low), ball_of(high)
    if not start < stop:
        raise Unbounded(start)
    points = window(curve, start, stop, (goal + 6) * math.log(2))
    singular = [not (x.is_finite() and curve.is_analytic(x)) for x in (start, stop)]
    points = [start] * (not singular[0]) + points + [stop] * (not singular[1]) or [between(start, stop)]
    nodes = [Node(curve, x) for x in points]
    ends: list[Cell] = []
    for end, x, side, neighbour in ((low, start, 1, points[0]), (high, stop, -1, points[-1])):
        if singular[side < 0]:
            reach = abs(neighbour - x).min(arb(1)) if x.is_finite() else 1 / (abs(neighbour) + 1)
            cell = End(curve, end, side, arb(2) ** ((reach / 4).log_base(2).mid().floor()))
            nodes.insert(0 if side > 0 else len(nodes), cell.inner)
            ends.append(cell)
    return [*ends, *map(Panel, nodes, nodes[1:])]
