"""`symcons prove`."""

import sys
from pathlib import Path

import click

from symcons.cli import options
from symcons.cli.output import emit, write_json

EXIT_STATUS = {"proved": 0, "refuted": 1, "unknown": 3}


@options.command()
@click.argument("claim")
@options.given
@options.integer
@options.file("--certificate", "Save the certificate as this JSON file.")
@options.timeout(10)
def prove(
    claim: str,
    given: tuple[str, ...],
    integer: tuple[str, ...],
    certificate: Path | None,
    timeout: float,
    form: str,
    standalone: bool,
) -> None:
    """Prove a claim, or refute it with an exact counterexample.

    CLAIM is a relation or a chain of them, such as 'log(x) <= x - 1'.
    """
    from symcons.prover import search

    verdict = search.prove(claim, given, integer, timeout)
    if certificate and verdict.certificate:
        write_json(certificate, verdict.certificate)
    emit(verdict, form, standalone)
    sys.exit(EXIT_STATUS[verdict.status])
