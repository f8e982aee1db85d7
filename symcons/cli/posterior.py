"""`symcons posterior`."""

from pathlib import Path
from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, StandaloneOption, emit


def posterior(
    model: Annotated[str, typer.Argument(help="A law with a free symbol, such as 'Bernoulli(p=theta)'.")],
    prior: Annotated[str, typer.Argument(help="Such as 'Beta(1, 1)'.")],
    n: Annotated[str | None, typer.Option("--n", help="The number of observations.")] = None,
    total: Annotated[str | None, typer.Option(help="Their sum, or the sum of --statistic.")] = None,
    statistic: Annotated[str, typer.Option(help="What --total sums, as a formula in x.")] = "x",
    data: Annotated[Path | None, typer.Option(help="Observations: CSV, TSV or one a line.")] = None,
    column: Annotated[str | None, typer.Option(help="The heading, or the position, of their column.")] = None,
    level: Annotated[str, typer.Option(help="Of the credible interval.")] = "0.95",
    digits: Annotated[int, typer.Option(help="How many significant digits to certify.")] = 10,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """The posterior, with its mean, variance, median and a credible interval."""
    from symcons.bayes import posterior as bayes
    from symcons.bayes.data.table import read_column
    from symcons.bayes.posterior_summary import Summary

    observations = read_column(data, column).values if data else None
    emit(
        Summary(bayes.posterior(model, prior, n, total, observations, statistic=statistic), level, digits),
        form,
        standalone,
    )
