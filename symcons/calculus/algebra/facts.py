"""What is known about the symbols. A question left open raises `Split`, and `cases` takes each answer."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sympy import Mul, S

from symcons.calculus.algebra.polynomials import Expr, coefficients, factored, line
from symcons.calculus.algebra.proving import follows
from symcons.calculus.algebra.sampling import Hypothesis, Point, Signs, points, sign_at
from symcons.calculus.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    SignTable,
    raised,
    same_sign,
    times,
)
from symcons.errors import Undecided
from symcons.results.limits import Deadline

SAMPLES = 24


class Split(Exception):
    """The derivation must run once for each of the `parts` that the factor's sign can lie in."""

    def __init__(self, factor: Expr, parts: Iterable[Signs]) -> None:
        self.factor = factor
        self.parts = [part for part in parts if part]


class Impossible(Exception):
    """No allowed value of the symbols meets the facts; the message says what fails."""


@dataclass(frozen=True, eq=False)
class Facts:
    """Each hypothesis bounds the sign of an expression. `solved` holds the symbols that equalities have removed.

    `held` symbols stand for numbers, and are not among the `symbols`.
    """

    symbols: frozenset[Expr]
    integers: frozenset[Expr]
    deadline: Deadline
    hypotheses: tuple[Hypothesis, ...] = ()
    solved: Mapping[Expr, Expr] = field(default_factory=dict)
    held: Mapping[Expr, Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.deadline.check()

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """Results that hold under these facts alone."""
        return {}

    @cached_property
    def _table(self) -> SignTable:
        known: dict[Expr, Signs] = {}
        for gap, signs in self.hypotheses:
            _learn(known, self.held, gap, signs)
            if len(signs) == 1 and signs != ZERO and self.is_integer(gap):
                (sign,) = signs
                _learn(known, self.held, gap - sign, signs | ZERO)
        return SignTable(known, self.held)

    def is_integer(self, expr: Expr) -> bool:
        if expr.is_Add or expr.is_Mul:
            return all(map(self.is_integer, expr.args))
        return bool(self.held.get(expr, expr).is_Integer or expr in self.integers)

    def reduced(self, expr: Expr) -> Expr:
        return expr.xreplace(self.solved) if self.solved else expr

    def assuming(self, gap: Expr, signs: Signs) -> "Facts":
        gap = self.reduced(gap)
        if not gap.free_symbols & self.symbols:
            if not self.possible(gap) & signs:
                raise Impossible("the hypotheses contradict one another")
            return self
        if signs in (POSITIVE, NEGATIVE) and self.is_integer(gap) and not self.possible(gap - min(signs)) & signs:
            gap, signs = gap - min(signs), ZERO  # n < 2 where n >= 1
        if signs == ZERO and (solution := self._solution(gap)):
            solved = {symbol: value.xreplace(solution) for symbol, value in self.solved.items()} | solution
            facts = replace(self, hypotheses=(), solved=solved)
            for hypothesis in self.hypotheses:
                facts = facts.assuming(*hypothesis)
            return facts
        return replace(self, hypotheses=(*self.hypotheses, (gap, signs)))

    def _solution(self, gap: Expr) -> dict[Expr, Expr]:
        """The last symbol that `gap = 0` fixes, if there is one."""
        for symbol in sorted(
            gap.free_symbols & self.symbols, key=lambda s: (s not in self.integers, s.name), reverse=True
        ):
            constant, *middle, leading = coefficients(gap, symbol) or (S.Zero, S.Zero)
            if any(c != 0 for c in middle) or 0 in self.possible(leading):
                continue
            value = -constant / leading
            if symbol in self.integers and not self.is_integer(value):
                continue
            if not middle:
                return {symbol: value}
            if self.possible(symbol) <= NONNEGATIVE:
                return {symbol: value ** (S.One / (len(middle) + 1))}
        return {}

    def note(self, expr: Expr, signs: Signs) -> None:
        """Record a consequence of the facts that is known from a theorem, and is not evident."""
        _learn(self._table.known, self.held, expr, signs)
        self._table.found.clear()

    def possible(self, expr: Expr) -> Signs:
        """The signs that are not evidently excluded. This never splits."""
        return self._table.of(expr)

    def sign(self, expr: Expr) -> int:
        return min(self._within(expr, [POSITIVE, NEGATIVE, ZERO]))

    def is_zero(self, expr: Expr) -> bool:
        return self._within(expr, [NONZERO, ZERO]) == ZERO

    def at_most(self, left: Expr, right: Expr) -> bool:
        """Either side may be infinite."""
        if left is S.NegativeInfinity or right is S.Infinity or left == right:
            return True
        if left is S.Infinity or right is S.NegativeInfinity:
            return False
        return self._within(right - left, [NONNEGATIVE, NEGATIVE]) == NONNEGATIVE

    def _within(self, expr: Expr, parts: Sequence[Signs]) -> Signs:
        """The one of `parts` that the sign lies in."""
        signs = self.possible(expr)
        if not signs:
            raise Impossible("the hypotheses contradict one another")
        for part in parts:
            if signs <= part:
                return part
        content, factors = factored(expr)
        unsettled = [(f, k) for f, k in factors if len(raised(self.possible(f), k)) > 1]
        if not unsettled:
            raise Undecided(f"the sign of {expr} was not found")
        if NONZERO in parts:
            unsettled = [(f, k) for f, k in unsettled if k > 0 and 0 in self.possible(f)]
        factor, count = unsettled[0]
        if (simpler := same_sign(factor)) is not None and count % 2:
            parts = parts if len(unsettled) == 1 and NONZERO in parts else [POSITIVE, NEGATIVE, ZERO]
            self._within(simpler, parts)
        if not factor.free_symbols & self.symbols:
            raise Undecided(f"{factor} cannot be told from zero")
        if count % 2 == 0 or NONZERO in parts:
            parts = [NONZERO, ZERO]
        elif len(unsettled) > 1 or count < 0:
            parts = [POSITIVE, NEGATIVE, ZERO]
        else:
            others = self.possible(Mul(content, *[f**k for f, k in factors if f != factor]))
            parts = [times(part, others) for part in parts]
        raise Split(factor, [part & self.possible(factor) for part in parts])

    @cached_property
    def _stream(self) -> tuple[list[Point], Iterator[Point]]:
        free = sorted(self.symbols - set(self.solved), key=lambda symbol: symbol.name)
        return [], points(free, self.hypotheses, self.integers, self._table.point)

    def samples(self, count: int = SAMPLES) -> Iterator[Point]:
        """Points that meet the facts, without the solved symbols. There are fewer where few are found."""
        seen, stream = self._stream
        for place in range(count if self.symbols - set(self.solved) else 1):
            seen.extend(itertools.islice(stream, int(place == len(seen))))
            if place == len(seen):
                return
            yield seen[place]

    def sampled(self, expr: Expr) -> Signs:
        """The signs seen at the sample points: evidence, and no proof."""
        seen: set[int] = set()
        for point in self.samples():
            if (sign := sign_at(expr, point)) is not None:
                seen.add(sign)
            if seen >= NONZERO:
                return ANY
        return frozenset(seen) or ANY

    def proves(self, expr: Expr, signs: Signs) -> bool:
        """Whether the prover shows the sign to be one of these. It is asked only if no sample point disagrees."""
        if self.possible(expr) <= signs or self._is_linear(expr):
            return self.possible(expr) <= signs
        if (key := ("proves", expr, signs)) not in self.memo:
            plausible = all(sign_at(expr, point) in (None, *signs) for point in self.samples())
            self.memo[key] = plausible and follows((expr, signs), self.hypotheses, self.integers, self.held)
        return self.memo[key]

    def _is_linear(self, expr: Expr) -> bool:
        """With hypotheses that are linear too, so that what is evident is about all there is to know."""
        gaps = [expr, *(gap for gap, _ in self.hypotheses if gap.free_symbols & expr.free_symbols)]
        return {term for gap in gaps for term in gap.as_coefficients_dict()} <= {S.One, *self.symbols}

    def orientation(self, factor: Expr) -> int:
        """1 or -1 for a factor that keeps to one side of zero, and else 0."""
        signs = self.possible(factor) - ZERO
        return min(signs) if len(signs) == 1 else 0


def _learn(known: dict[Expr, Signs], held: Mapping[Expr, Expr], gap: Expr, signs: Signs) -> None:
    """Record what the sign of `gap` says of its one factor of unknown sign."""
    if gap.is_Symbol:
        known[gap] = known.get(gap, ANY) & signs
        return
    content, factors = factored(gap)
    table = SignTable(dict(known), held)
    unsettled = [(f, k) for f, k in factors if len(factors) == 1 or len(table.of(f)) > 1]
    if 0 not in signs:
        known.update({f: known.get(f, ANY) & NONZERO for f, _ in unsettled})
    if len(unsettled) == 1 and unsettled[0][1] % 2:
        factor = unsettled[0][0]
        others = table.of(Mul(content, *[f**k for f, k in factors if f != factor]))
        known[factor] = known.get(factor, ANY) & times(signs, others)


@dataclass(frozen=True, eq=False)
class Span:
    """The variable `x` runs from `low` to `high`, over the integers if `discrete`."""

    x: Expr
    low: Expr
    high: Expr
    discrete: bool
    facts: Facts

    @property
    def memo(self) -> dict[Any, Any]:
        return self.facts.memo.setdefault((self.x, self.low, self.high, self.discrete), {})

    def between(self, low: Expr, high: Expr) -> "Span":
        return replace(self, low=low, high=high)

    def orientation(self, factor: Expr) -> int:
        """As for `Facts`, between the ends."""
        if not factor.has(self.x):
            return self.facts.orientation(factor)
        if found := line(factor, self.x):
            intercept, slope = found
            ends = [slope * (1 if end > 0 else -1) if end.is_infinite else intercept + slope * end for end in self.ends]
            signs = frozenset().union(*map(self.facts.possible, ends)) - ZERO
            return min(signs) if len(signs) == 1 else 0
        proved = (side for side in (1, -1) if self._inside.proves(factor, ZERO | {side}))
        return self._inside.orientation(factor) or next(proved, 0)

    @property
    def ends(self) -> tuple[Expr, Expr]:
        return self.low, self.high

    @property
    def _inside(self) -> Facts:
        if "inside" not in self.memo:
            facts = replace(self.facts, symbols=self.facts.symbols | {self.x})
            for gap in (self.x - self.low, self.high - self.x):
                facts = facts if gap.has(S.Infinity) else facts.assuming(gap, POSITIVE)
            self.memo["inside"] = facts
        return self.memo["inside"]
