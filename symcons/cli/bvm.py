"""`symcons bvm`."""

from pathlib import Path
from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, StandaloneOption, emit, replacing


def bvm(
    model: Annotated[str, typer.Option(metavar="LAW", help="With one free symbol, such as 'Poisson(rate=theta)'.")],
    prior: Annotated[str, typer.Option(metavar="LAW", help="A law with a density.")],
    n: Annotated[str | None, typer.Option(metavar="COUNT", help="The number of observations.")] = None,
    total: Annotated[str | None, typer.Option(metavar="SUM", help="Their sum.")] = None,
    statistic: Annotated[str, typer.Option(metavar="FORMULA", help="What --total sums, as a formula in x.")] = "x",
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="The observations, in place of a total.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The heading or position of the column.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw both, as PNG, PDF or SVG.")] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Bernstein-von Mises: the total variation distance from a posterior to its normal approximation."""
    from symcons.bayes.beyond.bernstein_von_mises import normal_approximation
    from symcons.bayes.data.table import read_column
    from symcons.bayes.posterior import posterior
    from symcons.plots.style import check_target

    if plot:
        check_target(plot)
    observations = read_column(data, column).values if data else None
    approximation = normal_approximation(posterior(model, prior, n, total, observations, statistic=statistic))
    if plot:
        from symcons.plots import beyond

        with replacing(plot) as draft:
            beyond.normal_figure(approximation).savefig(draft)
    emit(approximation, form, standalone)
