"""Chernoff's method: a bound on the cumulant generating function, at its best tilt, bounds the tail of a mean."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from sympy import And, exp

from proofs_check.terms import Relation, Term, lift, variables
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.signs import POSITIVE
from symcons.calculus.algebra.solving import root
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.claims import Claim, claim
from symcons.calculus.expectations import cumulant_generating_function, mean
from symcons.calculus.question import TIMEOUT, Question
from symcons.calculus.tail_bound import RESERVED, TailBound, bound_expr, t, tilt
from symcons.distributions.laws import Distribution, Scalar
from symcons.distributions.reading import distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import INFINITY, as_list, as_relations, as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.typesetting import Math, math
from symcons.results.blocks import Paragraph, Row

UPPER = Math("P(Xbar - E[X] >= t)", r"P(\bar{X}_n - \mathbb{E}X \ge t)")
LOWER = Math("P(Xbar - E[X] <= -t)", r"P(\bar{X}_n - \mathbb{E}X \le -t)")
PSI = Math("psi(lambda)", r"\psi(\lambda)")
MARKOV = Math("exp(-n*(lambda*t - psi(lambda)))", r"e^{-n(\lambda t - \psi(\lambda))}")
CENTRED = "psi is the cumulant generating function of the deviation of one observation"


def _question(laws: Sequence[Distribution], given: Sequence[Any], integers: Any, *terms: Term) -> Question:
    if clash := RESERVED & variables(*terms).union(*(law.symbols for law in laws)):
        raise InputError(f"{min(clash)} has its own meaning in a tail bound; give the parameter another name")
    question = Question(laws, [*given, "t > 0", "lambda > 0"], integers, TIMEOUT, terms, holding=False)
    for law in laws:
        question.keep_inside(law, law.symbols)
    return question


def _tail_bound(
    question: Question, psi: Row, cgf: Expr, lemmas: Callable[[], Sequence[Claim]], name: Math = UPPER, *domain: Expr
) -> TailBound:
    """`cgf` bounds psi where the expressions in `domain` are positive. A tilt with no closed form stays free."""
    facts = question.facts
    best = root(cgf.diff(tilt) - t, tilt, facts, tilt, *domain)
    allowed = best is not None and all(facts.proves(tidy(g.subs(tilt, best), facts), POSITIVE) for g in (tilt, *domain))
    best = tidy(best, facts) if allowed else tilt
    exponent = tidy((tilt * t - cgf).xreplace({tilt: best}), facts)
    steps = [Row(name, "<=", MARKOV, "Markov's inequality, for any lambda > 0"), psi]
    conditions = [*as_relations("n >= 1"), *question.conditions]
    notes = [
        Paragraph("The best tilt, at which psi has the slope t, has no closed form. The bound holds at every tilt.")
    ]
    if best != tilt:
        steps += [Row(math(tilt), "==", math(best), "the best tilt"), Row(name, "<=", math(bound_expr(exponent)))]
        conditions, notes = [c for c in conditions if tilt.name not in variables(c.left, c.right)], []
    else:
        conditions += [Relation(as_term(gap), ">", lift(0)) for gap in domain]
    integers = ["n", *question.integers]
    return TailBound(bound_expr(exponent), steps, name, conditions, integers, notes, None, exponent, best, lemmas)


def chernoff(law: Any, given: Any = (), integers: Any = (), lower: bool = False) -> TailBound:
    """Chernoff's bound on the mean of n draws exceeding its expectation by t, or falling short of it if `lower`."""
    law, side = distribution(law), -1 if lower else 1
    question = _question([law], as_list(given), integers)
    known = question.conditions, question.integers
    generating = cumulant_generating_function(law, as_term(side * tilt), *known)
    if generating.main.is_infinite:
        raise Undecided(
            f"the tail of {law.math().text[:80]} is too heavy: its cumulant generating function is infinite"
        )
    centre = mean(law, *known).main
    if generating.main == side * tilt * centre:
        raise InputError(f"{law.math().text[:80]} is a constant, so its sample mean never deviates")
    finite = And.make_args(generating.expr.args[0].cond) if generating.expr.is_Piecewise else ()
    question.assume(link for c in finite if not c.has(tilt) for link in as_relations(c))
    if isinstance(law, Scalar) and (end := law.low if lower else law.high) not in (INFINITY, -INFINITY):
        question.assume(as_relations(t < side * (to_sympy(end) - centre)))
    domain = [c.gts - c.lts for c in finite if c.has(tilt) and c.rel_op in ("<", "<=", ">", ">=")]
    cgf = generating.main - side * tilt * centre
    return _tail_bound(question, Row(PSI, "==", math(cgf), CENTRED), cgf, tuple, LOWER if lower else UPPER, *domain)


