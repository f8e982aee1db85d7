"""The argument behind a verdict as a derivation, whose inequalities get certificates."""

import math
from fractions import Fraction
from typing import Any

from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import Num, Relation, Term, Var
from symcons.bayes.attempts import attempt
from symcons.bayes.base import Analysis
from symcons.bayes.exponential_tests import ExponentialTest, decimal, rounded_down
from symcons.bayes.projection.points import Point, is_writable
from symcons.bayes.projection.rewriting import factored
from symcons.bayes.projection.risk import ClosedRisk
from symcons.bayes.projection.support import Piece, restricted
from symcons.bayes.report.evidence import MAX_PIECES
from symcons.bayes.scalar import ScalarAnalysis
from symcons.distributions.laws import fresh
from symcons.errors import Undecided
from symcons.notation.reading import as_term
from symcons.notation.text import show
from symcons.prover.derivation import Derivation
from symcons.prover.derivation_step import Step
from symcons.results.base import Status

SECONDS = 5  # for each proof
THRESHOLD = Fraction("3.8497")  # of c*n in the last step of Theorem 2, rounded up


def argument(analysis: Analysis) -> Derivation:
    """Later steps use only those inequalities that were proved; enclosures stand behind the others."""
    if not analysis.concentrates:
        raise Undecided(analysis.reason)
    mass, n, rate_name, error = (fresh(name, analysis.model.symbols) for name in ("W", "n", "rate", "error"))
    title = f"The posterior in {analysis.model.math().text} when the truth is {analysis.truth.math().text}"
    derivation = Derivation("analysis", title, integers=[n], timeout=SECONDS)
    derivation.let(mass, "the posterior mass outside the neighbourhood", latex=r"\Pi_n(U^c)")
    steps = []
    if isinstance(analysis, ScalarAnalysis):
        steps = _divergence_bounds(derivation, analysis) + _concavity(derivation, analysis)
    proved = [step for step in steps if step.status == Status.PROVED]
    if analysis.kl_support and analysis.tests:
        _schwartz(derivation, analysis.tests[0], mass, n, error, proved[:1])
    if (rate := analysis.known_rate) and rate.ball.is_finite():
        gap = derivation.derive(
            rate_name, rate, "The least divergence outside the neighbourhood, less the least of all."
        )
        limit = f"Almost surely, `-log({mass})/{n}` tends to `{rate_name}`."
        derivation.cite("Laplace's principle", why=limit, conditions=analysis.rate_condition, uses=[gap, *proved])
    elif rate:
        condition = "each observation has a positive chance to be one that no parameter outside can give"
        derivation.cite(
            "the Borel-Cantelli lemma", f"{mass} == 0", why=f"Almost surely, for all large `{n}`:", conditions=condition
        )
    return derivation


def _text(expr: Any) -> str | None:
    """None for a formula with a function that the checker does not have."""
    return show(as_term(expr)) if is_writable(expr) else None


def _on(name: str, piece: Piece) -> list[Relation]:
    """Hypotheses that hold inside the piece. An end that is only enclosed is moved outward."""

    def end(point: Point, bound: Fraction) -> Term:
        return Num(bound) if point.exact is None else as_term(point.exact)

    if piece.is_atom:
        return [Relation(Var(name), "==", end(piece.low, piece.low.below))]
    sides = ((">", piece.low, piece.low.below), ("<", piece.high, piece.high.above))
    return [Relation(Var(name), op, end(point, bound)) for op, point, bound in sides if point.finite]


def _closed_form(analysis: ScalarAnalysis) -> tuple[str, arb, str] | None:
    """A formula that is the divergence up to a constant, its least value, and what to call it."""
    landscape = analysis.landscape
    formula, least = attempt(lambda: analysis.divergence), attempt(lambda: analysis.least_divergence)
    usable = formula and (landscape.likelihood.moves or not formula.expr.is_Piecewise)
    if formula and usable and least and least.ball.is_finite() and (text := _text(formula.main)):
        return text, least.ball, "The divergence"
    risk = landscape.risk
    if isinstance(risk, ClosedRisk) and not risk.constants and (text := _text(risk.expr)):
        return text, landscape.minima[0].value.ball, "The divergence, less a constant,"
    return None


def _divergence_bounds(derivation: Derivation, analysis: ScalarAnalysis) -> list[Step]:
    """The divergence is small near a projection, and large on each piece outside its neighbourhood."""
    if not (analysis.gap.is_finite() and (found := _closed_form(analysis))):
        return []
    (formula, least, subject), landscape = found, analysis.landscape

    def claim(op: str, bound: Fraction, piece: Piece, where: str) -> Step:
        return derivation.claim(
            f"{formula} {op} {decimal(bound).text}", f"{subject} {where}", given=_on(analysis.name, piece)
        )

    level = _short(least, analysis.gap / 16)
    near = analysis.around.sublevel(ball(level) - least)
    steps = [claim("<=", level, piece, "is small on a set with prior mass.") for piece in near]
    for piece in restricted(analysis.around.far, *landscape.feasible)[:MAX_PIECES]:
        if (excess := landscape.excess([piece])).is_finite():
            steps.append(claim(">=", _short(least, excess * 0.9999), piece, "is large outside the neighbourhood."))
    return steps


def _short(base: arb, addition: arb) -> Fraction:
    """Their sum, rounded down, with four digits of the addition."""
    return rounded_down(base + addition, min(4 + math.ceil(math.log10(1 + float(abs(base) / addition))), 12))


def _concavity(derivation: Derivation, analysis: ScalarAnalysis) -> list[Step]:
    likelihood = analysis.landscape.likelihood
    if (
        likelihood.separated
        or not (found := likelihood.concavity)
        or not (curvature := _text(factored(found.curvature)))
    ):
        return []
    why = f"The log-density is concave in `{found.scale}`."
    return [derivation.claim(f"{curvature} <= 0", why, given=likelihood.domain)]


def _schwartz(
    derivation: Derivation, test: ExponentialTest, mass: str, n: str, error: str, support: list[Step]
) -> None:
    c = decimal(test.c).text
    derivation.let(error, f"either error of the {test.name} test", latex="e_n")
    errors = derivation.cite(
        test.inequality,
        f"{error} <= {show(test.C)}*exp(-{c}*{n})",
        why=f"Reject when {test.rule_text}.",
        conditions="the observations are independent",
    )
    split = derivation.cite(
        "Schwartz's argument",
        f"{mass} <= exp(-{c}*{n}/2) + exp(-3*{c}*{n}/8)",
        why=f"Almost surely, for all large `{n}`:",
        conditions=["Kullback-Leibler support", "tests with exponentially small errors"],
        uses=[errors, *support],
    )
    start = f"{n} >= {math.ceil(THRESHOLD / test.c)}"
    derivation.claim(f"{mass} <= exp(-{c}*{n}/4)", "The two terms fit under one.", uses=split, given=start)
