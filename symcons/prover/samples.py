"""Points of a region in floating point. They guide the search, and prove nothing."""

import math
import random
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.budget import spend
from proofs_check.functions import FUNCTIONS
from proofs_check.polynomials import Atom, Poly, variable
from proofs_check.regions import Fact, Goal, Region
from proofs_check.signs import NEGATIVE, NONZERO, POSITIVE, ZERO, Signs

NOISE = 1e-10  # of the sum of the terms' sizes
SAMPLE_SIZE = 24
SIMPLE = (1, 2, 0, 0.5, -1, 3, 0.25, 0.75, -2, -0.5, 4, 1.5, 10)
_FAST: dict[str, Callable[..., float]] = {
    "group": float, "Abs": abs, "log": math.log, "sin": math.sin, "cos": math.cos, "asin": math.asin,
    "atan": math.atan, "erfc": math.erfc, "loggamma": math.lgamma, "floor": math.floor, "power": math.pow,
    "parity": lambda n: math.cos(math.pi * n), "rgamma": lambda x: 0 if x <= 0 and x % 1 == 0 else 1 / math.gamma(x),
    "exp": float,  # an exponential's entry is its exponent, so that a product of several does not overflow
}  # fmt: skip

Spot = dict[str, float]  # values of variables and, once computed, of atoms


def as_float(number: fmpq | None, default: float = math.nan) -> float:
    if number is None:
        return default
    try:
        return int(number.p) / int(number.q)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


@lru_cache(maxsize=1_000)
def _compiled(poly: Poly) -> list[tuple[float, list[tuple[Atom, float, bool]]]]:
    return [(as_float(c), [(a, float(e), a.head == "exp") for a, e in m]) for m, c in poly.terms.items()]


def _slow(head: str, *args: float) -> float:
    with precision(53):
        return float(FUNCTIONS[head].ball(*map(arb, args)))


def _sum(poly: Poly, spot: Spot) -> tuple[float, float]:
    value = size = 0.0
    for term, powers in _compiled(poly):
        growth = 0.0
        for atom, exponent, is_exp in powers:
            if (base := spot.get(atom)) is None:
                function = _FAST.get(atom.head) or partial(_slow, atom.head)
                base = spot[atom] = function(*[_sum(arg, spot)[0] for arg in atom.args])
            if is_exp:
                growth += base * exponent
            else:
                term *= base if exponent == 1 else math.pow(base, exponent)
        if growth:
            term *= math.exp(growth)
        value += term
        size += abs(term)
    return value, size


def measured(poly: Poly, spot: Spot) -> tuple[float, float]:
    """The value, and the sum of the terms' sizes. Both are NaN where floats give no value."""
    try:
        return _sum(poly, spot)
    except (ArithmeticError, ValueError):
        return math.nan, math.nan


def margin(poly: Poly, spot: Spot) -> float:
    """The value relative to the terms' sizes, between -1 and 1."""
    value, size = measured(poly, spot)
    return value / size if size else 0.0


def meets(fact: Fact, spot: Spot) -> bool:
    value = margin(fact.poly, spot)
    return bool(fact.signs & (POSITIVE if value > 1e-13 else NEGATIVE if value < -1e-13 else ZERO * (value == value)))


class Stage(NamedTuple):
    """How a variable is drawn once those before it have values. `limits` hold `A x + B op 0` as (A, B, signs)."""

    name: str
    low: float
    high: float
    whole: bool
    limits: list[tuple[Poly, Poly, Signs]]
    checks: list[Fact]


def stages(region: Region, names: frozenset[str], chance: random.Random) -> list[Stage]:
    """An order of drawing, built from the back: last comes a variable in which the facts are linear, if any is."""
    facts, left, order = [fact for fact in region.facts if fact.poly.names], sorted(names), []
    chance.shuffle(left)
    while left:
        options = [_stage(region, name, [fact for fact in facts if name in fact.poly.names]) for name in left]
        stage = min(options, key=_awkwardness)
        facts = [fact for fact in facts if stage.name not in fact.poly.names]
        left.remove(stage.name)
        order.append(stage)
    return order[::-1]


