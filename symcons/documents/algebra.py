"""Computer algebra that takes the binders out of a step. Nothing here is trusted: its results are `derived`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from proofs_check.terms import App, Relation, Term, Var, lift, substitute, variables
from symcons.documents.moments import OUTCOMES
from symcons.errors import SymconsError
from symcons.notation.forms import BINDERS, heads, is_opaque, opened, sides, stem
from symcons.notation.symbolic import applied, to_sympy
from symcons.results.limits import Deadline

# What SymPy raises on input that it cannot handle.
ALGEBRA_ERRORS = (
    ArithmeticError, AttributeError, LookupError, NotImplementedError, RecursionError, TypeError, ValueError,
    sympy.PolynomialError, sympy.PoleError,
)  # fmt: skip
MAX_SIMPLIFIED = 150
MAX_PEELED = 12
SUM, MEAN, INTEGRAL = map(sympy.Integer, range(3))  # nested totals are put in this order, outermost first


class Total(sympy.Function):
    """Total(kernel, variable, low, high, kind): a sum or an integral that is left as it is."""

    is_real = True

    def _eval_derivative(self, symbol: Any) -> Any:
        kernel, x, low, high, kind = self.args
        inside = kernel.diff(symbol)
        ends = sum(
            sign * kernel.subs(x, end) * end.diff(symbol) for sign, end in ((-1, low), (1, high)) if end.has(symbol)
        )
        return ends + (Total(inside, x, low, high, kind) if inside != 0 else 0)


@dataclass(frozen=True)
class Strategy:
    """`positive` names the symbols that are taken for positive, and `small` those known to lie between 0 and 1.

    `splitting` takes every factor of a logarithm or a power for positive, `closing` evaluates sums and integrals where
    it can, and `shifting` makes every sum start at 0.
    """

    positive: frozenset[str] = frozenset()
    small: frozenset[str] = frozenset()
    splitting: bool = False
    closing: bool = False
    shifting: bool = False


class Algebra:
    """Reduces terms to SymPy expressions in which equal sums and integrals look the same.

    `conditions` collects what the closed forms need.
    """

    def __init__(self, given: Sequence[Relation], integers: set[str], strategy: Strategy, deadline: Deadline) -> None:
        self.given, self.integers, self.strategy, self.deadline = given, integers, strategy, deadline
        self.conditions: list[Any] = []

    def _traits(self, name: str) -> dict[str, bool]:
        traits = {"real": True, "positive": name in self.strategy.positive, "integer": name in self.integers}
        return {trait: True for trait, holds in traits.items() if holds}

    def reduced(self, term: Term, bound: dict[str, Any]) -> Any:
        if isinstance(term, Var):
            return bound.get(term.name) or sympy.Symbol(term.name, **self._traits(term.name))
        if not isinstance(term, App):
            return to_sympy(term)
        if term.head in BINDERS:
            return self._binder(term, bound)
        args = [self.reduced(arg, bound) for arg in term.args]
        return sympy.Function(term.head, **self._traits(term.head))(*args) if is_opaque(term) else applied(term, args)

    def _binder(self, term: App, bound: dict[str, Any]) -> Any:
        body, name, outside = opened(term)
        if term.head == "Derivative":
            x = self.reduced(Var(name), bound)
            slope = self.reduced(body, bound).diff(x, to_sympy(outside[0]))
            return slope.replace(Total, lambda kernel, *rest: self._linear(kernel, *rest))
        if term.head in ("Subs", "Limit"):
            point = self.reduced(outside[0], bound)
            x = sympy.Dummy(name, **{"positive" if point.is_extended_positive else "real": True})
            inner = self.reduced(body, {**bound, name: x})
            if term.head == "Subs":
                return inner.subs(x, point)
            return self._limit(inner, x, point, stem(term.args[3]))
        kind = MEAN if outside == (OUTCOMES,) else INTEGRAL if term.head == "Integral" else SUM
        low, high = self._ends(name, outside, kind, bound)
        traits = {"integer": True} if kind == SUM else {"real": True}
        if low.is_extended_positive or (kind == INTEGRAL and low == 0 and high.is_extended_positive):
            traits["positive"] = True
        x = sympy.Dummy(name, **traits)
        inner = self.reduced(body, {**bound, name: x})
        if term.head != "Product":
            return self._total(inner, x, low, high, kind)
        if self.strategy.closing and not (closed := sympy.product(inner, (x, low, high))).has(sympy.Product):
            return closed.rewrite(sympy.gamma)
        return sympy.exp(self._linear(sympy.log(inner), x, low, high, kind))

    def _limit(self, expr: Any, x: Any, point: Any, side: str) -> Any:
        """From one side on which the function is real. The estimates that must confirm it look at both."""
        small = {s: sympy.Dummy(positive=True) for s in expr.free_symbols - {x} if s.name in self.strategy.small}
        if point.is_infinite:  # SymPy cannot be told that p < 1
            expr = expr.xreplace({symbol: 1 / (1 + odds) for symbol, odds in small.items()})
        expr = sympy.powsimp(expr).replace(sympy.Pow, lambda base, power: base ** sympy.factor(power))
        limits = (sympy.limit(expr, x, point, direction) for direction in side)
        value = next((limit for limit in limits if not limit.has(sympy.I, sympy.nan)), sympy.nan)
        return value.xreplace({odds: 1 / symbol - 1 for symbol, odds in small.items()})

    def _ends(self, name: str, outside: tuple[Term, ...], kind: Any, bound: dict[str, Any]) -> tuple[Any, Any]:
        """A set that is only named is as good as an interval of unknown length."""
        if len(outside) == 2:
            return self.reduced(outside[0], bound), self.reduced(outside[1], bound)
        if kind == MEAN:
            return sympy.S.Zero, sympy.S.One
        domain = self.reduced(outside[0] if outside else Var(f"range of {name}"), bound)
        return sympy.Function("start(#)", real=True)(domain), sympy.Function("end(#)", real=True)(domain)

    def _total(self, body: Any, x: Any, low: Any, high: Any, kind: Any) -> Any:
        if kind == SUM and (high - low).is_Integer and -1 <= high - low < MAX_PEELED:
            return sympy.Add(*(body.subs(x, low + k) for k in range(high - low + 1)))
        if self.strategy.closing and kind != MEAN and (closed := self._closed(body, x, low, high, kind)) is not None:
            return closed
        if kind == SUM and self.strategy.shifting and low.is_finite:
            return self._linear(body.subs(x, x + low), x, sympy.S.Zero, high - low, kind)
        if kind == SUM and low.is_Integer and abs(low) < MAX_PEELED:
            return self._peeled(body, x, low, high)
        return self._linear(body, x, low, high, kind)

    def _peeled(self, body: Any, x: Any, low: Any, high: Any) -> Any:
        """The sum from 1 to n, and the terms by which this one differs from it."""
        extra, top = high.as_coeff_Add() if high.is_Add else (sympy.S.Zero, high)
        if not extra.is_Integer or abs(extra) >= MAX_PEELED:
            extra, top = sympy.S.Zero, high
        added = [*range(low, 1), *(top + k for k in range(1, extra + 1))]
        removed = [*range(1, low), *(top + k for k in range(extra + 1, 1))]
        rest = sum(body.subs(x, k) for k in added) - sum(body.subs(x, k) for k in removed)
        if sympy.S(rest).has(sympy.zoo, sympy.nan):
            return self._linear(body, x, low, high, SUM)
        return rest + self._linear(body, x, sympy.S.One, top, SUM)

    def _closed(self, body: Any, x: Any, low: Any, high: Any, kind: Any) -> Any:
        from symcons.calculus.expectations import closed_integral, closed_sum

        if any(part.has(x) for part in body.atoms(Total, AppliedUndef)):
            return None
        constant, kernel = sympy.factor_terms(body).as_independent(x, as_Add=False)
        everything = sympy.Tuple(kernel, x, low, high)
        unknowns = sorted(everything.free_symbols | everything.atoms(AppliedUndef), key=str)
        plain = {unknown: sympy.Symbol(f"s{number}") for number, unknown in enumerate(unknowns)}
        names = {str(unknown): Var(symbol.name) for unknown, symbol in plain.items() if unknown != x}
        given = [Relation(Var(s.name), ">", lift(0)) for u, s in plain.items() if u.is_positive and u != x]
        given += _renamed(self.given, names)
        integers = [symbol.name for unknown, symbol in plain.items() if unknown.is_integer and unknown != x]
        with suppress(SymconsError):
            method, seconds = closed_sum if kind == SUM else closed_integral, self.deadline.remaining / 3 + 0.01
            summand, index, start, stop = everything.xreplace(plain)
            closed = method(summand, index, start, stop, given, integers, seconds)
            closed = closed.xreplace({symbol: unknown for unknown, symbol in plain.items()})
            return constant * closed.replace(sympy.Piecewise, self._main_branch)
        return None

    def _main_branch(self, *branches: Any) -> Any:
        value, condition = branches[0]
        self.conditions.append(condition)
        return value

    def _linear(self, body: Any, x: Any, low: Any, high: Any, kind: Any) -> Any:
        """Split a total over the terms of its body, and take out the factors that are constant."""
        pieces = []
        for piece in sympy.Add.make_args(self.expanded(body)):
            constant, kernel = sympy.factor_terms(piece, clear=True).as_independent(x, as_Add=False)
            pieces.append(constant * self._atom(kernel, x, low, high, kind) if constant != 0 else 0)
        return sympy.Add(*pieces)

    def expanded(self, expr: Any) -> Any:
        split = sympy.expand(expr, mul=False, multinomial=False, force=self.strategy.splitting)
        return sympy.expand(sympy.expand_log(split, force=self.strategy.splitting), force=self.strategy.splitting)

    def _atom(self, kernel: Any, x: Any, low: Any, high: Any, kind: Any) -> Any:
        if kernel == 1:
            return high - low + (1 if kind == SUM else 0)
        inner = [factor for factor in sympy.Mul.make_args(kernel) if isinstance(factor, Total)]
        if len(inner) == 1 and not sympy.Tuple(*inner[0].args[2:]).has(x):
            summand, index, *rest = inner[0].args
            if (rest[2], str(rest)) < (kind, str([low, high, kind])):
                y = sympy.Dummy(**index.assumptions0)
                swapped = self._linear(kernel / inner[0] * summand.xreplace({index: y}), x, low, high, kind)
                return self._linear(swapped, y, *rest)
        height = max((int(total.args[1].name[1:]) for total in kernel.atoms(Total)), default=0)
        standard = sympy.Symbol(f"#{height + 1}", **{"integer" if kind == SUM else "real": True})
        if x.is_positive and (low.is_extended_positive or kind != SUM):
            standard = sympy.Symbol(standard.name, **x.assumptions0)
        return Total(sympy.powsimp(kernel.xreplace({x: standard})), standard, low, high, kind)


def _renamed(given: Sequence[Relation], names: dict[str, Var]) -> Iterator[Relation]:
    """The scalar hypotheses, in the names that the calculus is given."""
    others = sorted(variables(*sides(*given)) - {*names})
    names = names | {name: Var(f"t{number}") for number, name in enumerate(others)}
    for left, op, right in given:
        if not any("#" in head or head in BINDERS for head in heads(left, right)):
            yield Relation(substitute(left, names), op, substitute(right, names))


def with_data(expr: Any, data: Mapping[tuple[str, tuple[int, ...]], Fraction]) -> Any:
    """With numbers for the indexed data."""
    return expr.subs({part: data[part.name, tuple(map(int, part.args))] for part in expr.atoms(AppliedUndef)})


def vanishes(expr: Any, splitting: bool) -> bool:
    """Whether SymPy can simplify the expression to 0."""
    atoms = {atom: sympy.Dummy(real=True) for atom in expr.atoms(Total)}
    expr = expr.xreplace(atoms).rewrite(sympy.binomial, sympy.gamma).rewrite(sympy.factorial, sympy.gamma)
    split = sympy.expand(sympy.expand_func(expr), force=splitting)
    if split == 0 or sympy.count_ops(split) > MAX_SIMPLIFIED:
        return bool(split == 0)
    return bool(sympy.cancel(sympy.together(split)) == 0 or sympy.simplify(split) == 0)
