"""The answer in plain words, and as a proposition with its proof."""

from dataclasses import dataclass
from typing import Any

from symcons.bayes.attempts import in_balls
from symcons.bayes.base import Analysis, Answer
from symcons.bayes.exponential_tests import decimal
from symcons.bayes.report.phrases import DIGITS, OUTSIDE_MASS, joined, neighbourhood, places_text, prose
from symcons.bayes.scalar import ScalarAnalysis
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result
from symcons.results.blocks import Block, Display, Inline, Paragraph, Row
from symcons.results.enclosure import Enclosure

DECAY = Math("lim -log(Pi_n(U^c))/n", r"\lim_{n \to \infty} -\frac{1}{n}\log \Pi_n(U^c)")
EVENTUALLY = Math(" for all large n", r"\quad \text{for all large } n")
ROUNDED = Math(" to six digits", r"\quad \text{to six digits}")


def answer(analysis: Analysis) -> list[Block]:
    if not analysis.concentrates:
        return [
            Paragraph(f"Whether the posterior finds the truth is not settled: {analysis.reason}.", lead="Undecided.")
        ]
    places = places_text(analysis.places)
    match analysis.verdict:
        case Answer.CONSISTENT:
            lead, opening = "Consistent.", ["The posterior finds the truth, ", *places, "."]
        case Answer.UNIDENTIFIED:
            lead = "Not identified."
            opening = [
                "The model is the truth at ",
                *places,
                ". The data cannot tell these apart, so the posterior is not consistent in the parameter. "
                "It concentrates on all of them together.",
            ]
        case Answer.UNDECIDED:
            lead = "Undecided."
            opening = [
                "The posterior concentrates at ",
                *places,
                ", where the model is neither shown to be the truth, nor to differ from it.",
            ]
        case _:
            lead = "Concentrates elsewhere."
            nearest = "projection, " if len(analysis.places) == 1 else "projections, "
            opening = [
                *_why_elsewhere(analysis),
                f" The posterior concentrates at the truth's Kullback-Leibler {nearest}",
                *places,
                ".",
            ]
    return [Paragraph(*opening, *_speed(analysis), *_tie(analysis), lead=lead)]


def _why_elsewhere(analysis: Analysis) -> list[Inline]:
    if isinstance(analysis, ScalarAnalysis) and (true := analysis.landscape.true_parameters):
        return [
            "The prior misses the truth: it has no mass near ",
            *places_text([{analysis.name: p} for p in true]),
            ".",
        ]
    return ["The model is not the truth at any parameter in the prior's support."]


def _speed(analysis: Analysis) -> list[Inline]:
    start: list[Inline] = [
        " Almost surely, its mass outside the neighbourhood ",
        *neighbourhood(analysis.places, analysis.eps),
    ]
    if (rate := analysis.known_rate) is None:
        return [*start, " is below ", _decay(decimal(analysis.tests[0].c / 4)), " for all large ", math("n"), "."]
    if not rate.ball.is_finite():
        return [*start, " is zero for all large ", math("n"), "."]
    return [*start, " decays like ", _decay(rate.math(DIGITS)), "."]


def _decay(rate: Math) -> Math:
    return Math(f"exp(-{rate.text}*n)", rf"\exp(-{rate.latex}\,n)")


def _tie(analysis: Analysis) -> list[Inline]:
    if len(analysis.places) == 1 or all(analysis.fits):
        return []
    if analysis.ties_are_exact:
        return [" The projections tie, so the mass need not settle on any one of them."]
    return [" Their divergences agree to 12 digits, but are not shown equal; if one is less, it takes all the mass."]


@dataclass(frozen=True, repr=False)
class Proposition(Result):
    """A statement with its constants and its proof, which can stand alone in a paper."""

    analysis: Analysis

    @in_balls
    def blocks(self) -> list[Block]:
        return _proposition(self.analysis)

    def to_json(self) -> dict[str, Any]:
        return {"text": str(self), "latex": self.latex()}


def _proposition(analysis: Analysis) -> list[Block]:
    rate, test = analysis.known_rate, analysis.tests[0] if analysis.tests and analysis.kl_support else None
    rows = [Row(OUTSIDE_MASS, "<=", joined(_decay(decimal(test.c / 4)), EVENTUALLY))] if test else []
    if rate is not None and rate.ball.is_finite():
        rows.append(Row(DECAY, "==", joined(rate.math(DIGITS), ROUNDED)))
    elif rate is not None:
        rows = [Row(OUTSIDE_MASS, "==", joined("0", EVENTUALLY))]
    statement = Paragraph(
        "Let ", Math("X_1, X_2, ...", r"X_1, X_2, \dots"), " be independent draws from ", analysis.truth.math(),
        ". Let ", Math("Pi_n", r"\Pi_n"), " be the posterior in the model ", analysis.model.math(), " under the prior ",
        analysis.prior.math(), ", and let ", math("U"), " be the set where ",
        *neighbourhood(analysis.places, analysis.eps), ". Then, almost surely,", lead="Proposition.",
    )  # fmt: skip
    steps = [
        *_projection_step(analysis),
        *(_schwartz_step(analysis) if test else []),
        *(_rate_step(analysis, rate) if rate else []),
    ]
    return [statement, Display(rows), Paragraph(*steps, " ", Math("QED", r"\square"), lead="Proof.")]


def _projection_step(analysis: Analysis) -> list[Inline]:
    places = places_text(analysis.places)
    if True in analysis.fits:
        return prose("On the prior's support, the divergence `K` from the truth vanishes only at ", *places, ".")
    meaning = "the divergence `K` from the truth"
    if isinstance(analysis, ScalarAnalysis) and analysis.landscape.risk.is_relative:
        meaning = "`K`, the excess of the divergence over that at a fixed parameter (which alone need be finite),"
    return prose(f"On the prior's support, {meaning} is least at ", *places, ".")


def _schwartz_step(analysis: Analysis) -> list[Inline]:
    test = analysis.tests[0]
    return [
        *prose(" Every set `K < eta` has prior mass, so the truth is in the Kullback-Leibler support."),
        " Reject when ", *test.rule, f". By {test.inequality}, both errors of this test are at most ",
        math("C*exp(-c*n)"), ", with ", *test.constants().parts,
        *prose(". Schwartz's theorem then bounds the mass outside `U` by `exp(-c*n/4)`."),
    ]  # fmt: skip


def _rate_step(analysis: Analysis, rate: Enclosure) -> list[Inline]:
    if not rate.ball.is_finite():
        return prose(
            " Outside `U`, the prior has no mass where `K` is finite. "
            "Some observation therefore rules out all of it, almost surely."
        )
    return prose(
        f" Here {analysis.rate_condition}. By Laplace's principle, the limit is the least `K` outside `U`, "
        "less the least `K` of all. Both are enclosed in ball arithmetic."
    )
