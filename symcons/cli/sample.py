"""The options that say what a posterior comes from."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symcons.cli import options as shared

if TYPE_CHECKING:
    from symcons.bayes.posterior import Posterior

OPTIONS = (
    click.option("--model", required=True, metavar="LAW", help="With one free symbol, such as 'Poisson(rate=theta)'."),
    click.option("--prior", required=True, metavar="LAW", help="Such as 'Gamma(shape=2, rate=1)'."),
    click.option("--n", metavar="COUNT", help="The number of observations."),
    click.option("--total", metavar="SUM", help="Their sum, or the sum of --statistic."),
    click.option("--statistic", default="x", metavar="FORMULA", help="What --total sums, as a formula in x."),
    shared.data(),
    shared.column,
)


def options(command: Any) -> Any:
    """Their values arrive as the keywords of `read_posterior`."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def read_posterior(
    model: str, prior: str, n: str | None, total: str | None, statistic: str, data: Path | None, column: str | None
) -> "Posterior":
    from symcons.bayes.data.table import read_column
    from symcons.bayes.posterior import posterior

    return posterior(model, prior, n, total, read_column(data, column).values if data else None, statistic=statistic)
