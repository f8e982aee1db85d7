"""Signs on a bounded box, by halving it until a Taylor form decides each piece."""

import itertools
import math
from collections import deque

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.bounds import Balls, Bounds, ball_signs
from proofs_check.budget import InvalidCertificate, insist, spend
from proofs_check.derivatives import derivative, smoothness
from proofs_check.intervals import Interval
from proofs_check.polynomials import Poly, variable
from proofs_check.regions import Goal, region
from proofs_check.scopes import Scope
from proofs_check.signs import within

BITS = 160
Box = dict[str, Interval]


class Undivided(InvalidCertificate):
    """Subdivision stopped at a piece, whose centre is `point`."""

    def __init__(self, point: dict[str, fmpq]) -> None:
        super().__init__("subdivision leaves a piece undecided")
        self.point = point


class _TaylorForm:
    """f(m + h) = the sum of f^(k)(m) h^k / k! over orders below n, plus those of order n at some point of the box."""

    def __init__(self, goal: Goal, names: list[str], order: int) -> None:
        scope = Scope(region())  # the form must hold on a whole piece, which can reach outside the goal's region
        for fact in smoothness(goal.poly, frozenset(names), scope) if order else ():
            scope.require(*fact)
        self.order = order
        self.derivatives: dict[tuple[str, ...], Poly] = {(): goal.poly}
        for size in range(1, order + 1):
            for index in itertools.combinations_with_replacement(names, size):
                lower = derivative(self.derivatives[index[:-1]], index[-1], scope)
                self.derivatives[index] = lower * fmpq(1, index.count(index[-1]))
        self.conditions = [(premise.poly, premise.signs) for premise in scope.premises]

    def enclose(self, box: Box, whole: Balls) -> arb:
        if not self.order or not all(within(ball_signs(whole.of(p)), signs) for p, signs in self.conditions):
            return arb.nan()
        centre = Balls({name: arb(_middle(side)) for name, side in box.items()})
        radii = {name: arb(_width(side) / 2) for name, side in box.items()}
        result = arb()
        for index, coefficient in self.derivatives.items():
            reach = math.prod((radii[name] for name in index), start=arb(1))
            is_square = all(index.count(name) % 2 == 0 for name in index)
            step = reach if not index else reach.union(arb() if is_square else -reach)
            result += (whole if len(index) == self.order else centre).of(coefficient) * step
        return result


def _width(side: Interval) -> fmpq:
    return side.high - side.low  # type: ignore[operator]


def _middle(side: Interval) -> fmpq:
    return side.low + _width(side) / 2


def subdivide(goal: Goal, order: int, pieces: int) -> None:
    """Raise unless at most `pieces` pieces cover the region, each with the goal's sign or with a fact broken."""
    names = sorted(goal.poly.names)
    start = {name: goal.region.range(variable(name)) for name in names}
    insist(0 < len(names) <= 4 and order <= 12 // len(names), "too many variables, or too high an order")
    insist(all(s.low is not None and s.high is not None and s.signs for s in start.values()), "the box is unbounded")
    form = _TaylorForm(goal, names, order)
    facts = [fact for fact in goal.region.facts if len(fact.poly.names) > 1 and fact.poly.names <= goal.poly.names]
    boxes = deque([start])
    while boxes:
        box = boxes.popleft()
        spend(20)
        with precision(BITS):
            whole = Balls({name: side.ball() for name, side in box.items()})
            plain = whole.of(goal.poly)
            if within(ball_signs(plain), goal.signs) or within(ball_signs(form.enclose(box, whole)), goal.signs):
                continue
            if any(not ball_signs(whole.of(fact.poly)) & fact.signs for fact in facts):
                continue
            centre = Balls({name: arb(_middle(side)) for name, side in box.items()})
            fails = not facts and not ball_signs(centre.of(goal.poly)) & goal.signs
        exact = Bounds({variable(name): side for name, side in box.items()})
        if not plain.is_finite() and within(exact.of(goal.poly).signs, goal.signs):
            continue
        name = max(names, key=lambda name: _width(box[name]) / (_width(start[name]) or 1))
        pieces -= 1
        if fails or pieces <= 0 or _width(box[name]) * 2**50 <= _width(start[name]):
            raise Undivided({name: _middle(side) for name, side in box.items()})
        cut = _middle(box[name])
        boxes.append(box | {name: box[name].meet(Interval(None, cut, True, False))})
        boxes.append(box | {name: box[name].meet(Interval(cut, None, False, True))})
