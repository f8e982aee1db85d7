"""The arguments and options that subcommands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path, readable=False)  # a file that cannot be read gets our own message


def command(*formats: str, epilog: str = "") -> Decorator:
    """A subcommand with `--format` and `--standalone`.

    Unknown options pass as arguments, so that `-oo` and `-log(x) >= 1 - x` can be typed.
    """
    choice = click.Choice(["text", "json", "latex", *formats], case_sensitive=False)
    settings = {"ignore_unknown_options": True, "show_default": True}

    def build(function: Any) -> click.Command:
        built = click.command(context_settings=settings, epilog=epilog)(function)
        click.option("--format", "form", type=choice, default="text", help="How to print the result.")(built)
        return click.option("--standalone", is_flag=True, help="Print a whole LaTeX document.")(built)

    return build


def file(name: str, meaning: str, metavar: str = "FILE", required: bool = False) -> Decorator:
    return click.option(name, type=PATH, metavar=metavar, required=required, help=meaning)


def digits(default: int) -> Decorator:
    return click.option("--digits", default=default, help="How many significant digits to certify.")


def timeout(default: float, meaning: str = "Seconds to search for.") -> Decorator:
    return click.option("--timeout", type=float, default=default, metavar="SECONDS", help=meaning)


def data(required: bool = False) -> Decorator:
    return file("--data", "The observations: CSV, TSV or one a line.", required=required)


column = click.option("--column", metavar="NAME", help="The heading or position of their column.")
plot = file("--plot", "Draw the result, as PNG, PDF or SVG.")
given = click.option(
    "--given", multiple=True, metavar="RELATION", help="A hypothesis, such as '0 < p < 1'. Repeatable."
)
integer = click.option("--integer", multiple=True, metavar="NAME", help="A variable that is an integer. Repeatable.")
