"""The verdict on one step."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from proofs_check.balls import precision
from proofs_check.terms import App, Num, Relation, Term, call, lift
from symcons.documents.claims import Claim, Equation, Finding
from symcons.documents.definitions import customary, unfolded, variants
from symcons.documents.excuses import excuses
from symcons.documents.goals import Goal, sides
from symcons.documents.refuting import confirmed, counterexample, shown_point, shown_values
from symcons.documents.scalars import Scalar, attempts
from symcons.documents.worlds import BITS, POSITIVE_STYLES, STYLES
from symcons.errors import SymconsError
from symcons.notation.forms import free_variables, opened
from symcons.notation.reading import rational
from symcons.notation.typesetting import latex, math
from symcons.results.base import Status
from symcons.results.limits import Deadline

MOST_GOALS = 2


def decide(claim: Claim) -> Finding:
    """Sample worlds say what is worth trying; the prover, computer algebra or an exact counterexample then settles it."""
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
    status = Status.CONDITIONAL if finding.status == Status.PROVED else finding.status
    return replace(finding, status=status, conditions=(*finding.conditions, *(math(zero).text for zero in zeros)))


class _Decision:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.deadline = Deadline(claim.timeout)
        stated, _ = unfolded(claim.relation, claim.setting.definitions)
        self.goal = Goal(stated, claim.setting)
        self.refutation: Finding | None = None
        self.is_plausible = False

    def finding(self) -> Finding:
        goals = list(self._goals())
        for closing in (False, True):
            candidates = [goal for goal in goals if goal.is_analytic or not goal.is_scalar][:6] if closing else goals
            for goal in islice((goal for goal in candidates if self._plausible(goal, closing)), MOST_GOALS):
                if finding := self._established(goal, closing):
                    return finding
        return self._failure()

    def _goals(self) -> Iterator[Goal]:
        """The step as it stands, and then with the help of the text's plain equations."""
        stated, setting = self.goal.stated, self.claim.setting
        yield _rounded(self.goal, self.claim.rough)
        if self.goal.random and not self.goal.is_independent and not self.goal.is_running and not self.claim.strict:
            yield Goal(stated, setting, [f"{', '.join(sorted(self.goal.random))} are independent"], independent=True)
        if self._plausible(self.goal, closing=False) and stated.op == "==":
            return
        for relation, used in variants(stated, [*customary(stated), *self.claim.earlier]):
            relation, _ = unfolded(relation, setting.definitions)
            yield _rounded(Goal(relation, setting, [_cited(equation) for equation in used]), self.claim.rough)

    def _plausible(self, goal: Goal, closing: bool) -> bool:
        """Whether the samples give a proof any hope. A formal world says whether linearity alone will do."""
        if goal.hidden_dependence or (closing and goal.has_opaque_integrand):
            return False
        outcomes = (
            goal.holds(style, formal=not closing) for style in (STYLES if self.claim.strict else POSITIVE_STYLES)
        )
        if self.claim.strict:
            found = set()
            for outcome in outcomes:
                if outcome is False:
                    return False
                found.add(outcome)
            return True in found or goal.is_scalar
        return next((outcome for outcome in outcomes if outcome is not None), False)

    def _established(self, goal: Goal, closing: bool) -> Finding | None:
        self.is_plausible |= goal.stated.op == "==" or not goal.provisos
        if goal.provisos and goal.stated.left == goal.stated.right and len(goal.provisos) == 1:
            return Finding(Status.ASSUMED, "it restates " + goal.provisos[0].rpartition(" (")[2].rstrip(")"))
        if goal.is_scalar and (finding := self._proved(goal)):
            return finding
        if self.refutation or (goal.is_scalar and goal.relation.op != "=="):
            return None
        from symcons.documents.deriving import derive

        conditions = derive(goal, self.claim.strict, closing, self.deadline)
        if conditions is None:
            return None
        return Finding(Status.DERIVED, goal.note, (*goal.provisos, *conditions))

    def _proved(self, goal: Goal) -> Finding | None:
        scalar = Scalar(goal.relation, goal.given, goal.integers)
        share = 0.6 if self.claim.strict else 0.15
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

    def _failure(self) -> Finding:
        goal, claim = self.goal, self.claim
        if self.is_plausible and not self.refutation and (claim.strict or goal.stated.op == "=="):
            return Finding(Status.UNKNOWN, "it holds at the sample points, but no proof was found")
        if claim.otherwise:
            return claim.otherwise
        if goal.hidden_dependence:
            body, variable, _ = opened(goal.hidden_dependence)
            reason = f"it is not known how {math(body).text} depends on {variable}"
            return Finding(Status.UNKNOWN, reason, suggestion=f"let {latex(body)} = ...")
        failures = [] if goal.has_opaque_integrand else goal.failures()
        if not failures and not self.refutation:
            return Finding(Status.UNKNOWN, _why_unsampled(goal))
        if excuse := next(excuses(goal, claim), None):
            return Finding(Status.UNKNOWN, f"it is no identity, but {excuse.reason}", suggestion=excuse.directive)
        if finding := self.refutation or counterexample(goal, claim.strict):
            return finding
        values = shown_values(*failures[0].sides(goal.relation))
        reason = "estimates of the two sides differ, but no rigorous bound confirms it"
        return Finding(Status.UNKNOWN, reason, witness=shown_point(failures[0]), values=values)


def _why_unsampled(goal: Goal) -> str:
    if goal.has_opaque_integrand:
        return "it does not follow from linearity, and nothing else is known about the integrand"
    samples = [goal.sample(style) for style in STYLES]
    if not any(world for world, _ in samples):
        return "no point was found that meets the assumptions"
    if any(holds for _, holds in samples):
        return "it holds at the sample points, but no proof was found"
    return "its sides could not be evaluated at any sample point"


def _cited(equation: Equation) -> str:
    text = math(Relation(equation.left, "==", equation.right)).text
    return f"{text if len(text) < 60 else math(equation.left).text[:40] + ' = ...'} ({equation.origin})"


def _half_unit(term: Term) -> Fraction | None:
    """Half a unit in the last place of a decimal such as 0.0589, -2.5e-3 or 68.27%."""
    match term:
        case App("neg", (decimal,)):
            return _half_unit(decimal)
        case App("*", (Num() as decimal, App("**", (Num(base), _)) as scale)) if base == 10 and rational(scale):
            return (_half_unit(decimal) or Fraction(1, 2)) * (rational(scale) or 0)
        case Num(value, literal) if "." in literal:
            return Fraction(1, 2 * 10 ** len(literal.partition(".")[2]))
    return None


def _rounded(goal: Goal, rough: bool) -> Goal:
    """A decimal agrees with whatever rounds to it."""
    left, op, right = goal.stated
    halves = [half for side in (left, right) if (half := _half_unit(side))]
    halves = halves or [Fraction(1, 2)] * (rough and isinstance(right, Num))
    if op != "==" or not halves or free_variables(*sides(goal.relation)) or goal.holds("unit"):
        return goal
    near = Goal(Relation(call("Abs", left - right), "<=", Num(max(halves))), goal.setting, goal.provisos)
    near.note = "it agrees to the digits shown"
    return near
