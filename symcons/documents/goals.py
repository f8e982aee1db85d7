"""A step with its definitions unfolded: the hypotheses that bear on it, and how it fares in sample worlds."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from proofs_check.terms import App, Relation, Var, lift, subterms
from symcons.documents.claims import Equation, Hypothesis, Setting
from symcons.documents.definitions import unfolded
from symcons.documents.moments import OUTCOMES, as_integrals, name_of, random_names, symbols
from symcons.documents.worlds import COMMON_STYLES, STYLES, World
from symcons.notation.forms import (
    BINDERS,
    MOMENTS,
    flattened,
    free_variables,
    heads,
    is_call,
    is_opaque,
    on_both_sides,
    opened,
    parts,
    replace,
    running_families,
    sides,
    stem,
    written,
)
from symcons.notation.reading import INFINITY
from symcons.notation.typesetting import math

SEEDS = 4
MOST_WORK = 400_000
MOST_FLIPPED = 6
FAMILY_INDICES = {"i", "j", "k"}


def is_analytic(term: App) -> bool:
    """Whether the term is an integral over an interval, or an infinite sum."""
    ends = opened(term)[2] if term.head in ("Sum", "Integral") else ()
    return len(ends) == 2 and (term.head == "Integral" or INFINITY in ends)


def runs_over_opaque(binder: App) -> bool:
    body, variable, _ = opened(binder)
    return any(is_opaque(part) and variable in free_variables(part) for part in subterms(body))


class Goal:
    """`equations` are those of the text that were used to state it, and `note` says how it was understood."""

    note = ""
    bounds: Sequence[Hypothesis] = ()  # those of the text that were added to its setting

    def __init__(
        self, stated: Relation, setting: Setting, equations: Sequence[Equation] = (), independent: bool = False
    ) -> None:
        self.stated, self.setting, self.equations = stated, setting, equations
        self.random, self.constants = random_names(stated, setting)
        self.supposes_independence = independent
        self._work = 0
        self.suspects: list[World] = []
        drawn = {s for side in sides(stated) for s in symbols(side) if name_of(s) in self.random}
        is_declared = any({*self.random} <= group for group in setting.independent)
        self.is_running = bool({getattr(s, "head", "") for s in drawn} & running_families(*sides(stated)))
        self.is_independent = (independent or is_declared or len(drawn) == 1) and not self.is_running
        relation = self._without_moments(stated)
        given = [self._without_moments(unfolded(hypothesis, setting.definitions)[0]) for hypothesis in setting.given]
        self.presupposed = [link for link in _presupposed(relation) if link not in given]
        given = _relevant(relation, [*given, *self.presupposed])
        self.running = running_families(*sides(relation, *given))
        self.relation = self._flattened(relation)
        self.families = [hypothesis for hypothesis in given if _family_indices(hypothesis, self.running, relation)]
        given += [instance for hypothesis in given for instance in instances(hypothesis, relation)]
        self.given = list(dict.fromkeys(self._flattened(h) for h in given if h not in self.families))
        self.integers = self._integers(relation)
        self._worlds: dict[tuple[str, bool], tuple[World | None, bool | None]] = {}
        self._flipped: dict[bool, list[tuple[World, bool | None]]] = {}

    def _without_moments(self, relation: Relation) -> Relation:
        if not heads(*sides(relation)) & {*MOMENTS}:
            return relation
        random = random_names(relation, self.setting)[0] - self.constants | self.random
        return on_both_sides(relation, lambda side: as_integrals(side, random, self.setting, self.is_independent))

    def _flattened(self, relation: Relation) -> Relation:
        return on_both_sides(relation, lambda side: flattened(side, self.running))

    def _integers(self, relation: Relation) -> set[str]:
        """The names of the integer variables, and the heads of the integer data."""
        declared = set(self.setting.integers)
        families = {t.head for t in declared if isinstance(t, App) and free_variables(t) & FAMILY_INDICES}
        for part in parts(relation):
            if part.head in ("Sum", "Product") and len(ends := opened(part)[2]) == 2:
                declared.update(*map(symbols, ends))
            elif is_opaque(part) and part.head in self.running and not is_call(part):
                declared.update(*map(symbols, part.args))
            if part.head in families:
                declared.add(part)
        return {
            getattr(t, "head", "") if getattr(t, "head", "") in self.running else name_of(written(t)) for t in declared
        }

    @cached_property
    def is_scalar(self) -> bool:
        return not heads(*sides(self.relation)) & {*BINDERS, "Piecewise", "oo"}

    @cached_property
    def is_analytic(self) -> bool:
        return any(map(is_analytic, parts(self.relation)))

    @cached_property
    def has_opaque_integrand(self) -> bool:
        return any(is_analytic(part) and runs_over_opaque(part) for part in parts(self.relation))

    @cached_property
    def hidden_dependence(self) -> App | None:
        """A derivative such as dy/dx, whose author cannot mean that it is 0."""
        slopes = (part for part in parts(self.stated) if part.head == "Derivative")
        return next((slope for slope in slopes if opened(slope)[1] not in free_variables(slope.args[0])), None)

    @cached_property
    def hypotheses(self) -> list[Relation]:
        """What a world must meet: a hypothesis about x_i holds for each i."""
        members = [
            Relation(replace(h.left, values), h.op, replace(h.right, values))
            for h in self.families
            for values in ({name: lift(k) for name in FAMILY_INDICES} for k in range(10))
        ]
        return self.given + members

    def sample(self, style: str, formal: bool = False) -> tuple[World | None, bool | None]:
        """A world of that style which meets the hypotheses, and whether the goal holds in it."""
        key = style, formal and self.is_analytic
        if key not in self._worlds:
            self._worlds[key] = None, None
            for seed in range((SEEDS if key[1] or not self.is_analytic else 2) * (self._work < MOST_WORK)):
                world = World(style, seed, self.integers, formal)
                if not world.meet(self.hypotheses):
                    break
                self._worlds[key] = world, world.holds(self.relation)
                self._work += world.work
                if self._worlds[key][1] is not None:
                    break
        return self._worlds[key]

    def holds(self, style: str, formal: bool = False) -> bool | None:
        return self.sample(style, formal)[1]

    def samples(self, formal: bool = False) -> Iterator[tuple[World, bool | None]]:
        """A world of each style, the moderate one with each sign changed, and any that are suspected."""
        for style in COMMON_STYLES if self.is_analytic else STYLES:
            world, holds = self.sample(style, formal)
            yield from [(world, holds)] if world else []
        moderate, _ = self.sample("moderate", formal)
        if moderate and formal not in self._flipped and self._work < MOST_WORK:
            keys = list(moderate.chosen)[:MOST_FLIPPED]
            worlds = filter(self.admits, (moderate.moved({key: -moderate.chosen[key]}) for key in keys))
            self._flipped[formal] = [(world, world.holds(self.relation)) for world in worlds]
        yield from self._flipped.get(formal, ())
        yield from ((world, world.holds(self.relation)) for world in self.suspects)

    def admits(self, world: World) -> bool:
        return all(map(world.holds, self.hypotheses))

    def suspect(self, point: Mapping[str, Fraction]) -> None:
        """Add a point to the samples."""
        world = World("moderate", 0, self.integers).moved({(name, ()): value for name, value in point.items()})
        self.suspects += [world] * self.admits(world)

    def suspect_degenerate_limits(self) -> None:
        """Add the points at which a coefficient inside a limit vanishes: SymPy's limit is the generic one."""
        free = free_variables(*sides(self.relation))
        inside = (t for part in parts(self.relation) if part.head == "Limit" for t in subterms(part.args[0]))
        for term in dict.fromkeys(t for t in inside if isinstance(t, Var) or getattr(t, "head", "") == "+"):
            world = World("moderate", 0, self.integers)
            if set() < free_variables(term) <= free and world.meet([Relation(term, "==", lift(0)), *self.hypotheses]):
                self.suspects.append(world)

    def fails(self) -> bool:
        return any(holds is False for _, holds in self.samples())

    def failures(self, formal: bool = False) -> list[World]:
        return [world for world, holds in self.samples(formal) if holds is False]

    @property
    def provisos(self) -> list[str]:
        """What the goal takes for granted beyond the directives."""
        constants = f"{', '.join(sorted(self.constants))} {'is' if len(self.constants) == 1 else 'are'} not random"
        independence = f"{', '.join(sorted(self.random))} are independent"
        return [
            *map(_cited, self.equations),
            *(f"{math(link).text} ({origin})" for link, origin in self.bounds),
            *[constants] * bool(self.constants),
            *[independence] * self.supposes_independence,
        ]


