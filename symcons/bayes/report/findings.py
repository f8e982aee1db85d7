"""The whole report: the answer first, and then the evidence for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from symcons.bayes.attempts import attempt, in_balls
from symcons.bayes.base import Analysis
from symcons.bayes.data.path import Path, masses_json
from symcons.bayes.exponential_tests import decimal
from symcons.bayes.report.answer import answer
from symcons.bayes.report.evidence import Evidence
from symcons.bayes.sample_size.result import SampleSize, number
from symcons.errors import Undecided
from symcons.notation.typesetting import math
from symcons.results.base import Result
from symcons.results.blocks import Block, Heading, Paragraph


@dataclass(frozen=True, repr=False)
class Findings(Result):
    """An analysis, with any sample sizes and real data that were asked for beside it."""

    analysis: Analysis
    sizes: Sequence[SampleSize | Undecided] = ()
    path: Path | None = None

    @in_balls
    def blocks(self) -> list[Block]:
        sections: dict[str, Callable[[], list[Block]]] = {"Sample size": self._sample_sizes}
        if self.path:
            sections["Your data"] = self.path.blocks
        if self.analysis.concentrates:
            evidence = Evidence(self.analysis)
            sections |= {
                "Divergence": evidence.divergence,
                "Prior support": evidence.support,
                "Tests": evidence.tests,
                "Tail mass as n grows": list if self.path else evidence.tail_masses,
                "Credible intervals": evidence.coverage,
                "Statement": self.analysis.proposition.blocks,
            }
        blocks = answer(self.analysis)
        for title, write in sections.items():
            blocks += [Heading(title), *written] if (written := attempt(write)) else []
        return blocks

    def _sample_sizes(self) -> list[Block]:
        """One that holds at all n at once needs no repeating for each n."""
        at_once = {s.n for s in self.sizes if isinstance(s, SampleSize) and s.goal.simultaneous}
        each = (
            s.blocks() if isinstance(s, SampleSize) else [Paragraph(f"{s}.", lead="Undecided:")]
            for s in self.sizes
            if not isinstance(s, SampleSize) or s.exact or s.goal.simultaneous or s.n not in at_once
        )
        return [block for blocks in each for block in blocks]

    @in_balls
    def to_json(self) -> dict[str, Any]:
        """A part that could not be established is null."""
        analysis = self.analysis
        found: dict[str, Any] = {"verdict": str(analysis.verdict), "reason": analysis.reason}
        found |= {role: getattr(analysis, role).math().text for role in ("model", "prior", "truth")}
        found["eps"] = {name: number(radius).text for name, radius in analysis.eps.items()}
        found |= {key: attempt(part) if analysis.concentrates else None for key, part in self._parts().items()}
        if self.sizes:
            found["sample_sizes"] = [
                size.to_json() if isinstance(size, SampleSize) else {"n": None, "reason": str(size)}
                for size in self.sizes
            ]
        return found | ({"data": self.path.to_json()} if self.path else {})

    def _parts(self) -> dict[str, Callable[[], Any]]:
        analysis, evidence = self.analysis, Evidence(self.analysis)
        parts: dict[str, Callable[[], Any]] = {
            "projections": lambda: list(map(_by_name_json, analysis.projections)),
            "ties_are_exact": lambda: analysis.ties_are_exact,
            "rate": lambda: analysis.rate.to_json(),
            "divergence": lambda: math(analysis.divergence.expr).text,
            "coverage": lambda: {"level": "0.95"} | _by_name_json(analysis.coverage()),
            "kl_support": lambda: analysis.kl_support,
            "prior_mass": lambda: (
                {"level": decimal(evidence.level).text} | analysis.prior_mass(evidence.level).to_json()
            ),
            "tests": lambda: [test.to_json() | {"theorem_rate": decimal(test.c / 4).text} for test in analysis.tests],
        }
        if scalar := evidence.scalar:
            parts |= {
                "least_divergence": lambda: scalar.least_divergence.to_json(),
                "pieces": lambda: [{"piece": p.math().text, "rate": rate.to_json()} for p, rate in scalar.piece_rates],
                "tail_masses": lambda: (
                    evidence.masses and {"data": evidence.masses[0], "masses": masses_json(evidence.masses[1])}
                ),
            }
        return parts


def _by_name_json(found: Any) -> Any:
    return {name: value.to_json() for name, value in found.items()} if isinstance(found, dict) else found.to_json()
