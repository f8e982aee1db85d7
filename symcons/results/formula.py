"""A closed form, with the derivation that led to it."""

import math as floats
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import precision
from proofs_check.terms import App, Relation, variables
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.notation.symbolic import from_sympy, to_sympy
from symcons.notation.symbols import RELATION_SIGNS
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Display, Paragraph, Row, Table
from symcons.results.enclosure import Enclosure
from symcons.results.evaluation import ball_of, truth_of

MAX_BITS = 1 << 15
SHOWN_DIGITS = 15


@dataclass(frozen=True, repr=False, eq=False)
class Formula(Result):
    """`expr` is a SymPy expression in plain symbols, right at every point that meets `conditions`.

    `steps` are the lines of the derivation, and `name` is the left side of the result. `integers` names the symbols
    that are integers. Where numbers have no closed form, `expr` is the defining integral and `enclosure` its value.
    """

    expr: Any
    steps: Sequence[Row] = ()
    name: Math | None = None
    conditions: Sequence[Relation] = ()
    integers: Sequence[str] = ()
    notes: Sequence[Block] = ()
    enclosure: Enclosure | None = None

    @property
    def main(self) -> Any:
        """The formula without its special cases."""
        return main_branch(self.expr)

    def at(self, values: Mapping[Any, Any] | None = None, /, digits: int = 30, **named: Any) -> Enclosure | float:
        """The value at a point, to `digits` significant digits however much cancels. An infinite value is a float.

        The symbols' values come in a mapping, or as keywords: `formula.at(p=0.3, q="1/5")`.
        """
        if self.enclosure is not None:
            return self.enclosure
        point = self._point({str(name): value for name, value in {**(values or {}), **named}.items()})
        return _value(_chosen(self.expr, point), point, digits)

    def substituted(self, values: Mapping[str, Any]) -> Result:
        """The value at a point under the formula's name, as a result to print."""
        name = self.name or math(self.main)
        if not self.expr.is_Matrix:
            value = self.at(values)
            return Value(name, value if isinstance(value, Enclosure) else math(as_term(value)))
        point = self._point(values)
        return Value(name, math(self.expr.applyfunc(lambda entry: _chosen(entry, point).xreplace(point))))

    def _point(self, values: Mapping[str, Any]) -> dict[Any, Any]:
        """The values as exact SymPy numbers, once they are seen to be allowed."""
        conditions = [(c, to_sympy(c.left) - to_sympy(c.right)) for c in self.conditions]
        known = {s.name for expr in (self.expr, *(gap for _, gap in conditions)) for s in expr.free_symbols}
        if missing := {symbol.name for symbol in self.expr.free_symbols} - set(values):
            raise InputError(f"no value is given for {', '.join(sorted(missing))}")
        point = {sympy.Symbol(name): to_sympy(as_term(value)) for name, value in values.items()}
        for symbol, number in point.items():
            if not (number.is_number and number.is_real):
                raise InputError(f"{symbol} must be a real number, not {number}")
            if symbol.name in self.integers and not number.is_Integer:
                raise InputError(f"{symbol} must be an integer, not {number}")
        for condition, gap in conditions:
            if (
                gap.free_symbols <= set(point)
                and _holds(sympy.Rel(gap, 0, condition.op, evaluate=False), point) is False
            ):
                raise InputError(f"the formula needs {show(condition)}")
        return {symbol: number for symbol, number in point.items() if symbol.name in known}

    def __float__(self) -> float:
        return float(self.at(digits=20))

    def blocks(self) -> list[Block]:
        return [*self._answer(), *self._cases(), *self.notes, *self._derivation()]

    def _answer(self) -> list[Block]:
        if self.enclosure is not None:
            return [
                Display([Row(self.name, "==", self.enclosure.math())]),
                Paragraph("No closed form was found. The value is a numerical enclosure, and its digits are certain."),
            ]
        rows = [Row(self.name, "==", math(self.main))]
        if not (self.expr.free_symbols or self.expr.is_Atom or self.expr.is_Matrix):
            value = self.at(digits=SHOWN_DIGITS)
            rows += [Row(None, "==", value.math())] if isinstance(value, Enclosure) else []
        return [Display(rows) if self.name or len(rows) > 1 else Paragraph(rows[0].right)]

    def _cases(self) -> list[Block]:
        blocks: list[Block] = []
        if self.expr.is_Piecewise:
            (_, usual), *others = self.expr.args
            rows = [
                (math(main_branch(value)), "otherwise" if when.is_Atom else _region(when)) for value, when in others
            ]
            blocks += [Paragraph("This holds when ", _region(usual), ". Elsewhere:"), Table(["value", "when"], rows)]
        if self.conditions:
            blocks.append(Paragraph("Throughout, ", chained(self.conditions), "."))
        return blocks

    def _derivation(self) -> list[Block]:
        return [Paragraph(lead="Derivation."), Display(self.steps)] if self.steps else []

    def to_json(self) -> dict[str, Any]:
        shown = math(self.expr)
        data: dict[str, Any] = {
            "name": self.name.text if self.name else None,
            "status": Status.DERIVED.value,
            "closed_form": self.enclosure is None,
            "expr": shown.text,
            "latex": shown.latex,
            "main": math(self.main).text,
            "conditions": [show(condition) for condition in self.conditions],
            "integers": list(self.integers),
            "steps": [
                {"left": row.left and row.left.text, "op": row.op, "right": row.right.text, "reason": row.reason}
                for row in self.steps
            ],
        }
        if not (self.expr.free_symbols or self.expr.is_Matrix):
            value = self.at()
            data["value"] = value.to_json() if isinstance(value, Enclosure) else {"value": shown.text}
        return data


