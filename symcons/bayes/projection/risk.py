"""The divergence from the truth, less a constant: minus the truth's average of the log-density."""

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball
from symcons.bayes.projection.envelope import Envelope
from symcons.bayes.projection.likelihood import Likelihood, is_even_and_falling
from symcons.bayes.projection.points import Point, between, fraction, is_writable, simplest, vanishes
from symcons.bayes.projection.ranges import INFINITE, WHOLE, ZERO, Bounded, Box, Range, bounds
from symcons.bayes.projection.search import Objective
from symcons.bayes.projection.separation import Separated
from symcons.bayes.projection.signs import exact_zeros, is_analytic
from symcons.bayes.projection.support import Piece
from symcons.bayes.projection.symmetry import single_peak
from symcons.bayes.projection.truth import Truth
from symcons.errors import Undecided

NARROW = 1e-12  # a wider range of parameters gets a rough bound
FAR_OUT = 100  # from here on, a range of parameters is worth a finer bound
ACCURACY = Fraction(1, 10**22)


class ClosedRisk(Objective):
    """A formula in `symbol`. Any other symbol in it is a number that lies in its range in `constants`."""

    tolerance = Fraction(1, 10**32)
    max_boxes = 3000
    is_relative = False

    def __init__(self, expr: Any, symbol: Any, constants: Box, unimodal: bool = False) -> None:
        self.expr, self.symbol, self.constants, self.unimodal = expr, symbol, constants, unimodal
        self.first = Bounded(expr.diff(symbol))

    @cached_property
    def second(self) -> Bounded:
        return Bounded(self.first.expr.diff(self.symbol))

    def _box(self, where: Range) -> Box:
        return {**self.constants, self.symbol: where}

    def value(self, where: Range) -> Range:
        return bounds(self.expr, self._box(where))

    @cached_property
    def _envelope(self) -> Envelope:
        return Envelope(-self.expr, self.symbol, discrete=False)

    def exceeds(self, piece: Piece, level: arb) -> bool:
        """Far out, the terms may have to be cancelled first."""
        far_out = piece.low.ball > FAR_OUT
        return super().exceeds(piece, level) or bool(far_out and -self._envelope.top(self._box(piece.range)) > level)

    def slope(self, at: Fraction) -> Range:
        return bounds(self.first.expr, self._box(Range.of(ball(at))))

    def _sign(self, derivative: Bounded, piece: Piece) -> int:
        values = derivative.over(self._box(piece.range))
        return values.weak_sign if is_analytic(self.expr) and derivative.expr != 0 else values.sign

    def trend(self, piece: Piece) -> int:
        return self._sign(self.first, piece)

    def is_basin(self, piece: Piece) -> bool:
        return self.unimodal or self._sign(self.second, piece) > 0


