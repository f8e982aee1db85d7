"""What every closed form goes through: hypotheses in, cases derived, each confirmed, a `Formula` out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import sympy
from sympy import S, Symbol

from proofs_check.terms import Relation, Term, Var, variables
from symcons.calculus.algebra.branches import piecewise
from symcons.calculus.algebra.cases import Case, derive_by_cases
from symcons.calculus.algebra.facts import Facts, Impossible
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.signs import SIGNS_OF
from symcons.calculus.confirmation.checking import Estimate, confirm
from symcons.calculus.held import LARGE, hold, released
from symcons.calculus.kernels.record import record
from symcons.calculus.kernels.terms import NoRule
from symcons.calculus.measures import Piece, pieces
from symcons.calculus.steps import Steps
from symcons.distributions.laws import Distribution, fresh
from symcons.errors import InputError, TimeLimit, Undecided
from symcons.notation.reading import INFINITY, InputReader, as_list, as_relations, as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.text import show
from symcons.notation.typesetting import Math
from symcons.results.enclosure import Enclosure
from symcons.results.formula import Formula
from symcons.results.limits import require_time_limit

TIMEOUT = 10.0
ADVICE = "With numbers for all parameters, the result is an enclosure."
Derive = Callable[[Facts], Expr]


class Question:
    """The laws' own constraints join the hypotheses. `terms` are any other formulas whose symbols take part.

    `laws` are the laws to derive from: when `holding`, their awkward numbers are symbols until the answer is written.
    """

    def __init__(
        self,
        laws: Sequence[Distribution],
        given: Any,
        integers: Any,
        timeout: float,
        terms: Iterable[Term] = (),
        variable: str = "x",
        holding: bool = True,
    ) -> None:
        stated = [link for hypothesis in as_list(given) for link in _hypotheses(hypothesis)]
        relations = [*stated, *(constraint for law in laws for constraint in law.constraints)]
        self.conditions = [r for r in dict.fromkeys(relations) if variables(r.left, r.right) and not _is_vacuous(r)]
        names = variables(*terms, *(side for r in stated for side in (r.left, r.right)))
        names = names.union(*(law.symbols for law in laws))
        whole = [*map(_integer_symbol, as_list(integers)), *(term for law in laws for term in law.integers)]
        self.integers = sorted(variables(*whole) & names)
        self.gaps = False
        self.x = Symbol(fresh(variable, names))
        self.laws, held = hold(laws, names | {self.x.name}) if holding else (list(laws), {})
        self.facts = Facts(
            frozenset(map(Symbol, names)), frozenset(map(Symbol, self.integers)), require_time_limit(timeout), held=held
        )
        constraints = [c for law in self.laws for c in law.constraints if variables(c.left, c.right) - names]
        for relation in [*self.conditions, *constraints, *(r for r in stated if not variables(r.left, r.right))]:
            self._assume(relation)

    def _assume(self, relation: Relation) -> None:
        gap, signs = to_sympy(relation.left) - to_sympy(relation.right), SIGNS_OF[relation.op]
        try:
            self.facts = self.facts.assuming(gap, signs)
        except Impossible:
            raise InputError(f"{show(relation)} cannot hold with the other hypotheses") from None

    def assume(self, relations: Iterable[Relation]) -> None:
        for relation in relations:
            self.conditions = [*(c for c in self.conditions if c != relation), relation]
            self._assume(relation)

    def keep_inside(self, law: Distribution, names: set[str]) -> None:
        """Leave out the edges of the range of these parameters, where a model is not regular."""
        for left, op, right in law.constraints:
            if op in ("<=", ">=") and variables(left, right) & names:
                self.conditions = [c for c in self.conditions if c != (left, op, right)]
                self.assume([Relation(left, op[0], right)])

    def pieces(self, law: Distribution, facts: Facts) -> list[Piece]:
        if (key := ("pieces", id(law))) not in facts.memo:
            facts.memo[key] = pieces(law, self.x, facts)
        return facts.memo[key]

    def existing(self, value: Expr, what: str) -> Expr:
        """An expectation whose positive and negative parts both diverge leaves a gap in the formula."""
        if value is S.NaN:
            self.gaps = True
            raise Impossible(f"{what} does not exist: its positive and negative parts are both infinite")
        return value

    def cases(self, derive: Derive, estimate: Estimate, points: int = 1) -> list[Case]:
        if next(self.facts.samples(1), None) is None:
            raise InputError(f"no values were found that meet {', '.join(map(show, self.conditions))}")
        record(self.facts).clear()
        try:
            cases = self._derived(derive)
        except Impossible as impossible:
            raise InputError(str(impossible)) from None
        except NoRule as failure:
            raise NoRule(f"no closed form was found: {str(failure)[:200]}. {ADVICE}") from None
        for case in cases:
            if not _enclosed(case.value):
                confirm(case, estimate, self.x, points)
        return cases

    def _derived(self, derive: Derive) -> list[Case]:
        """Held numbers may meet a rule that symbols do not, or be a special case themselves."""
        try:
            return derive_by_cases(derive, self.facts)
        except TimeLimit:
            raise
        except Undecided:
            if not (small := {symbol: value for symbol, value in self.facts.held.items() if abs(value) <= LARGE}):
                raise
        large = {symbol: value for symbol, value in self.facts.held.items() if symbol not in small}
        hypotheses, self.facts = (
            self.facts.hypotheses,
            replace(self.facts, hypotheses=(), solved={**self.facts.solved, **small}, held=large),
        )
        for hypothesis in hypotheses:
            self.facts = self.facts.assuming(*hypothesis)
        return derive_by_cases(derive, self.facts)

    def answer(self, name: Math, definition: Math, derive: Derive, estimate: Estimate, weight: str = "p") -> Formula:
        """`derive` gives the value under some facts, and `estimate` the value at a point by quadrature.

        The steps call the function that the statistics are integrated against by the letter `weight`.
        """
        expr, main, shared = piecewise(self.cases(derive, estimate), self.facts, self.gaps)
        expr, *shared = (released(part, self.facts.held) for part in (expr, *shared))
        conditions = [*self.conditions, *(link for relation in shared for link in as_relations(relation))]
        formula = Formula(expr, Steps(name, definition, main, weight), name, conditions, self.integers)
        if not (atoms := _enclosed(expr)):
            return formula
        if expr.free_symbols:
            raise Undecided(f"no closed form was found. {ADVICE}")
        unevaluated = expr.xreplace({atom: atom.definition for atom in atoms})
        value = formula.at()
        assert isinstance(value, Enclosure)
        return replace(formula, expr=unevaluated, steps=(), enclosure=value)


def _hypotheses(value: Any) -> list[Relation]:
    if not isinstance(value, str):
        return as_relations(value)
    reader = InputReader(value)
    return reader.whole(reader.hypotheses)


def _enclosed(expr: Expr) -> list[Expr]:
    return [atom for atom in expr.atoms(sympy.AtomicExpr) if hasattr(atom, "definition")]


def _is_vacuous(relation: Relation) -> bool:
    return relation.op in ("<", "<=") and (relation.right == INFINITY or relation.left == -INFINITY)


def _integer_symbol(name: Any) -> Term:
    if not isinstance(term := as_term(name), Var):
        raise InputError(f"integers must be names of symbols, not {show(term)}")
    return term
