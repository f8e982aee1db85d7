"""A model's log-density, and the structure in it on which the theorems rest."""

from collections.abc import Mapping
from functools import cached_property, partial
from itertools import islice, product
from typing import Any, NamedTuple

import sympy

from proofs_check.terms import Relation, lift
from symcons.bayes.projection.envelope import Envelope
from symcons.bayes.projection.normalisers import normalising_constant
from symcons.bayes.projection.points import Point, is_writable, vanishes
from symcons.bayes.projection.ranges import INFINITE, ZERO, Bounded, Range, bounds
from symcons.bayes.projection.separation import Separated, logarithm, separate
from symcons.bayes.projection.signs import JUMPS, cut, is_analytic, probes, zeros_on
from symcons.bayes.projection.support import Piece, components, union
from symcons.distributions.laws import Distribution, PointMass, Scalar, Typed, fresh
from symcons.errors import Undecided
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.prover.search import prove

PROOF_SECONDS = 2


class Concavity(NamedTuple):
    """The log-density is concave in `scale`, a function of the parameter. `curvature` has the sign of its curvature."""

    scale: Any
    curvature: Any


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

    def log_ratio(self, point: Point, anchor: Point) -> Any:
        """Of the densities at two exact parameters."""
        first, second = (self.log_density.subs(self.parameter, at.exact) for at in (point, anchor))
        return sympy.expand_mul(first - second)

    def _range(self, part: Scalar | PointMass) -> tuple[Any, Any]:
        low, high = (part.point, part.point) if isinstance(part, PointMass) else (part.low, part.high)
        return self.sympy(low), self.sympy(high)

    def _ends(self) -> tuple[Any, Any]:
        laws = [part for _, part in self.parts]
        atoms = [self.sympy(part.point) for part in laws if isinstance(part, PointMass)]
        has_counts = any(isinstance(part, PointMass) or part.discrete for part in laws)
        if has_counts != self.discrete or not all(atom.is_Integer for atom in atoms):
            raise Undecided("a model with point masses is analysed only when all its values are fixed integers")
        if len(ranges := set(map(self._range, laws))) == 1:
            return ranges.pop()
        if any(end.free_symbols for ends in ranges for end in ends):
            raise Undecided("a mixture is not analysed as a model when the range of one part moves with the parameter")
        # Counts fill the line up to the next integer.
        whole, *rest = union(Piece(Point.of(low), Point.of(high + int(self.discrete))) for low, high in ranges)
        if rest:
            raise Undecided(f"{self.model} has a gap inside its range, which is not analysed")
        return whole.low.exact, whole.high.exact - int(self.discrete)

    def _end_range(self, end: Any) -> Range:
        return bounds(end, self.box) if end.free_symbols else Point.of(end).range

    def _log_density(self) -> Any:
        terms = [(self.sympy(weight) * self._density(part), *self._range(part)) for weight, part in self.parts]
        if any(density.has(*JUMPS) for density, _, _ in terms):
            raise Undecided(f"the density of {self.model} has jumps; give the range of x by its ends instead")
        if not self.discrete:
            return logarithm(sympy.Add(*(density * self._between(*ends) for density, *ends in terms)), self.box)
        general = [density for density, *ends in terms if ends == [self.low, self.high]]
        usual = logarithm(sympy.Add(*general), self.box) if general else sympy.S.Zero
        short = [ends for _, *ends in terms if ends != [self.low, self.high]]
        if _are_few(self.low, self.high) and (short or not separate(usual, self.x, self.symbols.values())):
            usual, short = sympy.S.Zero, [[self.low, self.high]]
        if not all(_are_few(*ends) for ends in short):
            raise Undecided("a mixture of counts is analysed as a model only when its long parts have the same range")

        def log_mass(k: int) -> Any:
            mass = sum(density.subs(self.x, k) for density, low, high in terms if low <= k <= high)
            return logarithm(sympy.factor(mass), self.box)

        special = {k for low, high in short for k in range(low, high + 1)}
        return usual + sum(sympy.KroneckerDelta(self.x, k) * (log_mass(k) - usual.subs(self.x, k)) for k in special)

    @cached_property
    def part_curvatures(self) -> list[Any]:
        """The second derivative of the log of each weighted part. That of a mixture is no less than the least."""
        logs = (logarithm(self.sympy(weight) * self._density(part), self.box) for weight, part in self.parts)
        return [log.diff(self.parameter, 2) for log in logs]

    def _between(self, low: Any, high: Any) -> Any:
        """1 inside the range of one part of a mixture, and 0 on the rest of the sample space."""
        above = sympy.S.One if low == self.low else sympy.sign(self.x - low)
        below = sympy.S.One if high == self.high else -sympy.sign(self.x - high)
        return (above + below) / 2

    def _density(self, part: Scalar | PointMass) -> Any:
        if isinstance(part, PointMass):
            return sympy.S.One
        density = to_sympy(part.density, {**self.symbols, part.variable: self.x})
        density = density.replace(lambda e: isinstance(e, sympy.Min | sympy.Max), lambda e: e.rewrite(sympy.Abs))
        density = density.replace(sympy.Abs, lambda z: bounds(z, self.box).weak_sign * z or sympy.Abs(z))
        plain = {sympy.Symbol(name): symbol for name, symbol in self.symbols.items()}
        if not self.spans and part is self.model:
            return density
        return density / normalising_constant(part, self.spans).xreplace(plain)

    @cached_property
    def separated(self) -> Separated | None:
        """The form of an exponential family, which may be curved, or have a moving sample space."""
        return separate(self.log_density, self.x, self.symbols.values())

    @cached_property
    def singular_points(self) -> list[Point]:
        """The parameter values inside the span where the log-density may not be continuous."""
        return [] if self.natural_direction else self.poles(self.log_density)

    @cached_property
    def is_finite(self) -> bool:
        """Whether the log-density is shown to have no pole that moves with the observation."""
        if not any(isinstance(part, Typed) for _, part in self.parts):  # built-in laws are positive on their ranges
            return not self.poles(sympy.Add(*(sympy.log(self.sympy(weight)) for weight, _ in self.parts)))
        mixed = (expr for expr in _fragile(self.log_density) if expr.has(self.x) and expr.has(self.parameter))
        return all(e.is_positive or Bounded(e).over(self.box).sign or self._proves(e, ">") for e in mixed)

    def poles(self, formula: Any) -> list[Point]:
        """Where a denominator, or the argument of a logarithm, is zero inside the span."""
        theta, points = self.parameter, []
        for expr in (expr for expr in _fragile(formula) if expr.free_symbols == {theta} and not expr.is_positive):
            if (zeros := zeros_on(expr, theta, self.span)) is None:
                raise Undecided(f"the zeros of {expr} on the prior's support could not be located")
            points += zeros
        return [piece.high for piece in cut(self.span, points)[:-1]]

    def direction(self, expr: Any) -> int:
        """1 or -1 when an expression in the parameter is shown to be strictly monotone on the span; otherwise 0."""
        slope = expr.diff(self.parameter)
        if slope == 0 or not is_analytic(expr) or self.poles(expr):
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
        if self.natural_direction:
            return "the model is an exponential family whose natural parameter is monotone"
        if not self.concavity:
            return ""
        if self.concavity.curvature == 0 and self.moves:
            return "the likelihood is monotone on the interval where it is positive"
        return f"the log-density is concave in `{self.concavity.scale}`"

    @cached_property
    def concavity(self) -> Concavity | None:
        """Where the range moves, its ends must be monotone, so that the likelihood is positive on an interval."""
        form, ends = self.separated, (end for end in (self.low, self.high) if end.free_symbols)
        if self.singular_points or not all(map(self.direction, ends)):
            return None
        if self.moves and form and not form.natural and self.direction(form.normaliser):
            return Concavity(form.normaliser, sympy.S.Zero)
        theta = self.parameter
        first, second = self.log_density.diff(theta), self.log_density.diff(theta, 2)
        scales = [Concavity(theta, second)]
        if theta.is_positive:
            scales += [
                Concavity(sympy.log(theta), theta * second + first),
                Concavity(1 / theta, theta * second + 2 * first),
            ]
        likely = [scale for scale in scales if not self._is_somewhere_positive(scale.curvature)]
        checks = product((self._is_bounded_by_zero, partial(self._proves, op="<=")), likely)
        found = next((scale for check, scale in checks if check(scale.curvature)), None)
        return found if found and self.is_finite else None

    def _is_somewhere_positive(self, expr: Any) -> bool:
        for theta in islice(probes(self.span), 7):
            low, high = (Point.of(end.subs(self.parameter, theta.exact)) for end in (self.low, self.high))
            for x in islice(probes(Piece(low, high, self.discrete)), 15 * (low < high)):
                if bounds(expr, {self.parameter: theta.range, self.x: x.range}).sign > 0:
                    return True
        return False

    def _is_bounded_by_zero(self, expr: Any) -> bool:
        """Directly, or because it is so at the least x and falls from there."""
        if Bounded(expr).over(self.box).high <= 0:
            return True
        if not (self.low.is_finite and is_analytic(expr)) or expr.has(sympy.KroneckerDelta):
            return False
        return all(Bounded(part).over(self.box).high <= 0 for part in (expr.diff(self.x), expr.subs(self.x, self.low)))

    def _proves(self, expr: Any, op: str) -> bool:
        """That the expression compares so with 0, on all of the domain."""
        if not is_writable(expr):
            return False
        return prove(Relation(as_term(expr), op, lift(0)), self.domain, timeout=PROOF_SECONDS).status == "proved"

    @property
    def domain(self) -> list[Relation]:
        """Hypotheses that hold for every parameter inside the span, and almost every observation that it can give."""
        above, below = (">=", "<=") if self.discrete else (">", "<")
        limits = [(self.parameter, ">", self.span.low.exact), (self.parameter, "<", self.span.high.exact)]
        limits += [(self.x, above, self.low), (self.x, below, self.high)]
        return [Relation(as_term(symbol), op, as_term(end)) for symbol, op, end in limits if not end.is_infinite]

    @cached_property
    def noise(self) -> Any:
        """For a location family on the line, the log-density of x minus the parameter, written in x. Else None."""
        if (self.low, self.high) != (-sympy.oo, sympy.oo) or self.discrete:
            return None
        shifted = sympy.expand(self.log_density.subs(self.x, self.x + self.parameter))
        return None if shifted.has(self.parameter) else shifted

    @cached_property
    def envelope(self) -> Envelope:
        return Envelope(self.log_density, self.parameter, self.discrete)

    def is_bounded_above(self) -> bool:
        if self.noise is not None:
            return bool(bounds(self.noise, self.box).high < INFINITE)
        halves = self.span.halves()
        return all(self.envelope.top({**self.box, self.parameter: half.range}) < INFINITE for half in halves)


def is_even_and_falling(log_density: Any, x: Any, centre: Any = 0) -> bool:
    """Whether a density on the line is symmetric about `centre`, and falls strictly away from it."""
    z = sympy.Dummy("z", positive=True)
    right, left = log_density.subs(x, centre + z), log_density.subs(x, centre - z)
    slope = right.diff(z)
    falls = is_analytic(slope) and Bounded(slope).over({z: Range(ZERO, INFINITE)}).weak_sign < 0
    return falls and vanishes(slope - left.diff(z))


def _fragile(formula: Any) -> set[Any]:
    """The parts at whose zeros the formula may have a pole."""
    parts = {log.args[0] for log in formula.atoms(sympy.log)}
    parts |= {p.base for p in formula.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0)}
    return parts | {sympy.cos(tan.args[0]) for tan in formula.atoms(sympy.tan)}


def _are_few(low: Any, high: Any) -> bool:
    return bool(low.is_Integer and high.is_Integer and high - low < 64)


def _symbol(name: str, span: Range) -> Any:
    return sympy.Symbol(name, positive=True) if span.low >= 0 else sympy.Symbol(name, real=True)
