"""`symcons rate`."""

from typing import Annotated

import typer

from symcons.cli.output import Format, FormatOption, GivenOption, StandaloneOption, emit


def rate(
    entropy: Annotated[str, typer.Option(help="The log covering number at radius eps, such as 'eps^(-1/beta)'.")],
    prior_mass: Annotated[str, typer.Option(help="A lower bound on the prior mass within eps, such as 'eps^d'.")],
    given: GivenOption = None,
    check: Annotated[str | None, typer.Option("--check", "--rate", help="A rate in n to check.")] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """Solve the entropy and prior mass conditions for the posterior's contraction rate."""
    from symcons.bayes.beyond.contraction import contraction_rate

    result = contraction_rate(entropy, prior_mass, given or (), check)
    emit(result, form, standalone)
    raise typer.Exit({True: 0, False: 1, None: 3}[result.meets])
