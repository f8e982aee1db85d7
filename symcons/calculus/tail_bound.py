"""A bound exp(-n I(t)) on the chance that a sample mean strays t from its expectation, and its two inverses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from sympy import Symbol, ceiling, exp, log

from proofs_check.balls import ball, precision
from proofs_check.terms import Relation, substitute, variables
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.solving import root
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.claims import Claim, listed
from symcons.calculus.held import released
from symcons.calculus.question import TIMEOUT, Question
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_relations, as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Block, Display, Paragraph, Row
from symcons.results.enclosure import Enclosure
from symcons.results.formula import Formula

n, t, alpha, tilt = map(Symbol, ("n", "t", "alpha", "lambda"))
RESERVED = {symbol.name for symbol in (n, t, alpha, tilt)}
BISECTIONS = 110


@dataclass(frozen=True, repr=False, eq=False)
class TailBound(Formula):
    """`expr` is exp(-n * exponent), a formula in the sample size n and the deviation t.

    `tilt` is the one at which Chernoff's method was applied. `claims` are the inequalities used, proved on first use.
    """

    exponent: Expr = None
    tilt: Expr = None
    lemmas: Callable[[], Sequence[Claim]] = field(default=tuple)

    @cached_property
    def claims(self) -> Sequence[Claim]:
        return self.lemmas()

    def sample_size(self, t: Any = "t", alpha: Any = "alpha") -> Formula:
        """The least n at which the bound is at most alpha. Either argument may be a number."""
        least = log(1 / Symbol("alpha")) / self.exponent
        return self._filled(ceiling(least, evaluate=False), Math("n", "n"), {"t": t, "alpha": alpha})

    def deviation(self, n: Any = "n", alpha: Any = "alpha") -> Formula:
        """The t at which the bound is alpha. With no closed form it needs numbers, and is then an enclosure."""
        values = {"n": n, "alpha": alpha}
        if self._inverse is not None:
            return self._filled(self._inverse, Math("t", "t"), values)
        equation = self._filled(self.exponent - log(1 / Symbol("alpha")) / Symbol("n"), Math("t", "t"), values)
        if equation.expr.free_symbols != {t}:
            raise Undecided("the bound has no inverse in closed form; give numbers for n, alpha and the parameters")
        return Formula(equation.expr, name=equation.name, enclosure=self._zero(equation))

    @cached_property
    def _inverse(self) -> Expr | None:
        if self.exponent.has(tilt):
            return None
        level = Symbol("level")
        others = [c for c in self.conditions if t.name not in variables(c.left, c.right)]
        facts = Question([], [*others, "level > 0", "t > 0"], self.integers, TIMEOUT, [as_term(self.exponent)]).facts
        found = root(self.exponent - level, t, facts, t)
        return None if found is None else tidy(found, facts).xreplace({level: log(1 / alpha) / n})

    def _filled(self, expr: Expr, name: Math, values: dict[str, Any]) -> Formula:
        """The formula with the arguments in place, once they are seen to be allowed."""
        terms = {key: as_term(value) for key, value in values.items()}
        stated = [*self.conditions, *as_relations("0 < alpha < 1")]
        unknown = {"n", "t"} - set(values)
        conditions = [
            Relation(substitute(left, terms), op, substitute(right, terms))
            for left, op, right in stated
            if not variables(left, right) & unknown
        ]
        conditions = Question([], conditions, (), TIMEOUT).conditions
        numbers = {Symbol(key): to_sympy(term) for key, term in terms.items()}
        return Formula(released(expr, numbers), (), name, conditions, [k for k in self.integers if k != "n"])

    def _zero(self, excess: Formula) -> Enclosure:
        """By bisection: the exponent rises with t from zero."""

        def is_past(place: Fraction) -> bool:
            try:
                self.at(n=1, t=place, digits=1)
            except InputError:
                return True  # beyond the range of t
            value = excess.at(t=place, digits=2)
            return not isinstance(value, Enclosure) or bool(value.ball > 0)

        low, high = Fraction(0), Fraction(1)
        while not is_past(high):
            low, high = high, 2 * high
        while (high - low) * 2**BISECTIONS > high:
            middle = (low + high) / 2
            low, high = (low, middle) if is_past(middle) else (middle, high)
        try:
            self.at(n=1, t=high, digits=1)
        except InputError:
            raise Undecided("the bound stays above alpha over the whole range of t") from None
        return _spanning(low, high)

    def blocks(self) -> list[Block]:
        inverses = [Row(math(n), ">=", math(log(1 / alpha) / self.exponent), "for the bound to be at most alpha")]
        if self._inverse is not None:
            inverses.append(Row(math(t), ">=", math(self._inverse), "the same, solved for t"))
        return [
            Display([Row(self.name, "<=", math(self.expr))]),
            *self._cases(),
            Display(inverses),
            *self.notes,
            *self._derivation(),
            *([Paragraph(lead="Inequalities used.")] if self.claims else []),
            *listed(self.claims),
        ]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "exponent": math(self.exponent).text,
            "tilt": math(self.tilt).text,
            "sample_size": math(self.sample_size().expr).text,
            "deviation": None if self._inverse is None else math(self._inverse).text,
            "claims": [item.to_json() for item in self.claims],
        }


def _spanning(low: Fraction, high: Fraction) -> Enclosure:
    with precision(4 * BISECTIONS):
        return Enclosure(ball(low).union(ball(high)))


def bound_expr(exponent: Expr) -> Expr:
    return exp(-n * exponent, evaluate=False)
