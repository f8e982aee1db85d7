"""The value of a parameter at which a claim turns from false to true."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from proofs_check.terms import Relation, Var
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term, rational
from symcons.notation.text import show
from symcons.prover.lines import simplest_between
from symcons.prover.search import CONTRADICTION, prove
from symcons.prover.statements import Statement, read_statement
from symcons.results.base import Status
from symcons.results.limits import Deadline, require_time_limit
from symcons.results.threshold import Threshold, as_decimal
from symcons.results.verdict import Verdict

MAX_DIGITS = 30
SIZES = (Fraction(1, 10**6), Fraction(1, 100), Fraction(1, 2), 1, 2, 3, 4, 8, 30, 1000, 10**6, 10**15)
PROBES = sorted({Fraction(), *(sign * Fraction(size) for size in SIZES for sign in (1, -1))})


def threshold(
    claim: Any,
    parameter: Any = None,
    given: Iterable[Any] = (),
    integers: Iterable[Any] = (),
    digits: int = 6,
    timeout: float = 60,
) -> Threshold:
    """Enclose a sharp constant, or the point from which a claim holds, between a proof and a refutation.

    The claim is proved for every value of `parameter` on one side, and refuted at a value that agrees with the
    last of them to `digits` digits. `parameter` may be left out when there is only one variable.
    """
    statement = read_statement(claim, given, integers)
    if not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return _Bisection(statement, _parameter(statement, parameter), digits, require_time_limit(timeout)).run()


def _parameter(statement: Statement, parameter: Any) -> str:
    names = statement.names if parameter is None else read_statement("0 == 0", (), [parameter]).integers
    if len(names) != 1 or not names <= statement.names:
        raise InputError(f"name the parameter, one of the variables ({', '.join(sorted(statement.names)) or 'none'})")
    return min(names)


class _Bisection:
    def __init__(self, statement: Statement, name: str, digits: int, deadline: Deadline) -> None:
        self.statement, self.name, self.digits, self.deadline = statement, name, digits, deadline
        self.whole = name in statement.integers
        self.verdicts: dict[Fraction, Verdict] = {}

    def ask(self, op: str, value: Fraction, share: float) -> Verdict:
        """The claim with one more hypothesis on the parameter, in a share of the time."""
        self.deadline.check()
        hypothesis = show(Relation(Var(self.name), op, as_decimal(value)))
        seconds = min(self.deadline.seconds * share, self.deadline.as_timeout)
        statement = self.statement
        return prove(statement.claim_text, [*statement.given_texts, hypothesis], statement.integer_texts, seconds)

    def fails_at(self, value: Fraction) -> bool:
        if value not in self.verdicts:
            self.verdicts[value] = self.ask("==", value, 1 / 15)
        return self.verdicts[value].status == Status.REFUTED

    def run(self) -> Threshold:
        bad, good = self.bracket()
        op = ">=" if good > bad else "<="
        for _ in range(6):
            bad, good = self.narrowed(bad, good)
            simple = simplest_between(min(bad, good), max(bad, good))
            for edge in dict.fromkeys(
                [simple] * (simple.denominator <= 100 and simple != bad) + self.retreats(bad, good)
            ):
                verdict = self.ask(op, edge, 1 / 6)
                if verdict.status == Status.PROVED:
                    return Threshold(self.name, edge, bad, verdict, self.verdicts[bad])
                if verdict.status == Status.REFUTED and abs(edge - bad) >= abs(good - bad):
                    break
            bad, good = self.beyond(verdict, good)
        raise Undecided(f"the claim keeps failing further out, lastly at {self.name} = {bad}")

    def retreats(self, bad: Fraction, good: Fraction) -> list[Fraction]:
        """Places from which to try the proof: a wider enclosure is better than none."""
        return [bad + (good - bad) * 100**k for k in range(3)]

    def bracket(self) -> tuple[Fraction, Fraction]:
        """The outermost probe at which the claim fails, and the next one, where it does not."""
        probes = [value for value in PROBES if value.denominator == 1 or not self.whole]
        for ordered in (probes[::-1], probes):
            good = None
            for value in ordered:
                if self.fails_at(value):
                    if good is not None:
                        return value, good
                    break
                good = good if self.verdicts[value].reason == CONTRADICTION else value
            else:
                raise Undecided(f"the claim fails at none of the values of {self.name} that were tried")
        raise Undecided(f"the claim fails at both ends of the range of {self.name}: bound it on one side with `given`")

    def narrowed(self, bad: Fraction, good: Fraction) -> tuple[Fraction, Fraction]:
        """Halve on a decimal grid. A sharp constant is often the simple one, so its neighbour is tried first."""
        for attempt in range(4 * self.digits + 120):
            size = max(abs(bad), abs(good), Fraction(1, 10**self.digits))
            unit = Fraction(1) if self.whole else Fraction(10) ** (math.floor(math.log10(size)) + 1 - self.digits)
            middle = round((bad + good) / 2 / unit) * unit if attempt else good + unit * (1 if bad > good else -1)
            if not min(bad, good) < middle < max(bad, good):
                break
            bad, good = (middle, good) if self.fails_at(middle) else (bad, middle)
        return bad, good

    def beyond(self, verdict: Verdict, good: Fraction) -> tuple[Fraction, Fraction]:
        """A new bracket, from a counterexample on the side where the claim had seemed to hold."""
        if verdict.witness is None:
            raise Undecided(f"the claim seems to turn at {self.name} = {float(good):g}, but {verdict.reason}")
        bad = rational(as_term(verdict.witness[self.name]))
        further = [value for value in PROBES if bad is not None and (value - bad) * (bad - good) > 0]
        if bad is None or not further or not self.fails_at(bad):
            raise Undecided(f"the claim also fails further out, at {self.name} = {verdict.witness[self.name][:40]}")
        return bad, min(further, key=lambda value: abs(value - bad))
