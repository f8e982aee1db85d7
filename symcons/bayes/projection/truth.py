"""The law of the data: its support, its density, and averages under it."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball, enclose
from proofs_check.terms import Term, substitute
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.normalisers import normalising_constant
from symcons.bayes.projection.points import Point, fraction
from symcons.bayes.projection.ranges import WHOLE, Range, bounds
from symcons.bayes.projection.support import Piece, components, hull
from symcons.bayes.projection.weighing import mass_on
from symcons.calculus.expectations import expectation
from symcons.distributions.laws import Distribution, PointMass
from symcons.errors import InputError, SymconsError
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.numerics.algebra import ONE
from symcons.numerics.integrals import signed_total
from symcons.numerics.measures import Measure, measure_of
from symcons.numerics.programs import Within, X
from symcons.numerics.reals import real
from symcons.numerics.refinement import goal_bits

TILT = sympy.Symbol("s", positive=True)
CELLS = (50, 1000)  # about how many steps a rough and a fine step function have


class Truth:
    """Expressions are in SymPy, and `x` is the symbol of the observation in them."""

    def __init__(self, law: Distribution) -> None:
        self.law, self.support = law, support(law)
        self.discrete = not any(piece.is_interval for piece in self.support)
        self.finite = all(piece.is_atom for piece in self.support)
        self._cells: dict[bool, list[tuple[Range, arb]]] = {}

    def check_sample_space(self, model: Likelihood) -> None:
        """Data that no member of the model can give leave the posterior undefined."""
        values, space = hull(self.support), model.box[model.x]
        whole = all(piece.integers or (piece.is_atom and piece.low.exact.is_integer) for piece in self.support)
        if model.discrete and not whole:
            raise InputError(f"{model.model} gives only integers, but the truth {self.law} gives other values")
        if values.low.ball < space.low or values.high.ball > space.high:
            possible = Piece(Point.of(fraction(space.low)), Point.of(fraction(space.high))).math().text
            raise InputError(
                f"the truth gives values in {values.math().text}, but on the prior's support {model.model} gives "
                f"only values in {possible}: the likelihood would be zero, and the posterior undefined"
            )

    @cached_property
    def _measure(self) -> Measure:
        return measure_of(self.law)

    @cached_property
    def _total(self) -> arb:
        return arb(1) if self._measure.normalised else signed_total(self._measure, goal_bits(45))

    def _weighted(self, expr: Any, x: Any, at: Mapping[Any, arb]) -> Measure:
        steps = [step for step in expr.atoms(sympy.sign) if (x - step.args[0]).is_number]
        if steps and all(piece.is_interval and not piece.spikes for piece in self.support):
            step = min(steps, key=str)  # the integrator would not see terms cancel on one side of it
            place = real(as_term(x - step.args[0]))
            below, above = (self._weighted(expr.subs(step, side), x, at) for side in (-1, 1))
            return Measure(below.times(ONE, high=place).parts + above.times(ONE, low=place).parts)
        term = as_term(expr.replace(sympy.sign, lambda z: z / sympy.Abs(z)))
        values: dict[str, Term] = {symbol.name: Within(value) for symbol, value in at.items()}
        return self._measure.times(substitute(term, {**values, x.name: X}))

    def _without_deltas(self, expr: Any, x: Any) -> tuple[Any, Any]:
        """The expression away from the values that it singles out, and what those add to its mean, unnormalised."""
        deltas = expr.atoms(sympy.KroneckerDelta)
        usual, values = expr.xreplace(dict.fromkeys(deltas, sympy.S.Zero)), {sum(d.args) - x for d in deltas}
        return usual, sum(self._unscaled(k) * (expr - usual).subs(x, k) for k in values)

    def exact_mean(self, expr: Any, x: Any) -> Any:
        """A closed form, or None."""
        if self.finite:
            return sum(p * expr.subs(x, value) for value, p in self.chances.items())
        if expr.has(sympy.KroneckerDelta):
            usual, corrections = self._without_deltas(expr, x)
            mean = self.exact_mean(usual, x) if usual.has(x) else usual
            return None if mean is None or not self._measure.normalised else mean + corrections
        others = {sympy.Symbol(symbol.name): symbol for symbol in expr.free_symbols - {x}}
        given = [f"{symbol} > 0" for symbol in others.values() if symbol.is_positive]
        try:
            found = expectation(as_term(expr), self.law, given=given, variable=x.name)
        except SymconsError:
            return None
        needs = sympy.And(*(to_sympy(condition).xreplace(others) for condition in found.conditions))
        if found.enclosure is not None or (needs != sympy.true and found.expr.is_Piecewise):
            return None
        return sympy.Piecewise((found.expr.xreplace(others), needs))

    def cumulant(self, statistic: Any, x: Any) -> Any:
        """log E exp(TILT * statistic) in closed form, undefined where that is not known to be finite; or None."""
        generating = self.exact_mean(sympy.exp(TILT * statistic), x)
        if generating is None:
            return None
        usual, where = generating.args[0] if generating.is_Piecewise else (generating, True)
        return None if usual.has(sympy.oo, sympy.Abs) else sympy.Piecewise((sympy.log(usual), where))

    def mean(self, expr: Any, x: Any, digits: int = 12, tolerance: Fraction = Fraction(1, 10**20)) -> Range:
        """The whole line when no enclosure is found."""
        if self.finite or not expr.has(x):
            return bounds(self.exact_mean(expr, x) if self.finite else expr, {})
        if expr.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
            return WHOLE
        if expr.has(sympy.KroneckerDelta):
            usual, corrections = self._without_deltas(expr, x)
            return self.mean(usual, x, digits, tolerance).plus(Range.of(bounds(corrections, {}).ball / self._total))
        try:
            return Range.of(signed_total(self._weighted(expr, x, {}), goal_bits(digits), ball(tolerance)) / self._total)
        except SymconsError:
            return WHOLE

    def rough_mean(self, expr: Any, x: Any, at: Mapping[Any, arb], bits: int = 8) -> Range:
        """Bounds that hold for all values of the other symbols in their balls."""
        if self.finite:
            return bounds(self.exact_mean(expr, x), {symbol: Range.of(value) for symbol, value in at.items()})
        try:
            return Range.of(
                self._weighted(expr, x, at).total(bits, scale=arb(1) / 8, refinements=max(40 * bits, 320)) / self._total
            )
        except SymconsError:
            return WHOLE

    def cells(self, fine: bool) -> list[tuple[Range, arb]]:
        if fine not in self._cells:
            self._cells[fine] = list(_cells(self.law, CELLS[fine]))
        return self._cells[fine]

    def stepped_mean(self, values: Callable[[Range], Range], fine: bool = False) -> Range:
        """The means of step functions below and above a function, of which `values` gives the range on a stretch."""
        steps = [(values(cell), share) for cell, share in self.cells(fine)]
        low, high = (sum(side[end] * share for side, share in steps) for end in (0, 1))
        return Range(Range.of(low).low, Range.of(high).high)

    @cached_property
    def chances(self) -> dict[Any, Any]:
        """The exact mass of each value, for a law with finitely many."""
        masses = {piece.low.exact: self._unscaled(piece.low.exact) for piece in self.support}
        total = sum(masses.values())
        return {value: mass / total for value, mass in masses.items()}

    def density(self, value: Any) -> arb:
        return Point.of(self._unscaled(value)).ball / self._total

    def _unscaled(self, value: Any) -> Any:
        """Exact, at a number. Atoms count only when the law is discrete. A typed law is left unnormalised."""
        total = sympy.S.Zero
        for weight, part in components(self.law):
            if isinstance(part, PointMass):
                total += to_sympy(weight) * int(bool(to_sympy(part.point) == value))
            elif to_sympy(part.low) <= value <= to_sympy(part.high) and (value.is_integer or not part.discrete):
                density = to_sympy(part.density).subs(sympy.Symbol(part.variable), value)
                total += to_sympy(weight) * density / (1 if part is self.law else normalising_constant(part, {}))
        return total

    @cached_property
    def shape(self) -> Likelihood | None:
        """The truth's log-density, when one formula gives it."""
        try:
            return Likelihood(self.law, {})
        except SymconsError:
            return None


def _cells(law: Distribution, count: int) -> Iterator[tuple[Range, arb]]:
    """Stretches of small mass, and smaller where they are long. Each part has its own, so no atom counts twice."""
    for weight, part in components(law):
        pieces, budget = deque(support(part)), 8 * count
        while pieces:
            piece, budget = pieces.popleft(), budget - 1
            share = enclose(weight, {}) * mass_on(part, [piece], 10)
            if piece.is_atom or share * count * (1 if piece.range.finite else 20) < 1 or budget < 0:
                yield piece.range, share
            else:
                pieces += piece.disjoint_halves()
