"""Expectations at one point, straight from the densities as they were typed. No kernel rule has a part in them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from flint import arb
from sympy import Abs, Max, Min, Mul, Symbol, sign

from proofs_check.terms import Var
from symcons.calculus.algebra.polynomials import Expr, factored, line
from symcons.calculus.algebra.sampling import Point
from symcons.calculus.confirmation.quadrature import TOLERANCE, Function, Quadrature, crossings
from symcons.distributions.laws import Distribution, Mixture, PointMass, Scalar
from symcons.errors import InputError
from symcons.notation.symbolic import to_sympy
from symcons.results.evaluation import ball_function, ball_of

Integrand = Callable[..., arb]  # of x, and of each law's density at x


@lru_cache(maxsize=256)
def formulas(law: Scalar, x: Symbol) -> tuple[Expr, Expr, Expr]:
    """The density in `x`, and the two ends."""
    return to_sympy(law.density_at(Var(x.name))), to_sympy(law.low), to_sympy(law.high)


def kinks(expr: Expr, x: Symbol, point: Point) -> list[arb]:
    """Where an absolute value, a minimum or a maximum changes its formula, and where a linear factor vanishes."""
    gaps = [k.args[0] for k in expr.atoms(Abs, sign) if x in k.free_symbols]
    gaps += [a - b for k in expr.atoms(Min, Max) if x in k.free_symbols for a, b in combinations(k.args, 2)]
    bases = (factor.as_base_exp()[0] for factor in Mul.make_args(expr))
    gaps += [base for base in bases if (base == x or base.is_Add) and base.has(x) and line(base, x)]
    found = []
    for factor in {factor for gap in gaps for factor, _ in factored(gap)[1] if factor.has(x)}:
        if straight := line(factor, x):
            found.append(-ball_of(straight[0], point) / ball_of(straight[1], point))
        else:
            found += crossings(ball_function(factor, x, point), arb.neg_inf(), arb.pos_inf())
    return [place for place in found if place.is_finite()]


@dataclass(frozen=True)
class Part:
    """A share of a law: a point when `low` is `high`."""

    density: Function
    low: arb
    high: arb
    discrete: bool
    kinks: Sequence[arb] = ()
    slack: float = 0.0  # the error that a constant found by quadrature may bring


@dataclass(frozen=True)
class Estimator:
    x: Symbol
    point: Point
    quadrature: Quadrature

    def value(self, expr: Expr) -> arb:
        return ball_of(expr, self.point)

    def function(self, expr: Expr) -> Function:
        return ball_function(expr, self.x, self.point)

    def plain(self, expr: Expr, low: Expr, high: Expr, discrete: bool) -> arb:
        """The integral or sum of one formula."""
        part = Part(self.function(expr), self.value(low), self.value(high), discrete, kinks(expr, self.x, self.point))
        return self.total(lambda x, value: value, [part])

    def parts(self, law: Distribution, share: arb | None = None) -> list[Part]:
        share = arb(1) if share is None else share
        if isinstance(law, Mixture):
            weights = [self.value(to_sympy(weight)) for weight in law.weights]
            return [p for w, part in zip(weights, law.parts) if not w.contains(0) for p in self.parts(part, share * w)]
        if isinstance(law, PointMass):
            place = self.value(to_sympy(law.point))
            return [Part(lambda x: share, place, place, True)]
        assert isinstance(law, Scalar)
        density, low, high = formulas(law, self.x)
        f = self.function(density)
        if not law.normalised:
            f = _nonnegative(f, law, self.point)
            share = share / self.plain(density, low, high, law.discrete).mid()
        scaled = f if share == 1 else lambda x: share * f(x)
        return [
            Part(
                scaled,
                self.value(low),
                self.value(high),
                law.discrete,
                kinks(density, self.x, self.point),
                0.0 if law.normalised else TOLERANCE,
            )
        ]

    def total(
        self, f: Integrand, *laws: Sequence[Part], cuts: Sequence[arb] = (), bend: Integrand | None = None
    ) -> arb:
        """The integral of f(x, p(x), q(x), ...) over the set where the first law's density p is not zero.

        f may have kinks at the `cuts`, and where `bend`, which takes the same arguments, changes sign.
        """
        total = arb(0, max((part.slack for law in laws for part in law), default=0.0))
        for discrete, low, high in _cells(laws, cuts):
            inside = low if discrete and low.is_finite() else _inner_point(low, high)
            active = [[p.density for p in law if p.discrete == discrete and _covers(p, inside)] for law in laws]
            if not active[0]:
                continue
            densities = list(map(_added, active))
            if discrete:
                total += self.quadrature.series(_composed(f, densities), low, high, active[0])
                continue
            ends = [low, *(crossings(_composed(bend, densities), low, high) if bend else ()), high]
            total += sum(self.quadrature.integral(_composed(f, densities), a, b, active[0]) for a, b in pairwise(ends))
        return total


def _composed(f: Integrand, densities: list[Function]) -> Function:
    first, *others = densities

    def integrand(x: arb) -> arb:
        p = first(x)
        return p if p.is_zero() else f(x, p, *[other(x) for other in others])

    return integrand


def _nonnegative(f: Function, law: Distribution, point: Point) -> Function:
    def checked(x: arb) -> arb:
        if (value := f(x)) < 0:
            values = ", ".join(f"{s} = {float(v):.4g}" for s, v in point.items() if s.name in law.symbols)
            advice = f" when {values}; state the parameters' range with given" * bool(values)
            raise InputError(f"{law.math().text[:200]} is negative at {float(x):.6g}{advice}")
        return value

    return checked


def _added(densities: list[Function]) -> Function:
    return densities[0] if len(densities) == 1 else lambda x: sum((density(x) for density in densities), arb(0))


def _inner_point(low: arb, high: arb) -> arb:
    if low.is_finite():
        return (low + high) / 2 if high.is_finite() else low + 1
    return high - 1 if high.is_finite() else arb(0)


def _covers(part: Part, x: arb) -> bool:
    on_lattice = not part.discrete or not part.low < part.high or x.contains_integer()
    return on_lattice and not (x < part.low or x > part.high)


def _distinct(points: list[arb]) -> list[arb]:
    ordered = sorted(points, key=lambda point: point.mid())
    return ordered[:1] + [after for before, after in pairwise(ordered) if before < after]


def _cells(laws: Sequence[Sequence[Part]], cuts: Sequence[arb]) -> Iterator[tuple[bool, arb, arb]]:
    """Ranges within which no part starts, stops or bends."""
    parts = [part for law in laws for part in law]
    smooth = [part for part in parts if not part.discrete]
    for low, high in pairwise(_distinct([*cuts, *(e for p in smooth for e in (p.low, p.high, *p.kinks))])):
        yield False, low, high
    atoms = [p for p in parts if p.discrete and p.low.is_finite() and not p.low.contains_integer()]
    for place in _distinct([atom.low for atom in atoms]):
        yield True, place, place
    lattice = [p for p in parts if p.discrete and all(p is not atom for atom in atoms)]
    for low, stop in pairwise(_distinct([end for p in lattice for end in (p.low, p.high + 1)])):
        yield True, low, stop - 1
