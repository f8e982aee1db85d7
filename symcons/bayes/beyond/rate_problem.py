"""The two conditions of Ghosal, Ghosh and van der Vaart, and the rates that their terms ask for."""

from dataclasses import dataclass
from typing import Any

import sympy

from proofs_check.terms import Relation, Term, Var, lift, substitute, variables
from symcons.bayes.beyond.growth import EPS, Growth, Monomial, N, minus_log
from symcons.bayes.beyond.inputs import relations
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy
from symcons.notation.text import show
from symcons.prover.search import prove, refute
from symcons.results.base import Status

ONE = Monomial(sympy.S.One)
ZERO = lift(0)


def bound_term(value: Any) -> Term:
    """A bound as text, as SymPy or as a `Formula`. The radius may be spelled `eps`, `epsilon` or `varepsilon`."""
    term = as_term(getattr(value, "expr", value) if hasattr(value, "steps") else value)
    return substitute(term, dict.fromkeys(("epsilon", "varepsilon", "eps_n"), Var("eps")))


def parameter_hypotheses(given: Any, *terms: Term) -> list[Relation]:
    """`given`, and that each parameter is positive unless `given` already settles its sign."""
    stated = [link for link in relations(given) if not variables(link.left, link.right) & {"eps", "epsilon", "n"}]
    hypotheses = list(stated)
    for name in sorted(variables(*terms) - {"eps", "n"}):
        signs = (Relation(Var(name), op, ZERO) for op in (">=", "<="))
        mentioned = any(name in variables(link.left, link.right) for link in stated)
        if not (mentioned and any(prove(sign, stated).status == Status.PROVED for sign in signs)):
            hypotheses.append(Relation(Var(name), ">", ZERO))
    if stated and refute("0 > 1", hypotheses).status != Status.REFUTED:
        raise InputError(f"no parameters were found that meet {', '.join(map(show, hypotheses))}")
    return hypotheses


def positive_form(term: Term, hypotheses: list[Relation]) -> Any:
    """The term in SymPy, whose symbols know when they are positive."""
    symbols = {"eps": EPS, "n": N}
    for name in variables(term) - set(symbols):
        claim = Relation(Var(name), ">", ZERO)
        if claim in hypotheses or prove(claim, hypotheses).status == Status.PROVED:
            symbols[name] = sympy.Symbol(name, positive=True)
    expr = to_sympy(term, symbols)
    if expr.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I):
        raise InputError(f"{show(term)} is not a finite real number")
    return expr


def plain(expr: Any) -> Any:
    return expr.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in expr.free_symbols})


@dataclass(frozen=True)
class Branch:
    """The radius at which `n*eps^2` equals one term."""

    term: Monomial

    @property
    def root(self) -> Any:
        return sympy.factor(1 / (2 + self.term.powers[0]))

    @property
    def radicand(self) -> Monomial:
        _, of_n, *logs = self.term.powers
        return Monomial(self.term.coefficient, (sympy.S.Zero, of_n - 1, *logs))

    @property
    def order(self) -> Monomial:
        return self.radicand.raised(self.root)

    @property
    def exponent(self) -> Any:
        """The rate is `n` to minus this, up to logarithms."""
        return sympy.factor(-self.order.powers[1])

    @property
    def expr(self) -> Any:
        coefficient, (_, _, *logs), _ = self.radicand
        if not any(logs) and (coefficient == 1 or self.root.is_Rational):
            return plain(coefficient) ** plain(self.root) * plain(N) ** -plain(self.exponent)
        return plain(self.radicand.expr) ** plain(self.root)


@dataclass(frozen=True)
class Condition:
    """`size` has to be at most a constant times `n*eps^2`. For large `n` it is at most the sum of `terms`."""

    name: str
    bound: Term
    size: Any
    terms: list[Monomial]


