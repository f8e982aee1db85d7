"""What every analysis answers, however many parameters its model has."""

from abc import abstractmethod
from collections.abc import Mapping
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import arb

from proofs_check.balls import ball
from symcons.bayes.attempts import attempt, in_balls
from symcons.bayes.exponential_tests import ExponentialTest
from symcons.bayes.projection.points import Point
from symcons.bayes.sample_size.result import Goal, SampleSize
from symcons.calculus.divergences import kl
from symcons.distributions.laws import Distribution
from symcons.errors import InputError, Undecided
from symcons.notation.reading import as_rational
from symcons.notation.typesetting import Math, math
from symcons.results.base import Result
from symcons.results.blocks import Block
from symcons.results.enclosure import Enclosure
from symcons.results.formula import Formula

if TYPE_CHECKING:
    from symcons.bayes.data.path import Path
    from symcons.bayes.sample_size.exact import Progress
    from symcons.prover.derivation import Derivation

DIGITS = 15
METHODS = ("least", "sufficient", "theorem")


class Answer(StrEnum):
    """Whether the posterior finds the truth."""

    CONSISTENT = "consistent"
    ELSEWHERE = "elsewhere"
    UNIDENTIFIED = "unidentified"
    UNDECIDED = "undecided"

    def __repr__(self) -> str:
        return repr(self.value)


class Infinite(Enclosure):
    """The rate of a mass that is zero from some n on."""

    __slots__ = ()

    @property
    def mid(self) -> Any:
        import mpmath

        return mpmath.inf

    lower = upper = mid

    def math(self, digits: int | None = None) -> Math:
        return math("oo")

    def __float__(self) -> float:
        return float("inf")

    def __reduce__(self) -> tuple[Any, ...]:
        return infinite, ()

    def to_json(self) -> dict[str, Any]:
        return {"value": "oo", "lower": "oo", "upper": "oo", "certified": True}


def infinite() -> Infinite:
    return Infinite(arb.pos_inf())


def enclosed(value: arb) -> Enclosure:
    return infinite() if value > 0 and not value.is_finite() else Enclosure.from_ball(value, DIGITS)


