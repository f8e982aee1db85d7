"""The answer to a claim."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Paragraph


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """`status` is `proved`, `refuted` or `unknown`.

    `witness` gives a refutation's counterexample, as exact text for each variable. `certificate` is what
    `proofs_check` replayed, and `lemmas` are the textbook facts that it cites. `reason` says why a claim is unknown.
    """

    status: Status
    certificate: dict[str, Any] | None = None
    witness: dict[str, str] | None = None
    lemmas: tuple[str, ...] = ()
    reason: str = ""
    report: Callable[[], list[Block]] | None = field(default=None, compare=False)  # put off until it is shown

    def __bool__(self) -> NoReturn:
        raise TypeError("a Verdict has no truth value: compare its status, as in `verdict.status == 'proved'`")

    def blocks(self) -> list[Block]:
        return self.report() if self.report else [Paragraph(self.reason, lead=f"{self.status.title()}.")]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status.value,
            "reason": self.reason,
            "witness": self.witness,
            "lemmas": list(self.lemmas),
            "certificate": self.certificate,
        }
