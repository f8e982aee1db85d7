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
from proofs_check.factoring import cancelled, raised
from proofs_check.intervals import Interval
from proofs_check.polynomials import NOUGHT, ONE, PI, Poly, constant, variable
from proofs_check.regions import Goal, region
from proofs_check.scopes import Scope
from proofs_check.signs import ANY, NONZERO, POSITIVE, ZERO
from proofs_check.subdivision import Undivided, subdivide
from symcons.prover.anchors import slope_of
from symcons.prover.descent import descend
from symcons.prover.moves import declining, likely_sign
from symcons.prover.samples import NOISE, SIMPLE, Spot, draws, margin, measured
from symcons.prover.solving import roots
from symcons.prover.witnesses import SEARCH_BITS
from symcons.prover.writing import as_fraction, exponent_of, midpoint

Point = dict[str, Poly]  # a constant for each variable
DECADES = (1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 21, 25, 30, 36, 42, 50, 60, 80, 100, 150, 300, 500, 1000, 4000)
FAR_DECADES = (10**5, 10**9)  # the checker keeps such a power unexpanded
MAX_BRANCHES = 4
TEN = constant(10)
_PLAIN = [constant(Fraction(value)) for value in SIMPLE]


def near(value: float) -> Poly:
    """A short fraction within rounding of a float."""
    simple = Fraction(value).limit_denominator(10_000)
    return constant(simple if abs(simple - value) <= 1e-14 * abs(value) else Fraction(repr(value)))


def _denested(number: Poly) -> Poly:
    """As one square root, if its square is rational: the checker then sees where it makes two sides equal."""
    if len(number.terms) > 1 or number.is_rational or not (square := cancelled(number**2)).is_rational:
        return number
    return Scope(region()).root(square, Fraction(1, 2)) * (1 if region().shows(number, POSITIVE) else -1)


def _convergents(number: Poly) -> list[Fraction]:
    """Ever closer fractions."""
    with precision(600):
        exact = as_fraction(midpoint(Balls({}).of(number)))
    return list(dict.fromkeys(exact.limit_denominator(3**k) for k in range(130)))


class Hunt:
    """Candidates for one goal. `definitions` give the variables that have been eliminated from it, in that order."""

    def __init__(self, goal: Goal, names: frozenset[str], definitions: tuple[tuple[str, Poly], ...] = ()) -> None:
        self.goal, self.names, self.definitions = goal, names, definitions
        self.tested = 0
        self.closest: list[tuple[float, Spot]] = []

    def where(self, name: str, value: Poly) -> "Hunt":
        """The hunt among the points where the variable has this value."""
        scope = Scope(self.goal.region)
        poly = scope.settle(self.goal.poly, {name: value})
        for inner in [atom.args[0] for atom in poly.atoms if atom.head == "Abs"]:
            if sign := likely_sign(inner, scope.region):  # roots are easier to find without the bars
                scope.know(inner, sign | ZERO)
                poly = scope.settle(poly, {})
        return Hunt(Goal(scope.region, poly, self.goal.signs), self.names - {name}, (*self.definitions, (name, value)))

    def without_equations(self) -> Iterator["Hunt"]:
        """No random point meets an equation, so each is solved for a variable. There is a hunt for each root."""
        region_ = self.goal.region
        for fact in (fact for fact in region_.facts if fact.signs == ZERO):
            solutions = [(name, roots(fact.poly, name, region_)) for name in sorted(fact.poly.names)]
            for name, values in sorted(solutions, key=lambda s: (s[0] in region_.integers, len(str(s[1])))):
                if branches := [hunt for value in values if (hunt := self.where(name, value)).goal.region.bounds]:
                    for branch in branches:
                        yield from branch.without_equations()
                    return
        yield self

    def completed(self, point: Point) -> Point:
        point = dict(point)
        for name, value in reversed(self.definitions):
            point[name] = _denested(Scope(region()).rebuilt(value, point))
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
        for bits in (128, min(1500 + goal.poly.bits, SEARCH_BITS)):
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
        for decade in DECADES + FAR_DECADES:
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
                    value += raised(TEN, chance.choice(DECADES) * direction) * chance.choice((-1, 1))
                if not value.is_rational or side.meet(Interval.point(value.offset)).signs:
                    break
            point[name] = value
        return point

    def narrowed(self, seed: int) -> Iterator[Point]:
        """Along a curve on which all variables but one lie at landmarks: edges, say, or the least value."""
        hunt, chance = self, random.Random(seed)
        while len(hunt.names) > 1:
            name = chance.choice(sorted(hunt.names))
            marks = hunt.landmarks[name] + [mark * 2 for mark in hunt.landmarks[name] if mark.atom]
            marks += [near(spot[name]) for spot in draws(hunt.goal.region, hunt.names, 2, seed, simple=1)]
            marks.sort(key=lambda mark: chance.random() * (1 if mark.names else 2))
            options = (hunt.where(name, mark) for mark in marks)
            if not (narrower := next(filter(Hunt._has_points, options), None)):
                return
            hunt = narrower
        if hunt is not self:
            points = itertools.chain(hunt.sampled(12, seed), hunt.on_line(), hunt.descended(0))
            yield from map(hunt.completed, itertools.islice(points, 8))
            self.tested += hunt.tested

    def _has_points(self) -> bool:
        return bool(self.goal.region.bounds) and any(True for _ in draws(self.goal.region, self.names, 6))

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


def hunts_for(goal: Goal, names: frozenset[str] = frozenset()) -> list[Hunt]:
    """In the goal's variables, and any other `names`."""
    hunt = Hunt(goal, goal.region.names | goal.poly.names | names)
    return list(itertools.islice(hunt.without_equations(), MAX_BRANCHES))


# Where to look, in order. Each source takes a few hundredths of a second.
SOURCES: list[Callable[[Hunt], Iterator[Point]]] = [
    partial(Hunt.sampled, attempts=240, seed=1),
    Hunt.on_line,
    *(partial(Hunt.scattered, seed=seed) for seed in range(3)),
    partial(Hunt.descended, rank=0),
    *(partial(Hunt.narrowed, seed=seed) for seed in range(3)),
    Hunt.lattice,
    *(source for k in (1, 2, 4) for source in (partial(Hunt.descended, rank=k), partial(Hunt.scattered, seed=-k * 99))),
    Hunt.subdivided,
    *(partial(source, seed=seed) for seed in range(3, 19) for source in (Hunt.narrowed, Hunt.scattered)),
]