def _cited(equation: Equation) -> str:
    text = math(Relation(equation.left, "==", equation.right)).text
    return f"{text} ({equation.origin})" if len(text) < 60 else f"the equation of {equation.origin} holds"


def _presupposed(relation: Relation) -> Iterator[Relation]:
    """A sum from a to b is written only where a <= b."""
    for part in parts(relation):
        if part.head in ("Sum", "Product") and len(ends := opened(part)[2]) == 2 and "oo" not in heads(*ends):
            names = free_variables(*ends)
            if names and names <= free_variables(*sides(relation)):
                yield Relation(ends[0], "<=", ends[1])


def _names(relation: Relation) -> set[str]:
    opaque = {stem(part).lstrip("@") for part in parts(relation) if is_opaque(part)}
    return (free_variables(*sides(relation)) | opaque) - {OUTCOMES.name}


def _relevant(relation: Relation, given: list[Relation]) -> list[Relation]:
    """The hypotheses that share a symbol with the relation, directly or through one another."""
    names, count = _names(relation), -1
    mentioned = [(hypothesis, _names(hypothesis)) for hypothesis in given]
    while count != len(names):
        count = len(names)
        names = names.union(*(own for _, own in mentioned if own & names))
    return [hypothesis for hypothesis, own in mentioned if own & names]


def _family_indices(hypothesis: Relation, running: set[str], relation: Relation) -> set[str]:
    """The free index of a hypothesis such as x_i > 0, when x_i is summed over."""
    data = [part for part in parts(hypothesis) if part.head in running and not is_call(part)]
    return free_variables(*data) & free_variables(*sides(hypothesis)) & FAMILY_INDICES


def instances(hypothesis: Relation, relation: Relation) -> Iterator[Relation]:
    """What x_i > 0 says of each x_1 or x_j in the relation, and f(x) > 0 of each value of f."""
    free = free_variables(*sides(hypothesis))
    for pattern in parts(hypothesis):
        names = [arg.name for arg in pattern.args if isinstance(arg, Var) and arg.name in free]
        if is_opaque(pattern) and len(names) == len(pattern.args) and {*names} <= FAMILY_INDICES:
            for part in parts(relation):
                if part.head == pattern.head:
                    values = dict(zip(names, part.args))
                    yield Relation(replace(hypothesis.left, values), hypothesis.op, replace(hypothesis.right, values))
