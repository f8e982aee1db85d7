"""`prove`: search by turns for a counterexample and for a proof, and have the checker replay what is found."""

import math
import numbers
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from proofs_check.budget import InvalidCertificate, OutOfWork, metered
from proofs_check.polynomials import ONE, Poly
from proofs_check.regions import Goal, region
from proofs_check.replay import check
from proofs_check.rules import state
from proofs_check.scopes import Scope
from proofs_check.signs import ZERO
from symcons.errors import InputError, TimeLimit
from symcons.prover.counterexamples import Hunt
from symcons.prover.proofs import Prover, as_json
from symcons.prover.samples import spots_of
from symcons.prover.statements import Statement, read_statement
from symcons.prover.witnesses import as_terms, as_texts, broken_link, is_allowed, simplified
from symcons.results.base import Status
from symcons.results.limits import Deadline
from symcons.results.verdict import Verdict

_Finding = tuple[Verdict]
MAX_ALLOWANCE = 24
WORK_PER_SECOND = 400_000  # the search stops by its count of work on a fast machine, and by the clock on a slow one
CONTRADICTION = "the hypotheses contradict each other, so the claim says nothing"


def prove(claim: Any, given: Iterable[Any] = (), integers: Iterable[Any] = (), timeout: float = 10) -> Verdict:
    """Decide whether both sides are defined, and the relation true, at every point that meets the hypotheses.

    Variables are real, but for those named in `integers`. `proved` and `refuted` come with a certificate that
    `proofs_check` has replayed. After `timeout` seconds, or when the search is exhausted, the status is `unknown`.
    """
    return _Search(read_statement(claim, given, integers), timeout).run(proving=True)


def refute(claim: Any, given: Iterable[Any] = (), integers: Iterable[Any] = (), timeout: float = 10) -> Verdict:
    """Like `prove`, but it looks for a counterexample only: the status is `refuted` or `unknown`."""
    return _Search(read_statement(claim, given, integers), timeout).run(proving=False)


class _Search:
    def __init__(self, statement: Statement, timeout: float) -> None:
        if not isinstance(timeout, numbers.Real) or not timeout > 0:
            raise InputError(f"the time limit must be a positive number of seconds, not {timeout!r}")
        self.statement, self.deadline = statement, Deadline(timeout)
        self.work = int(min(timeout, 1e6) * WORK_PER_SECOND)
        self.prover = Prover()
        self.goals: list[Goal] = []
        self.hunts: list[Hunt] = []

    def run(self, proving: bool) -> Verdict:
        try:
            with metered(self.work, self.deadline.check):
                verdict = self._decide(proving)
            reason = "no rule applies any further" if proving else "no counterexample was found"
        except (TimeLimit, OutOfWork):
            verdict, reason = None, f"the search did not finish within {self.deadline.seconds:g} s"
        except (InvalidCertificate, RecursionError) as error:
            verdict, reason = None, str(error) if isinstance(error, InvalidCertificate) else "the claim is too deep"
        return (verdict or self._unknown(reason))[0]

    def _decide(self, proving: bool) -> _Finding | None:
        statement = self.statement
        if not statement.names and (verdict := self._evaluated(proving)):
            return verdict
        scope = Scope(region(statement.integers))
        try:
            state(scope, statement.claim, statement.given)
        except OutOfWork:
            raise
        except InvalidCertificate:
            if verdict := self._refuted(self._blind_points()):
                return verdict
            raise
        self.goals = scope.premises
        self.hunts = [Hunt(goal) for goal in self.goals if not goal.is_evident]
        if verdict := self._refuted(point for hunt in self.hunts for point in map(hunt.completed, hunt.sampled(24, 0))):
            return verdict
        if proving and self._is_vacuous():
            return self._unknown(CONTRADICTION, bare=True)
        return (
            (self._proved(range(9), self.work_left(60_000)) if proving else None)
            or self._refuted(self._thorough_points())
            or (self._proved(range(MAX_ALLOWANCE + 1)) if proving else None)
        )

    def work_left(self, units: int) -> int:
        return units

    def _evaluated(self, proving: bool) -> _Finding | None:
        if self.statement.given and not is_allowed(self.statement, {}):
            return None
        with suppress(InvalidCertificate):
            return self._refuted([{}]) or (self._verdict(Status.PROVED, {"rule": "evaluate"}) if proving else None)
        return None

    def _blind_points(self) -> Iterator[dict[str, Poly]]:
        """For a claim that has no normal form."""
        scope = Scope(region(self.statement.integers))
        for hypothesis in self.statement.given:
            with suppress(InvalidCertificate):
                scope.suppose(hypothesis)
        hunt = Hunt(Goal(scope.region, ONE, ZERO))
        hunt.names |= self.statement.names - hunt.everything
        return map(hunt.completed, hunt.sampled(24, 0))

    def _thorough_points(self) -> Iterator[dict[str, Poly]]:
        for source in (lambda h: h.sampled(400, 1), lambda h: h.structured(300), lambda h: h.descended(4)):
            for hunt in self.hunts:
                if not self.prover.task(hunt.original).proof:
                    yield from map(hunt.completed, source(hunt))

    def _is_vacuous(self) -> bool:
        start = self.goals[0]
        if spots_of(start):
            return False
        task = self.prover.task(Goal(start.region, -ONE, ZERO | 4))
        return any(self.prover.solve(task, allowance) for allowance in range(7))

    def _refuted(self, points: Iterable[dict[str, Poly]]) -> _Finding | None:
        for point in points:
            if broken_link(self.statement, as_terms(self.statement, point)):
                witness = as_texts(as_terms(self.statement, simplified(self.statement, point)))
                with suppress(InvalidCertificate):
                    return self._verdict(Status.REFUTED, {"witness": witness})
        return None

    def _proved(self, allowances: range, work: float = math.inf) -> _Finding | None:
        tasks = [self.prover.task(goal) for goal in self.goals]
        with metered(self.work, self.deadline.check) as meter:
            for allowance in allowances:
                if all(self.prover.solve(task, allowance) for task in tasks):
                    return self._verdict(
                        Status.PROVED, as_json({"rule": "state", "premises": [t.proof for t in tasks]})
                    )
                if self.work - meter.left > work or any(task.failed_at == math.inf for task in tasks):
                    break
        return None

    def _verdict(self, status: Status, proof: dict[str, Any]) -> _Finding:
        certificate = self.statement.certificate(status.value, proof)
        replay = check(certificate, self.deadline.check)
        return (Verdict(status, certificate=certificate, witness=proof.get("witness"), lemmas=tuple(replay.lemmas)),)

    def _unknown(self, reason: str, bare: bool = False) -> _Finding:
        return (Verdict(Status.UNKNOWN, reason=reason),)
