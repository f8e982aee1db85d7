"""The whole report: the answer first, and then the evidence for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from symcons.bayes.base import Analysis, Answer, enclosed, in_balls
from symcons.bayes.data.path import Path, mass_table, masses_json, typical_masses
from symcons.bayes.exponential_tests import decimal, rounded_down
from symcons.bayes.projection.support import union_math
from symcons.bayes.report.answer import DIGITS, answer, known_rate, proposition, prose
from symcons.bayes.report.phrases import joined, symbol
from symcons.bayes.sample_size.result import SampleSize, number
from symcons.bayes.scalar import ScalarAnalysis
from symcons.errors import Undecided
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result
from symcons.results.blocks import Block, Display, Heading, Inline, Paragraph, Row, Table
from symcons.results.enclosure import Enclosure

T = TypeVar("T")
MAX_PIECES = 12
SHORT_SAMPLE = 100


def attempt(compute: Callable[[], T]) -> T | None:
    """A part that cannot be established is left out of the report."""
    try:
        return compute()
    except Undecided:
        return None


@dataclass(frozen=True, repr=False)
class Findings(Result):
    """An analysis, with any sample sizes and real data that were asked for beside it."""

    analysis: Analysis
    sizes: Sequence[SampleSize] = ()
    path: Path | None = None

    @property
    def scalar(self) -> ScalarAnalysis | None:
        return self.analysis if isinstance(self.analysis, ScalarAnalysis) and self.is_located else None

    @cached_property
    def is_located(self) -> bool:
        return attempt(lambda: self.analysis.places) is not None

    @in_balls
    def blocks(self) -> list[Block]:
        sections = {
            "Sample size": self._sample_sizes, "Your data": lambda: self.path.blocks() if self.path else [],
            "Divergence": self._divergence, "Prior support": self._support, "Tests": self._tests,
            "Tail mass as n grows": self._tail_masses, "Credible intervals": self._coverage,
            "Statement": lambda: proposition(self.analysis),
        }  # fmt: skip
        written = ((title, attempt(write) if self.is_located else None) for title, write in sections.items())
        return answer(self.analysis) + [
            block for title, blocks in written if blocks for block in (Heading(title), *blocks)
        ]

    def _sample_sizes(self) -> list[Block]:
        return [block for size in self.sizes for block in size.blocks()]

    def _divergence(self) -> list[Block]:
        analysis, blocks = self.analysis, list[Block]()
        if formula := attempt(lambda: analysis.divergence):
            names = [part for name in sorted(analysis.model.symbols) for part in (", ", symbol(name))][1:]
            blocks += [
                Paragraph("From the truth ", analysis.truth.math(), " to the model ", analysis.model.math(), ":")
            ]
            blocks += [Display([Row(joined("K(", *names, ")"), "==", math(formula.main))])]
            if formula.expr.is_Piecewise:
                blocks += [Paragraph("where ", math(formula.expr.args[0].cond), ".")]
        else:
            blocks += [
                Paragraph(
                    *prose(
                        "The divergence `K` from the truth has no closed form that was found, so it is enclosed numerically."
                    )
                )
            ]
        if self.scalar and (rate := known_rate(analysis)) and rate.ball.is_finite() and (least := self._least):
            outside = enclosed(least.ball + rate.ball).math(DIGITS)
            blocks += [
                Paragraph(
                    "Its least value is ",
                    least.math(DIGITS),
                    " on the prior's support, and ",
                    outside,
                    " outside the neighbourhood. The difference is the rate.",
                )
            ]
        return blocks

    @cached_property
    def _least(self) -> Enclosure | None:
        least = attempt(lambda: self.scalar and self.scalar.least_divergence)
        return least if least and least.ball.is_finite() else None

    @cached_property
    def _level(self) -> Fraction:
        """A level of the divergence that is small on the scale of the rate."""
        gap = self.analysis.gap
        return rounded_down(gap / 16, 1) if gap.is_finite() and gap > 0 else Fraction(1, 100)

    def _support(self) -> list[Block]:
        analysis, scalar = self.analysis, self.scalar
        words: list[Inline] = ["The support is ", union_math(scalar.landscape.support), ". "] if scalar else []
        if analysis.kl_support:
            words += ["The truth is in the prior's Kullback-Leibler support."]
            if mass := attempt(lambda: analysis.prior_mass(self._level)):
                level, least = decimal(self._level), decimal(rounded_down(mass.ball, 3))
                words += [
                    " For instance, the set where ",
                    joined("K < ", level),
                    " has prior mass at least ",
                    least,
                    ".",
                ]
        elif True in analysis.fits:
            words += prose(
                "The parameters with a finite `K` have no prior mass, so Kullback-Leibler support fails. That condition is only sufficient: here the observations close in on the truth, and rule out every other parameter."
            )
        elif None not in analysis.fits:
            words += ["The truth is not in the prior's Kullback-Leibler support, so Schwartz's theorem does not apply."]
        return [Paragraph(*words), *self._piece_table()] if words else []

    def _piece_table(self) -> list[Block]:
        scalar = self.scalar
        if (
            not scalar
            or not 1 < len(scalar.landscape.support) <= MAX_PIECES
            or not (rates := attempt(lambda: scalar.piece_rates))
        ):
            return []
        least = self._least
        rows = [
            (
                piece.math(),
                *[enclosed(least.ball + rate.ball).math(DIGITS) for least in [least] if least],
                rate.math(DIGITS),
            )
            for piece, rate in rates
        ]
        return [Table(["piece", *["least divergence"] * bool(least), "rate at which its mass decays"], rows)]

    def _tests(self) -> list[Block]:
        analysis = self.analysis
        if not (tests := analysis.tests):
            return []
        rows = [
            (test.name + " (assumed)" * (test.status == "assumed"), math(test.C), decimal(test.c), decimal(test.c / 4))
            for test in tests
        ]
        blocks = [
            *tests[0].blocks(),
            Table(["test", math("C"), math("c"), Math("Theorem 2's rate c/4", r"\text{Theorem 2's rate } c/4")], rows),
        ]
        if (rate := known_rate(analysis)) and rate.ball.is_finite():
            blocks.append(Paragraph("The true rate is ", rate.math(DIGITS), "."))
        return blocks

    @cached_property
    def _masses(self) -> tuple[str, dict[int, Enclosure]] | None:
        if (scalar := self.scalar) is None or self.path or not scalar.around.far:
            return None
        if typical := attempt(lambda: typical_masses(scalar)):
            return "when the sample's total is at its expected value", typical
        return attempt(
            lambda: (
                "along a sample simulated with seed 0",
                scalar.along(SHORT_SAMPLE).masses_at([10, 30, SHORT_SAMPLE]),
            )
        )

    def _tail_masses(self) -> list[Block]:
        if not self._masses:
            return []
        return [
            Paragraph(f"The certified mass outside the neighbourhood, {self._masses[0]}:"),
            mass_table(self._masses[1]),
        ]

    def _coverage(self) -> list[Block]:
        if not self.scalar or self.analysis.verdict != Answer.ELSEWHERE:
            return []
        return [
            Paragraph(
                "In the limit, a 95% credible interval holds the projection with probability ",
                self.scalar.coverage().math(5),
                ".",
            )
        ]

    @in_balls
    def to_json(self) -> dict[str, Any]:
        analysis = self.analysis
        found: dict[str, Any] = {
            "verdict": str(analysis.verdict), "reason": analysis.reason, "model": analysis.model.math().text,
            "prior": analysis.prior.math().text, "truth": analysis.truth.math().text,
            "eps": {name: number(radius).text for name, radius in analysis.eps.items()},
        }  # fmt: skip
        for key, part in self._json_parts().items():
            found[key] = attempt(part) if self.is_located else None
        found |= {"sample_sizes": [size.to_json() for size in self.sizes]} if self.sizes else {}
        return found | ({"data": self.path.to_json()} if self.path else {})

    def _json_parts(self) -> dict[str, Callable[[], Any]]:
        analysis, scalar = self.analysis, self.scalar

        def place(found: Any) -> Any:
            return (
                {name: value.to_json() for name, value in found.items()} if isinstance(found, dict) else found.to_json()
            )

        parts: dict[str, Callable[[], Any]] = {
            "projections": lambda: list(map(place, analysis.projections)),
            "ties_are_exact": lambda: analysis.ties_are_exact,
            "rate": lambda: analysis.rate.to_json(),
            "divergence": lambda: math(analysis.divergence.expr).text,
            "kl_support": lambda: analysis.kl_support,
            "prior_mass": lambda: {"level": decimal(self._level).text, **analysis.prior_mass(self._level).to_json()},
            "tests": lambda: [test.to_json() | {"theorem_rate": decimal(test.c / 4).text} for test in analysis.tests],
        }
        if scalar:
            parts |= {
                "least_divergence": lambda: scalar.least_divergence.to_json(),
                "pieces": lambda: [{"piece": p.math().text, "rate": rate.to_json()} for p, rate in scalar.piece_rates],
                "coverage": lambda: {"level": "0.95", **scalar.coverage().to_json()},
                "tail_masses": lambda: (
                    self._masses and {"data": self._masses[0], "masses": masses_json(self._masses[1])}
                ),
            }
        return parts
