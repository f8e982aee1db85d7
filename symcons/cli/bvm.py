"""`symcons bvm`."""

from pathlib import Path
from typing import Any

from symcons.cli import options, sample
from symcons.cli.output import emit, replacing


@options.command()
@sample.options
@options.plot
def bvm(plot: Path | None, form: str, standalone: bool, **source: Any) -> None:
    """Enclose a posterior's Bernstein-von Mises distance.

    That is its total variation distance from the normal law at the maximum-likelihood estimate.
    """
    from symcons.bayes.beyond.bernstein_von_mises import normal_approximation
    from symcons.plots.style import check_target

    if plot:
        check_target(plot)
    approximation = normal_approximation(sample.read_posterior(**source))
    if plot:
        from symcons.plots import beyond

        with replacing(plot) as draft:
            beyond.normal_figure(approximation).savefig(draft)
    emit(approximation, form, standalone)
