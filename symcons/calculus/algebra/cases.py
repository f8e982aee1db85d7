"""Run a derivation once for each case that it asks about, and join the cases that agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sympy import Abs, Add

from proofs_check.balls import precision
from symcons.calculus.algebra.definedness import is_defined, require_defined
from symcons.calculus.algebra.facts import SAMPLES, Facts, Impossible, Split
from symcons.calculus.algebra.polynomials import Expr, line
from symcons.calculus.algebra.sampling import Hypothesis, Point, Signs
from symcons.calculus.algebra.signs import ANY, ZERO
from symcons.calculus.algebra.tidy import size, tidy
from symcons.errors import Undecided
from symcons.results.evaluation import ball_of

MAX_SPLITS = 14


@dataclass(frozen=True)
class Case:
    """`value` holds where the `conditions` do. It was derived under `facts`, and serves under those `joined` too."""

    value: Expr
    facts: Facts
    conditions: tuple[Hypothesis, ...] = ()
    joined: tuple[Facts, ...] = ()

    @property
    def regions(self) -> tuple[Facts, ...]:
        return self.facts, *self.joined

    def covering(self, *others: "Case") -> "Case":
        return replace(self, joined=(*self.joined, *(facts for other in others for facts in other.regions)))


def derive_by_cases(derive: Callable[[Facts], Expr], facts: Facts, depth: int = 0) -> list[Case]:
    """Disjoint cases that cover every allowed point. `derive` raises `Impossible` for points that are not allowed."""
    try:
        value = derive(facts)
        require_defined(value, facts)
        return [Case(value, facts)]
    except Split as raised:
        split = raised
    if depth >= MAX_SPLITS:
        raise Undecided(f"the result depends on more than {MAX_SPLITS} conditions in a row")
    branches: dict[Signs, list[Case]] = {}
    failure = Impossible("the hypotheses contradict one another")
    parts = _feasible(split, facts)
    for signs in parts:
        try:
            branches[signs] = derive_by_cases(derive, facts.assuming(split.factor, signs), depth + 1)
        except Impossible as impossible:
            failure = impossible
    if not branches:
        raise failure
    open_signs = frozenset().union(*parts)
    return [
        replace(case, conditions=((split.factor, signs),) * (signs != open_signs) + case.conditions)
        for signs, cases in _joined(branches, split.factor, facts).items()
        for case in cases
    ]


def _feasible(split: Split, facts: Facts) -> list[Signs]:
    """The parts of a split, without those that the prover excludes."""
    if len(split.parts) == 1:
        return split.parts
    return [part for part in split.parts if not facts.proves(split.factor, ANY - part)]


def _joined(branches: dict[Signs, list[Case]], factor: Expr, facts: Facts) -> dict[Signs, list[Case]]:
    """Fewer branches: one formula often serves on its edge too, or on both sides once it has |factor| in it."""
    for side in [signs for signs in branches if signs != ZERO]:
        if ZERO in branches and (wider := _extended(branches[side], branches[ZERO])):
            branches = {s | ZERO if s == side else s: cases for s, cases in branches.items() if s != ZERO}
            branches[side | ZERO] = wider
    sides = sorted((signs for signs in branches if signs != ZERO), key=max, reverse=True)
    if len(sides) == 2 and (both := _mirrored(branches[sides[0]], branches[sides[1]], factor, facts)):
        return {sides[0] | sides[1]: both} | {s: cases for s, cases in branches.items() if s == ZERO}
    return branches


def _extended(these: Sequence[Case], those: Sequence[Case]) -> list[Case] | None:
    """These cases, if their formulas serve in those too."""
    if len(these) == 1 and not these[0].conditions:
        return [these[0].covering(*those)] if all(serves(these[0].value, case) for case in those) else None
    if _paired(these, those) and all(serves(a.value, b) for a, b in zip(these, those)):
        return [a.covering(b) for a, b in zip(these, those)]
    return None


def _paired(these: Sequence[Case], those: Sequence[Case]) -> bool:
    return [case.conditions for case in these] == [case.conditions for case in those]


def _mirrored(above: list[Case], below: list[Case], factor: Expr, facts: Facts) -> list[Case] | None:
    if not _paired(above, below):
        return None
    if both := _extended(above, below):
        return both
    symbol = min(factor.free_symbols, key=str)
    found = line(factor, symbol)
    if not found or not found[1].is_Rational or any(case.value.is_infinite for case in (*above, *below)):
        return None
    if any(symbol in gap.free_symbols for case in above for gap, _ in case.conditions):
        return None
    folded = {symbol: symbol + (Abs(factor, evaluate=False) - factor) / found[1]}
    joined = []
    for upper, lower in zip(above, below):
        value = upper.value.xreplace(folded)
        if not _agree(value, lower):
            return None
        termwise = Add(*[tidy(part, facts) for part in Add.make_args(value)])
        joined.append(replace(upper, value=min(termwise, tidy(value, facts), key=size)))
    return _extended(joined, below)


def serves(value: Expr, case: Case) -> bool:
    """Whether a formula from next door is defined in this case, and has its value."""
    if value == case.value or value.is_infinite or case.value.is_infinite:
        return bool(value == case.value)
    return _agree(value, case) and all(is_defined(facts.reduced(value), facts) for facts in case.regions)


def completed(point: Point, facts: Facts) -> Point:
    """The point with the solved symbols. Call inside `precision`."""
    return point | {symbol: ball_of(value, point) for symbol, value in facts.solved.items()}


def _agree(value: Expr, case: Case) -> bool:
    """Analytic formulas that agree to 50 digits at points chosen at random are the same. Kinks ask for more points."""
    count = SAMPLES if value.has(Abs) or case.value.has(Abs) else 2

    def agrees(point: Point) -> bool:
        gap = ball_of(value, point) - ball_of(case.value, point)
        return bool(gap.contains(0) and gap.rad() < 1e-50)

    with precision(256):
        return all(
            next(facts.samples(1), None) is not None and all(agrees(completed(p, facts)) for p in facts.samples(count))
            for facts in case.regions
        )
