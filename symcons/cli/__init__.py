"""The `symcons` command. Each subcommand imports the package's parts only when it runs, so start-up stays quick."""

import importlib
import sys
from typing import NoReturn

import click

from symcons.errors import InputError, SymconsError

# Each names a module of this package, and the command in it.
COMMANDS = (
    "analyze", "check", "prove", "threshold", "derive", "mass", "posterior", "verify", "rate", "bvm", "sieve",
    "location",
)  # fmt: skip
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"no command is called {cmd_name[:40]!r}; choose from {', '.join(COMMANDS)}")
        return getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)


@click.group(cls=Commands, context_settings={"max_content_width": 100})
@click.version_option(package_name="symcons")
def app() -> None:
    """Does the posterior find the truth? Bayesian consistency with machine-checked mathematics.

    Exit status: 0 done, 1 refuted or invalid, 2 bad input, 3 undecided.
    """


def main() -> None:
    try:
        app(sys.argv[1:] or ["--help"], prog_name="symcons", standalone_mode=False, windows_expand_args=False)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        _refuse(error.format_message(), 2)
    except (SymconsError, OSError) as error:
        _refuse(str(error), 2 if isinstance(error, InputError | OSError) else 3)


def _refuse(message: str, status: int) -> NoReturn:
    from symcons.results.rendering import printable

    print(f"symcons: {printable(message)}", file=sys.stderr)
    sys.exit(status)
