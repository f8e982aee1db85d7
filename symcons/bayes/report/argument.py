"""The argument behind a verdict as a derivation, whose inequalities get certificates."""

import math
from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import Num, Relation, Term, Var
from symcons.bayes.base import Analysis, Answer
from symcons.bayes.exponential_tests import ExponentialTest, decimal, rounded_down
from symcons.bayes.projection.points import Point
from symcons.bayes.projection.support import Piece, restricted
from symcons.bayes.report.answer import known_rate
from symcons.bayes.report.findings import MAX_PIECES, attempt
from symcons.bayes.scalar import ScalarAnalysis
from symcons.distributions.laws import fresh
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.notation.text import show
from symcons.prover.derivation import Derivation
from symcons.prover.derivation_step import Step

SECONDS = 5  # for each proof


def argument(analysis: Analysis) -> Derivation:
    """Later steps use only those inequalities that were proved; the enclosures stand behind the others."""
    if analysis.verdict == Answer.UNDECIDED:
        raise Undecided(analysis.reason)
    names = {name: fresh(name, analysis.model.symbols) for name in ("K", "W", "n", "rate", "error")}
    title = f"The posterior in {analysis.model.math().text} when the truth is {analysis.truth.math().text}"
    derivation = Derivation("analysis", title, integers=[names["n"]], timeout=SECONDS)
    derivation.let(names["K"], "the Kullback-Leibler divergence from the truth")
    derivation.let(names["W"], "the posterior mass outside the neighbourhood", latex=r"\Pi_n(U^c)")
    bounds = _divergence_bounds(derivation, analysis, names["K"]) if isinstance(analysis, ScalarAnalysis) else []
    if analysis.kl_support and analysis.tests:
        _schwartz(derivation, analysis.tests[0], names, bounds)
    if (rate := known_rate(analysis)) is not None and rate.ball.is_finite():
        gap = derivation.derive(
            names["rate"], rate, "The least divergence outside the neighbourhood, less the least of all."
        )
        derivation.cite(
            "Laplace's principle", why=f"Almost surely, `-log({names['W']})/{names['n']}` tends to `{names['rate']}`.",
            conditions=analysis.rate_condition, uses=[gap, *bounds],
        )  # fmt: skip
    return derivation


def _on(name: str, piece: Piece) -> list[Relation]:
    """Hypotheses that hold inside the piece. An end that is only enclosed is moved outward."""

    def end(point: Point, bound: Fraction) -> Term:
        return Num(bound) if point.exact is None else as_term(point.exact)

    if piece.is_atom:
        return [Relation(Var(name), "==", end(piece.low, piece.low.below))]
    sides = ((">", piece.low, piece.low.below), ("<", piece.high, piece.high.above))
    return [Relation(Var(name), op, end(point, bound)) for op, point, bound in sides if point.finite]


def _divergence_bounds(derivation: Derivation, analysis: ScalarAnalysis, symbol: str) -> list[Step]:
    """The divergence is small near a projection, and large on each piece outside its neighbourhood."""
    formula, least = attempt(lambda: analysis.divergence), attempt(lambda: analysis.least_divergence)
    landscape, around = analysis.landscape, analysis.around
    if not (formula and least and least.ball.is_finite() and analysis.gap.is_finite()):
        return []
    try:
        closed = show(as_term(formula.main))
    except InputError:  # a function that the checker does not have
        return []
    if formula.expr.is_Piecewise and not landscape.likelihood.moves:
        return []
    level = rounded_down(least.ball + analysis.gap / 16, 3 + _cancelled(least.ball, analysis.gap))
    claims = [
        ("<=", level, piece, "Near the projection, on a set with prior mass.")
        for piece in around.sublevel(ball(level) - least.ball)
    ]
    for piece in restricted(around.far, *landscape.feasible)[:MAX_PIECES]:
        if (excess := landscape.excess([piece])).is_finite():
            claims.append(
                (
                    ">=",
                    rounded_down(least.ball + excess * 0.9999, 4 + _cancelled(least.ball, excess)),
                    piece,
                    "Outside the neighbourhood.",
                )
            )
    steps = [
        derivation.claim(
            f"{closed} {op} {decimal(bound).text}",
            f"{why} The left side is `{symbol}`.",
            given=_on(analysis.name, piece),
        )
        for op, bound, piece, why in claims
    ]
    return [step for step in steps if step.status == "proved"]


def _cancelled(base: arb, addition: arb) -> int:
    """How many leading digits of a sum are the base's."""
    return max(math.ceil(math.log10(1 + float(base / addition))), 0)


def _schwartz(derivation: Derivation, test: ExponentialTest, names: dict[str, str], bounds: list[Step]) -> None:
    n, mass, error, c = names["n"], names["W"], names["error"], decimal(test.c).text
    derivation.let(error, f"either error of the {test.name} test", latex="e_n")
    rule = "".join(part if isinstance(part, str) else part.text for part in test.rule)
    errors = derivation.cite(
        test.inequality,
        f"{error} <= {show(test.C)}*exp(-{c}*{n})",
        why=f"Reject when {rule}.",
        conditions="the observations are independent",
    )
    split = derivation.cite(
        "Schwartz's argument", f"{mass} <= exp(-{c}*{n}/2) + exp(-3*{c}*{n}/8)", why=f"Almost surely, for all large `{n}`:",
        conditions=["Kullback-Leibler support", "tests with exponentially small errors"], uses=[errors, *bounds[:1]],
    )  # fmt: skip
    start = math.ceil(Fraction("3.8497") / test.c)
    derivation.claim(f"{mass} <= exp(-{c}*{n}/4)", "The two terms fit under one.", uses=split, given=f"{n} >= {start}")
