"""`symcons threshold`."""

from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, GivenOption, IntegerOption, StandaloneOption, emit


def threshold(
    claim: Annotated[str, typer.Argument(help="A claim with a parameter, such as 'cosh(x) <= exp(c*x^2)'.")],
    parameter: Annotated[str | None, typer.Argument(help="Its name, unless it is the only variable.")] = None,
    given: GivenOption = None,
    integer: IntegerOption = None,
    digits: Annotated[int, typer.Option(help="Significant digits of the answer.")] = 6,
    timeout: Annotated[float, typer.Option(help="Seconds to search for.")] = 60,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Find the sharp constant of a claim, or the point from which it holds."""
    from symcons.prover import thresholds

    emit(thresholds.threshold(claim, parameter, given or (), integer or (), digits, timeout), form, standalone)
