"""Entropy and Fisher information."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

from flint import arb
from sympy import Add, Dummy, ImmutableMatrix, Matrix, Symbol, factor_terms, log, loggamma, pi

from proofs_check.terms import Var, lift, variables
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator, formulas
from symcons.calculus.divergences import kl
from symcons.calculus.kernels.engine import added
from symcons.calculus.measures import Cell, cells, integral
from symcons.calculus.pairs import unless_zero
from symcons.calculus.question import TIMEOUT, Question
from symcons.calculus.scores import mean_on
from symcons.calculus.vectors import covariance, dimension, entries, pair_of
from symcons.distributions.laws import Categorical, Distribution, Mixture, PointMass, Scalar, Typed, fresh
from symcons.distributions.reading import distribution
from symcons.distributions.vectors import Dirichlet, MultivariateNormal
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_list, as_term
from symcons.notation.typesetting import Math, math
from symcons.results.formula import Formula

STEP = 2.0**-80  # of the difference quotient that stands in for the score in the numerical check


def _cells(law: Distribution, question: Question, facts: Facts) -> list[Cell]:
    return list(cells(question.pieces(law, facts), []))


def entropy(p: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The entropy -E_p log p in nats; for a density, the differential entropy. Arguments are as for `kl`."""
    question = Question([distribution(p)], given, integers, timeout)
    (law,) = question.laws
    name, definition = Math("H(p)", "H(p)"), Math("-E_p[log(p)]", r"-\mathbb{E}_p \log p")
    if isinstance(law, Dirichlet | MultivariateNormal):
        reference, cross = _reference(law, question.facts)
        pair = pair_of(law, reference, question)
        return question.answer(
            name,
            definition,
            lambda facts: tidy(facts.reduced(cross) - pair.kl(facts), facts),
            lambda estimator: estimator.value(cross) - pair.estimated_kl(estimator),
        )

    def derive(facts: Facts) -> Expr:
        if isinstance(law, Categorical):
            return -Add(*[unless_zero(m, m * log(m), facts) for m in entries(law.weights, facts) if m != 0])
        found = _cells(law, question, facts)
        if len({cell.span.discrete for cell in found}) > 1:
            raise InputError("a law with both atoms and a density has no entropy")
        total = added(mean_on(cell, -log(cell.p), question.pieces(law, facts)) for cell in found)
        return tidy(question.existing(total, "the entropy"), facts)

    return question.answer(
        name, definition, derive, lambda estimator: estimator.total(lambda x, p: -p * p.log(), estimator.parts(law))
    )


def _reference(law: Dirichlet | MultivariateNormal, facts: Facts) -> tuple[Distribution, Expr]:
    """A law r for which -E_p log r is plain, and that value. The entropy falls short of it by KL(p, r)."""
    size = dimension(law)
    if isinstance(law, Dirichlet):
        return Dirichlet((lift(1),) * size), -loggamma(size)
    identity = tuple(tuple(lift(int(i == j)) for j in range(size)) for i in range(size))
    return MultivariateNormal(law.mean, identity), (size * log(2 * pi) + covariance(law, facts).trace()) / 2


def fisher(
    model: Any, given: Any = (), integers: Any = (), parameters: Any = None, timeout: float = TIMEOUT
) -> Formula:
    """The Fisher information of one observation, inside the parameters' range: a matrix if there are several.

    `parameters` names them, in order. By default they are the model's symbols in alphabetical order, without the
    integers and those that move the support. Other arguments are as for `kl`.
    """
    law = distribution(model)
    question = Question([law], given, integers, timeout, holding=not dimension(law))
    names = _parameters(law, question, parameters)
    question.keep_inside(law, set(names))
    shown = [math(Var(name)) for name in names]
    name = Math(f"I({', '.join(s.text for s in shown)})", f"I({', '.join(s.latex for s in shown)})")
    if dimension(law):
        matrix = _curvature_of_kl(law, names, question)
        return Formula(matrix if len(names) > 1 else matrix[0], (), name, question.conditions, question.integers)
    found = {
        (i, j): _entry(question.laws[0], Symbol(i), Symbol(j), question)
        for i, j in combinations_with_replacement(names, 2)
    }
    if len(names) == 1:
        return replace(found[names[0], names[0]], name=name)
    matrix = ImmutableMatrix([[(found.get((i, j)) or found[j, i]).expr for j in names] for i in names])
    conditions = list(dict.fromkeys(condition for entry in found.values() for condition in entry.conditions))
    steps = list(dict.fromkeys(row for entry in found.values() for row in entry.steps))
    return Formula(matrix, steps, name, conditions, question.integers)


