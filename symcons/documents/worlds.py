"""Sample worlds: a value for every symbol and a meaning for every opaque function, in which any term has a value.

Finite formulas get rigorous balls. Integrals, series, limits and derivatives get estimates, which guide the search
and confirm computer algebra, and never refute. Call all this inside `precision(BITS)`.
"""

import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import App, Num, Relation, Term, Var
from symcons.documents import estimates
from symcons.documents.estimates import TOLERANCE, is_infinite
from symcons.documents.moments import OUTCOMES
from symcons.notation.forms import BINDERS, is_call, is_opaque, opened, stem
from symcons.notation.reading import INFINITY
from symcons.results.evaluation import CALLS, DECIDE, NAN

BITS = 640
MAX_WORK = 150_000
MAX_TERMS = 2000
REPAIRS = 400
# The range of the reals, and that of the integers, in each style of world.
STYLES = {
    "moderate": (0.4, 2.6, 2, 5), "unit": (0.1, 0.9, 2, 5), "large": (1.2, 5, 3, 6), "signed": (-2.5, 2.5, 1, 4),
    "whole": (1, 6, 1, 6), "least": (0.05, 1.5, 0, 1), "wide": (5, 60, 12, 40), "tiny": (0, 0.06, 1, 3),
}  # fmt: skip
POSITIVE_STYLES = ("unit", "moderate", "large", "whole")
COMMON_STYLES = (*POSITIVE_STYLES, "signed", "least")
Key = tuple[str, tuple[int, ...]]
Bound = Mapping[str, arb]


class Exhausted(Exception):
    """The term takes too long to evaluate."""


