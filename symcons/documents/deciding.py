"""The verdict on one step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from proofs_check.balls import precision
from proofs_check.terms import App, Num, Relation, Term, call, lift
from symcons.documents.claims import Claim, Equation, Finding, Hypothesis
from symcons.documents.definitions import customary, unfolded, variants
from symcons.documents.excuses import excuses
from symcons.documents.goals import Goal
from symcons.documents.moments import symbols
from symcons.documents.refuting import confirmed, counterexample, shown_point, shown_values
from symcons.documents.scalars import Scalar, attempts
from symcons.documents.worlds import BITS, POSITIVE_STYLES
from symcons.errors import SymconsError
from symcons.notation.forms import derivative, free_variables, heads, opened, sides
from symcons.notation.reading import rational
from symcons.notation.typesetting import latex, math
from symcons.results.base import Status
from symcons.results.limits import Deadline

MOST_TRIED = 2
MOST_INTEGRATED = 6
UNPROVED = "it holds at the sample points, but no proof was found"


def decide(claim: Claim) -> Finding:
    """Sample worlds say what is worth trying. The prover, computer algebra or an exact counterexample settles it."""
    try:
        with precision(BITS):
            finding = _Decision(claim).finding()
            return _without_zero(claim, finding) if finding.status == Status.REFUTED else finding
    except SymconsError as error:
        return Finding(Status.UNKNOWN, str(error))


def _without_zero(claim: Claim, refutation: Finding) -> Finding:
    """The author's natural numbers may start at 1."""
    witness, setting = refutation.witness or {}, claim.setting
    zeros = [Relation(n, ">=", lift(1)) for n in setting.naturals if witness.get(math(n).text) == "0"]
    if not zeros:
        return refutation
    finding = decide(replace(claim, setting=replace(setting, given=(*setting.given, *zeros))))
    if finding.status not in (Status.PROVED, Status.CONDITIONAL, Status.DERIVED):
        return finding
    return _provided(finding, [math(zero).text for zero in zeros])


def _provided(finding: Finding, conditions: Sequence[str]) -> Finding:
    """The finding under hypotheses that the text omits. One that has no certificate says so."""
    if not conditions:
        return finding
    notes = [finding.reason, "by computer algebra" * (finding.status == Status.DERIVED)]
    reason = ", ".join(filter(None, notes))
    return replace(finding, status=Status.CONDITIONAL, reason=reason, conditions=(*finding.conditions, *conditions))


