"""The rules for the Dirichlet and multivariate normal laws, which integrate over more than one variable."""

from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement
from operator import add

import mpmath
from flint import arb
from sympy import Add, Matrix, Mul, S, digamma, exp, eye, gamma, log, polygamma

from proofs_check.terms import Num, Term, call
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.signs import POSITIVE
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator
from symcons.calculus.kernels.record import record
from symcons.calculus.pairs import CategoricalPair, Pair, ScalarPair
from symcons.calculus.question import Question
from symcons.distributions.laws import Categorical, Distribution, Named
from symcons.distributions.vectors import Dirichlet, MultivariateNormal, Vector
from symcons.errors import InputError
from symcons.notation.symbolic import to_sympy

Coordinates = list[tuple[Distribution, Distribution]]


def entries(vector: Vector, facts: Facts) -> list[Expr]:
    return [facts.reduced(to_sympy(term)) for term in vector]


def _multivariate_beta(alpha: list[Expr]) -> Expr:
    return Mul(*map(gamma, alpha)) / gamma(Add(*alpha))


class DirichletPair(Pair[Dirichlet]):
    """The kernel prod x_i^(a_i - 1) integrates to B(a). Tilting a_i gives the moments of log x_i."""

    def _alphas(self, facts: Facts) -> tuple[list[Expr], list[Expr]]:
        record(facts).append("by the Dirichlet kernel, whose integral is a ratio of gamma functions")
        return entries(self.p.alpha, facts), entries(self.q.alpha, facts)

    def kl(self, facts: Facts) -> Expr:
        own, other = self._alphas(facts)
        mean = Add(*[(a - b) * (digamma(a) - digamma(Add(*own))) for a, b in zip(own, other)])
        return tidy(log(_multivariate_beta(other) / _multivariate_beta(own)) + mean, facts)

    def kl_variance(self, facts: Facts) -> Expr:
        own, other = self._alphas(facts)
        apart = Add(*[(a - b) ** 2 * polygamma(1, a) for a, b in zip(own, other)])
        return tidy(apart - (Add(*own) - Add(*other)) ** 2 * polygamma(1, Add(*own)), facts)

    def affinity(self, order: Expr, facts: Facts) -> Expr:
        own, other = self._alphas(facts)
        mixed = [order * a + (1 - order) * b for a, b in zip(own, other)]
        if not _all_positive(mixed, order, facts):
            return S.Infinity
        facts.note(Add(*mixed), POSITIVE)
        scale = _multivariate_beta(own) ** order * _multivariate_beta(other) ** (1 - order)
        return tidy(_multivariate_beta(mixed) / scale, facts)

    def coordinates(self, estimator: Estimator) -> Coordinates:
        """Breaking the stick gives independent beta laws."""

        def piece(alpha: Vector, place: int) -> Named:
            return Named("Beta", {"a": alpha[place], "b": reduce(add, alpha[place + 1 :])})

        return [(piece(self.p.alpha, place), piece(self.q.alpha, place)) for place in range(len(self.p.alpha) - 1)]


def _all_positive(mixed: list[Expr], order: Expr, facts: Facts) -> bool:
    """Conditions that hold for both laws hold for a convex combination of them."""
    if facts.sign(order - 1) > 0:
        return all(not facts.at_most(entry, S.Zero) for entry in mixed)
    for entry in mixed:
        facts.note(entry, POSITIVE)
    return True


def _inverse(matrix: Matrix) -> Matrix:
    return matrix.to_DM().to_field().inv().to_Matrix()


def determinant(matrix: Matrix) -> Expr:
    exact = matrix.to_DM()
    return exact.domain.to_sympy(exact.det())


def covariance(law: MultivariateNormal, facts: Facts) -> Matrix:
    return Matrix([entries(row, facts) for row in law.cov])


