"""The options that say what a posterior comes from."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from symcons.bayes.posterior import Posterior

ModelOption = Annotated[str, typer.Option(metavar="LAW", help="With one free symbol, such as 'Poisson(rate=theta)'.")]
PriorOption = Annotated[str, typer.Option(metavar="LAW", help="Such as 'Gamma(shape=2, rate=1)'.")]
CountOption = Annotated[str | None, typer.Option("--n", metavar="COUNT", help="The number of observations.")]
TotalOption = Annotated[str | None, typer.Option(metavar="SUM", help="Their sum, or the sum of --statistic.")]
StatisticOption = Annotated[str, typer.Option(metavar="FORMULA", help="What --total sums, as a formula in x.")]
DataOption = Annotated[Path | None, typer.Option(metavar="FILE", help="The observations: CSV, TSV or one a line.")]
ColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help="The heading or position of their column.")]


def read_posterior(
    model: str, prior: str, n: str | None, total: str | None, statistic: str, data: Path | None, column: str | None
) -> "Posterior":
    from symcons.bayes.data.table import read_column
    from symcons.bayes.posterior import posterior

    return posterior(model, prior, n, total, read_column(data, column).values if data else None, statistic=statistic)
