"""From which `n` a relation seems to hold. This only proposes a start, for the prover to confirm."""

from itertools import pairwise

from flint import arb

from proofs_check.balls import enclose, precision
from proofs_check.terms import Relation, Var
from symcons.notation.reading import COMPARE, as_term

POWERS = (*range(13), 15, 20, 30, 50, 100, 300, 1000)
N = Var("n")


def first_power(*claims: Relation) -> int:
    """The power of ten after the last one at which some claim, in `n` alone, is seen to fail."""
    failures = (later for power, later in pairwise(POWERS) if any(_fails(claim, power) for claim in claims))
    return max(failures, default=0)


def beyond(power: int) -> Relation:
    return Relation(N, ">=", as_term(f"1e{power}" if power > 4 else 10**power))


def _fails(claim: Relation, power: int) -> bool:
    """Sides that are too close to tell apart may be equal, so they pass."""
    with precision(4 * power + 64):
        left, right = (enclose(side, {N.name: arb(10) ** power}) for side in (claim.left, claim.right))
        return not (COMPARE[claim.op](left, right) or left.is_finite() and right.is_finite() and left.overlaps(right))
