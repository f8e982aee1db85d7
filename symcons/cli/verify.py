"""`symcons verify`."""

import sys
from pathlib import Path

import click

from symcons.cli import options
from symcons.cli.output import emit, write_json


@options.command()
@click.argument("names", nargs=-1)
@options.file("--certificates", "Write each proved step's certificate to this folder.", "DIR")
def verify(names: tuple[str, ...], certificates: Path | None, form: str, standalone: bool) -> None:
    """Check the built-in derivations, step by step.

    NAMES are such as lemma-1 or theorem-2. All are checked by default.
    """
    from symcons.theory import catalogue

    verification = catalogue.verify(list(names))
    if certificates:
        certificates.mkdir(parents=True, exist_ok=True)
        for derivation in verification.derivations:
            for number, certificate in derivation.certificates().items():
                write_json(certificates / f"{derivation.name}-{number:02}.json", certificate)
    emit(verification, form, standalone)
    statuses = {derivation.status for derivation in verification.derivations}
    sys.exit(1 if "refuted" in statuses else 3 if "unknown" in statuses else 0)
