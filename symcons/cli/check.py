"""`symcons check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from symcons.cli.output import StandaloneOption, emit, progress_bar


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    LATEX = "latex"
    GITHUB = "github"


def check(
    paths: Annotated[list[Path], typer.Argument(help="LaTeX or Markdown files, or folders.", readable=False)],
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if a step is unknown or unread.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every step, and how it was read.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show refuted steps only.")] = False,
    timeout: Annotated[float, typer.Option(help="The most seconds to spend on one step.")] = 10,
    form: Annotated[
        ReportFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = ReportFormat.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Verify the displayed derivations of a manuscript."""
    from symcons.documents import checking
    from symcons.documents.report import NOTEWORTHY
    from symcons.results.base import Status

    with progress_bar("Checking") as progress:
        report = checking.check(paths, timeout, progress)
    shown = [Status.REFUTED] if quiet else NOTEWORTHY
    if form == ReportFormat.GITHUB:
        print(*(step.annotation(strict) for step in report.steps if step.status in shown), report.summary(), sep="\n")
    elif form == ReportFormat.TEXT and not standalone:
        print(report.text(list(Status), list(Status)) if verbose else report.text(shown))
    else:
        emit(report, form, standalone)
    raise typer.Exit(1 if Status.REFUTED in report.counts else 3 if strict and report.undecided else 0)
