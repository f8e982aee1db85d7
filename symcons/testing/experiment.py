"""A Bayesian experiment small enough that every expectation is a finite sum."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from flint import arb

from proofs_check.balls import ball

Counts = tuple[int, ...]
Cells = Sequence[arb]


@dataclass(frozen=True)
class Candidate:
    """A point of the prior: its parameter, its prior mass, and the probability that it gives each cell."""

    theta: Fraction
    weight: Fraction
    cells: Cells


@dataclass(frozen=True)
class Experiment:
    """Up to `n` observations, each of which falls in one of a few cells, and a prior with a few points.

    The neighbourhood U holds the parameters less than `eps` from `centre`. A sample is summarised by its counts.
    Call the methods under `precision`.
    """

    truth: Cells = field(repr=False)
    candidates: Sequence[Candidate] = field(repr=False)
    centre: Fraction
    eps: Fraction
    n: int
    description: str = ""

    @cached_property
    def outside(self) -> list[Candidate]:
        return [p for p in self.candidates if abs(p.theta - self.centre) >= self.eps]

    @cached_property
    def near(self) -> list[Candidate]:
        """The set B of Lemma 1: the nearer half of the candidates at a finite divergence from the truth."""
        finite = [p for p in self.candidates if all(q > 0 for q, q0 in zip(p.cells, self.truth) if q0 != 0)]
        finite.sort(key=lambda p: float(self.mean(self.log_ratios([p]))))
        return finite[: (len(finite) + 1) // 2]

    def log_ratios(self, candidates: Sequence[Candidate]) -> list[arb]:
        """Z, the prior average of log(p0/p) over the candidates, in each cell; 0 in one that never occurs."""
        total = prior_mass(candidates)
        return [
            sum(ball(p.weight) * (q0 / p.cells[i]).log() for p in candidates) / total if q0 != 0 else arb(0)
            for i, q0 in enumerate(self.truth)
        ]

    def mean(self, values: Iterable[arb], cells: Cells | None = None) -> arb:
        """The expectation for one observation, under the truth unless `cells` is given."""
        return dot(cells or self.truth, values)

    def numerator(self, counts: Counts, candidates: Sequence[Candidate]) -> arb:
        """N_n(A): the likelihood ratio against the truth, integrated over the candidates."""
        likelihoods = (ball(p.weight) * _sequence_probability(counts, p.cells) for p in candidates)
        return sum(likelihoods, arb(0)) / _sequence_probability(counts, self.truth)

    def evidence(self, counts: Counts) -> arb:
        """D_n."""
        return self.numerator(counts, self.candidates)

    def mass_outside(self, counts: Counts) -> arb:
        """The posterior mass outside U. Where no candidate explains the sample, it counts as 1."""
        evidence = self.evidence(counts)
        return arb(1) if evidence == 0 else self.numerator(counts, self.outside) / evidence

    def samples(self, n: int, cells: Cells | None = None) -> dict[Counts, arb]:
        """The probability of each possible sample of size `n`, under the truth unless `cells` is given."""
        cells = cells or self.truth
        chances = {c: _orderings(c) * _sequence_probability(c, cells) for c in _compositions(n, len(cells))}
        return {counts: chance for counts, chance in chances.items() if not chance.is_zero()}

    def expectation(self, f: Callable[[Counts], arb | bool], n: int | None = None, cells: Cells | None = None) -> arb:
        """E f(sample). An event that balls cannot decide counts as false, so its probability is never overstated."""
        return sum((chance * f(counts) for counts, chance in self.samples(n or self.n, cells).items()), arb(0))

    def chance_ever(self, event: Callable[[Counts], bool], start: int = 1) -> arb:
        """The probability that the event happens at some sample size from `start` to `n`."""
        spared, struck = self.samples(start), arb(0)
        for _ in range(start, self.n + 1):
            following: dict[Counts, arb] = {}
            for counts, chance in spared.items():
                if event(counts):
                    struck += chance
                    continue
                for i, q in enumerate(self.truth):
                    if not q.is_zero():
                        longer = (*counts[:i], counts[i] + 1, *counts[i + 1 :])
                        following[longer] = following.get(longer, 0) + chance * q
            spared = following
        return struck

    @cached_property
    def scores(self) -> list[arb]:
        """The statistic of the test: the cells' ranks, spread over [0, 1]. For a coin it is the observation."""
        return [arb(i) / (len(self.truth) - 1) for i in range(len(self.truth))]

    @cached_property
    def separation(self) -> arb:
        """How far the mean score under any candidate outside U is, at least, from its mean under the truth."""
        gaps = (abs(self.mean(self.scores, p.cells) - self.mean(self.scores)).abs_lower() for p in self.outside)
        return min(gaps, default=arb(1))

    def rejects(self, counts: Counts) -> bool:
        """The test: the mean score is half the separation or more from where the truth puts it."""
        observed = dot(counts, self.scores) / sum(counts)
        return bool(abs(observed - self.mean(self.scores)) >= self.separation / 2)

    def errors(self, n: int) -> tuple[arb, arb]:
        """Upper bounds, exact but for rounding, on the test's error under the truth and its worst error outside U."""
        misses = (self.expectation(lambda c: not self.rejects(c), n, p.cells).upper() for p in self.outside)
        return self.expectation(self.rejects, n).upper(), max(misses, default=arb(0))


def dot(weights: Iterable[arb | int], values: Iterable[arb]) -> arb:
    return sum((weight * value for weight, value in zip(weights, values)), arb(0))


def prior_mass(candidates: Iterable[Candidate]) -> arb:
    return ball(sum(p.weight for p in candidates))


def _sequence_probability(counts: Counts, cells: Cells) -> arb:
    return math.prod((q**count for q, count in zip(cells, counts) if count), start=arb(1))


def _orderings(counts: Counts) -> int:
    return math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))


def _compositions(n: int, parts: int) -> list[Counts]:
    if parts == 1:
        return [(n,)]
    return [(first, *rest) for first in range(n + 1) for rest in _compositions(n - first, parts - 1)]
