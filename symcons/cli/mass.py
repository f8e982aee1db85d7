"""`symcons mass`."""

import click

from symcons.cli import options
from symcons.cli.output import emit


@options.command()
@click.argument("distribution")
@click.argument("low")
@click.argument("high")
@options.digits(30)
@click.option("--outside", is_flag=True, help="The mass outside the interval instead.")
@click.option("--engine", default="arb", metavar="NAME", help="'arb' certifies; 'mpmath' gives an estimate.")
def mass(
    distribution: str, low: str, high: str, digits: int, outside: bool, engine: str, form: str, standalone: bool
) -> None:
    """Enclose the probability of LOW <= X <= HIGH.

    DISTRIBUTION is a law, such as 'Beta(301, 701)'. An end may be -oo or oo. Every printed digit is certain.
    """
    from symcons.numerics import masses

    emit(masses.mass(distribution, low, high, digits, engine, outside), form, standalone)
