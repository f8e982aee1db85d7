"""`prove`: search by turns for a counterexample and for a proof, and have the checker replay what is found."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from proofs_check.budget import InvalidCertificate, metered
from proofs_check.polynomials import NOUGHT, ONE, Poly
from proofs_check.regions import Goal, region
from proofs_check.replay import MAX_WORK, check
from proofs_check.rules import state
from proofs_check.scopes import Scope
from proofs_check.signs import POSITIVE, ZERO
from symcons.errors import TimeLimit
from symcons.prover.counterexamples import SOURCES, Hunt, hunts_for
from symcons.prover.moves import declining
from symcons.prover.proofs import Prover, as_json
from symcons.prover.reports import contradictory, proved, refuted, stopped, unknown
from symcons.prover.statements import Statement, read_statement
from symcons.prover.witnesses import as_terms, as_texts, broken_link, is_allowed, simplified
from symcons.results.base import Status
from symcons.results.limits import require_time_limit
from symcons.results.verdict import Verdict

Finding = tuple[Status, dict[str, Any]]
FIRST_TURN = 25_000
MAX_IDENTITY_TURN = 50_000
MAX_ALLOWANCE = 40
UNMET = "no point that meets the hypotheses was found, so the claim may be vacuous"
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
        self.statement, self.deadline = statement, require_time_limit(timeout)
        self.goals: list[Goal] = []
        self.hunts: list[tuple[Goal, Hunt]] = []
        self.is_met = True

    def run(self, proving: bool) -> Verdict:
        reason = "no rule applies any further" if proving else "no counterexample was found"
        try:
            with metered(math.inf, self.deadline.check) as meter:
                self.prover = Prover(meter)
                for status, proof in self._findings(proving):
                    if status == Status.UNKNOWN:
                        return Verdict(status, reason=CONTRADICTION, report=partial(contradictory, self.statement))
                    with suppress(InvalidCertificate):
                        return self._replayed(status, proof)
        except TimeLimit:
            reason = f"the search did not finish within {self.deadline.seconds:g} s"
        except InvalidCertificate as error:
            reason = str(error)
        except RecursionError:
            reason = "an expression is nested too deeply"
        return self._unknown(reason)

    def _findings(self, proving: bool) -> Iterator[Finding]:
        """Cheap work comes first, on either side."""
        statement = self.statement
        if not statement.names and is_allowed(statement, {}):
            yield from self._refutations([{}])
            yield from [(Status.PROVED, {"rule": "evaluate"})] * proving
        scope = Scope(region(statement.integers))
        try:
            with metered(MAX_WORK, self.deadline.check):
                state(scope, statement.claim, statement.given)
        except InvalidCertificate:
            yield from self._refutations(self._blind_points())
            raise
        self.goals = scope.premises
        self.hunts = [(goal, hunt) for goal in self.goals if not goal.is_evident for hunt in hunts_for(goal)]
        yield from self._hunted(lambda hunt: hunt.sampled(18, 0))
        if proving and self._is_vacuous():
            yield Status.UNKNOWN, {}
        yield from self._by_turns(proving)

    def _by_turns(self, proving: bool) -> Iterator[Finding]:
        """Each side works for a while, the proof twice as long, and the turns grow until both are exhausted."""
        meter, sources, work = self.prover.meter, list(SOURCES), FIRST_TURN
        is_identity = self.goals[-1].signs == ZERO  # one that resists for long seldom yields
        while proving or sources:
            start = meter.used
            if proving and (proofs := self.prover.prove(self.goals, 8 if is_identity else MAX_ALLOWANCE, work)):
                yield Status.PROVED, as_json({"rule": "state", "premises": proofs})
                proving = False
            proving = proving and meter.used - start > work and not (is_identity and work > MAX_IDENTITY_TURN)
            stop = meter.used + work // 2
            while sources and meter.used < stop:
                yield from self._hunted(sources.pop(0))
            work *= 2

    def _blind_points(self) -> Iterator[dict[str, Poly]]:
        """For a claim that has no normal form."""
        scope = Scope(region(self.statement.integers))
        for hypothesis in self.statement.given:
            with suppress(InvalidCertificate):
                scope.suppose(hypothesis)
        for hunt in hunts_for(Goal(scope.region, ONE, ZERO), self.statement.names):
            yield from map(hunt.completed, hunt.sampled(24, 0))

    def _is_vacuous(self) -> bool:
        """Whether the hypotheses are proved contradictory. That is tried only if no point seems to meet them."""
        absurd = self.goals[0]._replace(poly=NOUGHT, signs=POSITIVE)
        self.is_met = not self.statement.given or any(True for hunt in hunts_for(absurd) for _ in hunt.sampled(60, 2))
        return not self.is_met and bool(self.prover.prove([absurd], 6, 150_000))

    def _hunted(self, source: Callable[[Hunt], Iterable[dict[str, Poly]]]) -> Iterator[Finding]:
        for goal, hunt in self.hunts:
            if not self.prover.is_proved(goal):
                with declining():
                    yield from self._refutations(map(hunt.completed, source(hunt)))

    def _refutations(self, points: Iterable[dict[str, Poly]]) -> Iterator[Finding]:
        for point in points:
            if broken_link(self.statement, as_terms(self.statement, point)):
                yield Status.REFUTED, {"witness": as_texts(as_terms(self.statement, simplified(self.statement, point)))}

    def _replayed(self, status: Status, proof: dict[str, Any]) -> Verdict:
        certificate = self.statement.certificate(status.value, proof)
        replay = check(certificate, self.deadline.check)
        if status == Status.REFUTED:
            witness = proof["witness"]
            return Verdict(status, certificate, witness, report=partial(refuted, self.statement, witness))
        caution = "" if self.is_met else UNMET
        report = partial(proved, self.statement, certificate, caution)
        return Verdict(status, certificate, None, tuple(replay.lemmas), caution, report)

    def _unknown(self, reason: str) -> Verdict:
        stuck = next((goal for goal in self.goals if not self.prover.is_proved(goal)), None)
        stuck = stuck and self.prover.stuck_at(stuck)
        tested = sum(hunt.tested for _, hunt in self.hunts)
        reason = stopped(reason, stuck, tested)
        return Verdict(Status.UNKNOWN, reason=reason, report=partial(unknown, self.statement, reason))
