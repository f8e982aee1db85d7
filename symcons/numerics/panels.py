"""Finite stretches of an integral: bounded by ranges, or integrated by Gauss-Legendre quadrature."""

from __future__ import annotations

import math
from functools import lru_cache

from flint import arb, ctx

from proofs_check.balls import precision
from symcons.numerics.cells import Cell, Unbounded
from symcons.numerics.integrands import Node


@lru_cache(maxsize=128)
def _legendre_table(degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    """Nodes and weights on [-1, 1], for an even degree."""
    with precision(bits):
        nodes, weights = zip(*(arb.legendre_p_root(degree, k, weight=True) for k in range(degree // 2)))
        return [*nodes, *(-node for node in nodes)], [*weights, *weights]


def gauss_legendre(low: arb, high: arb, degree: int) -> tuple[list[arb], list[arb]]:
    """The nodes of a rule from `low` to `high`, and its weights, which are those for a radius of 1."""
    centre, radius = (low + high) / 2, (high - low) / 2
    nodes, weights = _legendre_table(degree, -(-ctx.prec // 128) * 128)
    return [centre + radius * node for node in nodes], weights


def tabulated(degree: float) -> int:
    """The next degree among those whose nodes are worth keeping."""
    step = 4 if degree < 16 else max(8, 2 ** (int(degree).bit_length() - 3))
    return math.ceil(degree / step) * step


class Rule(Cell):
    """A panel that Gauss-Legendre quadrature has integrated."""

    final = True

    def __init__(self, panel: Panel, degree: int, error: arb) -> None:
        self.panel, self.degree = panel, degree
        total = panel.curve.values.weighted_sum(*gauss_legendre(panel.low.x, panel.high.x, degree))
        self.ball = total * (panel.width / 2) * panel.curve.weight + arb(0, error.upper())

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        return [self]


class Panel(Cell):
    """A finite stretch, enclosed at first by its width times the integrand's range."""

    def __init__(self, low: Node, high: Node) -> None:
        self.curve, self.low, self.high = low.curve, low, high
        self.width = high.x - low.x
        self.ranges = self.curve.ranges(low.x, high.x)
        self.ball = (
            self.curve.enclosure(self.ranges, self.width) if self.ranges else self.curve.plain_enclosure(low.x, high.x)
        )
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
        if not (self.ball.is_finite() or any(node.value.is_finite() for node in (self.low, self.high))):
            self._reject_undefined()
        if not self.low.x < middle.x < self.high.x or (not self.ball.is_finite() and self._is_sliver()):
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
        degree, ratio = tabulated(best[0]), arb(best[1])
        return Rule(self, degree, radius * 64 * best[2].exp() / (15 * (ratio * ratio - 1) * ratio ** (2 * degree - 2)))
