"""The search for a proof: depth first over the tactics' moves, with a limit on cost that is raised in rounds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from proofs_check.budget import Meter
from proofs_check.regions import Goal
from proofs_check.rules import RULES, End
from proofs_check.scopes import Scope
from proofs_check.signs import NONZERO, ZERO
from proofs_check.terms import Relation, Term
from symcons.notation.text import show
from symcons.prover import algebra, analysis, hypotheses, lemmas, lines, programming, sides, substitutions
from symcons.prover.moves import Move, Tactic, declining, hardness, only
from symcons.prover.samples import looks_false, spots_of

SURCHARGE = 1.5  # for each doubling of the work that a move has taken in vain
PATIENCE = 10_000
MAX_LENGTH = 45
PROGRESS = 1.5  # a move that lowers hardness by this much more than its cost is free
Proof = dict[str, Any]

PREPARATION = (algebra.equations, algebra.products, algebra.unsettled, algebra.factors)
DIFFERENCE = (*PREPARATION, algebra.one_sided)
IDENTITY = (
    *PREPARATION, algebra.angles, sides.logarithms, sides.exponentials, sides.squares, hypotheses.cancellations,
    analysis.derivatives, algebra.two_sided, hypotheses.contraposition,
)  # fmt: skip
INEQUALITY = (
    algebra.equations, programming.linear_combinations, algebra.unsettled, algebra.products, algebra.holes,
    sides.outer_radical, analysis.as_written, algebra.factors, lines.sturm, lines.subdivisions,
    substitutions.abstractions, substitutions.even_powers, hypotheses.cancellations, analysis.at_bounds,
    sides.logarithms, sides.exponentials,
    substitutions.whole_steps, substitutions.fewer_variables, lemmas.means, sides.squares, hypotheses.restatements,
    analysis.derivatives, lemmas.tangents, hypotheses.multipliers, lines.rounding, lines.cuts, lines.first_values,
    algebra.angles, hypotheses.contraposition, programming.positive_combinations, substitutions.orderings,
    substitutions.differences,
)  # fmt: skip


def usual_moves(goal: Goal) -> Iterator[Move]:
    tactics = {ZERO: IDENTITY, NONZERO: DIFFERENCE}.get(goal.signs, INEQUALITY)
    for tactic in tactics if spots_of(goal) else (algebra.equations, hypotheses.emptiness, *tactics):
        with declining():
            yield from tactic(goal)


@dataclass(eq=False)
class Option:
    move: Move
    premises: list["Task"] | None = None  # until the rule has been applied
    refuted: bool = False  # a premise failed at once
    dead: bool = False
    work: int = 0  # spent in vain so far


@dataclass(eq=False)
class Task:
    """A goal, with the moves found for it so far."""

    goal: Goal
    moves: Iterator[Move]
    is_directed: bool  # by a tactic of its own, as the second half of a move
    hardness: float = 0
    options: list[Option] = field(default_factory=list)
    proof: Proof | None = None
    failed_at: float = -1  # the highest allowance that was too little; infinite when none would do
    active: bool = False


class Pause(Exception):
    """The work granted to this turn of the search is used up."""


class Prover:
    """Keeps what it has tried, so that a round with a higher allowance repeats no work."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.pause_at = math.inf
        self.fruitful = 0  # the work that has gone into goals now proved
        self.tasks: dict[tuple[Goal, Tactic], Task] = {}

    def prove(self, goals: list[Goal], most: int, work: float = math.inf) -> list[Proof] | None:
        """Raise the allowance up to `most`, or until `work` more units are spent."""
        tasks = [self.task(goal) for goal in goals]
        self.pause_at = self.meter.used + work
        try:
            for task in tasks:
                if not self._deepen(task, most, 0):
                    return None
        except Pause:
            return None
        return [task.proof or {} for task in tasks]

    def is_proved(self, goal: Goal) -> bool:
        return (goal, usual_moves) in self.tasks and bool(self.tasks[goal, usual_moves].proof)

    def stuck_at(self, goal: Goal) -> Goal:
        """The easiest open goal that the search has reduced this one to."""
        task, path = self.tasks.get((goal, usual_moves)), []
        while task and task not in path:
            path.append(task)
            options = [option.premises for option in task.options if option.premises and not option.refuted]
            worst = [max(open_, key=_difficulty) for tasks in options if (open_ := [t for t in tasks if not t.proof])]
            task = min(worst, key=_difficulty, default=None)
        return min(path, key=_difficulty).goal if path else goal

    def task(self, goal: Goal, tactic: Tactic = usual_moves, inherited: float | None = None) -> Task:
        if (task := self.tasks.get((goal, tactic))) is None:
            task = Task(goal, tactic(goal), inherited is not None)
            if goal.is_evident:
                task.proof = {"rule": "evident"}
            elif looks_false(goal):
                task.failed_at = math.inf
            else:
                task.hardness = hardness(goal) if inherited is None else inherited
            self.tasks[goal, tactic] = task
        return task

    def _deepen(self, task: Task, allowance: float, length: int) -> bool:
        """Each goal starts from a low allowance, or a late premise would be searched depth first with all of it."""
        start = math.floor(min(task.failed_at, allowance)) + 1
        return any(self._solve(task, step, length) for step in (*range(start, math.ceil(allowance)), allowance))

    def _solve(self, task: Task, allowance: float, length: int) -> bool:
        if task.proof or task.active or task.failed_at >= allowance or length > MAX_LENGTH:
            return bool(task.proof)
        task.active = True
        try:
            for option in self._options(task):
                if not option.dead and option.move.cost <= allowance and self._try(task, option, allowance, length):
                    return True
                if option.move.final and option.premises is not None and not option.refuted:
                    break
                if self.meter.used > self.pause_at:
                    raise Pause
        finally:
            task.active = False
        task.failed_at = math.inf if all(option.dead for option in task.options) else allowance
        return False

    def _options(self, task: Task) -> Iterator[Option]:
        yield from task.options
        with declining():
            for move in task.moves:
                task.options.append(Option(move))
                yield task.options[-1]

    def _premises(self, task: Task, move: Move) -> list[Task] | None:
        if move.then and not move.rule:
            return [self.task(task.goal, move.then, task.hardness)]
        scope = Scope(task.goal.region)
        with declining():
            RULES[move.rule](task.goal, scope, **move.arguments)
            first = len(scope.premises) - move.reach
            tactics = [
                partial(only, move.hints[premise.poly])
                if premise.poly in move.hints
                else move.then
                if index >= first
                else None
                for index, premise in enumerate(scope.premises)
            ]
            return [self.task(p, t, task.hardness) if t else self.task(p) for p, t in zip(scope.premises, tactics)]
        return None

    def _try(self, task: Task, option: Option, allowance: float, length: int) -> bool:
        move = option.move
        if option.premises is None:
            option.premises = self._premises(task, move)
            option.dead = option.refuted = option.premises is None or _hopeless(task, option.premises)
        if option.premises is None or option.dead:
            return False
        if not move.final:
            allowance -= int(SURCHARGE * math.log2(1 + option.work / PATIENCE))
        start = self.meter.used - self.fruitful
        left = [(premise, allowance - _charge(task, move, premise)) for premise in option.premises if not premise.proof]
        if all(rest >= 0 for _, rest in left) and all(self._deepen(*attempt, length + 1) for attempt in left):
            proofs = [premise.proof for premise in option.premises]
            task.proof = {"rule": move.rule, **move.arguments, "premises": proofs} if move.rule else proofs[0]
        option.work = max(0, option.work + self.meter.used - self.fruitful - start)
        self.fruitful += option.work if task.proof else 0
        option.dead = _hopeless(task, option.premises)
        return bool(task.proof)


def _difficulty(task: Task) -> float:
    return task.hardness


def _hopeless(task: Task, premises: list[Task]) -> bool:
    return any(premise.failed_at == math.inf or premise is task for premise in premises)


def _charge(task: Task, move: Move, premise: Task) -> float:
    if move.final or move.free or premise.is_directed:
        return move.cost
    progress = PROGRESS - (move.rule == "monotone" and len(task.goal.poly.names) == 1)
    return max(0, math.ceil(2 * (move.cost + progress + premise.hardness - task.hardness)) / 2)


def as_json(part: Any) -> Any:
    """A proof with its terms as text."""
    if isinstance(part, Term | Relation):
        return show(part)
    if isinstance(part, End):
        return as_json(part._asdict())
    if isinstance(part, dict):
        return {key: as_json(value) for key, value in part.items() if (key, value) != ("premises", [])}
    return [as_json(item) for item in part] if isinstance(part, list) else part
