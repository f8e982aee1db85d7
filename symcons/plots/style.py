"""What all figures share. Matplotlib is an optional dependency, and its global state is left alone."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from symcons.errors import InputError

FORMATS = (".png", ".pdf", ".svg")
BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#777777"  # told apart by most eyes


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError("plots need Matplotlib: install symcons[plot]")


def check_target(path: Path) -> None:
    """Refuse before any work is done."""
    require_matplotlib()
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot write {path}: a plot's name must end in {', '.join(FORMATS)}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def panels(rows: int, columns: int) -> tuple[Any, list[Any]]:
    """A figure and its axes, row by row."""
    require_matplotlib()
    from symcons.plots.notebook import NotebookFigure

    figure = NotebookFigure(figsize=(5.2 * columns, 3.7 * rows), dpi=130, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def label(axes: Any, title: str, x: str, y: str) -> None:
    """Titles, and a legend if anything drawn has a label."""
    axes.set_title(title, loc="left", fontsize=11)
    axes.set(xlabel=x, ylabel=y)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, fontsize=8.5)


def shades(count: int) -> list[Any]:
    """From light to dark, for a sequence such as growing n."""
    from matplotlib import colormaps

    return [colormaps["Blues"](0.4 + 0.6 * (index + 1) / count) for index in range(count)]
