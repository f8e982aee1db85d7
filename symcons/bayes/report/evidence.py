"""The sections of a report between the answer and the proposition."""

from fractions import Fraction
from functools import cached_property

from proofs_check.terms import Var
from symcons.bayes.attempts import attempt
from symcons.bayes.base import Analysis, Answer, enclosed
from symcons.bayes.data.path import TABLE_SECONDS, mass_table, typical_masses
from symcons.bayes.exponential_tests import decimal, rounded_down
from symcons.bayes.projection.support import inside, union_math
from symcons.bayes.report.phrases import DIGITS, joined, place_math, prose, symbol
from symcons.bayes.scalar import ScalarAnalysis
from symcons.calculus.divergences import kl
from symcons.notation.typesetting import Math, math
from symcons.results.base import Status
from symcons.results.blocks import Block, Display, Inline, Paragraph, Row, Table
from symcons.results.enclosure import Enclosure

MAX_PIECES = 12
SIMULATED_SIZES = (10, 30, 100)
THEOREM_RATE = Math("Theorem 2's rate, c/4", r"\text{Theorem 2's rate, } c/4")


class Evidence:
    """Each method gives the blocks of one section, or raises `Undecided` if it has nothing to show."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.scalar = analysis if isinstance(analysis, ScalarAnalysis) else None
        rate = analysis.known_rate
        self.rate = rate if rate and rate.ball.is_finite() else None

    @cached_property
    def least(self) -> Enclosure | None:
        """The least divergence, if it is known and finite."""
        least = attempt(lambda: self.scalar.least_divergence if self.scalar else None)
        return least if least and least.ball.is_finite() else None

    @property
    def level(self) -> Fraction:
        """A level of the divergence that is small on the scale of the rate."""
        return rounded_down(self.rate.ball / 16, 1) if self.rate else Fraction(1, 100)

    def divergence(self) -> list[Block]:
        analysis = self.analysis
        blocks: list[Block]
        laws: list[Inline] = ["the truth ", analysis.truth.math(), " to the model ", analysis.model.math()]
        if general := attempt(self._within_family):
            blocks = general
        elif formula := attempt(lambda: analysis.divergence):
            names = [part for name in sorted(analysis.model.symbols) for part in (", ", symbol(name))][1:]
            where: list[Inline] = [" where ", math(formula.expr.args[0].cond)] if formula.expr.is_Piecewise else []
            row = Row(joined("K(", *names, ")"), "==", math(formula.main))
            blocks = [Paragraph("From ", *laws, *where, ":"), Display([row])]
        else:
            blocks = [Paragraph(*prose("No closed form was found for the divergence `K` from ", *laws, "."))]
        if self.rate and self.least:
            outside = enclosed(self.least.ball + self.rate.ball).math(DIGITS)
            values: list[Inline] = [
                self.least.math(DIGITS),
                " on the prior's support, and ",
                outside,
                " outside the neighbourhood",
            ]
            blocks.append(Paragraph("Its least value is ", *values, ". The difference is the rate."))
        return blocks

    def _within_family(self) -> list[Block]:
        """The textbook's formula, with a symbol for the true parameter."""
        scalar = self.scalar
        if not scalar or len(true := scalar.landscape.true_parameters) != 1:
            return []
        name, other, span = scalar.name, scalar.name + "0", scalar.landscape.likelihood.span
        if span.is_atom or not span.low < true[0] < span.high or not name.isalpha():
            return []
        formula = kl(scalar.model.at({name: Var(other)}), scalar.model, given=inside(name, span) + inside(other, span))
        row = Row(joined("K(", symbol(other), ", ", symbol(name), ")"), "==", math(formula.expr))
        opening = Paragraph(
            "In the model ", scalar.model.math(), ", the truth is at ", place_math({other: true[0]}), ":"
        )
        return [] if formula.expr.is_Piecewise else [opening, Display([row])]

    def support(self) -> list[Block]:
        analysis = self.analysis
        words: list[Inline] = []
        if self.scalar:
            words += ["The support is ", union_math(self.scalar.landscape.support), ". "]
        if analysis.kl_support:
            words += ["The truth is in the prior's Kullback-Leibler support."]
            if mass := attempt(lambda: analysis.prior_mass(self.level)):
                # Lowered, so that rounding cannot raise it above the bound.
                small, least = joined("K < ", decimal(self.level)), Enclosure(mass.ball.lower() * 0.995).math(3)
                words += [" For instance, the set where ", small, " has prior mass at least ", least, "."]
        elif True in analysis.fits:
            words += prose(
                "The parameters with a finite `K` have no prior mass, so Kullback-Leibler support fails. That "
                "condition is only sufficient: here the extreme observations rule out every other parameter in the end."
            )
        elif None not in analysis.fits:
            words += ["The truth is not in the prior's Kullback-Leibler support, so Schwartz's theorem does not apply."]
        return [Paragraph(*words), *(attempt(self._pieces) or [])]

    def _pieces(self) -> list[Block]:
        if not self.scalar or not 1 < len(self.scalar.landscape.support) <= MAX_PIECES:
            return []
        rates = self.scalar.piece_rates
        columns: dict[str, list[Inline]] = {"piece": [piece.math() for piece, _ in rates]}
        if self.least:
            columns["least divergence"] = [enclosed(self.least.ball + rate.ball).math(DIGITS) for _, rate in rates]
        columns["rate at which its mass decays"] = [rate.math(DIGITS) for _, rate in rates]
        return [Table(list(columns), list(zip(*columns.values())))]

    def tests(self) -> list[Block]:
        if not (tests := self.analysis.tests):
            return []
        rows = [
            (t.name + " (assumed)" * (t.status == Status.ASSUMED), math(t.C), decimal(t.c), decimal(t.c / 4))
            for t in tests
        ]
        header: list[Inline] = ["test", math("C"), math("c"), THEOREM_RATE]
        beside = [self.rate.math(DIGITS)] if self.rate else []
        return [*tests[0].blocks(), Table(header + ["true rate"] * len(beside), [[*row, *beside] for row in rows])]

    @cached_property
    def masses(self) -> tuple[str, dict[int, Enclosure]] | None:
        """The data that they are for, and the masses outside by n."""
        if (scalar := self.scalar) is None or not scalar.around.far:
            return None
        if scalar.around.family:
            typical = attempt(lambda: typical_masses(scalar))
            return ("when the sample's total is at its expected value", typical) if typical else None
        simulated = attempt(lambda: scalar.along(SIMULATED_SIZES[-1]).masses_at(SIMULATED_SIZES, TABLE_SECONDS))
        return ("along a sample simulated with seed 0", simulated) if simulated else None

    def tail_masses(self) -> list[Block]:
        if not self.masses:
            return []
        data, masses = self.masses
        return [Paragraph(f"The certified mass outside the neighbourhood, {data}:"), mass_table(masses)]

    def coverage(self) -> list[Block]:
        if self.analysis.verdict != Answer.ELSEWHERE:
            return []
        found = self.analysis.coverage()
        chances: list[Inline] = [found.math(5)] if self.scalar else []
        for name, chance in () if self.scalar else found.items():
            chances += [" and " * bool(chances), chance.math(5), " for ", symbol(name)]
        return [
            Paragraph("In the limit, a 95% credible interval holds the projection with probability ", *chances, ".")
        ]
