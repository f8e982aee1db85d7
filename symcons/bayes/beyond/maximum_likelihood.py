"""The maximum-likelihood estimate behind a posterior, and the Fisher information there, in balls."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import pairwise
from typing import Any

import sympy
from flint import arb, ctx

from proofs_check.balls import ball, precision
from proofs_check.terms import App, Term, Var, call, substitute, subterms
from symcons.bayes.attempts import BITS
from symcons.bayes.beyond.inputs import about_symbols, average
from symcons.bayes.posterior import Posterior
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.ranges import WHOLE, Bounded, Range
from symcons.bayes.projection.risk import ClosedRisk
from symcons.bayes.projection.search import Objective, minima
from symcons.bayes.projection.support import Piece
from symcons.calculus.exponential_family import exponential_family
from symcons.distributions.laws import Scalar, Typed
from symcons.errors import InputError, Undecided
from symcons.notation.forms import rewritten
from symcons.notation.symbolic import to_sympy
from symcons.numerics.algebra import MINUS_ONE, add, collected, depends, derivative, logabs, mul
from symcons.numerics.arithmetic import value_of
from symcons.numerics.kinks import sign_between, sign_changes
from symcons.numerics.measures import in_x, measure_of
from symcons.numerics.programs import Program, Runner, Within, X
from symcons.numerics.ranges import RANGES
from symcons.numerics.reals import Real, compare, larger, smaller, term_of
from symcons.prover.assumptions import Assumptions

KINKS = ("Abs", "Min", "Max", "floor", "ceiling")


def log_likelihood(posterior: Posterior) -> Term:
    """In x, up to a constant."""
    kernel = posterior.update.likelihood.kernel
    return in_x(add(*(mul(coefficient, statistic) for statistic, coefficient in kernel.items())), posterior.parameter)


def derivatives(term: Term, variable: Var = X) -> list[Term]:
    """A collected term with its first two derivatives, and its third if that is known."""
    terms = [term]
    while len(terms) < 4 and (slope := derivative(terms[-1], variable)) is not None:
        terms.append(slope)
    if len(terms) < 3:
        raise Undecided("the density has a function whose derivatives are not known here")
    return terms


class SampleRisk(Objective):
    """Minus a log-likelihood that no statistic sums up.

    On an unbounded range of the parameter, the sum has any sign that all of its terms share.
    """

    tolerance, max_boxes = ClosedRisk.tolerance, ClosedRisk.max_boxes

    def __init__(self, log_likelihood: Term, model: Scalar, data: Sequence[Fraction], theta: Any) -> None:
        terms = derivatives(mul(MINUS_ONE, log_likelihood))[:3]
        self.sums = [Runner(Program([term]), RANGES) for term in terms]
        self.loss, self.first = terms[:2]
        self.theta, self.x = theta, sympy.Symbol("datum", real=True)
        self.spread = Range(ball(min(data)).lower(), ball(max(data)).upper())
        log_density = rewritten(logabs(collected(model.density)), lambda part: _for_sympy(part, {}))
        loss = -to_sympy(log_density, {min(model.symbols): theta, model.variable: self.x})
        self.each = [Bounded(loss.diff(theta, order)) for order in range(3)]

    def _bounds(self, order: int, where: Range) -> Range:
        if where.finite and (values := self.sums[order](tuple(where))):
            return Range(values[0][0].lower(), values[0][1].upper())
        return WHOLE

    def _sign(self, order: int, piece: Piece) -> int:
        box = {self.theta: piece.range, self.x: self.spread}
        return self._bounds(order, piece.range).sign or self.each[order].over(box).weak_sign

    def value(self, where: Range) -> Range:
        if where.finite and (narrow := where.ball).rel_accuracy_bits() > 60:
            return Range.of(_at(self.loss, narrow))
        return self._bounds(0, where)

    def slope(self, at: Fraction) -> Range:
        return Range.of(_at(self.first, ball(at)))

    def trend(self, piece: Piece) -> int:
        return self._sign(1, piece)

    def is_basin(self, piece: Piece) -> bool:
        return self._sign(2, piece) > 0


class MaximumLikelihood:
    """The one global maximiser of a smooth likelihood, inside the parameter space."""

    def __init__(self, posterior: Posterior) -> None:
        if not isinstance(model := posterior.model, Scalar):
            raise InputError(f"the model must have one formula for its density, and {model.math().text} has not")
        self.posterior, self.model, self.term = posterior, model, log_likelihood(posterior)
        if any(isinstance(part, App) and part.head in KINKS and depends(part, X) for part in subterms(self.term)):
            raise InputError("the model must be smooth in its parameter, and this likelihood has corners")
        with precision(BITS):
            self.point = self._search()

    def _search(self) -> Point:
        pieces = [Piece(Point.of(term_of(low)), Point.of(term_of(high))) for low, high in self._space()]
        theta = sympy.Symbol(X.name, positive=True) if pieces[0].low.ball >= 0 else sympy.Symbol(X.name, real=True)
        risk = self._risk(theta)
        try:
            points = [minimum.point for minimum in minima(risk, pieces)]
        except Undecided:
            raise Undecided("the likelihood's global maximum could not be isolated") from None
        if len(points) > 1:
            raise InputError("the maximum-likelihood estimate must be unique, and this likelihood has tied peaks")
        if not (points and any(piece.low.ball < points[0].ball < piece.high.ball for piece in pieces)):
            raise InputError("the maximum-likelihood estimate must lie inside the parameter space, not at its edge")
        return points[0]

    def _risk(self, theta: Any) -> Objective:
        data = self.posterior.data
        if data and exponential_family(self.model) is None:
            if not self.model.normalised:
                raise Undecided("a typed model must be an exponential family for its likelihood to be maximised")
            return SampleRisk(self.term, self.model, data, theta)
        constants: dict[Any, Range] = {}
        readable = rewritten(self.term, lambda part: _for_sympy(part, constants))
        return ClosedRisk(-to_sympy(readable, {X.name: theta}), theta, constants)

    def _space(self) -> list[tuple[Real, Real]]:
        """A typed model does not say where it is defined, so the prior's range stands for that."""
        if isinstance(self.model, Typed):
            parts = measure_of(self.posterior.prior).parts
            return [(reduce(smaller, (p.low for p in parts)), reduce(larger, (p.high for p in parts)))]
        theta = Var(self.posterior.parameter)
        binding = [link for link in about_symbols(*self.model.constraints) if not Assumptions().imply(link, effort=2)]
        slacks = [collected(right - left if "<" in op else left - right, theta, X) for left, op, right in binding]
        zeros = [sign_changes(slack) for slack in slacks]
        cuts = sorted({cut for found, _ in zeros for cut in found}, key=cmp_to_key(compare))
        pieces = pairwise([-math.inf, *cuts, math.inf])
        allowed = [ends for ends in pieces if all(sign_between(slack, *ends) > 0 for slack in slacks)]
        if not (allowed and all(complete for _, complete in zeros)):
            raise Undecided(f"the parameter space of {self.model.math().text} could not be found")
        return allowed

    def estimate(self) -> arb:
        """At the current precision, by Newton's method on balls."""
        _, slope, curvature, *_ = derivatives(self.term)
        root = self.point.ball
        for _ in range(ctx.prec.bit_length()):
            closer = root.mid() - _at(slope, root.mid()) / _at(curvature, root)
            if not closer.is_finite():
                raise InputError("the likelihood must be curved at its maximum, and it is flat there")
            if not closer.rad() < root.rad() / 2:
                break
            root = closer
        return root

    def information(self, estimate: arb, bits: int) -> arb:
        """The Fisher information of one observation: the variance of the score."""
        model, theta = self.model, Var(self.posterior.parameter)
        x = Var(model.variable)
        _, score, *_ = derivatives(logabs(collected(model.density)), theta)
        score = substitute(score, {theta.name: Within(estimate), x.name: X})
        law = model.at({theta.name: Within(estimate)})
        mean = arb(0) if model.normalised else average(score, law, bits)
        return average(score * score, law, bits) - mean * mean


def _at(term: Term, x: arb) -> arb:
    return value_of(substitute(term, {X.name: Within(x)}))


def _for_sympy(term: Term, constants: dict[Any, Range]) -> Term:
    """A sum over the observations becomes a named constant."""
    match term:
        case App("logabs", (argument,)):
            return call("log", argument**2) / 2
        case App("total", _):
            name = f"c{len(constants)}"
            constants[sympy.Symbol(name)] = Range.of(value_of(term))
            return Var(name)
    return term
