"""Questions of sign that are not evident go to the prover."""

from collections.abc import Mapping, Sequence

from proofs_check.terms import Relation, lift, substitute
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.algebra.sampling import Hypothesis
from symcons.calculus.algebra.signs import RELATION_OF
from symcons.errors import InputError
from symcons.notation.reading import as_term

EFFORT = 4


def follows(
    claim: Hypothesis, hypotheses: Sequence[Hypothesis], integers: frozenset[Expr], held: Mapping[Expr, Expr]
) -> bool:
    """False means only "not shown"."""
    from symcons.prover.assumptions import Assumptions

    numbers = {symbol.name: as_term(value) for symbol, value in held.items()}

    def relation(gap: Expr, signs: frozenset[int]) -> Relation | None:
        try:
            return Relation(substitute(as_term(gap), numbers), RELATION_OF[signs], lift(0))
        except InputError:  # a function that the prover does not know
            return None

    goal, *given = (relation(*hypothesis) for hypothesis in (claim, *hypotheses))
    return bool(goal) and Assumptions(filter(None, given), [symbol.name for symbol in integers]).imply(goal, EFFORT)
