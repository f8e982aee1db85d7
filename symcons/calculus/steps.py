"""The lines of a derivation, written from the engine's record when they are first read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sympy import Add, Function, Integral, Mul, Sum

from symcons.calculus.algebra.cases import Case
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.held import released
from symcons.calculus.kernels.record import Expansion, record
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Row
from symcons.results.formula import main_branch
from symcons.results.limits import Deadline

SECONDS = 120


class Steps(Sequence[Row]):
    """`letter` names the weight against which the statistics are integrated."""

    def __init__(self, name: Math, definition: Math, case: Case, letter: str) -> None:
        self.name, self.definition, self.case, self.letter = name, definition, case, letter

    @cached_property
    def rows(self) -> list[Row]:
        self.facts = replace(self.case.facts, deadline=Deadline(SECONDS))
        entries = record(self.case.facts)
        expansions = [entry for entry in entries if isinstance(entry, Expansion)]
        weights = list(dict.fromkeys(expansion.weight for expansion in expansions))
        rows = [Row(self.name, "==", self.definition, "definition")]
        for expansion in expansions:
            number = str(weights.index(expansion.weight) + 1) * (len(weights) > 1)
            rows += self._of(expansion, Function(self.letter + number)(expansion.span.x))
        reason = "; ".join(dict.fromkeys(entry for entry in entries if isinstance(entry, str)))
        last = Row(self.name, "==", self._shown(main_branch(self.case.value)), reason or "collecting the terms")
        return [*dict.fromkeys(rows), last]

    def _shown(self, expr: Expr) -> Math:
        return math(released(expr, self.facts.held))

    def _of(self, expansion: Expansion, weight: Expr) -> Iterator[Row]:
        span = expansion.span

        def integral(factor: Expr) -> Math:
            low, high = (released(end, self.facts.held) for end in span.ends)
            body = weight if factor == 1 else Mul(weight, released(factor, self.facts.held), evaluate=False)
            return math((Sum if span.discrete else Integral)(body, (span.x, low, high)))

        yield Row(math(weight), ":=", self._shown(expansion.weight))
        if len(expansion.moments) > 1:
            form = Add(*[tidy(m.coefficient, self.facts) * m.statistic for m in expansion.moments])
            yield Row(
                Math("integrand", r"\text{integrand}"),
                "==",
                self._shown(Mul(weight, form, evaluate=False)),
                "a sum of statistics",
            )
        for moment in expansion.moments:
            value = tidy(moment.value, self.facts)
            if (moment.statistic, value) != (1, 1):
                yield Row(integral(moment.statistic), "==", self._shown(value), "by " + ", then ".join(moment.methods))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        return self.rows[place]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.rows,)
