"""`symcons sieve`."""

from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, GivenOption, StandaloneOption, emit


def sieve(
    entropy: Annotated[str, typer.Option(help="The n-th sieve's log covering number, in n and eps.")],
    remainder: Annotated[str, typer.Option(help="A bound on the prior mass outside it, in n.")],
    eps: Annotated[str, typer.Option(metavar="RADIUS", help="The neighbourhood's radius.")],
    metric: Annotated[str, typer.Option(help="hellinger or l1.")] = "hellinger",
    given: GivenOption = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Check the sieve conditions for Hellinger or L1 consistency."""
    from symcons.bayes.beyond.sieves import sieve_conditions

    result = sieve_conditions(entropy, remainder, eps, metric, given or ())
    emit(result, form, standalone)
    raise typer.Exit({"refuted": 1, "unknown": 3}.get(result.status, 0))
