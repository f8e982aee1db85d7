"""The options and the output that all subcommands share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symcons.errors import InputError

if TYPE_CHECKING:
    from symcons.results.base import Result


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    LATEX = "latex"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
StandaloneOption = Annotated[bool, typer.Option("--standalone", help="Print a whole LaTeX document.")]
GivenOption = Annotated[
    list[str] | None, typer.Option("--given", help="A hypothesis, such as '0 < p < 1'. Repeatable.")
]
IntegerOption = Annotated[
    list[str] | None, typer.Option("--integer", help="A variable that is an integer. Repeatable.")
]


def emit(result: "Result", form: str, standalone: bool) -> None:
    if form == Format.JSON:
        print(json.dumps(result.to_json(), indent=2))
    else:
        print(result.latex(standalone) if form == Format.LATEX or standalone else result)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to. It takes the place of `path` only once it is whole."""
    import tempfile

    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".symcons-") as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_json(path: Path, data: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(data) + "\n")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that takes the work done and the work in all. It draws only on a terminal."""
    import sys

    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
