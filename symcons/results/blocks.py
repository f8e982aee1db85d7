"""The parts of a report. A result lists them once; `rendering` turns them into each format.

A `str` is always prose, which every format escapes. A formula is a `Math`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from symcons.notation.typesetting import Math

Inline = str | Math


@dataclass(frozen=True)
class Heading:
    title: str


class Paragraph:
    """`Paragraph("The rate is ", math(rate), ".", lead="Proposition.")`; the lead is set in bold."""

    def __init__(self, *parts: Inline, lead: str = "") -> None:
        self.parts = parts
        self.lead = lead


@dataclass(frozen=True)
class Row:
    """One line of a display. With no left side it continues the chain above. `op` is a relation, or `:=`."""

    left: Math | None
    op: str
    right: Math
    reason: str = ""


@dataclass(frozen=True)
class Display:
    rows: Sequence[Row]


@dataclass(frozen=True)
class Table:
    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]


@dataclass(frozen=True)
class Items:
    """A list whose items are blocks in their turn."""

    items: Sequence[Sequence["Block"]]
    numbered: bool = False


Block = Heading | Paragraph | Display | Table | Items
