"""Verdicts in words."""

from typing import Any

from flint import arb, fmpq

from proofs_check.balls import precision
from proofs_check.points import PRECISIONS, Point, Undefined, Unsure
from proofs_check.regions import Goal
from proofs_check.replay import check
from proofs_check.syntax import read_term
from proofs_check.terms import Relation, Term, Var
from symcons.notation.text import show
from symcons.notation.typesetting import Math, math
from symcons.prover.algebra import related_facts
from symcons.prover.explaining import argument, chained, listed
from symcons.prover.statements import Statement
from symcons.prover.witnesses import broken_link
from symcons.prover.writing import balanced
from symcons.results.blocks import Block, Inline, Paragraph


def _headline(lead: str, statement: Statement, *rest: Inline) -> Paragraph:
    conditions: list[list[Inline]] = [[chain] for chain in chained(statement.given)]
    conditions += [["integer ", math(Var(name))] for name in sorted(statement.integers & statement.names)]
    given = [" for ", *listed(conditions)] if conditions else []
    return Paragraph(*listed([[chain] for chain in chained(statement.claim)]), *given, ".", *rest, lead=lead)


def proved(statement: Statement, certificate: dict[str, Any], caution: str) -> list[Block]:
    replay = check(certificate)
    steps = argument(replay.steps, statement.claim) if replay.steps else [Paragraph(*_sides(statement.claim[-1], {}))]
    cited = [Paragraph("This cites ", *listed([[lemma] for lemma in replay.lemmas]), ".")] if replay.lemmas else []
    return [_headline("Proved.", statement), *steps, *cited, *[Paragraph(f"{caution.capitalize()}.")] * bool(caution)]


def refuted(statement: Statement, witness: dict[str, str]) -> list[Block]:
    at = {name: read_term(text) for name, text in witness.items()}
    link = broken_link(statement, at, PRECISIONS[-1]) or statement.claim[0]
    place = listed([[math(Relation(Var(name), "==", value))] for name, value in at.items()])
    opening = ["It fails at ", *place, ". "] if at else []
    return [_headline("Refuted.", statement), Paragraph(*opening, *_sides(link, at))]


def _sides(link: Relation, at: dict[str, Term]) -> list[Inline]:
    """Both sides' values, and their difference where the digits shown agree."""
    for bits in PRECISIONS:
        try:
            with precision(bits):
                point = Point(at, symbolic=True)
                point.sign(link.left - link.right)
                values = [point.value(term) for term in (link.left, link.right, link.left - link.right)]
                is_close = 0 < abs(arb(values[2])) < abs(arb(values[0])) * 1e-7
                left, right, gap = map(_number, (*values[:2], abs(values[2])))
        except Undefined as error:
            return ["There, " if at else "Here, ", math(error.args[0]), " is undefined."]
        except Unsure:
            continue
        apart = [", which differ by ", *gap] if is_close else []
        return ["The left side is ", *left, " and the right side is ", *right, *apart, "."]
    return []


def _number(value: fmpq | arb) -> list[Inline]:
    if isinstance(value, fmpq) and value.height_bits() <= 20:
        return [math(str(value))]
    mantissa, _, exponent = arb(value).str(10, radius=False, more=True).partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    scale = exponent.lstrip("+")
    if len(scale) > 30:
        return ["too small to print" if scale[0] == "-" else "too large to print"]
    return ["about ", Math(f"{mantissa}e{scale}", rf"{mantissa} \times 10^{{{scale}}}") if scale else math(mantissa)]


def stopped(reason: str, goal: Goal | None, tested: int) -> str:
    """Why the search ended, where, and what was tested."""
    if goal and goal.poly.names and len(text := show(balanced(goal.poly, goal.signs))) <= 300:
        facts = ", ".join(show(balanced(*fact)) for fact in related_facts(goal))
        reason += f"; it stopped at {text}" + f" for {facts}" * (0 < len(facts) <= 300)
    return reason + f"; none of the {tested} points tested is a counterexample" * bool(tested)


def unknown(statement: Statement, reason: str) -> list[Block]:
    return [_headline("Unknown.", statement), Paragraph(f"{reason[0].upper()}{reason[1:]}.")]


def contradictory(statement: Statement) -> list[Block]:
    advice = "The hypotheses contradict each other: no point meets them, so the claim says nothing."
    return [_headline("Not proved.", statement), Paragraph(advice)]
