"""Divergences between two laws, each derived from the two densities."""

from typing import Any

from flint import arb
from sympy import S

from proofs_check.terms import Relation, Term, lift
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.confirmation.estimates import Estimator
from symcons.calculus.pairs import Pair
from symcons.calculus.question import TIMEOUT, Question
from symcons.calculus.vectors import pair_of
from symcons.distributions.reading import distribution
from symcons.errors import InputError
from symcons.notation.reading import as_list, as_term, extended_rational
from symcons.notation.symbolic import to_sympy
from symcons.notation.text import show
from symcons.notation.typesetting import Math, latex
from symcons.results.formula import Formula


def _pair(p: Any, q: Any, given: Any, integers: Any, timeout: float, *terms: Term) -> Pair:
    question = Question([distribution(p), distribution(q)], given, integers, timeout, terms)
    return pair_of(question.laws[0], question.laws[1], question)


def kl(p: Any, q: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The Kullback-Leibler divergence E_p log(p/q).

    `given` states hypotheses beyond the families' own, and `integers` names symbols that are integers. With numbers
    for all parameters and no closed form, the result carries an `enclosure`; with symbols, `Undecided` is raised.
    """
    pair = _pair(p, q, given, integers, timeout)
    name = Math("KL(p, q)", r"\mathrm{KL}(p \,\|\, q)")
    definition = Math("E_p[log(p/q)]", r"\mathbb{E}_p \log\frac{p}{q}")
    return pair.question.answer(name, definition, pair.kl, pair.estimated_kl)


def kl_variance(p: Any, q: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The variance of log(p/q) under p. It is infinite wherever the second moment is. Arguments are as for `kl`."""
    pair = _pair(p, q, given, integers, timeout)
    name = Math("V(p, q)", r"V(p \,\|\, q)")
    definition = Math("Var_p[log(p/q)]", r"\operatorname{Var}_p \log\frac{p}{q}")
    return pair.question.answer(name, definition, pair.kl_variance, pair.estimated_kl_variance)


def hellinger2(p: Any, q: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The squared Hellinger distance, 1 minus the integral of sqrt(pq). Arguments are as for `kl`."""
    pair = _pair(p, q, given, integers, timeout)
    return pair.question.answer(
        Math("H^2(p, q)", "H^2(p, q)"),
        Math("1 - integral of sqrt(p*q)", r"1 - \int \sqrt{p\,q}"),
        lambda facts: 1 - pair.affinity(S.Half, facts),
        lambda estimator: 1 - pair.estimated_affinity(estimator, arb(0.5)),
        "w",
    )


def renyi(p: Any, q: Any, order: Any, given: Any = (), integers: Any = (), timeout: float = TIMEOUT) -> Formula:
    """The Rényi divergence of a positive order, which may be a symbol. Order 1 is `kl`, whose arguments it shares."""
    term = as_term(order)
    if (number := extended_rational(term)) is not None and not 0 < number < float("inf"):
        raise InputError(f"the order must be positive and finite, not {show(term)}")
    pair = _pair(p, q, [*as_list(given), Relation(term, ">", lift(0))], integers, timeout, term)
    alpha = to_sympy(term)

    def derive(facts: Facts) -> Expr:
        order = facts.reduced(alpha)
        return pair.kl(facts) if facts.is_zero(order - 1) else pair.renyi(order, facts)

    def estimate(estimator: Estimator) -> arb:
        if (order := estimator.value(alpha)).contains(1):
            return pair.estimated_kl(estimator)
        return pair.estimated_affinity(estimator, order).log() / (order - 1)

    a, typeset = show(term, 5), latex(term, script=True)
    return pair.question.answer(
        Math(f"D_{a}(p, q)", rf"D_{{{typeset}}}(p \,\|\, q)"),
        Math(
            f"log(integral of p^{a}*q^(1 - {a}))/({a} - 1)",
            rf"\frac{{1}}{{{typeset} - 1}} \log \int p^{{{typeset}}} q^{{1 - {latex(term, 2, script=True)}}}",
        ),
        derive,
        estimate,
        "w",
    )
