"""`symcons sieve`."""

import sys

import click

from symcons.cli import options
from symcons.cli.output import emit


@options.command()
@click.option("--entropy", required=True, metavar="FORMULA", help="The n-th sieve's log covering number, in n and eps.")
@click.option("--remainder", required=True, metavar="FORMULA", help="A bound on the prior mass outside it, in n.")
@click.option("--eps", required=True, metavar="RADIUS", help="Of the neighbourhood.")
@click.option("--metric", default="hellinger", metavar="NAME", help="hellinger or l1.")
@options.given
def sieve(
    entropy: str, remainder: str, eps: str, metric: str, given: tuple[str, ...], form: str, standalone: bool
) -> None:
    """Check the sieve conditions for Hellinger or L1 consistency."""
    from symcons.bayes.beyond.sieves import sieve_conditions

    result = sieve_conditions(entropy, remainder, eps, metric, given)
    emit(result, form, standalone)
    sys.exit({"refuted": 1, "unknown": 3}.get(result.status, 0))
