"""`symcons mass`."""

from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, StandaloneOption, emit

DigitsOption = Annotated[int, typer.Option("--digits", help="How many significant digits to certify.")]
OutsideOption = Annotated[bool, typer.Option("--outside", help="The mass outside the interval instead.")]
EngineOption = Annotated[str, typer.Option("--engine", help="'arb' certifies; 'mpmath' gives an estimate.")]


def mass(
    distribution: Annotated[str, typer.Argument(help="Such as 'Beta(301, 701)'.")],
    low: Annotated[str, typer.Argument(help="A number, or -oo.")],
    high: Annotated[str, typer.Argument(help="A number, or oo.")],
    digits: DigitsOption = 30,
    outside: OutsideOption = False,
    engine: EngineOption = "arb",
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """The probability of LOW <= X <= HIGH. Every printed digit is certain."""
    from symcons.numerics import masses

    emit(masses.mass(distribution, low, high, digits, engine, outside), form, standalone)
