"""Freedman's prior: the truth is in its weak support, and the posterior goes to a decoy."""

from dataclasses import dataclass
from typing import Any

from flint import arb

from proofs_check.balls import precision
from proofs_check.terms import Relation, Term, Var, call, lift, substitute
from symcons.bayes.beyond.countable import GUARD_BITS, CountablePosterior, CountablePrior, updated
from symcons.bayes.beyond.inputs import DIGITS, average, exact, function_of_x, observations, scalar_law, whole
from symcons.distributions.laws import Scalar, Typed
from symcons.errors import InputError
from symcons.notation.reading import INFINITY
from symcons.notation.typesetting import math as typeset
from symcons.numerics.integrals import signed_total
from symcons.numerics.masses import require_numeric
from symcons.numerics.measures import measure_of
from symcons.numerics.programs import X
from symcons.numerics.refinement import goal_bits
from symcons.numerics.tails import Divergent
from symcons.prover.search import prove
from symcons.results.base import Result, Status
from symcons.results.blocks import Block, Table
from symcons.results.enclosure import Enclosure
from symcons.results.prose import paragraph
from symcons.results.verdict import Verdict

BITS = goal_bits(DIGITS)
SIZES = (10, 100, 1000, 10_000, 100_000)
MAX_CUT = 200
K = Var("k")


@dataclass(frozen=True, repr=False)
class FreedmanPrior(Result):
    """`divergence` is from the truth to the decoy. `thin` is the verdict that the weights fall fast enough for the
    posterior to converge to the decoy. `ratio` is the true mean of truth over decoy.
    """

    truth: Scalar
    decoy: Scalar
    prior: CountablePrior
    divergence: Enclosure
    ratio: arb
    thin: Verdict

    def posterior(self, data: Any) -> CountablePosterior:
        """The posterior after `data`. Its `rest` is the mass of the decoy."""
        return updated(self.prior, observations(data), DIGITS)

    def bound(self, n: Any) -> Enclosure:
        """An upper bound on the expected posterior mass of all laws but the decoy, after `n` true observations.

        For any k, either no observation reaches k, or only the laws cut off at k or later survive.
        """
        size, best, below = whole(n, "n"), arb(1), arb(0)
        truth = measure_of(self.truth)
        for k in range(self.prior.first, self.prior.first + MAX_CUT):
            with precision(BITS + GUARD_BITS + 2 * (k - self.prior.first) + size.bit_length()):
                short = below**size
                if short > best or short > 0.99:
                    break
                goal = BITS + size.bit_length()
                below = signed_total(truth.times(lift(1), high=exact(k)), goal) / signed_total(truth, goal)
                later = signed_total(self.prior.measure.times(lift(1), exact(k)), BITS)
                bound = short + later * (self.ratio / below) ** size / (1 - self.prior.total)
                best = bound if bound < best else best
        return Enclosure.from_ball(best, 6)

    def blocks(self) -> list[Block]:
        if self.thin.status == Status.PROVED:
            answer = paragraph(
                "Almost surely it converges to ", self.decoy, ": the weights are proved to fall fast enough.",
                lead="The posterior misses the truth.",
            )  # fmt: skip
        else:
            answer = paragraph("The weights were not proved to fall fast enough to hide the truth.", lead="Undecided.")
        return [
            answer,
            paragraph(
                "The truth ", self.truth, " is in the prior's weak support, since the cut-off laws tend to it. "
                "Of Schwartz's conditions, tests exist for every weak neighbourhood, but Kullback-Leibler support "
                "fails: each cut-off law has infinite divergence, and the decoy has ", self.divergence.math(6), ".",
            ),
            Table(["n", "expected mass off the decoy, at most"], [[typeset(n), self.bound(n).math(3)] for n in SIZES]),
        ]  # fmt: skip

    def to_json(self) -> dict[str, Any]:
        return {
            "converges_to_decoy": self.thin.status == Status.PROVED or None,
            "weak_support": True,
            "kl_support": False,
            "divergence": self.divergence.to_json(),
            "thin_weights": self.thin.to_json(),
            "bounds": {str(n): self.bound(n).to_json() for n in SIZES},
        }


def freedman(truth: Any, decoy: Any, weights: Any) -> FreedmanPrior:
    """The prior with weight `weights`, a formula in k, on `truth` cut off at k, and the remainder on `decoy`."""
    law, other = scalar_law(truth, "truth", discrete=True), scalar_law(decoy, "decoy", discrete=True)
    for each in (law, other):
        require_numeric(each)
        if each.high != INFINITY or each.low == -INFINITY or exact(each.low) != exact(law.low):
            raise InputError("the truth and the decoy must both run from the same integer to infinity")
    weight = function_of_x(weights, "weights")
    for name, term in (("truth", law.density_at(K)), ("weights", substitute(weight, {X.name: K}))):
        if prove(Relation(term, ">", lift(0)), [Relation(K, ">=", law.low)], ["k"]).status != Status.PROVED:
            raise InputError(f"the {name} must be positive at every k, and that was not proved")
    with precision(BITS + GUARD_BITS + 64):
        cut_off = Typed(law.density_at(Var("j")), "j", law.low, K, discrete=True)
        prior = CountablePrior(
            cut_off, Typed(weight, X.name, law.low, INFINITY, discrete=True), other, BITS, light=True
        )
        scale = signed_total(measure_of(other), BITS + 64) / signed_total(measure_of(law), BITS + 64)
        ratio = law.density_at(X) / other.density_at(X)
        divergence = average(call("log", ratio), law, BITS) + scale.log()
        if not divergence > 0:
            raise InputError("the decoy must differ from the truth")
        mean_ratio = _mean_ratio(ratio, law) * scale
    return FreedmanPrior(law, other, prior, Enclosure.from_ball(divergence, DIGITS), mean_ratio, _thin(law, weight))


def _mean_ratio(ratio: Term, law: Scalar) -> arb:
    try:
        return average(ratio, law, BITS + 64)
    except Divergent:
        raise InputError("the decoy's tail is too light: the true mean of truth over decoy must be finite") from None


def _thin(law: Scalar, weight: Term) -> Verdict:
    """Whether -log(weight) is at least k/8 + c*p^(-9/8), with p the true chance of k + 1, from some k on.

    Then, at the last k whose true tail exceeds n^(-17/18), both terms of the bound have a finite sum over n.
    """
    floor = K / 8 + law.density_at(K + 1) ** (lift(-9) / 8) / 1000
    claim = Relation(-call("log", substitute(weight, {X.name: K})), ">=", floor)
    for start in (1, 10, 100):
        verdict = prove(claim, [Relation(K, ">=", law.low + start)], ["k"], timeout=3)
        if verdict.status != Status.REFUTED:
            break
    return verdict