def _awkwardness(stage: Stage) -> tuple[int, bool]:
    equations = sum(signs == ZERO for _, _, signs in stage.limits)
    return sum(len(fact.poly.names) > 1 for fact in stage.checks) - len(stage.limits), not equations or stage.whole


def _stage(region: Region, name: str, facts: list[Fact]) -> Stage:
    x, limits = variable(name), []
    for poly, signs in facts:
        if len(poly.names) > 1 and signs != NONZERO:
            slope, rest = poly.linear_in(x.atoms[0])
            if name not in slope.names | rest.names:
                limits.append((slope, rest, signs))
    low, high, _, _ = region.range(x)
    return Stage(name, as_float(low, -math.inf), as_float(high, math.inf), name in region.integers, limits, facts)


def _draw(stage: Stage, spot: Spot, chance: random.Random, simple: bool, spread: float) -> float:
    low, high = stage.low, stage.high
    for slope, rest, signs in stage.limits:
        if rate := measured(slope, spot)[0]:
            end = -measured(rest, spot)[0] / rate
            if signs == ZERO:
                return end
            low, high = (max(low, end), high) if rate > 0 else (low, min(high, end))
    if simple and (inside := [v for v in SIMPLE if low <= v <= high and not (stage.whole and v % 1)]):
        return inside[int(len(inside) * chance.random() ** 2)]
    kind, reach = chance.random(), math.exp(chance.gauss(0, spread))
    start, sign = (low, 1) if math.isinf(high) or (math.isfinite(low) and chance.random() < 0.5) else (high, -1)
    if math.isinf(start) or (low < 0 < high and kind > 0.7 and high - low > 10):
        value = chance.choice((-1, 1)) * reach
    elif kind < 0.1:
        value = start
    elif math.isinf(high - low):
        value = start + sign * reach * (max(abs(start), 1) if kind < 0.4 else 1)
    else:
        value = start + sign * (high - low) * (
            chance.random() if kind < 0.65 else 10 ** -chance.uniform(0.5, spread + 1)
        )
    return float(round(value)) if stage.whole and math.isfinite(value) else value


def draws(region: Region, names: frozenset[str], attempts: int, seed: int = 0, simple: int = 0) -> Iterator[Spot]:
    """Points that meet the facts. The first `simple` attempts prefer plain values, and failures widen the spread."""
    chance, failures = random.Random(seed), 0
    order = stages(region, names, chance)
    for attempt in range(attempts):
        spend(3 * len(names))
        spot: Spot = {}
        spread = min((1.2 if attempt % 3 else 2.2) + failures / 8, 12)
        for stage in order:
            for _ in range(3):
                trial = spot | {stage.name: _draw(stage, spot, chance, attempt < simple, spread)}
                if all(meets(fact, trial) for fact in stage.checks) and math.isfinite(trial[stage.name]):
                    spot = trial
                    break
            else:
                failures += 1
                order = stages(region, names, chance) if failures % 12 == 0 else order
                break
        else:
            failures //= 2
            yield spot


@lru_cache(maxsize=200)
def sample(region: Region, names: frozenset[str]) -> list[Spot]:
    spots = []
    for spot in draws(region, names, 4 * SAMPLE_SIZE) if region.bounds else ():
        spots.append(spot)
        if len(spots) == SAMPLE_SIZE or not names:
            break
    return spots


def spots_of(goal: Goal) -> list[Spot]:
    return sample(goal.region, goal.region.names | goal.poly.names)


@lru_cache(maxsize=1_000)
def seen_signs(poly: Poly, region: Region) -> Signs:
    """The strict signs that the polynomial clearly takes at sample points."""
    spend(5 * len(poly.terms))
    margins = [margin(poly, spot) for spot in sample(region, region.names | poly.names)]
    return POSITIVE * any(m > NOISE for m in margins) | NEGATIVE * any(m < -NOISE for m in margins)


def looks_false(goal: Goal) -> bool:
    if goal.poly.is_rational and not goal.is_evident:
        return bool(spots_of(goal))
    return bool(seen_signs(goal.poly, goal.region) & ~goal.signs)
