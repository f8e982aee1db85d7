"""`symcons rate`."""

import sys

import click

from symcons.cli import options
from symcons.cli.output import emit


@options.command()
@click.option("--entropy", required=True, metavar="FORMULA", help="The log covering number, such as 'eps^(-1/beta)'.")
@click.option("--prior-mass", required=True, metavar="FORMULA", help="A lower bound within eps, such as 'eps^d'.")
@options.given
@click.option("--check", "--rate", metavar="FORMULA", help="A rate in n to check.")
def rate(entropy: str, prior_mass: str, given: tuple[str, ...], check: str | None, form: str, standalone: bool) -> None:
    """Find a contraction rate from entropy and prior mass bounds."""
    from symcons.bayes.beyond.contraction import contraction_rate

    result = contraction_rate(entropy, prior_mass, given, check)
    emit(result, form, standalone)
    sys.exit({True: 0, False: 1, None: 3}[result.meets])
