"""The output that all subcommands share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from symcons.errors import InputError

if TYPE_CHECKING:
    from symcons.results.base import Result


def emit(result: "Result", form: str, standalone: bool) -> None:
    if form == "json":
        print(json.dumps(result.to_json(), indent=2))
    else:
        print(result.latex(standalone) if form == "latex" or standalone else result)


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