class _Decision:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.deadline = Deadline(claim.timeout)
        self.goal = Goal(unfolded(claim.relation, claim.setting.definitions)[0], claim.setting)
        if claim.strict:
            self.goal.suspect_degenerate_limits()
        self.refutation: Finding | None = None
        self.near_miss: Finding | None = None
        self.has_other_reading = False  # whether the samples agree once a decimal is rounded or an equation is used

    def finding(self) -> Finding:
        """Linearity is tried before any sum or integral is evaluated."""
        goals = list(self._goals())
        for closing in (False, True):
            candidates = [goal for goal in goals if not goal.is_scalar][:MOST_INTEGRATED] if closing else goals
            for goal in islice((goal for goal in candidates if self._is_plausible(goal, closing)), MOST_TRIED):
                if finding := self._established(self._trimmed(goal, closing), closing):
                    return finding
        return self._failure()

    def _goals(self) -> Iterator[Goal]:
        """The step as it stands, and then with the help of the text's plain equations."""
        goal, claim = self.goal, self.claim
        yield _rounded(goal, claim.rough)
        is_plausible = self._is_plausible(goal, closing=False)
        if claim.bounds and not claim.otherwise and not (is_plausible and goal.stated.op == "=="):
            yield _bounded(goal, claim.bounds)
        if is_plausible:
            return
        if slope := _differentiated(goal):
            yield slope
        if goal.random and not goal.is_independent and not goal.is_running and not claim.strict:
            yield Goal(goal.stated, claim.setting, independent=True)
        for relation, used in variants(goal.stated, [*customary(goal.stated), *claim.earlier]):
            yield self._variant(relation, used)

    def _variant(self, relation: Relation, used: Sequence[Equation]) -> Goal:
        setting = self.claim.setting
        return _rounded(Goal(unfolded(relation, setting.definitions)[0], setting, used), self.claim.rough)

    def _trimmed(self, goal: Goal, closing: bool) -> Goal:
        """Without the equations that it does not need."""
        for equation in goal.equations if len(goal.equations) > 1 else ():
            fewer = self._variant(*unfolded(self.goal.stated, [e for e in goal.equations if e != equation]))
            if self._is_plausible(fewer, closing):
                goal = fewer
        return goal

    def _is_plausible(self, goal: Goal, closing: bool) -> bool:
        """Whether the samples give a proof any hope. A formal world says whether linearity alone will do."""
        self.deadline.check()
        if goal.hidden_dependence or (closing and goal.has_opaque_integrand):
            return False
        if not self.claim.strict:
            outcomes = (goal.holds(style, formal=not closing) for style in POSITIVE_STYLES)
            return next((outcome for outcome in outcomes if outcome is not None), False)
        samples = list(goal.samples(formal=not closing))
        if any(holds is False and (world.is_exact or not closing) for world, holds in samples):
            return False
        return goal.is_scalar or any(holds for _, holds in samples)

    def _established(self, goal: Goal, closing: bool) -> Finding | None:
        left, op, right = goal.stated
        if left == right and op == "==" and len(goal.equations) == 1:
            return Finding(Status.ASSUMED, f"it restates {goal.equations[0].origin}")
        if op != "==" and not self.claim.strict and not (goal.note or goal.bounds or _is_self_contained(goal)):
            return None
        if (op == "==" or not goal.fails()) and (closing or not goal.is_analytic or goal.has_opaque_integrand):
            self.near_miss = self.near_miss or Finding(Status.UNKNOWN, UNPROVED)
            self.has_other_reading |= goal is not self.goal
        finding = self._proved(goal) if goal.is_scalar else None
        if finding or self.refutation or (goal.is_scalar and op != "=="):
            return finding
        return self._derived(goal, closing)

    def _proved(self, goal: Goal) -> Finding | None:
        scalar = Scalar(goal.relation, goal.given, goal.integers)
        share = 0.6 if self.claim.strict else 0.1
        for verdict, extra in attempts(scalar, self.claim.strict, self.deadline, share * self.claim.timeout):
            if verdict.status == Status.PROVED:
                conditions = (*goal.provisos, *extra)
                status = Status.CONDITIONAL if conditions else Status.PROVED
                return Finding(status, goal.note, conditions, certificate=verdict.certificate)
            if verdict.status == Status.REFUTED and self.claim.strict and goal is self.goal:
                self.refutation = confirmed(scalar, verdict)
                if self.refutation:
                    break
        return None

    def _derived(self, goal: Goal, closing: bool) -> Finding | None:
        from symcons.documents.deriving import derive

        found = derive(goal, self.claim.strict, closing, self.deadline)
        if found is None or not any(holds for _, holds in goal.samples(formal=not closing)):
            return None
        if any(world.holds(goal.relation) is False for world in goal.suspects):
            return None
        convergence = found.convergence or ["its sums and integrals converge"] * _may_diverge(goal)
        outcomes = {holds for _, holds in goal.samples(formal=not closing)} if found.conditions else set()
        if self.claim.strict and (convergence or False in outcomes or (None in outcomes and not goal.is_analytic)):
            missing = ", ".join([*found.conditions, *convergence])
            self.near_miss = Finding(Status.UNKNOWN, f"computer algebra gives it if {missing}, which is not assumed")
            return None
        derived, needed = Finding(Status.DERIVED, goal.note), (*goal.provisos, *found.conditions, *convergence)
        # With directives, every sample agreed, so the hypotheses are the algebra's and not the step's.
        return replace(derived, conditions=needed) if self.claim.strict else _provided(derived, needed)

    def _failure(self) -> Finding:
        goal, claim = self.goal, self.claim
        if self.near_miss and self.has_other_reading:
            return self.near_miss
        if claim.otherwise and not self.near_miss:
            return claim.otherwise
        if goal.hidden_dependence:
            body, variable, _ = opened(goal.hidden_dependence)
            reason = f"it is not known how {math(body).text} depends on {variable}"
            return Finding(Status.UNKNOWN, reason, suggestion=f"let {latex(body)} = ...")
        if goal.has_opaque_integrand:
            reason = "it does not follow from linearity, and nothing else is known about the integrand"
            return self.near_miss or Finding(Status.UNKNOWN, reason)
        if self.refutation or goal.fails():
            return self._unexcused()
        may_diverge = claim.strict and goal.is_analytic and not next(excuses(goal, claim), None)
        doubtful = [world for world, holds in goal.samples() if holds is None] if may_diverge else []
        return counterexample(goal, doubtful) or self.near_miss or Finding(Status.UNKNOWN, _why_unsampled(goal))

    def _unexcused(self) -> Finding:
        """The refutation of a goal that fails, unless some reading survives."""
        goal = self.goal
        if excuse := next(excuses(goal, self.claim), None):
            return Finding(Status.UNKNOWN, f"it is no identity, but {excuse.reason}", suggestion=excuse.directive)
        if finding := self.refutation or counterexample(goal, goal.failures()):
            return finding
        world = goal.failures()[0]
        values = shown_values(*world.sides(goal.relation))
        return Finding(Status.UNKNOWN, "no rigorous bound confirms these", witness=shown_point(world), values=values)


