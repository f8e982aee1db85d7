"""What is to be decided about one step, and the outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from proofs_check.terms import Relation, Term
from symcons.distributions.laws import Scalar
from symcons.results.base import Status


class Equation(NamedTuple):
    """`left` may be rewritten as `right`. `origin` says where the text states it."""

    left: Term
    right: Term
    origin: str = ""


class Hypothesis(NamedTuple):
    """An inequality that the text states in passing, and where."""

    relation: Relation
    origin: str


@dataclass(frozen=True)
class Setting:
    """What the directives and the `:=` definitions have established. Sets hold the names of symbols."""

    given: tuple[Relation, ...] = ()
    integers: frozenset[Term] = frozenset()
    naturals: frozenset[Term] = frozenset()  # integers of a set that may start at 0 or at 1
    definitions: tuple[Equation, ...] = ()
    functions: frozenset[str] = frozenset()
    matrices: frozenset[str] = frozenset()
    scalars: frozenset[str] = frozenset()
    obscure: frozenset[str] = frozenset()  # symbols whose definition is not read
    random: frozenset[str] = frozenset()
    laws: Mapping[str, Scalar] = field(default_factory=dict)
    independent: tuple[frozenset[str], ...] = ()


@dataclass(frozen=True)
class Finding:
    """`conditions` are the hypotheses that the text omits, and `values` those of the two sides at the `witness`."""

    status: Status
    reason: str = ""
    conditions: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    values: tuple[str, str] | None = None
    suggestion: str = ""
    certificate: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Claim:
    """A step, with all that bears on it.

    `earlier` and `later` are the text's plain equations, which may be definitions, and `bounds` its inequalities. A
    shortcut passes over one side of the step, to the next in its chain. A `strict` step is a claim about every point
    that meets the assumptions. `excuse` is a reading under which a failure would be no error, and `otherwise` what the
    step is taken for if it does not follow.
    """

    relation: Relation
    setting: Setting = Setting()
    earlier: tuple[Equation, ...] = ()
    later: tuple[Equation, ...] = ()
    bounds: tuple[Hypothesis, ...] = ()
    shortcuts: tuple[Relation, ...] = ()
    strict: bool = True
    excuse: str = ""
    otherwise: Finding | None = None
    rough: bool = False  # stated with an approximate sign
    timeout: float = 10
