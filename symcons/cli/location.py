"""`symcons location`."""

from pathlib import Path
from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, StandaloneOption, emit, replacing


def location(
    data: Annotated[Path, typer.Option(metavar="FILE", help="Observations: CSV, TSV or one a line.")],
    base: Annotated[str, typer.Option(metavar="LAW", help="The errors' base law, such as 'Cauchy(0, 1)'.")],
    prior: Annotated[str, typer.Option(metavar="LAW", help="The location's prior.")],
    concentration: Annotated[str, typer.Option(metavar="M", help="Of the Dirichlet process.")] = "1",
    symmetrised: Annotated[bool, typer.Option("--symmetrised", help="Give each error a random sign.")] = False,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The heading or position of the column.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it, as PNG, PDF or SVG.")] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """The posterior of a location, with a Dirichlet process prior on the law of the errors."""
    from symcons.bayes.beyond.location import location_posterior
    from symcons.bayes.data.table import read_column
    from symcons.plots.style import check_target

    if plot:
        check_target(plot)
    posterior = location_posterior(read_column(data, column).values, base, prior, concentration, symmetrised)
    if plot:
        from symcons.plots import beyond

        with replacing(plot) as draft:
            beyond.location_figure(posterior).savefig(draft)
    emit(posterior, form, standalone)