def _may_diverge(goal: Goal) -> bool:
    """Linearity says nothing of a difference of two infinite sums."""
    return goal.is_analytic and not goal.has_opaque_integrand and not any(holds for _, holds in goal.samples())


def _is_self_contained(goal: Goal) -> bool:
    """An inequality between unrelated symbols is a fact about them, which no added hypothesis should explain."""
    left, right = symbols(goal.stated.left), symbols(goal.stated.right)
    return left <= right or right <= left


def _why_unsampled(goal: Goal) -> str:
    outcomes = [holds for _, holds in goal.samples()]
    if not outcomes:
        return "no point was found that meets the assumptions"
    return UNPROVED if any(outcomes) else "its sides could not be evaluated at any sample point"


def _differentiated(goal: Goal) -> Goal | None:
    """An integral with no limits that is said to equal a formula is an antiderivative."""
    left, op, right = goal.stated
    if op != "==" or not isinstance(left, App) or left.head != "Integral" or opened(left)[2]:
        return None
    integrand, variable, _ = opened(left)
    if variable not in free_variables(right) or "Integral" in heads(right):
        return None
    slope = Goal(Relation(integrand, op, derivative(right, variable, lift(1))), goal.setting)
    slope.note = "as an antiderivative"
    return slope


def _bounded(goal: Goal, bounds: Sequence[Hypothesis]) -> Goal:
    bounded = Goal(goal.stated, replace(goal.setting, given=(*goal.setting.given, *(b.relation for b in bounds))))
    bounded.bounds = bounds
    return bounded


def _half_unit(term: Term) -> Fraction | None:
    """Half a unit in the last place of a decimal such as 0.0589 or -2.5 * 10^-3."""
    match term:
        case App("neg", (decimal,)):
            return _half_unit(decimal)
        case App("*", (Num() as decimal, App("**", (Num(base), _)) as scale)) if base == 10 and rational(scale):
            return (_half_unit(decimal) or Fraction(1, 2)) * (rational(scale) or 0)
        case Num(literal=literal) if "." in literal:
            return Fraction(1, 2 * 10 ** len(literal.partition(".")[2]))
    return None


def _rounded(goal: Goal, rough: bool) -> Goal:
    """A decimal agrees with whatever rounds to it. After an approximate sign, so does an integer."""
    left, op, right = goal.stated
    halves = [half for side in (left, right) if (half := _half_unit(side))]
    halves = halves or [Fraction(1, 2)] * (rough and isinstance(right, Num))
    if op != "==" or not halves or free_variables(*sides(goal.relation)) or (goal.is_scalar and goal.holds("unit")):
        return goal
    near = Goal(Relation(call("Abs", left - right), "<=", Num(max(halves))), goal.setting, goal.equations)
    near.note = "it agrees to the digits shown"
    return near
