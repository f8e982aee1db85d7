"""`symcons verify`."""

from pathlib import Path
from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, StandaloneOption, emit, write_json


def verify(
    names: Annotated[list[str] | None, typer.Argument(help="Such as lemma-1 or theorem-2. All by default.")] = None,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each proved step's certificate to this folder.")
    ] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Check the built-in derivations, step by step."""
    from symcons.theory import catalogue

    verification = catalogue.verify(names or [])
    if certificates:
        certificates.mkdir(parents=True, exist_ok=True)
        for derivation in verification.derivations:
            for number, certificate in derivation.certificates().items():
                write_json(certificates / f"{derivation.name}-{number:02}.json", certificate)
    emit(verification, form, standalone)
    statuses = {derivation.status for derivation in verification.derivations}
    raise typer.Exit(1 if "refuted" in statuses else 3 if "unknown" in statuses else 0)
