"""`symcons posterior`."""

from typing import Annotated

import typer

from symcons.cli import sample
from symcons.cli.output import Format, FormatOption, StandaloneOption, emit


def posterior(
    model: sample.ModelOption,
    prior: sample.PriorOption,
    n: sample.CountOption = None,
    total: sample.TotalOption = None,
    statistic: sample.StatisticOption = "x",
    data: sample.DataOption = None,
    column: sample.ColumnOption = None,
    level: Annotated[str, typer.Option(help="Of the credible interval.")] = "0.95",
    digits: Annotated[int, typer.Option(help="How many significant digits to certify.")] = 10,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """The posterior, with its mean, variance, median and a credible interval."""
    from symcons.bayes.posterior_summary import Summary

    law = sample.read_posterior(model, prior, n, total, statistic, data, column)
    emit(Summary(law, level, digits), form, standalone)
