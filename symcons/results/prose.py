"""Sentences with formulas in them: what stands between backticks is read, and set, as mathematics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from proofs_check.terms import Relation, Term, Var, substitute
from symcons.notation.reading import InputReader
from symcons.notation.symbols import RELATION_SIGNS, symbol_latex
from symcons.notation.text import show
from symcons.notation.typesetting import Math, latex, math
from symcons.results.blocks import Inline, Paragraph


@dataclass
class Notation:
    r"""The LaTeX of the variables that have their own, such as `\Pi_n(U^c)`. Plain text keeps their names."""

    symbols: Mapping[str, str] = field(default_factory=dict)

    def term(self, term: Term) -> Math:
        stand_ins = {name: Var(f"own{place}symbol") for place, name in enumerate(self.symbols)}
        typeset = latex(substitute(term, stand_ins))
        for name, stand_in in stand_ins.items():
            typeset = typeset.replace(symbol_latex(stand_in.name), f"{{{self.symbols[name]}}}")
        return Math(show(term), typeset)

    def chain(self, links: Sequence[Relation]) -> Math:
        text, typeset = self.term(links[0].left)
        for _, op, right in links:
            side = self.term(right)
            text += f" {op.replace('==', '=')} {side.text}"
            typeset += f" {RELATION_SIGNS[op]} {side.latex}"
        return Math(text, typeset)

    def formula(self, text: str) -> Math:
        """A term or a chain of relations."""
        reader = InputReader(text)
        if any(token.text in RELATION_SIGNS for token in reader.tokens):
            return self.chain(reader.whole(reader.chain))
        return self.term(reader.whole(reader.sum))

    def prose(self, text: str) -> list[Inline]:
        return [self.formula(part) if place % 2 else part for place, part in enumerate(text.split("`")) if part]


def paragraph(*parts: Any, lead: str = "") -> Paragraph:
    """Each `str` is prose with backticks; any other part is a formula, or a result that has one."""
    inline: list[Inline] = []
    for part in parts:
        if isinstance(part, str):
            inline += Notation().prose(part)
        else:
            inline.append(part.math() if hasattr(part, "math") else math(part))
    return Paragraph(*inline, lead=lead)
