"""The built-in derivations, by name."""

import importlib
from dataclasses import dataclass
from typing import Any

from symcons.errors import InputError
from symcons.notation.reading import as_list
from symcons.prover.derivation import Derivation
from symcons.results.base import Result
from symcons.results.blocks import Block, Heading, Table

# Each has a module of the same name in this package, with a function `derivation`.
NAMES = (
    "beta-bernoulli", "lemma-1", "theorem-2", "block-tests", "bernoulli-tests", "missing-truth",
    "doob", "freedman", "diaconis-freedman", "bernstein-von-mises", "weak-consistency", "hellinger-tests",
    "contraction", "kleijn-van-der-vaart",
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Verification(Result):
    """Derivations that have just been checked. `verification["lemma-1"]` is one of them."""

    derivations: tuple[Derivation, ...]

    def __getitem__(self, name: str) -> Derivation:
        return {derivation.name: derivation for derivation in self.derivations}[name]

    @property
    def holds(self) -> bool:
        """Whether no step is refuted or unknown."""
        return all(derivation.holds for derivation in self.derivations)

    def blocks(self) -> list[Block]:
        blocks = [block for derivation in self.derivations for block in derivation.blocks()]
        summary = Table(["Derivation", "Steps"], [[each.name, each.tally()] for each in self.derivations])
        return [*blocks, Heading("Summary"), summary] if len(self.derivations) > 1 else blocks

    def to_json(self) -> dict[str, Any]:
        return {"derivations": [derivation.to_json() for derivation in self.derivations]}


def verify(*names: Any) -> Verification:
    """Check the built-in derivations that are named, or all of them. Every proof is found and replayed afresh."""
    chosen = dict.fromkeys(str(name).lower().replace("_", "-") for group in names for name in as_list(group))
    for name in chosen:
        if name not in NAMES:
            raise InputError(f"there is no derivation {name[:40]!r}; choose from {', '.join(NAMES)}")
    modules = (importlib.import_module(f"{__package__}.{name.replace('-', '_')}") for name in chosen or NAMES)
    return Verification(tuple(module.derivation() for module in modules))
