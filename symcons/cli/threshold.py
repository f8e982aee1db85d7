"""`symcons threshold`."""

import click

from symcons.cli import options
from symcons.cli.output import emit


@options.command()
@click.argument("claim")
@click.argument("parameter", required=False)
@options.given
@options.integer
@options.digits(6)
@options.timeout(60)
def threshold(
    claim: str,
    parameter: str | None,
    given: tuple[str, ...],
    integer: tuple[str, ...],
    digits: int,
    timeout: float,
    form: str,
    standalone: bool,
) -> None:
    """Find a claim's sharp constant, or where it starts to hold.

    CLAIM is a relation such as 'cosh(x) <= exp(c*x^2)'. Name its PARAMETER unless that is the only variable.
    """
    from symcons.prover import thresholds

    emit(thresholds.threshold(claim, parameter, given, integer, digits, timeout), form, standalone)
