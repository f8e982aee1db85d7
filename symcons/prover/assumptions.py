"""Quick sign questions under fixed hypotheses, for the inner loops of other layers."""

from collections.abc import Iterable
from typing import Any

from proofs_check.budget import InvalidCertificate, metered
from proofs_check.regions import region
from proofs_check.rules import state
from proofs_check.scopes import Scope
from proofs_check.terms import Relation, lift
from symcons.notation.reading import as_relations, as_term
from symcons.prover.proofs import Prover
from symcons.prover.statements import read_statement

WORK = 30_000


class Assumptions:
    """The checker's rules answer, but no certificate is written. Work is bounded by a count, so answers repeat."""

    def __init__(self, given: Iterable[Any] = (), integers: Iterable[Any] = ()) -> None:
        statement = read_statement("0 == 0", given, integers)
        self._given, self._integers = statement.given, statement.integers
        self._answers: dict[tuple[tuple[Relation, ...], int], bool] = {}

    def imply(self, claim: Any, effort: int = 0) -> bool:
        """True if the claim is defined and holds wherever the hypotheses do. False means only "not shown".

        With no `effort` it uses intervals, factors and single hypotheses. An effort from 1 to 5 allows a search.
        """
        key = tuple(as_relations(claim)), effort
        if key not in self._answers:
            try:
                with metered(WORK * (1 + effort)) as meter:
                    scope = Scope(region(self._integers))
                    state(scope, list(key[0]), self._given)
                    self._answers[key] = all(goal.is_evident for goal in scope.premises) or bool(
                        effort and Prover(meter).prove(scope.premises, effort - 1)
                    )
            except InvalidCertificate:
                self._answers[key] = False
        return self._answers[key]

    def sign(self, term: Any, effort: int = 0) -> str | None:
        """The strongest of `>`, `<`, `==`, `>=`, `<=` and `!=` that is shown to relate the term to 0."""
        term = as_term(term)
        return next(
            (op for op in (">", "<", "==", ">=", "<=", "!=") if self.imply(Relation(term, op, lift(0)), effort)), None
        )
