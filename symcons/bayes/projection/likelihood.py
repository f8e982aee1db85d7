"""A model's log-density, and the structure in it on which the theorems rest."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

import sympy

from symcons.bayes.projection.normalisers import normalising_constant
from symcons.bayes.projection.points import Point, vanishes
from symcons.bayes.projection.ranges import INFINITE, ZERO, Bounded, Box, Range, bounds
from symcons.bayes.projection.rewriting import rewritten
from symcons.bayes.projection.signs import JUMPS, cut, is_analytic, probes, zeros_on
from symcons.bayes.projection.support import Piece, components
from symcons.distributions.laws import Distribution, PointMass, Scalar, fresh
from symcons.errors import Undecided
from symcons.notation.symbolic import to_sympy


class Separated(NamedTuple):
    """Up to a term in x alone, the log-density is the sum of natural * statistic, minus the normaliser."""

    natural: list[Any]
    statistics: list[Any]
    normaliser: Any


class Likelihood:
    """The model over `spans`: for each parameter, an interval that holds the prior's support.

    `low` and `high` are the ends of the sample space. With no parameter, it describes a single law up to a factor.
    """

    def __init__(self, model: Distribution, spans: Mapping[str, Piece]) -> None:
        self.model, self.spans = model, spans
        self.symbols = {name: _symbol(name, span.range) for name, span in spans.items()}
        self.box = {self.symbols[name]: span.range for name, span in spans.items()}
        self.parts = list(components(model))
        self.discrete = all(isinstance(part, PointMass) or part.discrete for _, part in self.parts)
        self.low, self.high = self._ends()
        space = Range(self._end_range(self.low).low, self._end_range(self.high).high)
        name = fresh("x", set(spans))
        self.x = sympy.Symbol(name, real=True) if self.discrete else _symbol(name, space)
        self.box[self.x] = space
        self.log_density = self._log_density()

    @property
    def parameter(self) -> Any:
        (symbol,) = self.symbols.values()
        return symbol

    @property
    def span(self) -> Piece:
        return self.spans[self.parameter.name]

    @property
    def moves(self) -> bool:
        """Whether the sample space depends on the parameter."""
        return bool(self.low.free_symbols or self.high.free_symbols)

    def sympy(self, term: Any) -> Any:
        return to_sympy(term, self.symbols)

    def _ends(self) -> tuple[Any, Any]:
        laws = [part for _, part in self.parts]
        if atoms := [self.sympy(part.point) for part in laws if isinstance(part, PointMass)]:
            if len(atoms) < len(laws) or not all(atom.is_Integer for atom in atoms):
                raise Undecided("a model with point masses is analysed only when all its parts are masses at integers")
            return min(atoms), max(atoms)
        kinds = {(self.sympy(p.low), self.sympy(p.high), p.discrete) for p in laws if isinstance(p, Scalar)}
        if len(kinds) > 1:
            raise Undecided("a mixture is analysed as a model only when its parts have the same sample space")
        return kinds.pop()[:2]

    def _end_range(self, end: Any) -> Range:
        return bounds(end, self.box) if end.free_symbols else Point.of(end).range

    def _log_density(self) -> Any:
        if isinstance(self.parts[0][1], PointMass):
            return self._by_cases(
                [(self.sympy(p.point), self.sympy(w)) for w, p in self.parts if isinstance(p, PointMass)]
            )
        density = sympy.Add(*(self.sympy(w) * self._density(p) for w, p in self.parts if isinstance(p, Scalar)))
        if density.has(*JUMPS):
            raise Undecided(f"the density of {self.model} has jumps; give the range of x by its ends instead")
        expanded = logarithm(density, self.box)
        few_values = self.discrete and (self.high - self.low).is_Integer and self.high - self.low < 64
        if few_values and _separated(expanded, self.x, self.symbols.values()) is None:
            return self._by_cases([(k, density.subs(self.x, k)) for k in range(self.low, self.high + 1)])
        return expanded

    def _by_cases(self, masses: Sequence[tuple[Any, Any]]) -> Any:
        totals = {k: sum(mass for point, mass in masses if point == k) for k in range(self.low, self.high + 1)}
        if 0 in totals.values():
            raise Undecided(f"{self.model} skips a value inside its range, which is not analysed")
        return sum(sympy.KroneckerDelta(self.x, k) * logarithm(sympy.factor(p), self.box) for k, p in totals.items())

    def _density(self, part: Scalar) -> Any:
        density = to_sympy(part.density, {**self.symbols, part.variable: self.x})
        plain = {sympy.Symbol(name): symbol for name, symbol in self.symbols.items()}
        if not self.spans and part is self.model:
            return density
        return density / normalising_constant(part, self.spans).xreplace(plain)

    @cached_property
    def separated(self) -> Separated | None:
        """The form of an exponential family, which may be curved, or have a moving sample space."""
        return _separated(self.log_density, self.x, self.symbols.values())

    @cached_property
    def singular_points(self) -> list[Point]:
        """The parameter values inside the span where the log-density may not be continuous."""
        return [] if self.natural_direction else self._poles(self.log_density)

    def _poles(self, formula: Any) -> list[Point]:
        """Where a denominator, or the argument of a logarithm, is zero inside the span."""
        theta, points = self.parameter, []
        fragile = {log.args[0] for log in formula.atoms(sympy.log)}
        fragile |= {p.base for p in formula.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0)}
        fragile |= {sympy.cos(tan.args[0]) for tan in formula.atoms(sympy.tan)}
        for expr in (expr for expr in fragile if expr.free_symbols == {theta} and not expr.is_positive):
            if (zeros := zeros_on(expr, theta, self.span)) is None:
                raise Undecided(f"the zeros of {expr} on the prior's support could not be located")
            points += zeros
        return [piece.high for piece in cut(self.span, points)[:-1]]

    def direction(self, expr: Any) -> int:
        """1 or -1 when an expression in the parameter is shown to be strictly monotone on the span; otherwise 0."""
        slope = expr.diff(self.parameter)
        if slope == 0 or not is_analytic(expr) or self._poles(expr):
            return 0
        return Bounded(slope).over(self.box).weak_sign

    @cached_property
    def natural_direction(self) -> int:
        """For a one-parameter exponential family, whether the natural parameter rises or falls; otherwise 0."""
        form = self.separated
        return self.direction(form.natural[0]) if form and len(form.natural) == 1 and not self.moves else 0

    @cached_property
    def unimodal(self) -> str:
        """Why the likelihood of every sample rises and then falls in the parameter. Empty when that is not shown."""
        form = self.separated
        if self.natural_direction:
            return "the model is an exponential family whose natural parameter is monotone"
        if self.moves:
            ends = all(self.direction(end) for end in (self.low, self.high) if end.free_symbols)
            flat_or_monotone = form and not form.natural and (form.normaliser == 0 or self.direction(form.normaliser))
            return "the likelihood is monotone on the interval where it is positive" * bool(ends and flat_or_monotone)
        return f"the log-density is concave in `{self.concavity[0]}`" if self.concavity else ""

    @cached_property
    def concavity(self) -> tuple[str, Any] | None:
        """A function of the parameter in which the log-density is concave, and a positive multiple of its curvature."""
        if self.moves or self.singular_points:
            return None
        theta = self.parameter
        first, second = self.log_density.diff(theta), self.log_density.diff(theta, 2)
        scales = {f"{theta}": second}
        if theta.is_positive:
            scales |= {f"log({theta})": theta * second + first, f"1/{theta}": theta * second + 2 * first}
        return next(((name, curvature) for name, curvature in scales.items() if self._is_nonpositive(curvature)), None)

    def _is_nonpositive(self, expr: Any) -> bool:
        """Directly, or because it is so at the least x and falls from there."""
        space = Piece(Point.of(self.low), Point.of(self.high), self.discrete)
        for theta, x in product(islice(probes(self.span), 7), islice(probes(space), 15)):  # factoring may be slow
            if bounds(expr, {self.parameter: theta.range, self.x: x.range}).sign > 0:
                return False
        if Bounded(expr).over(self.box).high <= 0:
            return True
        if not (self.low.is_finite and is_analytic(expr)) or expr.has(sympy.KroneckerDelta):
            return False
        return all(Bounded(part).over(self.box).high <= 0 for part in (expr.diff(self.x), expr.subs(self.x, self.low)))

    @cached_property
    def noise(self) -> Any:
        """For a location family on the line, the log-density of x minus the parameter, written in x. Else None."""
        if (self.low, self.high) != (-sympy.oo, sympy.oo) or self.discrete:
            return None
        shifted = sympy.expand(self.log_density.subs(self.x, self.x + self.parameter))
        return None if shifted.has(self.parameter) else shifted

    def is_bounded_above(self) -> bool:
        return bool(bounds(self.log_density if self.noise is None else self.noise, self.box).high < INFINITE)


def is_even_and_falling(log_density: Any, x: Any, centre: Any = 0) -> bool:
    """Whether a density on the line is symmetric about `centre`, and falls strictly away from it."""
    z = sympy.Dummy("z", positive=True)
    right, left = log_density.subs(x, centre + z), log_density.subs(x, centre - z)
    slope = right.diff(z)
    falls = is_analytic(slope) and Bounded(slope).over({z: Range(ZERO, INFINITE)}).weak_sign < 0
    return falls and vanishes(slope - left.diff(z))


def logarithm(product: Any, box: Box) -> Any:
    """The logarithm as a sum. A factor is split off only where its sign on the box is known."""
    logs, rest, sign = [], [], 1
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if (
            factor.is_Add
            and len(factor.free_symbols) == 1
            and not sympy.denom(quotient := sympy.together(factor)).is_number
        ):
            logs.append(logarithm(sympy.numer(quotient) / sympy.denom(quotient), box))
        elif isinstance(factor, sympy.exp):
            logs.append(exponent)
        elif isinstance(factor, sympy.gamma) and bounds(factor.args[0], box).low >= 0:
            logs.append(sympy.loggamma(factor.args[0]))
        elif isinstance(factor, sympy.beta):
            a, b = factor.args
            logs.append(sympy.loggamma(a) + sympy.loggamma(b) - sympy.loggamma(a + b))
        elif exponent != 1 and (not exponent.is_Integer or _is_nonnegative(base, box)):
            logs.append(exponent * logarithm(base, box))
        elif exponent.is_even:
            logs.append(exponent / 2 * sympy.log(base**2))
        elif _is_nonnegative(factor, box):
            logs.append(sympy.log(factor))
        elif _is_nonnegative(-factor, box):
            logs.append(sympy.log(-factor))
            sign = -sign
        else:
            rest.append(factor)
    return sympy.Add(*logs, sympy.log(sign * sympy.Mul(*rest)))


def _is_nonnegative(expr: Any, box: Box) -> bool:
    return isinstance(expr, sympy.gamma | sympy.beta | sympy.factorial | sympy.binomial) or bounds(expr, box).low >= 0


def _symbol(name: str, span: Range) -> Any:
    return sympy.Symbol(name, positive=True) if span.low >= 0 else sympy.Symbol(name, real=True)


def _separated(log_density: Any, x: Any, parameters: Any) -> Separated | None:
    """Terms with the same statistic are gathered, and then those with proportional coefficients."""
    by_statistic: dict[Any, Any] = {}
    for term in sympy.Add.make_args(_spread(log_density, x)):
        coefficient, statistic = term.as_independent(x, as_Add=False)
        if statistic.has(*parameters):
            return None
        if coefficient.has(*parameters):
            by_statistic[statistic] = by_statistic.get(statistic, 0) + coefficient
    normaliser = -by_statistic.pop(sympy.S.One, sympy.S.Zero)
    gathered: dict[Any, Any] = {}
    for statistic, coefficient in by_statistic.items():
        ratios = ((known, rewritten(sympy.cancel, coefficient / known)) for known in gathered)
        natural, ratio = next(((known, r) for known, r in ratios if not r.free_symbols), (coefficient, 1))
        gathered[natural] = gathered.get(natural, 0) + ratio * statistic
    return Separated(list(gathered), list(gathered.values()), normaliser)


def _spread(expr: Any, x: Any) -> Any:
    """Multiplied out, with the factors inside an absolute value taken out of it where they are positive."""
    expr = expr.replace(sympy.Abs, lambda inner: sympy.Abs(sympy.factor_terms(inner)))
    frozen = {part: sympy.Dummy() for part in expr.atoms(sympy.log, sympy.loggamma, sympy.exp) if not part.has(x)}
    return sympy.expand(expr.xreplace(frozen), trig=expr.has(sympy.sin, sympy.cos)).xreplace(
        {dummy: part for part, dummy in frozen.items()}
    )
