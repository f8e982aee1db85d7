"""Regions, and the signs that are evident on them.

A region stands for a set of points. It records facts that are defined and true at all of them, and every
polynomial that is asked about is defined at all of them too.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from proofs_check.bounds import Bounds, constant_signs, is_integer, propagated
from proofs_check.budget import insist, spend
from proofs_check.factoring import factor, vanishes
from proofs_check.intervals import Interval
from proofs_check.polynomials import ONE, Exponent, Poly, lazy, single, variable
from proofs_check.signs import (
    ANY,
    IMPOSSIBLE,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    flipped,
    plus,
    sign_of,
    times,
    within,
)

MAX_FACTS = 200


class Fact(NamedTuple):
    """The sign of `poly` lies in `signs`."""

    poly: Poly
    signs: Signs


class Goal(NamedTuple):
    """The sign of `poly` lies in `signs` at every point of `region`."""

    region: Region
    poly: Poly
    signs: Signs

    @property
    def is_evident(self) -> bool:
        return self.region.shows(self.poly, self.signs)


def power_signs(signs: Signs, exponent: Exponent) -> Signs:
    """The signs of a power that is defined, from those of its base."""
    signs &= (NONZERO if exponent < 0 else ANY) & (ANY if exponent.denominator == 1 else NONNEGATIVE)
    return signs if exponent % 2 else signs & ZERO | POSITIVE * bool(signs & NONZERO)


class Region:
    """Immutable, and made by `region`, which shares what has been worked out."""

    def __init__(self, ranges: dict[Poly, Interval], nonzero: tuple[Poly, ...], integers: frozenset[str]) -> None:
        self.ranges, self.nonzero, self.integers = ranges, nonzero, integers
        self._signs: dict[Poly, Signs] = {}
        self._direct: dict[Poly, Signs] = {}

    @lazy
    def facts(self) -> list[Fact]:
        """Each says `> 0`, `>= 0`, `== 0` or `!= 0`."""
        facts = [Fact(poly, NONZERO) for poly in self.nonzero]
        for poly, (low, high, low_open, high_open) in self.ranges.items():
            if low is not None and low == high and not (low_open or high_open):
                facts.append(Fact(poly - low, ZERO))
                continue
            if low is not None:
                facts.append(Fact(poly - low, POSITIVE if low_open else NONNEGATIVE))
            if high is not None:
                facts.append(Fact(-poly + high, POSITIVE if high_open else NONNEGATIVE))
        return facts

    @lazy
    def names(self) -> frozenset[str]:
        return frozenset().union(*(fact.poly.names for fact in self.facts))

    @lazy
    def bounds(self) -> Bounds | None:
        """None when the region is evidently empty."""
        return propagated(self.ranges, self.integers)

    def range(self, poly: Poly) -> Interval:
        return self.bounds.of(poly) if self.bounds else Interval.of_signs(IMPOSSIBLE)

    def is_integer(self, poly: Poly) -> bool:
        return is_integer(poly, self.integers)

    def shows(self, poly: Poly, signs: Signs) -> bool:
        return within(self._direct_signs(poly), signs) or within(self.signs(poly), signs)

    def signs(self, poly: Poly) -> Signs:
        """The signs that remain possible after interval arithmetic, factoring, and the use of one fact."""
        if poly not in self._signs:
            signs = self._direct_signs(poly)
            if signs.bit_count() > 1:
                signs &= self._compared_signs(poly)
            if signs.bit_count() > 1:
                scale, factors = factor(poly)
                product = sign_of(scale)
                for base, exponent in factors:
                    product = times(product, power_signs(self._compared_signs(base), exponent))
                signs &= product
            self._signs[poly] = signs
        return self._signs[poly]

    def _direct_signs(self, poly: Poly) -> Signs:
        if poly not in self._direct:
            signs = self.range(poly).signs & (NONZERO if poly.primitive[1] in self.nonzero else ANY)
            if signs.bit_count() > 1 and not poly.names:
                signs &= ZERO if vanishes(poly) else constant_signs(poly)
            elif signs & ZERO and (atom := poly.atom) and atom.head == "Abs":
                signs &= power_signs(self._direct_signs(atom.args[0]), 2)
            self._direct[poly] = signs
        return self._direct[poly]

    def _compared_signs(self, poly: Poly) -> Signs:
        """poly = c fact + rest, for a c that cancels a term. Among the facts are |u| >= u and |u| >= -u."""
        signs = self._direct_signs(poly)
        sizes = [(single(((atom, 1),)), atom.args[0]) for atom in poly.atoms if atom.head == "Abs"]
        triangles = [Fact(size + inner * sign, NONNEGATIVE) for size, inner in sizes for sign in (1, -1)]
        for fact in self._relations + triangles if signs.bit_count() > 1 else ():
            spend(1)
            for ratio in {poly.terms[m] / c for m, c in fact.poly.terms.items() if m and m in poly.terms}:
                signs &= plus(times(sign_of(ratio), fact.signs), self.range(poly - fact.poly * ratio).signs)
        return signs

    @lazy
    def _relations(self) -> list[Fact]:
        return [fact for fact in self.facts if len(fact.poly.core[1].terms) > 1 and fact.signs != NONZERO]

    def assuming(self, poly: Poly, signs: Signs) -> Region:
        """The part of the region where the fact holds. What it implies for the factors is recorded too."""
        if not poly.names and not self.signs(poly) & signs:
            return self.with_facts([Fact(ONE, ZERO)])
        scale, factors = factor(poly)
        facts = [Fact(poly, signs)]
        known = [power_signs(self.signs(base), exponent) for base, exponent in factors] if len(factors) > 1 else [ANY]
        for index, (base, exponent) in enumerate(factors):
            others = sign_of(scale)
            for other in known[:index] + known[index + 1 :]:
                others = times(others, other)
            possible = sum(s for s in (NEGATIVE, ZERO, POSITIVE) if times(power_signs(s, exponent), others) & signs)
            if not self.shows(base, possible):
                facts.append(Fact(base, possible))
        is_multiple = len(facts) == 2 and sum(k.bit_count() > 1 for k in known) == 1 and len(factors) > 1
        if is_multiple and all(e == 1 or (e > 0 and not e % 1 and b != facts[1].poly) for b, e in factors):
            del facts[0]  # the one open factor says it all
        return self.with_facts(facts if scale else [Fact(poly * 0, signs)])

    def with_facts(self, facts: Iterable[Fact]) -> Region:
        ranges, nonzero = dict(self.ranges), dict.fromkeys(self.nonzero)
        for poly, signs in facts:
            if poly.is_rational or not signs:
                if not sign_of(poly.offset) & signs:
                    ranges[variable("_")] = Interval.of_signs(IMPOSSIBLE)
            elif signs == NONZERO:
                nonzero[poly.primitive[1]] = None
            elif signs != ANY:
                scale, core = poly.core
                interval = Interval.of_signs(signs).plus(Interval.point(-poly.offset)).scaled(1 / scale)
                ranges[core] = interval.meet(ranges.get(core, Interval()))
        for poly in list(nonzero):  # a hole at an end of a range opens that end
            scale, core = poly.core
            low, high, low_open, high_open = ranges.get(core, Interval())
            if (hole := -poly.offset / scale) in (low, high):
                ranges[core] = Interval(low, high, low_open or low == hole, high_open or high == hole)
                del nonzero[poly]
        insist(len(ranges) + len(nonzero) <= MAX_FACTS, "there are too many facts")
        spend(len(ranges) + len(nonzero))
        rounded = ((poly, r.integers() if self.is_integer(poly) else r) for poly, r in ranges.items())
        return region(self.integers, tuple(rounded), tuple(nonzero))

    def without(self, fact: Fact) -> Region:
        return region(self.integers).with_facts(other for other in self.facts if other != fact)

    def limits_on(self, name: str) -> list[tuple[Fact, Poly, Signs]]:
        """The facts `A x + B >= 0` (or `> 0`) with A and B free of x and A of one sign, each with A and that sign."""
        limits = []
        for fact in self.facts:
            if name in fact.poly.names and fact.signs != NONZERO:
                slope, rest = fact.poly.linear_in(variable(name).atoms[0])
                if name not in slope.names | rest.names and (signs := self.signs(slope)) in (POSITIVE, NEGATIVE):
                    limits.append((fact, slope, signs))
                    if fact.signs == ZERO:
                        limits[-1] = (Fact(fact.poly, NONNEGATIVE), slope, signs)
                        limits.append((Fact(-fact.poly, NONNEGATIVE), -slope, flipped(signs)))
        return limits

    def forgetting(self, name: str) -> Region:
        """The same points with any value for the variable. Each lower limit on it stays below each upper one."""
        kept = [fact for fact in self.facts if name not in fact.poly.names]
        rest = region(self.integers - {name}).with_facts(kept)
        limits = self.limits_on(name)
        for lower, rise, side in limits:
            for upper, fall, other_side in limits:
                if (side, other_side) == (POSITIVE, NEGATIVE):
                    gap = Fact(upper.poly * rise - lower.poly * fall, plus(lower.signs, upper.signs))
                    if name not in gap.poly.names and not rest.shows(*gap):
                        rest = rest.assuming(*gap)
        return rest


@lru_cache(maxsize=200)
def _shared(integers: frozenset[str], ranges: tuple[tuple[Poly, Interval], ...], nonzero: tuple[Poly, ...]) -> Region:
    return Region(dict(ranges), nonzero, integers)


def region(
    integers: Iterable[str] = (), ranges: tuple[tuple[Poly, Interval], ...] = (), nonzero: tuple[Poly, ...] = ()
) -> Region:
    return _shared(frozenset(integers), ranges, nonzero)
