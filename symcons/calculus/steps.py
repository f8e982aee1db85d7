"""The lines of a derivation, written from the engine's record when they are first read."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from symcons.calculus.algebra.cases import Case
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Row


class Steps(Sequence[Row]):
    def __init__(self, name: Math, definition: Math, case: Case) -> None:
        self.name, self.definition, self.case = name, definition, case

    @cached_property
    def rows(self) -> list[Row]:
        return [Row(self.name, "==", self.definition, "definition"), Row(self.name, "==", math(self.case.value))]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        return self.rows[place]
