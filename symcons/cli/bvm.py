"""`symcons bvm`."""

from pathlib import Path
from typing import Annotated

import typer

from symcons.cli import sample
from symcons.cli.output import Format, FormatOption, StandaloneOption, emit, replacing


def bvm(
    model: sample.ModelOption,
    prior: sample.PriorOption,
    n: sample.CountOption = None,
    total: sample.TotalOption = None,
    statistic: sample.StatisticOption = "x",
    data: sample.DataOption = None,
    column: sample.ColumnOption = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw both, as PNG, PDF or SVG.")] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Bernstein-von Mises: the total variation distance from a posterior to its normal approximation."""
    from symcons.bayes.beyond.bernstein_von_mises import normal_approximation
    from symcons.plots.style import check_target

    if plot:
        check_target(plot)
    approximation = normal_approximation(sample.read_posterior(model, prior, n, total, statistic, data, column))
    if plot:
        from symcons.plots import beyond

        with replacing(plot) as draft:
            beyond.normal_figure(approximation).savefig(draft)
    emit(approximation, form, standalone)
