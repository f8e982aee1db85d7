"""`symcons analyze`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symcons.cli.output import Format, FormatOption, StandaloneOption, emit, progress_bar, replacing, write_json
from symcons.errors import InputError, Undecided

if TYPE_CHECKING:
    from symcons.bayes.base import Analysis
    from symcons.bayes.sample_size.result import SampleSize


def _option(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=meaning, show_default=False)


def analyze(
    model: Annotated[str, _option("model", "LAW", "A law with free symbols, such as 'Bernoulli(p=theta)'.")],
    prior: Annotated[str, _option("prior", "LAW", "Such as 'Beta(1, 1)', or 'mu ~ LAW; sigma ~ LAW'.")],
    eps: Annotated[str, _option("eps", "RADIUS", "The neighbourhood's radius: '0.1', or 'mu=0.5, sigma=0.2'.")],
    truth: Annotated[
        str | None, _option("truth", "LAW", "The law of the data. It may be left out with --data.")
    ] = None,
    alpha: Annotated[
        str | None, _option("alpha", "CHANCE", "Plan a sample size that fails with this chance at most.")
    ] = None,
    delta: Annotated[str | None, _option("delta", "MASS", "The posterior mass outside that it allows.")] = None,
    data: Annotated[Path | None, _option("data", "FILE", "Observations: CSV, TSV or one a line.")] = None,
    column: Annotated[str | None, _option("column", "NAME", "The heading, or the position, of their column.")] = None,
    test: Annotated[
        str | None, _option("test", "M,A,B", "Your own test: its size, and bounds on its two errors.")
    ] = None,
    plot: Annotated[Path | None, _option("plot", "FILE", "Draw the figures, as PNG, PDF or SVG.")] = None,
    seed: Annotated[int, typer.Option(help="Of the simulated sample in the figures.")] = 0,
    certificates: Annotated[
        Path | None, _option("certificates", "DIR", "Write the argument's certificates here.")
    ] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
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
        raise typer.Exit(3)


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
    typer.echo(f"Certificates written to {folder}: {len(proofs)}", err=True)
