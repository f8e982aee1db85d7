"""The theory's inequalities, as checks to apply to your own model or code.

A law raises `AssertionError` when ball arithmetic shows that it fails. With `strength` above 1 it claims more than is
true, which shows that the check is able to fail.
"""

from symcons.testing.discretising import discretise
from symcons.testing.laws.divergences import additivity, gibbs, hellinger_ordering, pinsker, renyi_ordering
from symcons.testing.laws.evidence import (
    evidence_by_cantelli,
    evidence_by_hoeffding,
    evidence_by_markov,
    evidence_by_ville,
    evidence_has_mean_at_most_one,
    evidence_is_rarely_large,
    evidence_lower_bound,
)
from symcons.testing.laws.posteriors import evidence_exceeds_its_geometric_mean
from symcons.testing.laws.schwartz import (
    blocks_amplify_a_test,
    errors_are_exponential,
    mass_outside_decays,
    mass_outside_is_small,
    numerator_decays_without_tests,
    numerator_is_small,
    posterior_splits_on_the_test,
)
from symcons.testing.laws.tails import bounds_exceed_the_tail

LEMMA_1 = (
    evidence_lower_bound,
    evidence_by_markov,
    evidence_by_cantelli,
    evidence_by_hoeffding,
    evidence_by_ville,
    evidence_has_mean_at_most_one,
    evidence_is_rarely_large,
)
THEOREM_2 = (
    errors_are_exponential,
    posterior_splits_on_the_test,
    numerator_is_small,
    mass_outside_is_small,
    mass_outside_decays,
    numerator_decays_without_tests,
    blocks_amplify_a_test,
)
DIVERGENCES = (gibbs, pinsker, hellinger_ordering, renyi_ordering)

__all__ = [
    "DIVERGENCES",
    "LEMMA_1",
    "THEOREM_2",
    "additivity",
    "bounds_exceed_the_tail",
    "discretise",
    "evidence_exceeds_its_geometric_mean",
]
