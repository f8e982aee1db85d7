"""Questions of sign that go to the prover."""

from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.sampling import Signs


def excludes(facts: Facts, factor: Expr, signs: Signs) -> bool:
    return False
