"""The steps of a manuscript, and what was found about each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symcons.notation.typesetting import Math
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Inline, Items, Paragraph
from symcons.results.rendering import printable

UNDECIDED = (Status.UNKNOWN, Status.UNREAD)
NOTEWORTHY = (Status.REFUTED, Status.CONDITIONAL, *UNDECIDED)
SHOWN_WIDTH = 160
GITHUB_LEVELS = {
    Status.REFUTED: "error",
    Status.CONDITIONAL: "notice",
    Status.UNKNOWN: "warning",
    Status.UNREAD: "warning",
}


@dataclass(frozen=True, repr=False)
class Step(Result):
    """One displayed relation, located at its sign.

    `source` is its line of the file, and `reading` how it was read. `conditions` are the hypotheses that it needs and
    the text omits. A refuted step has a `witness`, and the `values` of its two sides there. `suggestion` is a
    directive that may settle it, and `certificate` is what `proofs_check` replayed, if anything.
    """

    file: str
    line: int
    column: int
    source: str
    reading: Math | None
    status: Status
    reason: str = ""
    conditions: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    values: tuple[str, str] | None = None
    suggestion: str = ""
    certificate: Mapping[str, Any] | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    @property
    def message(self) -> str:
        """The finding in one line."""
        point = ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items())
        values = "the left side is {} and the right is {}".format(*self.values) if self.values else ""
        sentences = [
            f"at {point}, {values}" if point else values,
            f"holds if {', '.join(self.conditions)}" if self.conditions else "",
            self.reason,
        ]
        return "; ".join(filter(None, sentences))

    def headline(self) -> str:
        advice = f" (try: {self.suggestion})" if self.suggestion else ""
        return printable(f"{self.place}: {self.status}{': ' * bool(self.message)}{self.message}{advice}")

    def __repr__(self) -> str:
        start = max(self.column - SHOWN_WIDTH // 2, 0) if len(self.source) > SHOWN_WIDTH else 0
        before, after = self.source[start : self.column - 1], self.source[self.column - 1 : start + SHOWN_WIDTH]
        before, after = (printable(part.replace("\t", " ")) for part in (before, after))
        lines = [f"{before}{after}".rstrip(), " " * len(before) + "^"]
        lines += [printable(f"read as: {self.reading.text}")] if self.reading else []
        return "\n    ".join([self.headline(), *lines])

    def blocks(self) -> list[Block]:
        reading: list[Inline] = [self.reading, ". "] if self.reading else []
        return [Paragraph(f"{self.place}: ", *reading, self.message, lead=f"{self.status.title()}.")]

    def annotation(self, strict: bool = False) -> str:
        """A workflow command, which GitHub Actions shows beside the line."""
        level = "error" if strict and self.status in UNDECIDED else GITHUB_LEVELS[self.status]
        text = _escaped(self.message + (f"\nread as: {self.reading.text}" if self.reading else ""))
        file = _escaped(self.file).replace(":", "%3A").replace(",", "%2C")
        return f"::{level} file={file},line={self.line},col={self.column},title=symcons {self.status}::{text}"

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "status": self.status.value,
            "source": self.source,
            "reading": self.reading.text if self.reading else None,
            "reason": self.reason,
            "conditions": list(self.conditions),
            "witness": self.witness,
            "values": self.values and list(self.values),
            "suggestion": self.suggestion,
        }


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


@dataclass(frozen=True, repr=False)
class Report(Result):
    """The `steps` of the `files` that were checked, in order."""

    steps: Sequence[Step]
    files: Sequence[str]

    @property
    def counts(self) -> dict[Status, int]:
        """How many steps have each status that occurs."""
        counts = Counter(step.status for step in self.steps)
        return {status: counts[status] for status in Status if counts[status]}

    @property
    def undecided(self) -> int:
        """How many steps are `unknown` or `unread`."""
        return sum(step.status in UNDECIDED for step in self.steps)

    def summary(self) -> str:
        total = f"{_counted(len(self.steps), 'step')} in {_counted(len(self.files), 'file')}"
        if not self.steps:
            return f"{total}: no displayed relation was found."
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"{total}: {counts}. Not decided: {self.undecided} ({self.undecided / len(self.steps):.0%})."

    def text(self, shown: Sequence[Status] = NOTEWORTHY, in_full: Sequence[Status] = (Status.REFUTED,)) -> str:
        """The linter's report: a line for each step whose status is `shown`, with its source if that is `in_full`."""
        lines = [
            repr(step) if step.status in in_full else step.headline() for step in self.steps if step.status in shown
        ]
        return "\n".join([*lines, self.summary()])

    def __repr__(self) -> str:
        return self.text()

    def blocks(self) -> list[Block]:
        listed: list[Block] = [Items([step.blocks() for step in self.steps])] if self.steps else []
        return [*listed, Paragraph(self.summary())]

    def to_json(self) -> dict[str, Any]:
        return {
            "steps": [step.to_json() for step in self.steps],
            "files": list(self.files),
            "counts": {status.value: count for status, count in self.counts.items()},
            "undecided": self.undecided,
        }


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
