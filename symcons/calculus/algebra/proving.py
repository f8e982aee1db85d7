"""Questions of sign that are not evident go to the prover."""

from proofs_check.terms import Relation, lift
from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.sampling import Signs
from symcons.calculus.algebra.signs import ANY, RELATION_OF
from symcons.errors import InputError
from symcons.notation.reading import as_term

EFFORT = 4


def _relation(gap: Expr, signs: Signs, facts: Facts) -> Relation:
    return Relation(
        as_term(gap.xreplace(facts.held) if gap.is_rational_function() else gap), RELATION_OF[signs], lift(0)
    )


def excludes(facts: Facts, factor: Expr, signs: Signs) -> bool:
    """Whether the factor's sign is shown never to be one of these."""
    from symcons.prover.assumptions import Assumptions

    try:
        given = [_relation(*hypothesis, facts) for hypothesis in facts.hypotheses]
        claim = _relation(factor, ANY - signs, facts)
    except InputError:  # a function that the prover does not know
        return False
    return Assumptions(given, [symbol.name for symbol in facts.integers]).imply(claim, effort=EFFORT)
