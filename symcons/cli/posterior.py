"""`symcons posterior`."""

from typing import Any

import click

from symcons.cli import options, sample
from symcons.cli.output import emit


@options.command()
@sample.options
@click.option("--level", default="0.95", metavar="MASS", help="Of the credible interval.")
@options.digits(10)
def posterior(level: str, digits: int, form: str, standalone: bool, **source: Any) -> None:
    """Find a posterior, its moments and a credible interval."""
    from symcons.bayes.posterior_summary import Summary

    law = sample.read_posterior(**source)
    emit(Summary(law, level, digits), form, standalone)