def _support_symbols(law: Distribution) -> set[str]:
    if isinstance(law, Mixture):
        return set().union(*map(_support_symbols, law.parts))
    if isinstance(law, Scalar):
        return variables(law.low, law.high)
    return law.symbols if isinstance(law, PointMass) else set()


def _parameters(law: Distribution, question: Question, named: Any) -> list[str]:
    regular = law.symbols - set(question.integers) - _support_symbols(law)
    names = sorted(regular or law.symbols) if named is None else [math(as_term(name)).text for name in as_list(named)]
    if not names:
        raise InputError(f"{law.math().text[:80]} has no symbol to take the information about")
    for name in names:
        if name not in law.symbols:
            raise InputError(f"{name} is not a symbol of {law.math().text[:80]}")
        if name not in regular:
            cause = "is an integer" if name in question.integers else "moves the support"
            raise InputError(f"{name} {cause}, so the model is not regular and has no Fisher information about it")
    return list(dict.fromkeys(names))


def _derivative(expr: Expr, symbol: Symbol) -> Expr:
    """With all symbols real, so that |u| has the derivative sign(u)."""
    real = {s: Dummy(s.name, real=True) for s in expr.free_symbols | {symbol}}
    return expr.xreplace(real).diff(real[symbol]).xreplace({dummy: s for s, dummy in real.items()})


def _entry(law: Distribution, first: Symbol, second: Symbol, question: Question) -> Formula:
    """The covariance of two scores, to which the density's constant adds nothing."""

    def scores(cell: Cell) -> list[Expr]:
        facts = cell.span.facts
        if not isinstance(law, Scalar) and {first, second} & set(facts.solved):
            raise Undecided("the information of a mixture is not derived at special values of its parameters")
        density = formulas(law, question.x)[0].as_independent(question.x)[1] if isinstance(law, Scalar) else cell.p
        factors = density.args if density.is_Mul else [density]
        slopes = (Add(*[_derivative(f, symbol) / f for f in factors]) for symbol in (first, second))
        return [facts.reduced(factor_terms(slope)) for slope in slopes]

    def derive(facts: Facts) -> Expr:
        found = [(cell, scores(cell)) for cell in _cells(law, question, facts)]
        both = added([integral(cell.p, one * other, cell.span) for cell, (one, other) in found])
        if not both.is_finite and both.is_number:
            return question.existing(both, "the information")
        means = [added([integral(cell.p, pair[place], cell.span) for cell, pair in found]) for place in (0, 1)]
        return tidy(both - means[0] * means[1], facts)

    def estimate(estimator: Estimator) -> arb:
        kernel = _as_kernel(law)
        points = [estimator.point, *(estimator.point | {s: estimator.point[s] + STEP} for s in (first, second))]
        laws = [replace(estimator, point=point).parts(kernel) for point in points]
        mass, one, other, both = (
            estimator.total(lambda x, p, a, b, i=i, j=j: p * _score(p, a, i) * _score(p, b, j), *laws)
            for i, j in ((0, 0), (1, 0), (0, 1), (1, 1))
        )
        return both / mass - one * other / (mass * mass)

    i, j = math(first), math(second)
    definition = Math(
        f"Cov[d log(p)/d{i.text}, d log(p)/d{j.text}]",
        rf"\operatorname{{Cov}}\left(\partial_{{{i.latex}}} \log p, \partial_{{{j.latex}}} \log p\right)",
    )
    return question.answer(Math(f"I[{i.text}, {j.text}]", f"I_{{{i.latex} {j.latex}}}"), definition, derive, estimate)


def _as_kernel(law: Distribution) -> Distribution:
    """The law with its density taken as it stands."""
    return Typed(law.density, law.variable, law.low, law.high, law.discrete, True) if isinstance(law, Scalar) else law


def _score(density: arb, moved: arb, power: int) -> arb:
    return (moved / density - 1) / STEP if power else arb(1)


def _curvature_of_kl(law: Distribution, names: Sequence[str], question: Question) -> Matrix:
    """The information is the Hessian of KL(p, q) in q's parameters, at q = p."""
    taken = law.symbols | {symbol.name for symbol in question.facts.symbols}
    copies = {name: fresh(name + "_", taken) for name in names}
    other = law.at({name: Var(copy) for name, copy in copies.items()})
    divergence = kl(law, other, question.conditions, question.integers, question.facts.deadline.as_timeout).main
    back = {Symbol(copy): Symbol(name) for name, copy in copies.items()}
    rows = [[tidy(divergence.diff(i, j).xreplace(back), question.facts) for j in back] for i in back]
    return ImmutableMatrix(rows)