class World:
    """In a `formal` world an integral or a series is a fixed finite sum, which respects linearity and nothing else.

    `chosen` holds the values drawn so far, and `touched` those that the latest evaluations used.
    """

    def __init__(self, style: str, seed: int, integers: Iterable[str], formal: bool = False) -> None:
        self.style, self.seed, self.integers, self.formal = style, seed, set(integers), formal
        self.chosen: dict[Key, Fraction] = {}
        self.touched: dict[Key, None] = {}
        self.is_exact = True
        self.work = self.spent = 0  # on the latest relation, and on all before it

    def _draw(self, key: Key, generator: random.Random, style: str) -> Fraction:
        low, high, least, most = STYLES[style]
        if key[0] in self.integers or style == "whole":
            return Fraction(generator.randint(least, most))
        return Fraction(round(generator.uniform(low, high) * 50) * 2 + 1, 100)

    def symbol(self, name: str, indices: tuple[int, ...] = ()) -> arb:
        key = name, indices
        if key not in self.chosen:
            self.chosen[key] = self._draw(key, random.Random(f"{self.seed}{self.style}{key}"), self.style)
        self.touched[key] = None
        return ball(self.chosen[key])

    def moved(self, values: Mapping[Key, Fraction]) -> "World":
        world = World(self.style, self.seed, self.integers, self.formal)
        world.chosen = {**self.chosen, **values}
        return world

    def meet(self, hypotheses: Sequence[Relation]) -> bool:
        """Redraw one symbol of a failing hypothesis at a time, until all hold."""
        generator, start = random.Random(self.seed), self.spent
        for attempt in range(REPAIRS):
            failing = next((hypothesis for hypothesis in hypotheses if not self.holds(hypothesis)), None)
            if failing is None or not self.touched or self.spent - start > MAX_WORK / 3:
                return failing is None
            key = generator.choice(list(self.touched))
            self.chosen[key] = self._draw(key, generator, generator.choice(list(STYLES)))
            if failing.op == "==" or attempt % 4 == 3:
                self._solve(failing, key)
        return False

    def _solve(self, relation: Relation, key: Key) -> None:
        """Move a symbol to where the relation would turn true, were it linear."""
        start, before = self.chosen[key], self._gap(relation)
        self.chosen[key] = start + 1
        step = float((before / (self._gap(relation) - before)).mid())
        if not math.isfinite(step):
            return
        moved = start - Fraction(step * (1 if relation.op == "==" else 1.125)).limit_denominator(10**6)
        self.chosen[key] = Fraction(math.ceil(moved)) if key[0] in self.integers else moved

    def _gap(self, relation: Relation) -> arb:
        left, right = self.sides(relation)
        return left - right

    def sides(self, relation: Relation, at: Bound | None = None) -> tuple[arb, arb]:
        self.touched, self.is_exact, self.work, self.spent = {}, True, 0, self.spent + self.work
        try:
            return self.value(relation.left, at or {}), self.value(relation.right, at or {})
        except Exhausted:
            return NAN, NAN

    def holds(self, relation: Relation, at: Bound | None = None) -> bool | None:
        """None when a side is undefined, or known too roughly to tell."""
        return compared(*self.sides(relation, at), relation.op)

    def value(self, term: Term, bound: Bound) -> arb:
        if isinstance(term, Var):
            return bound[term.name] if term.name in bound else self.symbol(term.name)
        if isinstance(term, Num):
            return self.number(term)
        assert isinstance(term, App)
        self.work += 1
        if self.work > MAX_WORK:
            raise Exhausted
        if term.head in BINDERS:
            return self.binder(term, bound)
        if term.head == "Piecewise":
            return self._branch(term, bound)
        args = [self.value(arg, bound) for arg in term.args]
        if term.head in OPERATIONS:
            return OPERATIONS[term.head](*args)
        return self._opaque(term, args) if is_opaque(term) else NAN

    def number(self, term: Num) -> arb:
        return ball(term.value)

    def _opaque(self, term: App, args: list[arb]) -> arb:
        if not is_call(term) and all(arg.is_exact() and arg.is_integer() and abs(arg) < MAX_TERMS for arg in args):
            return self.symbol(term.head, tuple(int(arg.unique_fmpz()) for arg in args))
        generator = random.Random(f"{self.seed}{term.head}")
        phase = sum((arg * generator.uniform(0.3, 1) for arg in args), arb(generator.random()))
        return phase.sin() * 2 + 0.25 if self.style == "signed" else (phase.sin() - 1).exp()

    def _branch(self, term: App, bound: Bound) -> arb:
        for value, condition in (branch.args for branch in term.args if isinstance(branch, App)):
            if self._is_true(condition, bound):
                return self.value(value, bound)
        return NAN

    def _is_true(self, condition: Term, bound: Bound) -> bool:
        assert isinstance(condition, App)
        if condition.head in DECIDE:
            left, right = (self.value(side, bound) for side in condition.args)
            return bool(compared(left, right, condition.head))
        return (any if condition.head == "Or" else all)(self._is_true(part, bound) for part in condition.args)

    def binder(self, term: App, bound: Bound) -> arb:
        body, variable, outside = opened(term)

        def function(x: arb) -> arb:
            return self.value(body, {**bound, variable: x})

        if term.head in ("Sum", "Product", "Integral") and len(outside) < 2:
            return self._over_set(term.head, function, outside[0] if outside else Var(f"range of {variable}"))
        ends = [self.value(end, bound) for end in outside]
        if term.head == "Subs":
            return function(ends[0])
        if term.head in ("Sum", "Product") and outside[0] != -INFINITY and (self.formal or outside[1] != INFINITY):
            self.is_exact &= outside[1] != INFINITY
            return self._finite(term.head, function, ends[0], arb(9) if outside[1] == INFINITY else ends[1])
        self.is_exact = False
        match term.head:
            case "Derivative":
                return estimates.derivative(function, self.value(Var(variable), bound), ends[0])
            case "Limit":
                return estimates.limit(function, ends[0], stem(term.args[3]))
            case "Integral":
                return estimates.integral(function, ends[0], ends[1], rough=self.formal)
        return estimates.series(function, ends[0]) if term.head == "Sum" and ends[0].is_finite() else NAN

    def _finite(self, head: str, function: Callable[[arb], arb], low: arb, high: arb) -> arb:
        first, last = low.unique_fmpz(), high.unique_fmpz()
        if first is None or last is None or not -1 <= last - first < MAX_TERMS:
            return NAN
        parts = (function(arb(index)) for index in range(int(first), int(last) + 1))
        return sum(parts, arb(0)) if head == "Sum" else math.prod(parts, start=arb(1))

    def _over_set(self, head: str, function: Callable[[arb], arb], domain: Term) -> arb:
        """An unspecified set has three members here."""
        if domain == OUTCOMES:
            return self._finite("Sum", function, arb(1), arb(3)) / 3
        self.is_exact = False
        parts = [function(arb(member)) for member in random.Random(repr(domain)).sample(range(1, 9), 3)]
        return math.prod(parts) if head == "Product" else sum(parts)


def _power(base: arb, exponent: arb) -> arb:
    if exponent.is_exact() and exponent.is_integer() and 0 <= exponent <= 8:
        return math.prod([base] * int(exponent.unique_fmpz()), start=arb(1))  # FLINT's is NaN on a ball around 0
    return CALLS["Pow"](base, exponent)


OPERATIONS: dict[str, Callable[..., arb]] = CALLS | {
    "+": CALLS["Add"], "*": CALLS["Mul"], "neg": arb.__neg__, "/": arb.__truediv__, "**": _power, "oo": arb.pos_inf,
}  # fmt: skip


def compared(left: arb, right: arb, op: str) -> bool | None:
    """Sides that agree as closely as they are known count as equal."""
    if is_infinite(left) and is_infinite(right) and left.mid() == right.mid():
        return op in ("==", "<=", ">=")
    gap = left - right
    if is_infinite(gap) and min(left, right, key=is_infinite).rad() > TOLERANCE:
        return None
    if gap > 0 or gap < 0:
        return bool(DECIDE[op](gap))
    if not gap.is_finite() or gap.rad() > TOLERANCE * (1 + abs(left.mid())):
        return None
    return op in ("==", "<=", ">=")
