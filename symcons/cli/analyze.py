"""`symcons analyze`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symcons.cli import options
from symcons.cli.output import emit, progress_bar, replacing, write_json
from symcons.errors import InputError, Undecided

if TYPE_CHECKING:
    from symcons.bayes.base import Analysis
    from symcons.bayes.sample_size.result import SampleSize


@options.command()
@click.option("--model", required=True, metavar="LAW", help="A law with free symbols, such as 'Bernoulli(p=theta)'.")
@click.option("--prior", required=True, metavar="LAW", help="Such as 'Beta(1, 1)', or 'mu ~ LAW; sigma ~ LAW'.")
@click.option("--eps", required=True, metavar="RADIUS", help="Of the neighbourhood: '0.1', or 'mu=0.5, sigma=0.2'.")
@click.option("--truth", metavar="LAW", help="The law of the data. It may be left out with --data.")
@click.option("--alpha", metavar="CHANCE", help="Plan a sample size that fails with this chance at most.")
@click.option("--delta", metavar="MASS", help="The posterior mass outside that it allows.")
@options.data()
@options.column
@click.option("--test", metavar="M,A,B", help="Your own test: its size, and bounds on its two errors.")
@options.plot
@click.option("--seed", default=0, help="Of the simulated sample in the figures.")
@options.file("--certificates", "Write the argument's certificates here.", "DIR")
def analyze(
    model: str,
    prior: str,
    eps: str,
    truth: str | None,
    alpha: str | None,
    delta: str | None,
    data: Path | None,
    column: str | None,
    test: str | None,
    plot: Path | None,
    seed: int,
    certificates: Path | None,
    form: str,
    standalone: bool,
) -> None:
    """Will the posterior find the truth, how fast, and from which n?"""
    _check_options(truth, alpha, delta, data, column, plot, test or certificates)
    from symcons.bayes import analysis as main_job
    from symcons.bayes.data.path import posterior_path
    from symcons.bayes.report.findings import Findings

    analysis = None if truth is None else main_job.analyze(model, prior, truth, eps, _own_test(test))
    settled = analysis if analysis and analysis.concentrates else None
    with progress_bar("Posterior") as progress:
        if settled:
            path = settled.along(data, column, seed, progress) if data or plot else None
        else:
            path = posterior_path(model, prior, data, eps, column, progress) if data else None
        observed = path if path and data and path.masses else None
        drawing = _figure(settled, path) if plot and path else None
    sizes = _sample_sizes(settled, alpha, delta) if settled and alpha and delta else []
    report = Findings(analysis, sizes, observed) if analysis else observed
    assert report
    if settled and certificates:
        _export(settled.certificates(), certificates)
    if plot and drawing:
        with replacing(plot) as draft:
            drawing.savefig(draft)
    emit(report, form, standalone)
    if (analysis and analysis.verdict == "undecided") or any(isinstance(size, Undecided) for size in sizes):
        sys.exit(3)


def _check_options(
    truth: Any, alpha: Any, delta: Any, data: Any, column: Any, plot: Path | None, argument: Any
) -> None:
    if truth is None and data is None:
        raise InputError("give --truth, --data or both")
    if (alpha is None) != (delta is None):
        raise InputError("a sample size needs both --alpha and --delta")
    if truth is None and (alpha or argument):
        raise InputError("--alpha, --delta, --test and --certificates need --truth")
    if column is not None and data is None:
        raise InputError("--column needs --data")
    if alpha is not None:
        from symcons.bayes.sample_size.result import Goal

        Goal.read(alpha, delta)
    if plot:
        from symcons.plots.style import check_target

        check_target(plot)


def _own_test(text: str | None) -> Any:
    from symcons.bayes.exponential_tests import block_test

    if text is not None and text.count(",") != 2:
        raise InputError("--test takes a size and two errors, such as 50,0.2,0.25")
    return text and block_test(*text.split(","))


def _sample_sizes(analysis: "Analysis", alpha: str, delta: str) -> list["SampleSize | Undecided"]:
    """At each n and at all n; and by Theorem 2's own constants, where they apply."""
    sizes: list[SampleSize | Undecided] = []
    try:
        with progress_bar("Sample size") as progress:
            for simultaneous in (False, True):
                sizes.append(analysis.sample_size(alpha, delta, simultaneous, progress=progress))
    except Undecided as missing:
        return [*sizes, missing]
    with suppress(Undecided):
        sizes.append(analysis.sample_size(alpha, delta, True, method="theorem"))
    return sizes


def _figure(analysis: Any, path: Any) -> Any:
    from symcons.plots.analysis import figure

    return figure(analysis, path)


def _export(proofs: dict[int, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for step, certificate in proofs.items():
        write_json(folder / f"analysis-{step:02}.json", certificate)
    click.echo(f"Certificates written to {folder}: {len(proofs)}", err=True)
