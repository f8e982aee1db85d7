"""Newton's method at high precision, for claims that fail by very little near a minimum."""

from collections.abc import Iterator

from flint import arb, arb_mat

from proofs_check.balls import precision
from proofs_check.bounds import Balls, ball_signs
from proofs_check.polynomials import Poly, constant
from proofs_check.regions import Goal
from symcons.prover.writing import midpoint

BITS = 640
ROUNDS = 40
Vector = dict[str, arb]


def descend(goal: Goal, start: dict[str, float]) -> dict[str, Poly] | None:
    """A point of the region where the goal's polynomial is negative, if going downhill from the start finds one."""
    with precision(BITS):
        at = {name: arb(value) for name, value in start.items()}
        height = _height(goal, at)
        reals = [name for name in at if name not in goal.region.integers]
        groups = [reals] * (len(reals) > 1) + [[name] for name in at]
        if height is None:
            return None
        for _ in range(ROUNDS):
            before = height
            for group in groups:
                steps = (dict(zip(group, step)) for step in _directions(goal, at, height, group))
                reached = [_downhill(goal, at, height, step) for step in steps]
                at, height = min(reached, key=lambda end: end[1], default=(at, height))
                if height < 0:
                    return {name: constant(midpoint(value)) for name, value in at.items()}
            if not before - height > before * 1e-3 or height < 1e-120:
                break
    return None


def _height(goal: Goal, at: Vector, inside: bool = True) -> arb | None:
    balls = Balls(at)
    if inside and not all(
        ball_signs(value := balls.of(poly)) & signs and value.is_finite() for poly, signs in goal.region.facts
    ):
        return None
    height = balls.of(goal.poly)
    return height if height.is_finite() and all(abs(x) < 1e300 for x in at.values()) else None


def _directions(goal: Goal, at: Vector, height: arb, names: list[str]) -> Iterator[list[arb]]:
    """Newton's step to a minimum, or else one along the gradient; and his step to a zero, which finds a corner."""
    steps = {name: (abs(at[name]) + 1e-30).mid() * arb(2) ** -150 for name in names}

    def moved(*changed: str) -> arb:
        point = at | {name: at[name] + steps[name] * changed.count(name) for name in changed}
        value = _height(goal, point, inside=False)
        return arb.nan() if value is None else value

    first = {name: moved(name) for name in names}
    gradient = [((first[name] - height) / steps[name]).mid() for name in names]
    rows = [[((moved(a, b) - first[a] - first[b] + height) / steps[a] / steps[b]).mid() for b in names] for a in names]
    if not all(entry.is_finite() for entry in [*gradient, *sum(rows, [])]):
        return
    step = arb_mat(rows).solve(arb_mat([[-g] for g in gradient]), nonstop=True).entries()
    if all(s.is_finite() for s in step) and sum(s * g for s, g in zip(step, gradient)) < 0:
        yield step
    else:
        yield [-g.sgn() * (abs(at[name]) + 0.1) / 2 for name, g in zip(names, gradient)]
    if goal.poly.unsettled and (steepness := sum(g * g for g in gradient)) > 0:
        yield [-g * height * (1 + arb(2) ** -100) / steepness for g in gradient]


def _downhill(goal: Goal, at: Vector, height: arb, step: Vector) -> tuple[Vector, arb]:
    """Longer steps while they help, or else shorter ones until one does."""
    best = at, height
    for scales in ((1, 2, 4, 16, 256, 2**16), (1 / 2, 1 / 4, 1 / 16, 2**-6, 2**-10)):
        for scale in scales:
            trial = at | {name: (at[name] + change * scale).mid() for name, change in step.items()}
            trial |= {name: (trial[name] + 0.5).floor().mid() for name in step if name in goal.region.integers}
            value = _height(goal, trial)
            if value is not None and value < best[1]:
                best = trial, value
            elif scale >= 1 or best[0] is not at:
                break
        if best[0] is not at:
            break
    return best