class NormalPair(Pair[MultivariateNormal]):
    """The Gaussian kernel in matrix form. Each summand is tidied alone, since their sum expands into pages."""

    def _parts(self, facts: Facts) -> tuple[Matrix, Matrix, Matrix]:
        record(facts).append("by the Gaussian kernel, completing the square in matrix form")
        shift = Matrix(entries(self.p.mean, facts)) - Matrix(entries(self.q.mean, facts))
        return shift, covariance(self.p, facts), covariance(self.q, facts)

    def kl(self, facts: Facts) -> Expr:
        shift, own, other = self._parts(facts)
        precision = _inverse(other)
        volume = tidy(log(determinant(other) / determinant(own)) / 2, facts)
        return (
            volume + tidy((precision * own).trace() / 2, facts) + _form(precision / 2, shift, facts) - S(len(shift)) / 2
        )

    def kl_variance(self, facts: Facts) -> Expr:
        shift, own, other = self._parts(facts)
        precision = _inverse(other)
        excess = precision * own - eye(len(shift))
        return tidy((excess * excess).trace() / 2, facts) + _form(precision * own * precision, shift, facts)

    def _affinity_parts(self, order: Expr, facts: Facts) -> tuple[Expr, Expr] | None:
        """The affinity is scale * exp(order * (order - 1) * distance)."""
        shift, own, other = self._parts(facts)
        mixed = order * other + (1 - order) * own
        minors = [determinant(mixed[:size, :size]) for size in range(1, len(shift) + 1)]
        if not _all_positive(minors, order, facts):
            return None
        scale = determinant(own) ** ((1 - order) / 2) * determinant(other) ** (order / 2) / minors[-1] ** S.Half
        return scale, _form(_inverse(mixed) / 2, shift, facts)

    def affinity(self, order: Expr, facts: Facts) -> Expr:
        if (parts := self._affinity_parts(order, facts)) is None:
            return S.Infinity
        return tidy(parts[0], facts) * exp(order * (order - 1) * parts[1])

    def renyi(self, order: Expr, facts: Facts) -> Expr:
        if (parts := self._affinity_parts(order, facts)) is None:
            return S.Infinity
        return tidy(log(parts[0]) / (order - 1), facts) + order * parts[1]

    def coordinates(self, estimator: Estimator) -> Coordinates:
        """In some basis p is standard and q has independent coordinates."""
        context = mpmath.mp.clone()
        context.dps = 50

        def numbers(rows: tuple[Vector, ...]) -> mpmath.matrix:
            return context.matrix([[_mpf(estimator.value(to_sympy(term)), context) for term in row] for row in rows])

        whitening = context.inverse(context.cholesky(numbers(self.p.cov)))
        variances, basis = context.eigsy(whitening * numbers(self.q.cov) * whitening.T)
        means = basis.T * whitening * (numbers((self.q.mean,)) - numbers((self.p.mean,))).T
        standard = Named("Normal", {"mean": Num(Fraction(0)), "sd": Num(Fraction(1))})
        return [
            (standard, Named("Normal", {"mean": _term(mean), "sd": call("sqrt", _term(variance))}))
            for mean, variance in zip(means, variances)
        ]


def _form(matrix: Matrix, shift: Matrix, facts: Facts) -> Expr:
    """The quadratic form, with the entries of `shift` kept whole."""
    places = combinations_with_replacement(range(len(shift)), 2)
    return Add(*[tidy(matrix[i, j] * (1 if i == j else 2), facts) * shift[i] * shift[j] for i, j in places])


def _mpf(ball: arb, context: mpmath.MPContext) -> mpmath.mpf:
    return context.mpf(tuple(map(int, ball.mid().man_exp())))


def _term(value: mpmath.mpf) -> Term:
    return Num(Fraction(str(value)))


def dimension(law: Distribution) -> int:
    """0 for the law of one number."""
    return len(law.alpha) if isinstance(law, Dirichlet) else len(law.mean) if isinstance(law, MultivariateNormal) else 0


def pair_of(p: Distribution, q: Distribution, question: Question) -> Pair:
    if isinstance(p, Categorical) and isinstance(q, Categorical):
        return CategoricalPair(p, q, question)
    if dimension(p) == dimension(q):
        if isinstance(p, Dirichlet) and isinstance(q, Dirichlet):
            return DirichletPair(p, q, question)
        if isinstance(p, MultivariateNormal) and isinstance(q, MultivariateNormal):
            return NormalPair(p, q, question)
        if not dimension(p):
            return ScalarPair(p, q, question)
    raise InputError(f"{p.math().text[:80]} and {q.math().text[:80]} are not laws on the same space")
