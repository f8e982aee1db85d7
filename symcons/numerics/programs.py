"""Terms laid out as straight-line steps, which then run in any arithmetic: balls, boxes, germs or mpmath."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from itertools import accumulate, islice, repeat
from typing import Any, NamedTuple

from flint import arb, fmpq

from proofs_check.terms import App, Num, Term, Var
from symcons.errors import Undecided

X = Var("x")  # the variable of every integrand


@dataclass(frozen=True, eq=False)
class Data(Term):
    """Distinct observations, ascending. `App("total", (body, data))` sums `body`, in which `data` stands for one."""

    values: Sequence[fmpq]
    counts: Sequence[int] = field(repr=False)
    sums: dict[Term, fmpq] = field(default_factory=dict, repr=False)  # the exact totals found so far
    totals: dict[Term, tuple[int, arb]] = field(default_factory=dict, repr=False)  # with the precision of each

    @cached_property
    def running(self) -> tuple[list[int], list[fmpq]]:
        """The number and the sum of the observations before each value, and after the last."""
        amounts = map(operator.mul, self.values, self.counts)
        return list(accumulate(self.counts, initial=0)), list(accumulate(amounts, initial=fmpq(0)))


@dataclass(frozen=True, eq=False)
class Within(Term):
    """A constant known only to lie in a ball."""

    ball: arb


class Unresolved(Exception):
    """No bound was found on this stretch. One may be on a shorter stretch."""


class Arithmetic(ABC):
    """How a kind of number does each step."""

    functions: dict[str, Callable[..., Any]]

    @abstractmethod
    def constant(self, term: Term) -> Any: ...

    @abstractmethod
    def power(self, exponent: fmpq) -> Callable[[Any], Any]: ...

    def observations(self, data: Data) -> tuple[list[Any], list[Any]]:
        """Numbers that stand for the observations, and how many each stands for."""
        return list(data.values), list(data.counts)

    def total(self, body: "Runner", data: Data) -> Callable[[Any], Any]:
        """The function of x that sums body(x, observation)."""
        return partial(body.total, *self.observations(data))

    def valid(self, values: list[Any]) -> bool:
        """Whether a run that met these values on its way can be trusted."""
        return True


class Step(NamedTuple):
    operation: "str | fmpq | Total"  # a function's name, or an exponent
    first: int
    second: int | None = None


class Total(NamedTuple):
    body: "Program"
    data: Data


class Program:
    """Computes several terms from the values of `inputs`, each shared subterm once."""

    def __init__(self, outputs: Sequence[Term], inputs: Sequence[Term] = (X,)) -> None:
        self.terms, self.inputs = outputs, inputs
        self.steps: list[Step] = []
        self.constants: list[Term] = []  # at the places -1, -2, ...
        self._places = {term: place for place, term in enumerate(inputs)}
        self._varying: dict[Term, bool] = dict.fromkeys(inputs, True)
        self.outputs = [self._place(term) for term in outputs]

    @property
    def cost(self) -> int:
        """About how long a run takes, in steps. A step inside a sum over observations is quicker than one alone."""
        totals = [step.operation for step in self.steps if isinstance(step.operation, Total)]
        return len(self.steps) + sum(total.body.cost * len(total.data.values) for total in totals) // 64

    def _varies(self, term: Term) -> bool:
        if term not in self._varying:
            self._varying[term] = isinstance(term, App) and any(map(self._varies, term.args))
        return self._varying[term]

    def _place(self, term: Term) -> int:
        if term not in self._places:
            if isinstance(term, App) and self._varies(term):
                self._places[term] = self._compute(term)
            else:
                self.constants.append(term)
                self._places[term] = -len(self.constants)
        return self._places[term]

    def _step(self, operation: "str | fmpq | Total", *places: int) -> int:
        self.steps.append(Step(operation, *places))
        return len(self.inputs) + len(self.steps) - 1

    def _compute(self, term: App) -> int:
        match term:
            case App("+" | "*" as head, args):
                fixed = tuple(arg for arg in args if not self._varies(arg))
                parts = [*filter(self._varies, args), *([App(head, fixed)] if len(fixed) > 1 else fixed)]
                return reduce(partial(self._step, head), [self._place(part) for part in parts])
            case App("**", (base, Num(value))):
                return self._step(fmpq(value.numerator, value.denominator), self._place(base))
            case App("total", (body, Data() as data)):
                return self._step(Total(Program([body], (self.inputs[0], data)), data), 0)
        return self._step(term.head, *map(self._place, term.args))


class Runner:
    """A program in one arithmetic, with its constants at the current precision."""

    def __init__(self, program: Program, arithmetic: Arithmetic) -> None:
        self.program, self.arithmetic = program, arithmetic
        self.outputs = program.outputs
        self.constants = [arithmetic.constant(term) for term in reversed(program.constants)]
        self.steps = [
            (self._function(operation), first, second, place)
            for place, (operation, first, second) in enumerate(program.steps, len(program.inputs))
        ]
        self.blank = [None] * len(self.steps)

    def _function(self, operation: "str | fmpq | Total") -> Callable[..., Any]:
        if isinstance(operation, Total):
            return self.arithmetic.total(Runner(operation.body, self.arithmetic), operation.data)
        if not isinstance(operation, str):
            return self.arithmetic.power(operation)
        if operation not in self.arithmetic.functions:
            raise Undecided(f"{operation} is not supported in an integrand")
        return self.arithmetic.functions[operation]

    def __call__(self, x: Any) -> list[Any] | None:
        """The outputs at one point; None if the arithmetic does not trust the run."""
        values = [x, *self.blank, *self.constants]
        for function, first, second, place in self.steps:
            values[place] = function(values[first]) if second is None else function(values[first], values[second])
        return [values[place] for place in self.outputs] if self.arithmetic.valid(values) else None

    def _columns(self, *inputs: list[Any]) -> list[Any]:
        columns: list[Any] = [*inputs, *self.blank, *map(repeat, self.constants)]
        for function, first, second, place in self.steps:
            rows = map(function, columns[first]) if second is None else map(function, columns[first], columns[second])
            columns[place] = list(rows)
        return columns

    def column(self, *inputs: list[Any]) -> Iterable[Any]:
        """The first output at many points. One pass over all of them per step keeps the loops in C."""
        return self._columns(*inputs)[self.outputs[0]]

    def weighted_sum(self, points: list[Any], weights: Iterable[Any]) -> Any:
        column = self.column(points)
        return sum(islice(map(operator.mul, column, weights), len(points)))

    def total(self, observations: list[Any], counts: list[Any], x: Any) -> Any:
        functions = self.arithmetic.functions
        columns = self._columns([x] * len(counts), observations)
        for column in columns[2 : 2 + len(self.steps)]:
            if not self.arithmetic.valid(column):
                raise Unresolved
        return reduce(functions["+"], map(functions["*"], columns[self.outputs[0]], counts))
