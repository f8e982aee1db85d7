"""`symcons location`."""

from pathlib import Path

import click

from symcons.cli import options
from symcons.cli.output import emit, replacing


@options.command()
@options.data(required=True)
@options.column
@click.option("--base", required=True, metavar="LAW", help="The errors' base law, such as 'Cauchy(0, 1)'.")
@click.option("--prior", required=True, metavar="LAW", help="The location's prior.")
@click.option("--concentration", default="1", metavar="M", help="Of the Dirichlet process.")
@click.option("--symmetrised", is_flag=True, help="Give each error a random sign.")
@options.plot
def location(
    data: Path,
    column: str | None,
    base: str,
    prior: str,
    concentration: str,
    symmetrised: bool,
    plot: Path | None,
    form: str,
    standalone: bool,
) -> None:
    """Find a location's posterior under Dirichlet process errors."""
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
