"""The steps of a manuscript as pytest items."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from symcons.documents.checking import check
from symcons.errors import SymconsError
from symcons.results.base import Status


class Manuscript(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            steps = check(self.path).steps
        except SymconsError as error:
            raise self.CollectError(str(error)) from None
        seen: Counter[str] = Counter()
        for step in steps:
            place = f"{Path(step.file).name}:{step.line}:{step.column}"
            seen[place] += 1
            yield StepItem.from_parent(self, name=place + f"#{seen[place]}" * (seen[place] > 1), step=step)


class StepItem(pytest.Item):
    def __init__(self, *, step: Any, **node: Any) -> None:
        super().__init__(**node)
        self.step = step

    def runtest(self) -> None:
        undecided = self.step.status in (Status.UNKNOWN, Status.UNREAD)
        if self.step.status == Status.REFUTED or (undecided and self.config.getoption("symcons_strict")):
            pytest.fail(str(self.step), pytrace=False)
        if undecided:
            pytest.skip(f"{self.step.status}: {self.step.reason}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.step.file), self.step.line - 1, self.name
