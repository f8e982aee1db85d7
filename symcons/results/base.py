"""What every result can do."""

from abc import ABC, abstractmethod
from enum import StrEnum
from typing import Any

from symcons.results.blocks import Block
from symcons.results.rendering import as_latex, as_markdown, as_text


class Status(StrEnum):
    """How far a statement has been established."""

    PROVED = "proved"
    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    DERIVED = "derived"
    CITED = "cited"
    ASSUMED = "assumed"
    UNKNOWN = "unknown"
    UNREAD = "unread"

    def __repr__(self) -> str:
        return repr(self.value)


class Result(ABC):
    """A subclass that is a dataclass passes `repr=False`, to keep the readable form."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The report from which every format is rendered."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""

    def latex(self, standalone: bool = False) -> str:
        """A fragment to paste into a document that loads amsmath and amssymb, or a whole document."""
        return as_latex(self.blocks(), standalone)

    def __repr__(self) -> str:
        return as_text(self.blocks())

    def _repr_markdown_(self) -> str:
        return as_markdown(self.blocks())