class IntegratedRisk(Objective):
    """For a model that does not separate: each value is an enclosure of an integral."""

    tolerance = Fraction(1, 10**17)
    max_boxes = 400

    def __init__(self, likelihood: Likelihood, truth: Truth) -> None:
        self.likelihood, self.truth = likelihood, truth
        self.symbol, self.loss = likelihood.parameter, -likelihood.log_density
        # Under heavy tails the divergence may be infinite while its differences, which alone matter, are finite.
        baseline = self.loss.subs(self.symbol, between(likelihood.span.low, likelihood.span.high).exact)
        baseline = baseline.as_independent(likelihood.x, as_Add=True)[1]
        is_regular = likelihood.concavity and not likelihood.moves
        self.is_relative = bool(is_regular and not truth.mean(baseline, likelihood.x, 2, Fraction(1)).finite)
        self.loss -= baseline if self.is_relative else 0
        self.first = self.loss.diff(self.symbol)
        self.unimodal = bool(likelihood.unimodal) or self.peak is not None
        self._slopes, self._curvature = map(lru_cache(maxsize=1), (self._slopes_on, self._curvature_on))

    @cached_property
    def has_even_noise(self) -> bool:
        return self.likelihood.noise is not None and is_even_and_falling(self.likelihood.noise, self.likelihood.x)

    @cached_property
    def peak(self) -> Point | None:
        """The truth's centre, if the risk rises with the distance from it (by Anderson's inequality)."""
        return single_peak(self.truth) if self.has_even_noise else None

    def _at(self, expr: Any, theta: Fraction, digits: int) -> Range:
        fixed, varying = expr.subs(self.symbol, sympy.Rational(theta)).as_independent(self.likelihood.x, as_Add=True)
        return bounds(fixed, {}).plus(self.truth.mean(varying, self.likelihood.x, digits, ACCURACY))

    def _over(self, expr: Any, where: Range) -> Range:
        """Bounds on the mean of an expression, at every parameter in a finite range."""
        x, box = self.likelihood.x, {**self.likelihood.box, self.symbol: where}

        def stepped(part: Any) -> Range:
            return self.truth.stepped_mean(lambda cell: bounds(part, {**box, x: cell}))

        if not is_analytic(expr, self.symbol):
            return stepped(expr)
        fixed, varying = expr.as_independent(x, as_Add=True)
        mean = self.truth.rough_mean(varying, x, {self.symbol: where.ball})
        if not mean.finite and varying.has(sympy.polygamma):  # which the integrator bounds badly
            smooth, special = varying.as_independent(sympy.polygamma, as_Add=True)
            mean = self.truth.rough_mean(smooth, x, {self.symbol: where.ball}).plus(stepped(special))
        return bounds(fixed, box).plus(mean)

    def _about(self, expr: Any, centre: Fraction, digits: int, slope: Range, where: Range) -> Range:
        """The mean value theorem."""
        return self._at(expr, centre, digits).plus(Range.of(slope.ball * (where.ball - ball(centre))))

    def value_at(self, point: Point) -> Range:
        return self.value(point.range) if point.rational is None else self._at(self.loss, point.rational, 20)

    def value(self, where: Range) -> Range:
        if not (where.finite and where.high - where.low < NARROW):
            return WHOLE if self.is_relative else Range(self._least_loss(where), INFINITE)
        centre = simplest(fraction(where.low), fraction(where.high))
        return self._about(self.loss, centre, 20, self._over(self.first, where), where)

    def _least_loss(self, where: Range) -> arb:
        """A bound on the mean of the least loss over the range, which is what Wald's argument needs far out."""
        x, envelope = self.likelihood.x, self.likelihood.envelope
        fine = not where.finite and min(map(abs, where)) > FAR_OUT
        tops = self.truth.stepped_mean(lambda cell: Range(ZERO, envelope.top({self.symbol: where, x: cell})), fine)
        return -tops.high

    def exceeds(self, piece: Piece, level: arb) -> bool:
        """Also by Taylor's theorem, which settles wide and nearly flat stretches."""
        if super().exceeds(piece, level):
            return True
        if self.unimodal or not (slopes := self._slopes(piece)).finite:
            return False
        return bool(self._about(self.loss, between(piece.low, piece.high).below, 5, slopes, piece.range).low > level)

    def slope(self, at: Fraction) -> Range:
        return self._at(self.first, at, 20)

    def _curvature_on(self, piece: Piece) -> Range:
        smooth = piece.range.finite and is_analytic(self.loss, self.symbol)
        return self._over(self.first.diff(self.symbol), piece.range) if smooth else WHOLE

    def _slopes_on(self, piece: Piece) -> Range:
        if not piece.range.finite:
            return WHOLE
        if not (curvature := self._curvature(piece)).finite:
            return self._over(self.first, piece.range)
        return self._about(self.first, between(piece.low, piece.high).below, 3, curvature, piece.range)

    def trend(self, piece: Piece) -> int:
        return self._slopes(piece).sign

    def is_basin(self, piece: Piece) -> bool:
        return self.unimodal or self._curvature(piece).sign > 0


def recognised_zero(risk: ClosedRisk, point: Point) -> Point:
    """An exact zero of the slope in place of an enclosed minimiser, if one is found."""
    if point.exact is not None or not point.finite or risk.expr.free_symbols != {risk.symbol}:
        return point
    if not risk.is_basin(Piece(Point.of(point.below), Point.of(point.above))):
        return point
    slope, guess = risk.first.expr, sympy.Rational(simplest(point.below, point.above))
    zeros = [guess] if guess.q < 10**9 and vanishes(slope.subs(risk.symbol, guess)) else exact_zeros(slope, risk.symbol)
    return next((zero for zero in map(Point.of, filter(is_writable, zeros)) if zero.ball.overlaps(point.ball)), point)


def average_statistics(form: Separated, x: Any, truth: Truth) -> tuple[list[Any], dict[Any, Range]]:
    """The truth's mean of each statistic: a closed form, or else a symbol with its range."""
    means, constants = [], {}
    for statistic in form.statistics:
        if (mean := truth.exact_mean(statistic, x)) is None:
            mean = sympy.Dummy("m", real=True)
            constants[mean] = truth.mean(statistic, x, 40, Fraction(1, 10**45))
        if mean.has(sympy.oo, -sympy.oo) or not bounds(mean, constants).finite:
            raise Undecided(
                f"the mean of {statistic} under the truth is not known to be finite, so neither is the divergence"
            )
        means.append(mean)
    return means, constants


def enumerated_risk(likelihood: Likelihood, truth: Truth) -> Any:
    """For counts with finitely many values. At each, a binomial coefficient is a product of linear factors."""

    def is_log_binomial(expr: Any) -> bool:
        return (
            isinstance(expr, sympy.log) and isinstance(expr.args[0], sympy.binomial) and expr.args[0].args[1].is_Integer
        )

    def sum_of_logs(expr: Any) -> Any:
        n, k = expr.args[0].args
        return sympy.Add(*(sympy.log((n - j) ** 2) / 2 for j in range(k))) - sympy.log(sympy.factorial(k))

    terms = (
        chance * likelihood.log_density.subs(likelihood.x, value).replace(is_log_binomial, sum_of_logs)
        for value, chance in truth.chances.items()
    )
    return -sympy.expand_mul(sympy.Add(*terms))


def risk_formula(form: Separated, means: list[Any]) -> Any:
    """With like terms gathered, so that those which cancel at the edge of the parameter space are gone."""
    parts = [-mean * part for mean, natural in zip(means, form.natural) for part in sympy.Add.make_args(natural)]
    return sympy.Add(form.normaliser, *parts)
