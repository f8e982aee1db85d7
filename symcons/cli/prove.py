"""`symcons prove`."""

from pathlib import Path
from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, GivenOption, IntegerOption, StandaloneOption, emit, write_json

EXIT_STATUS = {"proved": 0, "refuted": 1, "unknown": 3}


def prove(
    claim: Annotated[str, typer.Argument(help="A relation or a chain of them, such as 'log(x) <= x - 1'.")],
    given: GivenOption = None,
    integer: IntegerOption = None,
    certificate: Annotated[Path | None, typer.Option(help="Save the certificate as this JSON file.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds to search for.")] = 10,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Prove a claim, or refute it with an exact counterexample."""
    from symcons.prover import search

    verdict = search.prove(claim, given or (), integer or (), timeout)
    if certificate and verdict.certificate:
        write_json(certificate, verdict.certificate)
    emit(verdict, form, standalone)
    raise typer.Exit(EXIT_STATUS[verdict.status])
