"""`symcons check`."""

import sys
from pathlib import Path

import click

from symcons.cli import options
from symcons.cli.output import emit, progress_bar


@options.command("github")
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--strict", is_flag=True, help="Exit with 3 if a step is unknown or unread.")
@click.option("--verbose", "-v", is_flag=True, help="Show every step, and how it was read.")
@click.option("--quiet", "-q", is_flag=True, help="Show refuted steps only.")
@options.timeout(10, "The most to spend on one step.")
def check(
    paths: tuple[Path, ...], strict: bool, verbose: bool, quiet: bool, timeout: float, form: str, standalone: bool
) -> None:
    """Verify the displayed derivations of a manuscript.

    PATHS are LaTeX or Markdown files, or folders.
    """
    from symcons.documents import checking
    from symcons.documents.report import NOTEWORTHY
    from symcons.results.base import Status

    with progress_bar("Checking") as progress:
        report = checking.check(list(paths), timeout, progress)
    shown = [Status.REFUTED] if quiet else NOTEWORTHY
    if form == "github":
        print(*(step.annotation(strict) for step in report.steps if step.status in shown), report.summary(), sep="\n")
    elif form == "text" and not standalone:
        print(report.text(list(Status), list(Status)) if verbose else report.text(shown))
    else:
        emit(report, form, standalone)
    sys.exit(1 if Status.REFUTED in report.counts else 3 if strict and report.undecided else 0)
