"""The `symcons` command. Each subcommand imports the package's parts only when it runs, so start-up stays quick."""

import importlib
import sys

import typer

from symcons.errors import InputError, SymconsError

COMMANDS = (
    "mass",
    "check",
    "analyze",
    "derive",
    "posterior",
    "prove",
    "threshold",
    "verify",
    "rate",
    "bvm",
    "sieve",
    "location",
)  # each names a module of this package, and the function in it

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback()
def symcons() -> None:
    """Does the posterior find the truth? Bayesian consistency with machine-checked mathematics.

    Exit status: 0 done, 1 refuted or invalid, 2 bad input, 3 undecided.
    """


for name in COMMANDS:
    # Unknown options pass as arguments, so that `-oo` and `-log(x) >= 1 - x` can be typed.
    command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
    app.command(context_settings={"ignore_unknown_options": True})(command)


def main() -> None:
    try:
        app(prog_name="symcons")
    except (SymconsError, OSError) as error:
        from symcons.results.rendering import printable

        print(f"symcons: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | OSError) else 3)