@cache
def _hoeffding_lemma() -> tuple[Claim, ...]:
    return (
        claim("Convexity leaves the two-point law as the worst", "exp(u*z) <= 1 - z + z*exp(u)", ["0 <= z <= 1"]),
        claim("Hoeffding's lemma", "log(1 - p + p*exp(u)) - p*u <= u^2/8", ["0 <= p <= 1"]),
    )


@cache
def _bennett_lemma() -> tuple[Claim, ...]:
    return (
        claim("A parabola bounds the exponential", "exp(u*z) - 1 - u*z <= z^2*(exp(u) - 1 - u)", ["z <= 1", "u > 0"]),
        claim("The logarithm is below its tangent", "log(1 + y) <= y", ["y >= 0"]),
    )


@cache
def _bernstein_lemma() -> tuple[Claim, ...]:
    weaker = claim("Bennett's exponent is the larger", "(1 + u)*log(1 + u) - u >= u^2/(2 + 2*u/3)", ["u >= 0"])
    return *_bennett_lemma(), weaker


def hoeffding(low: Any = 0, high: Any = 1, given: Any = ()) -> TailBound:
    """Hoeffding's bound for observations that lie from `low` to `high`. It holds for the lower tail too."""
    ends = as_term(low), as_term(high)
    question = _question([], [*as_list(given), Relation(ends[0], "<", ends[1])], (), *_finite(*ends))
    cgf = tilt**2 * (to_sympy(ends[1]) - to_sympy(ends[0])) ** 2 / 8
    return _tail_bound(question, Row(PSI, "<=", math(cgf), "Hoeffding's lemma"), cgf, _hoeffding_lemma)


def _finite(*terms: Term) -> tuple[Term, ...]:
    if INFINITY in terms or -INFINITY in terms:
        raise InputError("this bound needs observations that are bounded")
    return terms


def bennett(variance: Any = "v", bound: Any = "b", given: Any = ()) -> TailBound:
    """Bennett's bound for observations of that variance, which exceed their expectation by at most `bound`."""
    terms = _finite(as_term(variance), as_term(bound))
    question = _question([], [*as_list(given), *(Relation(term, ">", lift(0)) for term in terms)], (), *terms)
    v, b = map(to_sympy, terms)
    cgf = v * (exp(b * tilt) - 1 - b * tilt) / b**2
    return _tail_bound(question, Row(PSI, "<=", math(cgf), "from the variance and the bound"), cgf, _bennett_lemma)


def bernstein(variance: Any = "v", bound: Any = "b", given: Any = ()) -> TailBound:
    """Bernstein's bound, which is Bennett's with a simpler and smaller exponent. The arguments are the same."""
    sharper = bennett(variance, bound, given)
    v, b = to_sympy(as_term(variance)), to_sympy(as_term(bound))
    u = b * t / v
    facts: Facts = Question([], sharper.conditions, (), TIMEOUT).facts
    exponent = tidy(v / b**2 * u**2 / (2 + 2 * u / 3), facts)
    last = Row(None, "<=", math(bound_expr(exponent)), "a rational function lies below Bennett's exponent")
    return replace(
        sharper, expr=bound_expr(exponent), steps=[*sharper.steps, last], exponent=exponent, lemmas=_bernstein_lemma
    )
