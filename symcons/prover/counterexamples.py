"""The search for a point at which a goal fails. The checker confirms each candidate on the statement as typed."""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial

from flint import fmpq

from proofs_check.balls import precision
from proofs_check.bounds import Balls, ball_signs
from proofs_check.factoring import raised
from proofs_check.intervals import Interval
from proofs_check.polynomials import NOUGHT, ONE, PI, Poly, constant, variable
from proofs_check.regions import Goal, region
from proofs_check.scopes import Scope
from proofs_check.signs import ANY, NONZERO, ZERO
from proofs_check.subdivision import Undivided, subdivide
from symcons.prover.anchors import slope_of
from symcons.prover.descent import descend
from symcons.prover.moves import declining
from symcons.prover.samples import NOISE, SIMPLE, Spot, draws, margin, measured
from symcons.prover.solving import roots
from symcons.prover.writing import as_fraction, exponent_of, midpoint

Point = dict[str, Poly]  # a constant for each variable
DECADES = (
    1,
    2,
    3,
    4,
    6,
    8,
    10,
    12,
    15,
    18,
    21,
    25,
    30,
    36,
    42,
    50,
    60,
    80,
    100,
    150,
    300,
    500,
    1000,
    4000,
    10**5,
    10**9,
)
TEN = constant(10)
_PLAIN = [constant(Fraction(value)) for value in SIMPLE]


def near(value: float) -> Poly:
    """A short fraction within rounding of a float."""
    simple = Fraction(value).limit_denominator(10_000)
    return constant(simple if abs(simple - value) <= 1e-14 * abs(value) else Fraction(repr(value)))


def _convergents(number: Poly) -> list[Fraction]:
    """Ever closer fractions."""
    with precision(600):
        exact = as_fraction(midpoint(Balls({}).of(number)))
    return list(dict.fromkeys(exact.limit_denominator(3**k) for k in range(130)))