@dataclass(frozen=True, repr=False)
class Value(Result):
    name: Math
    value: Enclosure | Math

    def blocks(self) -> list[Block]:
        return [Display([Row(self.name, "==", self.value if isinstance(self.value, Math) else self.value.math())])]

    def to_json(self) -> dict[str, Any]:
        number = {"value": self.value.text} if isinstance(self.value, Math) else self.value.to_json()
        return {"name": self.name.text, **number}


def _flipped(relation: Relation) -> Relation:
    return Relation(relation.right, relation.op.translate(str.maketrans("<>", "><")), relation.left)


def _chain(first: Relation, second: Relation) -> Math | None:
    """Two bounds on one term, as a < x < b."""
    rising = [relation if "<" in relation.op else _flipped(relation) for relation in (first, second)]
    for low, high in (rising, rising[::-1]):
        if low.right == high.left and variables(low.right) and "<" in low.op and "<" in high.op:
            start, end = math(low), math(high.right)
            return Math(f"{start.text} {high.op} {end.text}", f"{start.latex} {RELATION_SIGNS[high.op]} {end.latex}")
    return None


def chained(relations: Sequence[Relation]) -> Math:
    """The relations in a list, with two bounds on one term as a chain: 0 < p < 1, s > 0."""
    waiting = list(dict.fromkeys(r if variables(r.left) else _flipped(r) for r in relations))
    shown = []
    while waiting:
        first = waiting.pop(0)
        partner = next((other for other in waiting if _chain(first, other)), None)
        shown.append((partner and _chain(first, partner)) or math(first))
        waiting = [other for other in waiting if other != partner]
    return Math(", ".join(part.text for part in shown), r",\ ".join(part.latex for part in shown))


def _region(condition: Any) -> Math:
    parts = condition.args if type(condition).__name__ == "And" else [condition]
    if not all(part.is_Relational for part in parts):
        return math(condition)
    terms = [from_sympy(part) for part in parts]
    return chained([Relation(term.args[0], term.head, term.args[1]) for term in terms if isinstance(term, App)])


def main_branch(expr: Any) -> Any:
    """Each `Piecewise` replaced by its first branch."""
    return expr.replace(lambda part: part.is_Piecewise, lambda part: part.args[0].expr)


def _balls(point: Mapping[Any, Any]) -> dict[Any, arb]:
    return {symbol: ball_of(number, {}) for symbol, number in point.items()}


def _holds(condition: Any, point: Mapping[Any, Any]) -> bool | None:
    """By balls where they tell, and else exactly."""
    with precision(256):
        truth = truth_of(condition, _balls(point))
    if truth is None and (exact := condition.xreplace(point)).is_Atom:
        return bool(exact)
    return truth


def _chosen(expr: Any, point: Mapping[Any, Any]) -> Any:
    """The expression with each `Piecewise` replaced by the branch that applies."""
    if expr.is_Matrix:
        raise InputError("a matrix has no single value; substitute into its expr")
    if not expr.is_Piecewise:
        return expr.xreplace({part: _chosen(part, point) for part in expr.find(lambda part: part.is_Piecewise)})
    for value, condition in expr.args:
        if (holds := _holds(condition, point)) is None:
            raise Undecided(f"the point is too close to the edge of {condition} to tell its side")
        if holds:
            return _chosen(value, point)
    raise InputError("the formula is undefined at this point")


def _value(expr: Any, point: Mapping[Any, Any], digits: int) -> Enclosure | float:
    """Precision rises until the digits are certain. A value that stays around zero is tested exactly."""
    if expr is sympy.nan:
        raise InputError("the quantity does not exist at this point")
    if expr.is_Atom and expr.is_infinite:
        return floats.inf if expr.is_extended_positive else -floats.inf
    wanted = int(3.33 * digits) + 4
    bits = wanted + 32
    while True:
        with precision(bits):
            ball = ball_of(expr, _balls(point))
        if ball.is_finite() and ball.rel_accuracy_bits() >= wanted:
            return Enclosure(ball, digits)
        if ball.is_finite() and bits > 8 * wanted and ball.contains(0) and expr.xreplace(point).expand() == 0:
            return Enclosure(arb(0), digits)
        if bits > max(MAX_BITS, 4 * wanted):
            return Enclosure.from_ball(ball, digits)
        bits *= 4
