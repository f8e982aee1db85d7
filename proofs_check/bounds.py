"""Enclosures of polynomials: in balls, and in exact intervals that use what is known of their parts."""

import math
from collections.abc import Mapping
from fractions import Fraction

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.budget import spend
from proofs_check.functions import FUNCTIONS
from proofs_check.intervals import BITS, NOT_NEGATIVE, Interval
from proofs_check.polynomials import PI, Atom, Exponent, Monomial, Poly, rational, single, total
from proofs_check.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, flipped, within

UNIT = Interval(fmpq(-1), fmpq(1), False, False)
_INTERNAL = {
    "group": lambda x: x,
    "rgamma": arb.rgamma,
    "parity": arb.cos_pi,
    "power": lambda base, exponent: base**exponent,
}


class Balls:
    """Values at the points of a ball for each variable. One that is finite holds every value that is defined."""

    def __init__(self, at: Mapping[str, arb]) -> None:
        self.at = at
        self.powers: dict[tuple[Atom, Exponent], arb] = {}

    def of(self, poly: Poly) -> arb:
        spend(1 + len(poly.terms) // 2)
        return sum((math.prod(map(self.power, m), start=arb(c)) for m, c in poly.terms.items()), arb())

    def power(self, power: tuple[Atom, Exponent]) -> arb:
        if power not in self.powers:
            self.powers[power] = self._power(*power)
        return self.powers[power]

    def _power(self, atom: Atom, exponent: Exponent) -> arb:
        if atom.head == "exp":
            return (self.of(atom.args[0]) * rational(exponent)).exp()
        if exponent != 1:
            base = self.power((atom, 1))
            if exponent.denominator == 1 and 0 < exponent <= 64:
                return math.prod([base] * int(exponent))  # FLINT's power is NaN on a ball around 0
            return base ** arb(rational(exponent))
        if atom.head == "var":
            return self.at[atom]
        spend(4 + FUNCTIONS[atom.head].cost if atom.head in FUNCTIONS else 1)
        args = [self.of(arg) for arg in atom.args]
        function = _INTERNAL.get(atom.head) or FUNCTIONS[atom.head].ball
        return function(*args) if all(arg.is_finite() for arg in args) else arb.nan()


def ball_signs(ball: arb) -> Signs:
    return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else ANY


def constant_signs(poly: Poly) -> Signs:
    for bits in (64, 256, 2048):
        with precision(bits):
            if (signs := ball_signs(Balls({}).of(poly))) != ANY:
                return signs
    return ANY


def is_integer(poly: Poly, integers: frozenset[str]) -> bool:
    """Whether it is built from integers by sums and products."""
    return all(c.q == 1 for c in poly.terms.values()) and all(
        exponent.denominator == 1 and exponent > 0 and (atom in integers or atom.head in ("floor", "parity"))
        for monomial in poly.terms
        for atom, exponent in monomial
    )


class Bounds:
    """Interval arithmetic. `known` holds an interval for some primitive polynomials with no constant term."""

    def __init__(self, known: dict[Poly, Interval]) -> None:
        self.known = known
        self.monomials: dict[Monomial, Interval] = {}

    def of(self, poly: Poly) -> Interval:
        spend(1 + 2 * len(poly.terms))
        result = Interval.point(poly.offset)
        for monomial, coefficient in poly.terms.items():
            if monomial:
                result = result.plus(self.monomial(monomial).scaled(coefficient))
        if len(poly.terms) > 1 and poly.core[1] in self.known:
            scale, core = poly.core
            result = result.meet(self.known[core].scaled(scale).plus(Interval.point(poly.offset)))
        return result

    def monomial(self, monomial: Monomial) -> Interval:
        if monomial not in self.monomials:
            self.monomials[monomial] = self._monomial(monomial).meet(self.known.get(single(monomial), Interval()))
        return self.monomials[monomial]

    def _monomial(self, monomial: Monomial) -> Interval:
        spend(5 * len(monomial))
        if len(monomial) == 1 and monomial[0][1] == 1:
            return self._atom(monomial[0][0])
        exponents = [atom.args[0] * rational(e) for atom, e in monomial if atom.head == "exp"]
        result = self._call("exp", total(exponents)) if exponents else Interval.point(fmpq(1))
        for atom, exponent in monomial:
            if atom.head != "exp":
                result = result.times(self.monomial(((atom, 1),)).power(exponent))
        return result

    def _atom(self, atom: Atom) -> Interval:
        if not atom.names:
            with precision(BITS):
                return Interval.of_ball(Balls({}).power((atom, 1)))
        match atom.head:
            case "var" | "rgamma" | "besseli":
                return Interval()
            case "group":
                return self.of(atom.args[0])
            case "Abs":
                return self.of(atom.args[0]).size()
            case "parity":
                return UNIT
            case "power":
                return Interval.of_signs(NONNEGATIVE if within(self.of(atom.args[0]).signs, NONNEGATIVE) else ANY)
            case "floor":
                return self.of(atom.args[0]).plus(Interval(fmpq(-1), fmpq(), True, False)).integers()
            case "sin" | "cos":
                return self._wave(atom.head, atom.args[0])
            case "polygamma":
                return self._polygamma(int(atom.args[0].offset.p), atom.args[1])
        return self._call(atom.head, atom.args[0])

    def _call(self, head: str, arg: Poly) -> Interval:
        function, over = FUNCTIONS[head], self.of(arg)
        low, high = (rational(Fraction(end)) if end else None for end in function.image)
        if head == "loggamma" and over.low is not None and over.low >= fmpq(3, 2):  # its minimum is at 1.4616
            return over.image(function.ball, 1)
        if head == "zeta":  # it decreases only to the right of its pole
            over = over.meet(Interval(fmpq(1)))
        if function.slope:
            return over.image(function.ball, function.slope).meet(Interval(low, high))
        return _ball_image(head, over).meet(Interval(low, high))

    def _polygamma(self, order: int, arg: Poly) -> Interval:
        """On the positive axis, orders 1, 2, 3, ... are positive, negative, positive, ..."""
        spend(2 * FUNCTIONS["polygamma"].cost)
        over, ball = self.of(arg).meet(Interval(fmpq())), FUNCTIONS["polygamma"].ball
        signs = POSITIVE if order % 2 else NEGATIVE if order else ANY
        return over.image(lambda x: ball(arb(order), x), -1 if order % 2 else 1).meet(Interval.of_signs(signs))

    def _wave(self, head: str, arg: Poly) -> Interval:
        """cos(u) = sin(u + pi/2), and the sine has the sign (-1)^k between k pi and (k + 1) pi."""
        result = _ball_image(head, self.of(arg)).meet(UNIT)
        angle = arg + PI * fmpq(1, 2) if head == "cos" else arg
        for k in (0, -1, 1):
            after, before = self.of(angle - PI * k).signs, self.of(angle - PI * (k + 1)).signs
            if within(after, NONNEGATIVE) and within(before, NONPOSITIVE):
                signs = POSITIVE if (after, before) == (POSITIVE, NEGATIVE) else NONNEGATIVE
                result = result.meet(Interval.of_signs(flipped(signs) if k else signs))
        return result


def _ball_image(head: str, over: Interval) -> Interval:
    with precision(BITS):
        return Interval.of_ball(FUNCTIONS[head].ball(over.ball()))


def propagated(facts: Mapping[Poly, Interval], integers: frozenset[str]) -> Bounds | None:
    """Bound each term of a fact by the others, a few times over. None when the facts contradict each other."""
    known = dict(facts)
    for _ in range(4):
        bounds, before = Bounds(dict(known)), dict(known)
        for fact, interval in facts.items():
            if not bounds.of(fact).meet(interval).signs:
                return None
            for part, implied in _implied(fact, interval, bounds):
                implied = implied.meet(known.get(part, Interval()))
                known[part] = implied.integers() if is_integer(part, integers) else implied
                if not known[part].signs:
                    return None
        if known == before:
            return bounds
    return Bounds(known)


def _implied(fact: Poly, interval: Interval, bounds: Bounds) -> list[tuple[Poly, Interval]]:
    if (atom := fact.atom) and atom.head == "Abs":  # |u| <= h puts u between -h and h
        (scale, core), offset = atom.args[0].core, atom.args[0].offset
        size = interval.meet(NOT_NEGATIVE)
        either = size.join(size.scaled(-1)).plus(Interval.point(-offset))
        return [(core, either.scaled(1 / scale))]
    implied = []
    for monomial, coefficient in fact.terms.items() if 1 < len(fact.terms) <= 12 else ():
        if (part := single(monomial)).names:
            others = bounds.of(part * coefficient - fact)
            implied.append((part, interval.plus(others).scaled(1 / coefficient)))
    return implied