class Hunt:
    """Candidates for one goal, from the cheapest source to the dearest."""

    def __init__(self, goal: Goal) -> None:
        self.definitions: list[tuple[str, Poly]] = []
        self.original = goal
        self.everything = goal.region.names | goal.poly.names
        self.goal = self._without_equations(goal)
        self.names = self.everything - {name for name, _ in self.definitions}
        self.tested = 0
        self.closest: list[tuple[float, Spot]] = []

    def _without_equations(self, goal: Goal) -> Goal:
        for fact in goal.region.facts:
            names = sorted(fact.poly.names, key=lambda name: (name in goal.region.integers, name))
            options = [
                (name, root) for name in names if fact.signs == ZERO for root in roots(fact.poly, name, goal.region)
            ]
            for name, root in sorted(options, key=lambda o: (o[0] in goal.region.integers, len(str(o[1])))):
                scope = Scope(goal.region)
                poly = scope.settle(goal.poly, {name: root})
                if scope.region.bounds:
                    self.definitions.append((name, root))
                    return self._without_equations(Goal(scope.region, poly, goal.signs))
        return goal

    def completed(self, point: Point) -> Point:
        point = dict(point)
        for name, value in reversed(self.definitions):
            point[name] = Scope(region()).rebuilt(value, point)
        return point

    def _slack(self, spot: Spot) -> float:
        """Negative where the goal fails."""
        value = margin(self.goal.poly, spot)
        return -abs(value) if self.goal.signs == ZERO else abs(value) if self.goal.signs == NONZERO else value

    def sampled(self, attempts: int, seed: int) -> Iterator[Point]:
        """Random points in floating point, plain values first."""
        touching = 0
        for spot in draws(self.goal.region, self.names, attempts if self.names else 1, seed, simple=attempts // 3):
            self.tested += 1
            slack = self._slack(spot)
            touches = not self.goal.signs & ZERO and not slack > 1e-15
            touching += touches
            if slack < -NOISE or (touches and touching <= 4) or not self.names:
                yield {name: near(spot[name]) for name in self.names}
            elif slack == slack:
                self.closest.append((slack, spot))

    @cached_property
    def landmarks(self) -> dict[str, list[Poly]]:
        """For each variable: edges, zeros of the parts of the goal, and stationary points."""
        goal = self.goal
        inner = [arg for atom, _ in goal.poly.powers for arg in atom.args]
        exponents = [exponent_of(monomial) for monomial in goal.poly.terms]
        polys = list(dict.fromkeys([goal.poly, *(fact.poly for fact in goal.region.facts), *inner, *exponents]))[:30]
        marks: dict[str, list[Poly]] = {}
        for name in sorted(self.names):
            slopes = [slope_of(Goal(goal.region, poly, ANY), name) for poly in (goal.poly, *exponents[:6])]
            found = [r for p in [*filter(None, slopes), *polys] if name in p.names for r in roots(p, name, goal.region)]
            others = map(variable, sorted(self.names - {name}))
            marks[name] = list(dict.fromkeys([*found, NOUGHT, ONE, constant(fmpq(1, 2)), *others]))
        return marks

    def _look(self, point: Point) -> bool:
        """Whether balls leave it possible that the point is in the region and breaks the goal."""
        self.tested += 1
        region_, goal = self.goal.region, self.goal
        if any(not region_.is_integer(v) and v.is_rational for n, v in point.items() if n in region_.integers):
            return False
        for bits in (128, 1500):
            with precision(bits):
                balls = Balls({name: Balls({}).of(value) for name, value in point.items()})
                for poly, signs in region_.facts:
                    if not ball_signs(value := balls.of(poly)) & signs or (value.is_zero() and not signs & ZERO):
                        return False
                value = balls.of(goal.poly)
                if (signs := ball_signs(value)) != ANY:
                    return not signs & goal.signs
                if value.is_zero():
                    break
        return not goal.signs & ZERO and value.is_finite() and abs(value) < 1e-300

    def _values(self, name: str, marks: list[Poly], point: Point) -> list[Poly]:
        """Those of the landmarks that are defined at the point; for an integer, the neighbours."""
        values = []
        for mark in marks:
            scope = Scope(region())
            with declining():
                value = scope.rebuilt(mark, point)
                if scope.premises:
                    continue
                if name not in self.goal.region.integers:
                    values.append(value)
                elif (at := scope.region.range(value).low) is not None:
                    values += [constant(at.floor() + step) for step in (0, 1)]
        return list(dict.fromkeys(values))

    def on_line(self) -> Iterator[Point]:
        """For one variable: landmarks, and points at every scale beside them."""
        return filter(self._look, self._along_line()) if len(self.names) == 1 else iter(())

    def scattered(self, seed: int) -> Iterator[Point]:
        """The like for several variables, at random."""
        chance = random.Random(seed)
        return filter(self._look, (self._scattered(chance) for _ in range(40 if len(self.names) > 1 else 0)))

    def _along_line(self) -> Iterator[Point]:
        (name,) = self.names
        marks = self._values(name, self.landmarks[name], {})
        yield from ({name: mark} for mark in marks)
        yield from ({name: mark * scale} for mark in marks for scale in (fmpq(2), fmpq(1, 2)))
        low = self.goal.region.range(variable(name)).low
        if self._has_waves and low is not None:
            turns = [PI * (2 * ((low * 113 / 710).ceil() + k)) for k in (0, 1)]
            yield from ({name: mark + turn} for mark in marks for turn in turns)
        if name in self.goal.region.integers:
            yield from ({name: value} for mark in marks[:3] for k in range(1, 60) for value in (mark + k, mark - k))
            for angle in (PI, PI * fmpq(1, 2)) if self._has_waves else ():
                yield from ({name: constant(fraction.numerator)} for fraction in _convergents(angle))
        for decade in DECADES:
            for sign in (1, -1):
                yield {name: raised(TEN, decade) * sign}
                if name not in self.goal.region.integers:
                    yield from ({name: mark + raised(TEN, -decade) * sign} for mark in marks[:6])

    @property
    def _has_waves(self) -> bool:
        return any(atom.head in ("sin", "cos") for atom, _ in self.goal.poly.powers)

    def _scattered(self, chance: random.Random) -> Point:
        """Each variable in turn at a landmark or a plain value; one or two are then moved by a power of ten."""
        point: Point = {}
        names = sorted(self.names)
        chance.shuffle(names)
        extreme = chance.choice([*names, ""]), chance.choice(names * 2 + [""] * len(names) * 4)
        for name in names:
            side = self.goal.region.range(variable(name))
            marks = [mark for mark in self.landmarks[name] if mark.names <= point.keys()]
            for _ in range(6):
                value = chance.choice(self._values(name, [chance.choice(marks)], point) or _PLAIN)
                value = value if chance.random() < 0.75 else chance.choice(_PLAIN)
                if name in extreme:
                    direction = 1 if name in self.goal.region.integers else chance.choice((-1, -1, 1))
                    value += raised(TEN, chance.choice(DECADES[:-2]) * direction) * chance.choice((-1, 1))
                if not value.is_rational or side.meet(Interval.point(value.offset)).signs:
                    break
            point[name] = value
        return point

    def lattice(self) -> Iterator[Point]:
        """For two integers: small values of one, or denominators of convergents, with the other at a landmark."""
        is_pair = len(self.names) == 2 and self.names <= self.goal.region.integers
        for name, other in itertools.permutations(sorted(self.names)) if is_pair else ():
            for mark in self.landmarks[other][:3]:
                pairs = [(n, round(at)) for n in range(-20, 200) if math.isfinite(at := measured(mark, {name: n})[0])]
                if (ratio := mark.linear_in(variable(name).atoms[0])[0]).atoms and not ratio.names:
                    pairs += [(fraction.denominator, fraction.numerator) for fraction in _convergents(ratio)]
                yield from filter(self._look, ({name: constant(n), other: constant(m)} for n, m in pairs))

    def subdivided(self) -> Iterator[Point]:
        """Where subdivision gets stuck, which finds a dip however narrow."""
        try:
            if self.names and self.goal.signs != ZERO:
                subdivide(self.goal, 2, 1500 // len(self.names) ** 2)
        except Undivided as stop:
            for spot in draws(self.goal.region, self.names, 1):
                yield {
                    name: constant(stop.point[name]) if name in stop.point else near(spot[name]) for name in self.names
                }

    def descended(self, rank: int) -> Iterator[Point]:
        """A local minimum at high precision, from one of the sampled points that came closest."""
        ranked = sorted(self.closest, key=lambda entry: entry[0])
        if ranked and self.goal.signs not in (ZERO, NONZERO):
            _, spot = ranked[len(ranked) * rank // 16]
            yield from filter(None, [descend(self.goal, {name: spot[name] for name in sorted(self.names)})])


# Where to look, in order. Each source takes a few hundredths of a second.
SOURCES: list[Callable[[Hunt], Iterator[Point]]] = [
    partial(Hunt.sampled, attempts=240, seed=1),
    Hunt.on_line,
    *(partial(Hunt.scattered, seed=seed) for seed in range(3)),
    partial(Hunt.descended, rank=0),
    Hunt.lattice,
    *(source for k in (1, 2, 4) for source in (partial(Hunt.descended, rank=k), partial(Hunt.scattered, seed=-k * 99))),
    Hunt.subdivided,
    *(partial(Hunt.scattered, seed=seed) for seed in range(3, 24)),
]
