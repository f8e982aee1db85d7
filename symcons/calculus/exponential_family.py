"""The exponential-family form of a model, read off its log-density as a sum of coefficient times statistic."""

from dataclasses import dataclass
from typing import Any

from sympy import Add, S, Symbol, log

from proofs_check.terms import Relation
from symcons.calculus.algebra.branches import piecewise
from symcons.calculus.algebra.facts import Facts, Span
from symcons.calculus.algebra.polynomials import Expr, canonical
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import formulas
from symcons.calculus.expectations import estimated, expected
from symcons.calculus.kernels.terms import linear_form
from symcons.calculus.question import TIMEOUT, Question
from symcons.distributions.laws import Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import as_relations
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result
from symcons.results.blocks import Block, Display, Row


def _form(law: Scalar, question: Question) -> dict[Expr, Expr]:
    density, low, high = map(question.facts.reduced, formulas(law, question.x))
    return dict(linear_form(log(density), Span(question.x, low, high, law.discrete, question.facts)))


def _log_constant(law: Scalar, question: Question) -> Expr:
    """The part of the normalised log-density that is free of the variable. The question takes on its conditions."""
    constant = _form(law, question).get(S.One, S.Zero)
    if law.normalised:
        return tidy(constant, question.facts)
    density, low, high = formulas(law, question.x)
    fixed, kernel = density.as_independent(question.x, as_Add=False)

    def derive(facts: Facts) -> Expr:
        (piece,) = question.pieces(law, facts)
        return tidy(facts.reduced(constant - log(fixed)) + log(piece.density / facts.reduced(kernel)), facts)

    cases = question.cases(derive, lambda e: e.value(constant) - e.plain(density, low, high, law.discrete).log())
    normalised, _, shared = piecewise(cases, question.facts)
    question.assume(link for relation in shared for link in as_relations(relation))
    return normalised


@dataclass(frozen=True, repr=False)
class ExponentialFamily(Result):
    """p(x) = exp(natural * statistic - log_normaliser + log_base), where the `conditions` hold.

    The fields are SymPy expressions in `parameter` and `variable`. `mean` is the expectation of the statistic.
    """

    parameter: Symbol
    variable: Symbol
    statistic: Expr
    natural: Expr
    log_normaliser: Expr
    log_base: Expr
    mean: Expr
    conditions: list[Relation]

    def blocks(self) -> list[Block]:
        x, theta = math(self.variable), math(self.parameter)

        def applied(text: str, latex: str, argument: Math) -> Math:
            return Math(f"{text}({argument.text})", f"{latex}({argument.latex})")

        t, h = applied("T", "T", x), applied("h", "h", x)
        eta, a = applied("eta", r"\eta", theta), applied("A", "A", theta)
        form = Math(
            f"{h.text}*exp({eta.text}*{t.text} - {a.text})", rf"{h.latex} e^{{{eta.latex} {t.latex} - {a.latex}}}"
        )
        return [
            Display([
                Row(applied("p", "p", x), "==", form),
                Row(t, "==", math(self.statistic), "statistic"),
                Row(eta, "==", math(self.natural), "natural parameter"),
                Row(a, "==", math(self.log_normaliser), "log-normaliser"),
                Row(Math(f"log({h.text})", rf"\log {h.latex}"), "==", math(self.log_base)),
                Row(Math("E[T]", r"\mathbb{E}\,T"), "==", math(self.mean)),
            ])
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        names = ("parameter", "variable", "statistic", "natural", "log_normaliser", "log_base", "mean")
        return {name: math(getattr(self, name)).text for name in names}


def exponential_family(
    model: Any, given: Any = (), integers: Any = (), parameter: str | None = None, timeout: float = TIMEOUT
) -> ExponentialFamily | None:
    """The form of a one-parameter exponential family, or None for a model that is not one.

    `parameter` is needed only if the model has several symbols that are not integers.
    """
    law = distribution(model)
    question = Question([law], given, integers, timeout, holding=False)
    question.keep_inside(law, law.symbols)
    theta = _only_parameter(law.symbols - set(question.integers), parameter)
    if not isinstance(law, Scalar) or any(end.has(theta) for end in formulas(law, question.x)[1:]):
        return None
    if _rank_one(_form(law, question), theta) is None:
        return None
    constant = _log_constant(law, question)
    found = _rank_one({s: tidy(c, question.facts) for s, c in _form(law, question).items()}, theta)
    if found is None:
        return None
    statistic, natural, base = (tidy(part, question.facts) for part in found)
    fixed, moving = constant.as_independent(theta, as_Add=True)
    cases = question.cases(
        lambda facts: tidy(expected(statistic, law, question, facts), facts),
        lambda estimator: estimated(statistic, law, estimator),
    )
    mean = piecewise(cases, question.facts)[0]
    return ExponentialFamily(theta, question.x, statistic, natural, -moving, base + fixed, mean, question.conditions)


def _only_parameter(names: set[str], chosen: str | None) -> Symbol:
    if chosen is None and len(names) != 1:
        raise InputError(f"expected a model with one parameter, but it has {', '.join(sorted(names)) or 'none'}")
    if chosen is not None and str(chosen) not in names:
        raise InputError(f"{chosen} is not a real parameter of the model")
    return Symbol(min(names) if chosen is None else str(chosen))


def _rank_one(form: dict[Expr, Expr], theta: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """The statistic, its coefficient, and the terms without the parameter."""
    moving: dict[Expr, Expr] = {}
    base = []
    for statistic, coefficient in form.items():
        if statistic.has(theta):
            return None
        if statistic != 1:
            fixed, varying = canonical(coefficient).as_independent(theta, as_Add=True)
            base.append(fixed * statistic)
            moving |= {statistic: varying} if varying != 0 else {}
    if not moving:
        return None
    natural = moving[max(moving, key=lambda statistic: statistic.sort_key())]
    multiples = {statistic: canonical(coefficient / natural) for statistic, coefficient in moving.items()}
    if any(multiple.has(theta) for multiple in multiples.values()):
        return None
    return Add(*[multiple * statistic for statistic, multiple in multiples.items()]), natural, Add(*base)
