"""Quantiles and credible intervals: a secant search inside a bracket whose two signs are certified."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from proofs_check.balls import precision
from symcons.distributions.laws import Distribution
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_rational
from symcons.notation.typesetting import Math, math
from symcons.numerics.masses import mass_ball, method_for
from symcons.numerics.measures import Kind, Span, measure_of
from symcons.numerics.reals import INFINITE, Real, ball_of
from symcons.numerics.refinement import certifies, goal_bits
from symcons.results.base import Result
from symcons.results.blocks import Block, Paragraph
from symcons.results.enclosure import Enclosure, Estimate

MAX_STEPS = 2000
MAX_OCTAVES = 1 << 18
ROUGH_BITS = 12


def _score(p: arb) -> arb:
    """A rising function of a probability that is nearly linear in the quantile of a normal law."""
    logit = p.log() - (-p).log1p()
    return logit / ((abs(logit) + 1).sqrt() + 1)


def _middle(low: arb, high: arb) -> arb:
    """A point that halves a bracket: on a log scale, or a log-log scale, while its ends differ in size."""
    if low < 0 < high:
        return arb(0)
    if high <= 0:
        return -_middle(-high, -low)
    if low.is_zero():
        middle = (high * high).min(high / 2).min(arb(1))
    elif not high.is_finite():
        middle = (low * low).max(low * 2).max(arb(1))
    else:
        middle = (low * high).sqrt() if high > 4 * low else (low + high) / 2
    if abs(middle.log_base(2)) > MAX_OCTAVES:
        raise Undecided(f"the quantile is beyond 2^{MAX_OCTAVES}, or nearer to 0 than its inverse")
    return middle.mid()


class Search:
    """For the least x with P(X <= x) >= level, which stays in (low, high]."""

    def __init__(self, law: Distribution, level: Fraction, bits: int) -> None:
        self.method, self.bits, self.upper = method_for(law), bits, level > 0.5
        self.tail = fmpq(*min(level, 1 - level).as_integer_ratio())
        self.low, self.high = arb.neg_inf(), arb.pos_inf()
        self.scores: list[tuple[arb, arb]] = []
        self.measure, self.level = measure_of(law).normalising(), level
        parts = self.measure.parts
        self.atoms = [part.low for part in parts if part.kind is Kind.ATOM]
        self.on_integers = any(part.kind is Kind.SERIES for part in parts)

    def _tail(self, x: Real, bits: int, strictly: bool = False) -> arb:
        """P(X <= x), or P(X < x); for an upper quantile, 1 minus that."""
        low, high = (x, INFINITE) if strictly else (-INFINITE, x)
        return mass_ball(self.method, low, high, self.upper != strictly, bits)

    def _reached(self, x: Real, strictly: bool = False) -> tuple[bool | None, arb]:
        """Whether the mass up to x reaches the level, or None if they cannot be told apart; and the tail."""
        close = bool(self.scores) and abs(self.scores[-1][1]) < 0.01
        for bits in (ROUGH_BITS, self.bits + 24, 3 * self.bits + 200)[close:]:
            tail = self._tail(x, bits, strictly)
            gap = self.tail - tail if self.upper else tail - self.tail
            if not gap.contains(0) and gap.rel_accuracy_bits() > 2:
                return bool(gap > 0), tail
        exact = self.measure.exact_total(Span(-INFINITE, x, not strictly))
        return None if exact is None else exact >= self.level, tail

    def _probe(self, x: arb) -> bool:
        """Move one end of the bracket to x. False if neither can be."""
        reached, tail = self._reached(x.fmpq())
        if reached is not None:
            self.low, self.high = (self.low, x) if reached else (x, self.high)
            if (score := _score(tail) - _score(arb(self.tail))).is_finite():
                self.scores.append((x, score.mid()))
        return reached is not None

    def _atom(self) -> Real | None:
        """The point of positive mass that is the quantile, once it is the only candidate in the bracket."""
        inside = [atom for atom in self.atoms if not (ball_of(atom) <= self.low or ball_of(atom) > self.high)]
        if self.on_integers and self.high - self.low <= 1 and self.high.floor() > self.low:
            inside.append(self.high.floor().fmpq())
        if len(set(inside)) == 1 and self._reached(inside[0])[0] and self._reached(inside[0], True)[0] is False:
            return inside[0]
        return None

    def _next(self, step: int) -> arb:
        if len(self.scores) > 1 and step % 12 < 10:
            (w, f), (x, g) = sorted(self.scores[-4:], key=lambda pair: abs(pair[1]))[1::-1]
            move = -g * (x - w) / (g - f)
            if abs(move) < self._resolution(x):  # step across the root, to close the bracket
                move = self._resolution(x) * (1 if x == self.low else -1)
            if self.low < (guess := (x + move).mid()) < self.high:
                return guess
        return _middle(self.low, self.high)

    def _resolution(self, x: arb) -> arb:
        return abs(x) / arb(2) ** (self.bits + 2) if not x.is_zero() else arb(4) ** -self.bits

    def run(self) -> arb:
        for step in range(MAX_STEPS):
            if (atom := self._atom()) is not None:
                return ball_of(atom)
            if (bracket := self.low.union(self.high)).rel_accuracy_bits() >= self.bits:
                return bracket
            if not self._probe(x := self._next(step)):
                if all(self._probe((x + side * self._resolution(x)).mid()) for side in (-1, 1)):
                    return self.low.union(self.high)
                raise Undecided(f"the mass up to {float(x):.6g} cannot be told from the level, and stays so nearby")
        raise Undecided("the search for the quantile did not settle")


def _level(level: Any) -> Fraction:
    if not 0 < (exact := as_rational(level, "level")) < 1:
        raise InputError(f"level must lie strictly between 0 and 1, not {level}")
    return exact


def quantile(law: Any, level: Any, digits: int = 30, engine: str = "arb") -> Any:
    """The least x with P(X <= x) >= level, as an `Enclosure` or, by mpmath, an `Estimate`."""
    law, exact, bits, certified = distribution(law), _level(level), goal_bits(digits), certifies(engine, digits)
    with precision(2 * bits + 64):
        bracket = Search(law, exact, bits).run()
    if certified:
        return Enclosure(bracket, digits)
    if bracket.contains(0) or bracket.rel_accuracy_bits() > 2 * bits + 32:  # 0, or a point of positive mass
        return Estimate(bracket.mid(), digits)
    from symcons.numerics.estimates import estimated_quantile

    return Estimate.from_mpf(estimated_quantile(law, exact, bracket, bits), digits)


@dataclass(frozen=True, repr=False)
class CredibleInterval(Result):
    """Two quantiles that leave equal tails. It unpacks as `low, high`."""

    low: Any  # both an Enclosure, or both an Estimate
    high: Any
    level: Fraction

    def __iter__(self) -> Iterator[Any]:
        return iter((self.low, self.high))

    def math(self, digits: int | None = None) -> Math:
        return Math(*(f"[{low}, {high}]" for low, high in zip(self.low.math(digits), self.high.math(digits))))

    def blocks(self) -> list[Block]:
        return [Paragraph(self.math(), " (estimate)" * isinstance(self.low, Estimate))]

    def to_json(self) -> dict[str, Any]:
        return {"level": math(self.level).text, "low": self.low.to_json(), "high": self.high.to_json()}


def credible_interval(law: Any, level: Any = 0.95, digits: int = 30, engine: str = "arb") -> CredibleInterval:
    """The interval that holds `level` of the mass, with half of the rest on each side."""
    law, exact = distribution(law), _level(level)
    low, high = (quantile(law, (1 + side * exact) / 2, digits, engine) for side in (-1, 1))
    return CredibleInterval(low, high, exact)
