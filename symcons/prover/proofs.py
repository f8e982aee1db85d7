"""The search for a proof: depth first over the tactics' moves, with a limit on cost that is raised in rounds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from proofs_check.budget import InvalidCertificate, OutOfWork
from proofs_check.regions import Goal
from proofs_check.rules import RULES, End
from proofs_check.scopes import Scope
from proofs_check.signs import NONZERO, ZERO
from proofs_check.terms import Relation, Term
from symcons.notation.text import show
from symcons.prover import algebra, analysis, hypotheses
from symcons.prover.moves import Move, Tactic
from symcons.prover.samples import looks_false

MAX_LENGTH = 45
Proof = dict[str, Any]

PREPARATION = (algebra.equations, algebra.unsettled, algebra.factors)
IDENTITY = (
    algebra.logarithms, algebra.exponentials, algebra.squares, hypotheses.cancellations, analysis.derivatives,
    algebra.two_sided, hypotheses.contraposition,
)  # fmt: skip
INEQUALITY = (
    analysis.sturm, analysis.subdivisions, hypotheses.cancellations, algebra.logarithms, algebra.exponentials,
    algebra.squares, analysis.derivatives, hypotheses.restatements, analysis.cuts, analysis.first_values,
    hypotheses.contraposition,
)  # fmt: skip


def usual_moves(goal: Goal) -> Iterator[Move]:
    tactics = {ZERO: IDENTITY, NONZERO: (algebra.one_sided, hypotheses.contraposition)}.get(goal.signs, INEQUALITY)
    for tactic in PREPARATION + tactics:
        try:
            yield from tactic(goal)
        except OutOfWork:
            raise
        except InvalidCertificate:
            continue


@dataclass(eq=False)
class Option:
    move: Move
    premises: list["Task"] | None = None  # until the rule has been applied
    dead: bool = False


@dataclass(eq=False)
class Task:
    """A goal, with the moves found for it so far."""

    goal: Goal
    moves: Iterator[Move]
    options: list[Option] = field(default_factory=list)
    proof: Proof | None = None
    failed_at: float = -1  # the highest allowance that was too little; infinite when none would do
    active: bool = False


class Prover:
    """Keeps what it has tried, so that a round with a higher allowance repeats no work."""

    def __init__(self) -> None:
        self.tasks: dict[tuple[Goal, Tactic], Task] = {}
        self.stuck: Goal | None = None

    def task(self, goal: Goal, tactic: Tactic = usual_moves) -> Task:
        if (task := self.tasks.get((goal, tactic))) is None:
            task = Task(goal, tactic(goal))
            if goal.is_evident:
                task.proof = {"rule": "evident"}
            elif looks_false(goal):
                task.failed_at = float("inf")
            self.tasks[goal, tactic] = task
        return task

    def solve(self, task: Task, allowance: int, length: int = 0) -> bool:
        if task.proof or task.active or task.failed_at >= allowance or length > MAX_LENGTH:
            return bool(task.proof)
        task.active = True
        try:
            for option in self._options(task):
                if not option.dead and option.move.cost <= allowance and self._try(task, option, allowance, length):
                    return True
                if option.move.final and not (option.dead and option.premises is None):
                    break
        finally:
            task.active = False
        task.failed_at = float("inf") if all(option.dead for option in task.options) else allowance
        return False

    def _options(self, task: Task) -> Iterator[Option]:
        yield from task.options
        try:
            for move in task.moves:
                task.options.append(Option(move))
                yield task.options[-1]
        except OutOfWork:
            raise
        except InvalidCertificate:
            return

    def _try(self, task: Task, option: Option, allowance: int, length: int) -> bool:
        move = option.move
        if option.premises is None:
            scope = Scope(task.goal.region)
            try:
                RULES[move.rule](task.goal, scope, **move.arguments)
                first = len(scope.premises) - move.reach if move.then else len(scope.premises)
                option.premises = [
                    self.task(goal, move.then if move.then and index >= first else usual_moves)
                    for index, goal in enumerate(scope.premises)
                ]
            except OutOfWork:
                raise
            except InvalidCertificate:
                option.dead = True
                return False
        premises = option.premises
        solved = not any(premise.failed_at == float("inf") or premise is task for premise in premises) and all(
            self.solve(premise, allowance - move.cost, length + 1) for premise in premises
        )
        option.dead = any(premise.failed_at == float("inf") or premise is task for premise in premises)
        if solved:
            task.proof = {"rule": move.rule, **move.arguments, "premises": [premise.proof for premise in premises]}
        return solved


def as_json(part: Any) -> Any:
    """A proof with its terms as text."""
    if isinstance(part, Term | Relation):
        return show(part)
    if isinstance(part, End):
        return as_json(part._asdict())
    if isinstance(part, dict):
        return {key: as_json(value) for key, value in part.items() if (key, value) != ("premises", [])}
    return [as_json(item) for item in part] if isinstance(part, list) else part