class RateProblem:
    """`branches` are the rates of the terms that nothing else is known to outgrow."""

    def __init__(self, entropy: Any, prior_mass: Any, given: Any, proposed: Any = None) -> None:
        cover, mass = bound_term(entropy), bound_term(prior_mass)
        if "eps" not in (names := variables(cover, mass)) and (other := names & {"e", "r", "delta"}):
            raise InputError(f"the bounds are functions of the radius eps; write eps in place of {min(other)}")
        self.proposed = None if proposed is None else bound_term(proposed)
        self.given = parameter_hypotheses(given, cover, mass, self.proposed or ZERO)
        self.proposal = positive_form(self.proposed or ZERO, self.given)
        self.growth = Growth(self.given)
        self.conditions = [self._entropy(cover), self._prior_mass(mass)]
        terms = [term for condition in self.conditions for term in condition.terms]
        if not any(self.growth.compare(term, ONE) in (0, 1) for term in terms):
            terms.append(ONE)  # nothing is learnt faster than 1/sqrt(n)
        self.branches = self._slowest([self._branch(term) for term in terms if self.growth.compare(term, ONE) != -1])

    def _entropy(self, bound: Term) -> Condition:
        size = positive_form(bound, self.given)
        sign, terms = self.growth.magnitude(size)
        if sign < 0:
            raise InputError(f"the entropy is the log of a count, but {show(bound)} is negative for small eps")
        return Condition("entropy", bound, size, terms)

    def _prior_mass(self, bound: Term) -> Condition:
        mass = positive_form(bound, self.given)
        if mass.is_nonpositive:
            raise InputError(f"the prior must have positive mass near the truth, but the bound is {show(bound)}")
        size = minus_log(mass)
        sign, terms = self.growth.magnitude(size)
        if sign < 0:
            raise InputError(
                f"the prior mass is a probability, but {show(bound)} exceeds 1 for small eps; "
                "give the mass itself, such as exp(-1/eps), and not its logarithm"
            )
        return Condition("prior mass", bound, size, terms)

    def _branch(self, term: Monomial) -> Branch:
        branch = Branch(term)
        if self.growth.sign(2 + term.powers[0]) != 1 or (sign := self.growth.sign(branch.exponent)) is None:
            raise Undecided(f"the hypotheses do not show that n*eps^2 overtakes {plain(term.expr)}")
        if sign < 1:
            raise InputError(f"the bounds must grow as a power of n below 1, and {plain(term.expr)} does not")
        return branch

    def _slowest(self, branches: list[Branch]) -> list[Branch]:
        leading = self.growth.leading([branch.order for branch in branches])
        by_powers: dict[tuple[Any, ...], Any] = {}
        for term in (branch.term for branch in branches if branch.order in leading):
            other = by_powers.get(term.powers, term.coefficient)
            larger = {1: term.coefficient, 0: other, -1: other}.get(self.growth.sign(term.coefficient - other) or 2)
            by_powers[term.powers] = sympy.Max(term.coefficient, other) if larger is None else larger
        return [Branch(Monomial(coefficient, powers)) for powers, coefficient in by_powers.items()]

    def branch_of(self, term: Monomial) -> Branch | None:
        """The branch of the term's own order, if it has one."""
        return next((branch for branch in self.branches if branch.term.powers == term.powers), None)

    def binding(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.conditions if any(map(self.branch_of, each.terms)))

    def proposed_orders(self) -> list[Monomial]:
        """The leading terms of the proposed rate, which has to be positive and to vanish."""
        assert self.proposed is not None
        if "eps" in variables(self.proposed):
            raise InputError(f"a rate is written in n, and {show(self.proposed)} has eps in it")
        growth = Growth(self.given)
        sign, terms = growth.magnitude(self.proposal)
        if sign < 0 or not terms or any(growth.compare(term, ONE) in (0, 1) for term in terms):
            raise InputError(f"a rate is positive and tends to 0, and {show(self.proposed)} does not")
        return growth.leading(terms)

    def comparison(self, branch: Branch) -> tuple[int | None, Any]:
        """How the proposed rate compares with a branch, and a multiple of the branch that it eventually exceeds."""
        ranked = [(self.growth.compare(order, branch.order), order) for order in self.proposed_orders()]
        if any(rank == 1 for rank, _ in ranked):
            return 1, sympy.S.One
        for rank, order in ranked:
            if rank == 0:
                exact = not any(part.is_Add and part.has(N) for part in sympy.preorder_traversal(self.proposal))
                return 0, order.coefficient / branch.order.coefficient / (1 if exact else 2)
        return (-1 if all(rank == -1 for rank, _ in ranked) else None), sympy.S.One
