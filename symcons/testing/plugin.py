"""The pytest plugin. It loads nothing more unless `--symcons` is given."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("symcons")
    group.addoption("--symcons", action="store_true", help="collect the steps of .tex and .md files as tests")
    group.addoption("--symcons-strict", action="store_true", help="the same, and fail the steps that are not decided")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    asked = parent.config.getoption("symcons") or parent.config.getoption("symcons_strict")
    if not asked or file_path.suffix.lower() not in (".tex", ".md"):
        return None
    from symcons.testing.manuscripts import Manuscript

    return Manuscript.from_parent(parent, path=file_path)
