"""The law of the data: its averages, its symmetry, and whether a model holds it."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import Term, substitute
from symcons.bayes.projection.domain import support
from symcons.bayes.projection.likelihood import Likelihood, is_even_and_falling
from symcons.bayes.projection.normalisers import normalising_constant
from symcons.bayes.projection.points import Point, fraction, vanishes
from symcons.bayes.projection.ranges import WHOLE, Box, Range, bounds
from symcons.bayes.projection.signs import exact_zeros, probes
from symcons.bayes.projection.support import Piece, components, hull
from symcons.bayes.projection.weighing import mass_on
from symcons.calculus.expectations import expectation
from symcons.distributions.laws import Distribution, Named, PointMass, Scalar
from symcons.errors import InputError, SymconsError
from symcons.notation.symbolic import from_sympy, to_sympy
from symcons.numerics.integrals import signed_total
from symcons.numerics.measures import Measure, measure_of
from symcons.numerics.programs import Within, X
from symcons.numerics.refinement import goal_bits

TILT = sympy.Symbol("s", positive=True)
CELL_MASS = Fraction(1, 50)


class Truth:
    """Expressions are in SymPy, and `x` is the symbol of the observation in them."""

    def __init__(self, law: Distribution) -> None:
        self.law, self.support = law, support(law)
        self.discrete = not any(piece.is_interval for piece in self.support)
        self.finite = all(piece.is_atom for piece in self.support)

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
        term = from_sympy(expr.replace(sympy.sign, lambda z: z / sympy.Abs(z)))
        values: dict[str, Term] = {symbol.name: Within(value) for symbol, value in at.items()}
        return self._measure.times(substitute(term, {**values, x.name: X}))

    def exact_mean(self, expr: Any, x: Any) -> Any:
        """A closed form, or None."""
        if self.finite:
            return sum(p * expr.subs(x, value) for value, p in self.chances.items())
        others = {sympy.Symbol(symbol.name): symbol for symbol in expr.free_symbols - {x}}
        given = [f"{symbol} > 0" for symbol in others.values() if symbol.is_positive]
        try:
            found = expectation(from_sympy(expr), self.law, given=given, variable=x.name)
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
        if self.finite:
            return bounds(self.exact_mean(expr, x), {})
        if expr.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
            return WHOLE
        try:
            return Range.of(signed_total(self._weighted(expr, x, {}), goal_bits(digits), ball(tolerance)) / self._total)
        except SymconsError:
            return WHOLE

    def rough_mean(self, expr: Any, x: Any, at: Mapping[Any, arb], bits: int = 8) -> Range:
        """Bounds that hold for all values of the other symbols in their balls."""
        try:
            return Range.of(
                self._weighted(expr, x, at).total(bits, scale=arb(1) / 8, refinements=40 * bits) / self._total
            )
        except SymconsError:
            return WHOLE

    @cached_property
    def _cells(self) -> list[tuple[Range, arb]]:
        cells, pieces = list[tuple[Range, arb]](), list(self.support)
        while pieces:
            piece = pieces.pop()
            share = mass_on(self.law, [piece], 10)
            if piece.is_atom or share < ball(CELL_MASS if piece.range.finite else CELL_MASS / 20) or len(cells) > 400:
                cells.append((piece.range, share))
            else:
                pieces += piece.disjoint_halves()
        return cells

    def stepped_mean(self, expr: Any, x: Any, box: Box) -> Range:
        """The means of step functions below and above the expression on all of the box, which may be unbounded."""
        steps = [(bounds(expr, {**box, x: cell}), share) for cell, share in self._cells]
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
    def _shape(self) -> Likelihood | None:
        """The truth's log-density, when one formula gives it."""
        try:
            return Likelihood(self.law, {})
        except SymconsError:
            return None

    @cached_property
    def centre_of_symmetry(self) -> Point | None:
        """Where the law is seen to be its own mirror image."""
        x = sympy.Symbol("x", real=True)
        every = list(components(self.law))
        parts = [(to_sympy(w), p) for w, p in every if isinstance(p, Scalar) and (p.normalised or len(every) == 1)]
        if self.discrete or len(parts) < len(every):
            return None
        forms = [(w * to_sympy(p.density, {p.variable: x}), to_sympy(p.low), to_sympy(p.high)) for w, p in parts]
        for centre in self._possible_centres(x):
            if all(any(_mirrors(form, other, x, 2 * centre) for other in forms) for form in forms) and len(
                set(forms)
            ) == len(forms):
                return Point.of(centre)
        return None

    def _possible_centres(self, x: Any) -> list[Any]:
        span = hull(self.support)
        if span.low.finite and span.high.finite:
            return [(span.low.exact + span.high.exact) / 2]
        named = [part for _, part in components(self.law) if isinstance(part, Named)]
        places = [to_sympy(part.parameters[key]) for part in named for key in ("loc", "mean") if key in part.parameters]
        return [sum(places) / len(places)] if places else [sympy.S.Zero]

    @cached_property
    def centre(self) -> Point | None:
        """The centre, when the density is symmetric about it, and falls away from it or is flat."""
        centre, shape = self.centre_of_symmetry, self._shape
        if centre is None or shape is None:
            return None
        on_line = (shape.low, shape.high) == (-sympy.oo, sympy.oo)
        falls = on_line and is_even_and_falling(shape.log_density, shape.x, centre.exact)
        return centre if falls or not shape.log_density.has(shape.x) else None

    def equals(self, model: Likelihood, point: Mapping[Any, Point]) -> bool | None:
        """Whether the model at the point is the truth. None when that is neither shown nor refuted."""
        exact = {symbol.name: at.exact for symbol, at in point.items()}
        if None not in exact.values() and _same_member(model.model, self.law, exact):
            return True
        if None in exact.values() and self._crosses(model, point):
            return True
        if self._differs(model, {symbol: at.range for symbol, at in point.items()}):
            return False
        if None in exact.values():
            return None
        values = {symbol: at.exact for symbol, at in point.items()}
        log_density = model.log_density.subs(values)
        if self.finite:
            gaps = (sympy.exp(model.log_density.subs(model.x, k)).subs(values) - p for k, p in self.chances.items())
            return all(map(vanishes, gaps)) or None
        shape = self._shape
        if shape is None or (shape.low, shape.high) != (model.low.subs(values), model.high.subs(values)):
            return None
        gap = log_density - shape.log_density.subs(shape.x, model.x)
        if self.discrete:  # the ratio of neighbouring masses is rational for the usual laws
            return sympy.gammasimp(sympy.exp(gap.subs(model.x, model.x + 1) - gap).rewrite(sympy.gamma)) == 1 or None
        return vanishes(gap.diff(model.x)) or None

    def _crosses(self, model: Likelihood, point: Mapping[Any, Point]) -> bool:
        """Whether, within the enclosure, the model's one varying parameter passes the truth's."""
        gaps = [gap for gap in _parameter_gaps(model.model, self.law, model.symbols) if not vanishes(gap)]
        if len(gaps) != 1 or len(point) != 1 or not bounds(gaps[0], {s: at.range for s, at in point.items()}).finite:
            return False
        ((symbol, at),) = point.items()
        first, last = (bounds(gaps[0], {symbol: Range(end, end)}).sign for end in at.range)
        return first * last < 0

    def _differs(self, model: Likelihood, box: Box) -> bool:
        """Whether the two densities certainly differ somewhere."""
        if self.discrete != model.discrete or (not self.discrete and len(self.support) > 1):
            return True
        values = hull(self.support)
        for end, own in ((model.low, values.low), (model.high, values.high)):
            reach = bounds(end, box) if end.is_finite is not False else Point.of(end).range
            if not self.discrete and (reach.high < own.ball or reach.low > own.ball):
                return True
        for piece in self.support[:20]:
            for probe in islice(probes(piece), 12):
                x = probe.exact if self.discrete else probe.exact + sympy.Rational(1, 10**9 + 7)  # off any jump
                theirs = bounds(sympy.exp(model.log_density.subs(model.x, x), evaluate=False), box)
                ours = Range.of(self.density(x))
                if Point.of(x) in piece and (theirs.high < ours.low or theirs.low > ours.high):
                    return True
        return False

    def parameters_in(self, model: Distribution, name: str) -> list[Point]:
        """Solutions of the equations between the parameters, when the truth is of the model's family."""
        theta = sympy.Symbol(name, real=True)
        gaps = _parameter_gaps(model, self.law, {name: theta})
        zeros = next((exact_zeros(gap, theta) for gap in gaps if gap.has(theta)), [])
        return sorted(Point.of(zero) for zero in zeros if _same_member(model, self.law, {name: zero}))


def _parameter_gaps(model: Distribution, law: Distribution, values: Mapping[str, Any]) -> list[Any]:
    """None unless the two are of one built-in family."""
    if not (isinstance(model, Named) and isinstance(law, Named) and model.family == law.family):
        return []
    return [to_sympy(term, values) - to_sympy(law.parameters[key]) for key, term in model.parameters.items()]


def _same_member(model: Distribution, law: Distribution, values: Mapping[str, Any]) -> bool:
    return bool(gaps := _parameter_gaps(model, law, values)) and all(map(vanishes, gaps))


def _mirrors(first: tuple[Any, ...], second: tuple[Any, ...], x: Any, total: Any) -> bool:
    """Each is a density with its two ends."""
    return (total - first[2], total - first[1]) == second[1:] and vanishes(first[0].subs(x, total - x) - second[0])
