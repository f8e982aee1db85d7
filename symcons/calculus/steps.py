"""The lines of a derivation, written from the engine's record when they are first read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sympy import Add, Function, Integral, Mul, S, Sum, log

from proofs_check.terms import App
from symcons.calculus.algebra.branches import relation
from symcons.calculus.algebra.cases import Case
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.held import released
from symcons.calculus.kernels.record import Expansion, record
from symcons.notation.symbolic import from_sympy
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Row
from symcons.results.formula import main_branch
from symcons.results.limits import Deadline

SECONDS = 120


class Steps(Sequence[Row]):
    """The derivation of one case. `letter` names the weight against which the statistics are integrated."""

    def __init__(self, name: Math, definition: Math, case: Case, letter: str) -> None:
        self.name, self.definition, self.case, self.letter = name, definition, case, letter
        self.entries = list(record(case.facts))
        self.expansions = [entry for entry in self.entries if isinstance(entry, Expansion)]

    @cached_property
    def rows(self) -> list[Row]:
        facts = replace(self.case.facts, deadline=Deadline(SECONDS))
        reason = "; ".join(dict.fromkeys(entry for entry in self.entries if isinstance(entry, str)))
        rows = [
            Row(self.name, "==", self.definition, "definition"),
            *self._sides(),
            *(row for expansion in self.expansions for row in self._of(expansion, facts)),
            Row(self.name, "==", self._shown(main_branch(self.case.value)), reason or "collecting the terms"),
        ]
        return list(dict.fromkeys(rows))

    def _shown(self, expr: Expr) -> Math:
        return math(released(expr, self.case.facts.held))

    def _sides(self) -> Iterator[Row]:
        """What the lines take for granted though the result does not, as m1 > m2 on the way to |m1 - m2|."""
        for gap, signs in self.case.facts.hypotheses:
            if any(not other.possible(gap) & (signs - {0}) and not other.solved for other in self.case.joined):
                side = relation(gap, signs)
                yield Row(self._shown(side.lhs), side.rel_op, self._shown(side.rhs), "say; the other case is alike")

    def _named(self, letter: str, density: Expr, among: list[Expr], x: Expr) -> Expr:
        """p(x), or p1(x), p2(x), ... where there are several."""
        distinct = list(dict.fromkeys(among))
        return Function(letter + str(distinct.index(density) + 1) * (len(distinct) > 1))(x)

    def _of(self, expansion: Expansion, facts: Facts) -> Iterator[Row]:
        span, factor, moments = expansion.span, expansion.factor, expansion.moments
        weight = self._named(self.letter, expansion.weight, [other.weight for other in self.expansions], span.x)
        yield Row(math(weight), ":=", self._shown(expansion.weight))
        if (rival := _rival(expansion)) is not None:
            q = self._named("q", rival, [r for other in self.expansions if (r := _rival(other)) is not None], span.x)
            yield Row(math(q), ":=", self._shown(rival))
            factor = log(weight / q)
        factor = factor.xreplace({log(expansion.weight): log(weight)})
        if len(moments) > 1 and (left := self._shown(factor)) != (right := _by_statistics(expansion, facts)):
            yield Row(left, "==", right, "a sum of statistics")
        for moment in moments:
            if (moment.statistic, value := tidy(moment.value, facts)) != (1, 1):
                statistic = factor if moment.statistic == expansion.factor else moment.statistic
                body = weight if statistic == 1 else Mul(weight, statistic, evaluate=False)
                total = (Sum if span.discrete else Integral)(released(body, facts.held), _limits(expansion, facts))
                yield Row(math(total), "==", self._shown(value), "by " + ", then ".join(moment.methods))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        return self.rows[place]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.rows,)


def _limits(expansion: Expansion, facts: Facts) -> tuple[Expr, ...]:
    return expansion.span.x, *(released(end, facts.held) for end in expansion.span.ends)


def _rival(expansion: Expansion) -> Expr | None:
    """q, where the factor is log(weight) - log(q)."""
    rest = log(expansion.weight) - expansion.factor
    return rest.args[0] if isinstance(rest, log) else None


def _by_statistics(expansion: Expansion, facts: Facts) -> Math:
    """Each statistic with its coefficient, and the constant last."""
    moments = sorted(expansion.moments, key=lambda moment: moment.statistic == 1)
    parts = [released(tidy(moment.coefficient, facts) * moment.statistic, facts.held) for moment in moments]
    terms = [from_sympy(term) for part in parts for term in Add.make_args(part) if term != 0]
    return math(App("+", tuple(terms)) if terms else S.Zero)
