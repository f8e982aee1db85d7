"""The Kullback-Leibler projections of the truth onto the prior's support, for a model with one parameter."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy
from flint import arb

from symcons.bayes.projection.domain import check_parameter_space, support
from symcons.bayes.projection.feasibility import Feasible, feasible_parameters
from symcons.bayes.projection.likelihood import Likelihood
from symcons.bayes.projection.membership import is_truth, parameters_in
from symcons.bayes.projection.points import Point, simplest, vanishes
from symcons.bayes.projection.ranges import INFINITE, Range
from symcons.bayes.projection.risk import (
    ClosedRisk,
    IntegratedRisk,
    average_statistics,
    enumerated_risk,
    recognised_zero,
    risk_formula,
)
from symcons.bayes.projection.search import Minimum, least_value, minima
from symcons.bayes.projection.signs import cut
from symcons.bayes.projection.support import Piece, hull, outside, restricted
from symcons.bayes.projection.symmetry import centre_of_symmetry
from symcons.bayes.projection.truth import Truth
from symcons.distributions.laws import Distribution
from symcons.errors import Undecided

TIGHT = 1e-13


class Landscape:
    """The divergence over the prior's support. Create and use it inside `in_balls`."""

    def __init__(self, model: Distribution, prior: Distribution, truth: Distribution) -> None:
        (name,) = model.symbols
        check_parameter_space(model, {name: prior})
        self.prior, self.support = prior, support(prior)
        self.truth = Truth(truth)
        self._model, self._name = model, name

    @cached_property
    def likelihood(self) -> Likelihood:
        likelihood = Likelihood(self._model, {self._name: hull(self.support)})
        self.truth.check_sample_space(likelihood)
        return likelihood

    @cached_property
    def averages(self) -> tuple[list[Any], dict[Any, Range]]:
        """For a separated model, the truth's means of its statistics, and the ranges of any symbols for them."""
        assert self.likelihood.separated
        return average_statistics(self.likelihood.separated, self.likelihood.x, self.truth)

    @cached_property
    def risk(self) -> ClosedRisk | IntegratedRisk:
        likelihood = self.likelihood
        if (form := likelihood.separated) is None:
            if self.truth.finite and likelihood.discrete:
                return ClosedRisk(enumerated_risk(likelihood, self.truth), likelihood.parameter, {})
            if likelihood.moves and not (likelihood.unimodal or all(piece.is_atom for piece in self.support)):
                raise Undecided("the range moves with the parameter, and the log-density was not shown concave in it")
            return IntegratedRisk(likelihood, self.truth)
        means, constants = self.averages
        unimodal = bool(likelihood.unimodal and form.natural)
        return ClosedRisk(risk_formula(form, means), likelihood.parameter, constants, unimodal)

    @cached_property
    def feasible(self) -> Feasible:
        return feasible_parameters(self.likelihood, hull(self.truth.support))

    @cached_property
    def pinned(self) -> Point | None:
        """The one parameter in the support with a finite divergence, when it has no prior mass. It is the limit."""
        points = self.feasible.touched_by(self.support)
        if not points or restricted(self.support, *self.feasible) or min(points) < max(points):
            return None
        if not (self.likelihood.unimodal and all(piece.is_interval for piece in self.truth.support)):
            raise Undecided("the parameters with a finite divergence have no prior mass")
        return points[0]

    @cached_property
    def _singular_points(self) -> list[Point]:
        """A sum over the truth's values may have poles of its own."""
        likelihood, risk = self.likelihood, self.risk
        if isinstance(risk, ClosedRisk) and not likelihood.separated:
            return likelihood.poles(risk.expr)
        return likelihood.singular_points

    def _minima(self, pieces: Sequence[Piece]) -> list[Minimum]:
        if self.pinned:
            return [Minimum(self.pinned, self.risk.value(self.pinned.range))] * (pieces is self.support)
        singular, risk, finite = self._singular_points, self.risk, restricted(pieces, *self.feasible)
        if isinstance(risk, ClosedRisk) and risk.first.expr == 0 and not all(piece.is_atom for piece in finite):
            raise Undecided(
                f"the divergence is the same wherever it is finite, so the data do not identify {self._name}"
            )
        found = minima(self.risk, [part for p in finite for part in cut(p, singular)])
        least = least_value(found)
        for point in self.feasible.touched_by(pieces):
            if not self.risk.value(point.range).low > least.high:
                raise Undecided(
                    f"the support touches the parameters of finite divergence at {point.math().text} from outside, "
                    "where the posterior keeps mass that the divergence does not account for"
                )
        drifts = pieces is self.support and any(not minimum.point.finite for minimum in found)
        if found and not drifts and not least.high - least.low < TIGHT * max(abs(least.high), arb(1)):
            raise Undecided(f"the divergence could not be enclosed near {found[0].point.math().text}")
        return found

    def _true_end(self) -> Point | None:
        """A parameter at which a moving range is the truth's, and so is the density. No search need near it."""
        if not (self.likelihood.moves and self.likelihood.unimodal):
            return None
        ends = [
            end
            for end in self.feasible
            if end.finite and any(end in p for p in restricted(self.support, *self.feasible))
        ]
        return next((end for end in ends if is_truth(self.truth, self.likelihood, {self.risk.symbol: end})), None)

    @cached_property
    def minima(self) -> list[Minimum]:
        """The projections, ascending, with the risk at each."""
        if end := self._true_end():
            return [Minimum(end, self.risk.value_at(end))]
        found = self._minima(self.support)
        if not found:
            raise Undecided(
                "the divergence is infinite on all of the prior's support, so the data will refute the prior"
            )
        if far := [m.point for m in found if not m.point.finite]:
            way = "falls" if far[0].ball < 0 else "grows"
            raise Undecided(f"the divergence has no minimum: it may keep falling as {self._name} {way} without bound")
        return [Minimum(self._recognised(m.point), m.value) for m in found]

    @property
    def points(self) -> list[Point]:
        return [minimum.point for minimum in self.minima]

    @cached_property
    def fits(self) -> list[bool | None]:
        """For each projection, whether the model there is the truth. None when that is not known."""
        return [is_truth(self.truth, self.likelihood, {self.likelihood.parameter: point}) for point in self.points]

    @cached_property
    def true_parameters(self) -> list[Point]:
        """Parameters, in the prior's support or not, at which the model is seen to be the truth."""
        return parameters_in(self.truth, self._model, self._name)

    def _recognised(self, point: Point) -> Point:
        """An exact number in place of an enclosure, if it is shown to be the minimiser."""
        if point.exact is not None:
            return point
        risk, guess = self.risk, simplest(point.below, point.above)
        guesses = [Point.of(guess)] * (guess.denominator < 10**9) + self.true_parameters
        guesses = [g for g in guesses if g.ball.overlaps(point.ball)]
        if fitting := [g for g in guesses if is_truth(self.truth, self.likelihood, {risk.symbol: g})]:
            return fitting[0]
        if isinstance(risk, IntegratedRisk):
            centre = risk.peak
            return centre if centre and centre.ball.overlaps(point.ball) else point
        return recognised_zero(risk, point)

    @cached_property
    def ties_are_exact(self) -> bool:
        """False when the projections' divergences agree to the working accuracy, but are not shown equal."""
        return all(self.fits) or all(self._tied(a, b) for a, b in pairwise(self.points))

    def _tied(self, a: Point, b: Point) -> bool:
        risk = self.risk
        if isinstance(risk, IntegratedRisk):
            centre = centre_of_symmetry(self.truth) if risk.has_even_noise else None
            return bool(centre and len(self.points) == 2 and self._mirrored(a, b, 2 * centre.exact))
        if a.exact is not None and b.exact is not None:
            return vanishes(risk.expr.subs(risk.symbol, a.exact) - risk.expr.subs(risk.symbol, b.exact))
        total = sympy.Rational(simplest(a.below + b.below, a.above + b.above))
        return self._mirrored(a, b, total) and vanishes(risk.expr - risk.expr.subs(risk.symbol, total - risk.symbol))

    def _mirrored(self, a: Point, b: Point, total: Any) -> bool:
        """Whether a reflection that keeps the risk takes the minimiser in one point to that in the other."""
        if a.exact is not None and b.exact is not None:
            return vanishes(a.exact + b.exact - total)
        inner = all(any(p.low.ball < x.ball < p.high.ball for p in self.support if p.is_interval) for x in (a, b))
        return inner and bool((a.ball + b.ball).overlaps(Point.of(total).ball))

    def far(self, eps: Fraction) -> list[Piece]:
        """The part of the support that is `eps` or more from every projection."""
        return outside(self.support, [(point + -eps, point + eps) for point in self.points])

    def excess(self, pieces: Sequence[Piece]) -> arb:
        """How far the least divergence on the pieces is above the least of all. It may be infinite."""
        if (
            any(point in piece for piece in pieces for point in self.points if point.exact is not None)
            and self.ties_are_exact
        ):
            return arb(0)
        found = self._minima(pieces)
        return least_value(found).ball - least_value(self.minima).ball if found else INFINITE

    def margin(self, pieces: Sequence[Piece], core: Sequence[Point], means: list[Any]) -> arb:
        """At these sample means, how far the log-likelihood on the pieces is below that between the `core` points."""
        likelihood = self.likelihood
        assert likelihood.separated
        risk = ClosedRisk(risk_formula(likelihood.separated, means), likelihood.parameter, self.averages[1])
        found = minima(risk, [part for piece in pieces for part in cut(piece, likelihood.singular_points)])
        return least_value(found).low - max(risk.value(cell.range).high for cell in map(Piece, core, core[1:] or core))

    def excess_over(self, where: Point | Piece) -> Range:
        """The divergence at feasible parameters, less its minimum."""
        values = self.risk.value_at(where) if isinstance(where, Point) else self.risk.value(where.range)
        return values.plus(Range.of(-least_value(self.minima).ball))

    @cached_property
    def laplace_condition(self) -> str:
        """Why posterior masses decay at the rates that the divergence gives. Raises `Undecided` if nothing shows it."""
        likelihood, risk = self.likelihood, self.risk
        if all(piece.is_atom for piece in self.support):
            return "the prior has finitely many atoms, and the strong law holds at each"
        if isinstance(risk, ClosedRisk):
            return "the log-likelihood depends on the sample through averages, which obey the strong law"
        if likelihood.unimodal:
            return f"{likelihood.unimodal}, so the strong law holds uniformly on compact sets"
        if not likelihood.is_bounded_above():
            raise Undecided("Wald's condition, that the log-density has an integrable upper bound, could not be shown")
        return (
            "the density is continuous in the parameter and bounded, and fits ever worse far away (Wald's conditions)"
        )