class Analysis(Result):
    """What the posterior does as data from `truth` accumulate. The parts are computed when they are first used.

    A part that cannot be established raises `Undecided`, which names the missing condition. `eps` maps each
    parameter to the radius of its neighbourhood.
    """

    def __init__(
        self,
        model: Distribution,
        prior: Any,
        truth: Distribution,
        eps: Mapping[str, Fraction],
        own_test: ExponentialTest | None,
    ) -> None:
        self.model, self.prior, self.truth, self.eps, self.own_test = model, prior, truth, eps, own_test
        self._sizes: dict[Goal, tuple[int, str]] = {}

    @property
    @abstractmethod
    def places(self) -> list[dict[str, Point]]:
        """The projections, by parameter."""

    @property
    @abstractmethod
    def fits(self) -> list[bool | None]:
        """For each projection, whether the model there is the truth."""

    @property
    @abstractmethod
    def gap(self) -> arb:
        """The least divergence outside the neighbourhood, less the least of all."""

    @property
    @abstractmethod
    def rate_condition(self) -> str:
        """The checked condition under which the gap in divergence is the rate."""

    @abstractmethod
    def _constructed_tests(self) -> list[ExponentialTest]: ...

    @abstractmethod
    def _coverage(self, level: Fraction) -> dict[str, arb]: ...

    @abstractmethod
    def _prior_mass(self, level: arb) -> arb: ...

    @property
    def ties_are_exact(self) -> bool:
        """False when several projections agree in divergence to the working accuracy, but are not shown to tie."""
        return len(self.places) == 1

    @cached_property
    @in_balls
    def _rate(self) -> Enclosure | Undecided:
        """A failure is kept too, since finding it may be slow."""
        try:
            if self.rate_condition and self.gap > 0:
                return enclosed(self.gap)
        except Undecided as missing:
            return missing
        return Undecided("the divergence outside the neighbourhood could not be shown to exceed its least value")

    @cached_property
    @in_balls
    def _decision(self) -> tuple[Answer, str]:
        """The exact rate shows that the posterior concentrates. Failing that, Theorem 2 may, with the user's test."""
        if isinstance(self._rate, Undecided) and not (
            self.own_test and attempt(lambda: self.fits == [True] and self.kl_support)
        ):
            return Answer.UNDECIDED, str(self._rate)
        if self.fits == [True]:
            return Answer.CONSISTENT, "one parameter in the prior's support gives the truth"
        if self.fits.count(True) > 1:
            return Answer.UNIDENTIFIED, "several parameters give the truth"
        if all(fit is False for fit in self.fits):
            return Answer.ELSEWHERE, "no parameter in the prior's support gives the truth"
        return (
            Answer.UNDECIDED,
            "it concentrates, but the model there is neither shown to be the truth, nor to differ from it",
        )

    @property
    def concentrates(self) -> bool:
        """Whether the mass outside the neighbourhood is shown to vanish."""
        return self.known_rate is not None or self.verdict == Answer.CONSISTENT

    @property
    def verdict(self) -> Answer:
        """`consistent`, `elsewhere`, `unidentified` or `undecided`."""
        return self._decision[0]

    @property
    def reason(self) -> str:
        """Why; for `undecided`, the condition that could not be shown."""
        return self._decision[1]

    @property
    @in_balls
    def projections(self) -> list[Any]:
        """Where on the prior's support the divergence from the truth is least, in ascending order.

        Each is an `Enclosure`, or with several parameters a dictionary of them by name.
        """
        return [self._by_name({name: point.ball for name, point in place.items()}) for place in self.places]

    @property
    def rate(self) -> Enclosure:
        """The almost-sure limit of -log(mass)/n, for the posterior mass eps or more from every projection."""
        if isinstance(self._rate, Undecided):
            raise self._rate
        return self._rate

    @property
    def known_rate(self) -> Enclosure | None:
        """The rate, or None where `rate` would raise."""
        return None if isinstance(self._rate, Undecided) else self._rate

    def _require_concentration(self) -> None:
        if not self.concentrates:
            raise Undecided(self.reason)

    @property
    def kl_support(self) -> bool:
        """Whether the truth is shown to be in the prior's Kullback-Leibler support."""
        return True in self.fits

    @in_balls
    def prior_mass(self, level: Any) -> Enclosure:
        """The prior mass of a set on which the divergence is less than `level` above its least value.

        It is a lower bound on the mass of {K < level} when the truth is in the Kullback-Leibler support.
        """
        if (bound := as_rational(level, "level")) <= 0:
            raise InputError(f"level must be positive, not {level}")
        return Enclosure.from_ball(self._prior_mass(ball(bound)), 4)

    @cached_property
    @in_balls
    def tests(self) -> list[ExponentialTest]:
        """The tests with exponentially small errors that apply, best first. None does unless one parameter is true."""
        if self.fits != [True]:
            return []
        tests = (attempt(self._constructed_tests) or []) + ([self.own_test] if self.own_test else [])
        return sorted(tests, key=lambda test: -test.c)

    @in_balls
    def coverage(self, level: Any = "0.95") -> Any:
        """The limit of the chance that a central credible interval of this level holds the projection.

        It is an `Enclosure`, or with several parameters a dictionary of them by name.
        """
        if not 0 < (nominal := as_rational(level, "level")) < 1:
            raise InputError(f"level must be between 0 and 1, not {level}")
        self._require_concentration()
        return self._by_name(self._coverage(nominal))

    def _by_name(self, values: Mapping[str, arb]) -> Any:
        found = {name: enclosed(value) for name, value in values.items()}
        return found if len(self.model.symbols) > 1 else next(iter(found.values()))

    @cached_property
    def divergence(self) -> Formula:
        """The Kullback-Leibler divergence from the truth to the model, in closed form."""
        return kl(self.truth, self.model, given=self._hypotheses())

    def _hypotheses(self) -> list[str]:
        return []

    @in_balls
    def sample_size(
        self,
        alpha: Any = "0.05",
        delta: Any = "0.05",
        simultaneous: bool = False,
        method: str = "least",
        progress: "Progress | None" = None,
    ) -> SampleSize:
        """The n from which, with probability 1 - `alpha`, the mass outside the neighbourhood is at most `delta`.

        That holds at each such n, or with `simultaneous` at all of them at once. The method `least` gives the exact n
        where it can, `sufficient` skips that search, and `theorem` uses the constants of Theorem 2 as they stand.
        `progress` is called with the work done and the work in all.
        """
        goal = Goal.read(alpha, delta, simultaneous)
        if method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
        self._require_concentration()
        return self._sample_size(goal, method, progress or (lambda done, total: None))

    def _sample_size(self, goal: Goal, method: str, progress: "Progress") -> SampleSize:
        """The model's own bound; failing that, Schwartz's argument with the best test."""
        from symcons.bayes.sample_size.schwartz import by_tests

        if method == "theorem":
            raise Undecided(
                "the theorem's own constants need one parameter, the truth in the model, and a bounded statistic"
            )
        key = Goal(goal.alpha, goal.delta, True)
        try:
            if key not in self._sizes:
                self._sizes[key] = self._sufficient_size(key)
            n, argument = self._sizes[key]
        except Undecided:
            if not (self.kl_support and self.tests):
                raise
            n, argument = (
                by_tests(self.tests[0], self._prior_mass, goal),
                f"Schwartz's argument with the {self.tests[0].name} test",
            )
        return SampleSize(n, False, goal, argument)

    def _sufficient_size(self, goal: Goal) -> tuple[int, str]:
        """An n that serves at all n at once, and the argument for it."""
        raise Undecided("no bound on the sample size applies")

    def along(
        self, data: Any = None, column: str | None = None, seed: int = 0, progress: "Progress | None" = None
    ) -> "Path":
        """The mass outside the neighbourhood along a sample, for a model with one parameter.

        `data` is a file or a list; or else the length, which may be left out, of a seeded draw from the truth.
        """
        raise InputError("the posterior is followed along a sample, and plotted, only for a model with one parameter")

    @cached_property
    @in_balls
    def derivation(self) -> "Derivation":
        """The argument behind the verdict, step by step, with each inequality proved at run time."""
        from symcons.bayes.report.argument import argument

        return argument(self)

    @property
    def proposition(self) -> Result:
        """The conclusion as a proposition with its proof; its `latex()` is ready for a paper."""
        from symcons.bayes.report.answer import Proposition

        self._require_concentration()
        return Proposition(self)

    def certificates(self) -> dict[int, dict[str, Any]]:
        """The certificates of the derivation's proved steps, by step number, for `proofs_check`."""
        return self.derivation.certificates()

    @in_balls
    def blocks(self) -> list[Block]:
        from symcons.bayes.report.findings import Findings

        return Findings(self).blocks()

    @in_balls
    def to_json(self) -> dict[str, Any]:
        from symcons.bayes.report.findings import Findings

        return Findings(self).to_json()
